//! The code for a kernel's slots: how it takes hold of each, and how its body sees it.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use super::binding::Binding;
use super::formulas::{self, Proofs};
use super::own_part::{self, Prover};
use super::probes::Probes;
use super::{alias, capture, folds};
use crate::analyse::formula::{Formula, Leaf};
use crate::analyse::modes::AccessMode;
use crate::parse::header::{Loop, SourceKind};
use crate::plan::captures::{self, Capture, Slice};
use crate::plan::kernel::Kernel;
use crate::syntax::chain::Place;
use crate::syntax::names::{located, numbered, own};

pub struct Slot {
    /// What the kernel keeps.
    pub capture: TokenStream,
    /// What the launch is told.
    pub usage: TokenStream,
}

/// The slots of a kernel.
pub struct Slots<'a> {
    kernel: &'a Kernel,
    /// Finds the kinds of the places that are passed as owners.
    pub origins: TokenStream,
    /// Takes hold of each place.
    pub holds: TokenStream,
    /// Proves that the iterations' parts are disjoint, and measures what they reach.
    pub proofs: Proofs,
    /// Binds an iteration's views of its own parts.
    pub views: TokenStream,
    pub slots: Vec<Slot>,
    pub bindings: Vec<Binding>,
}

impl<'a> Slots<'a> {
    pub fn new(kernel: &'a Kernel) -> Self {
        let (origins, holds, proofs, views, slots, bindings) = Default::default();
        Self { kernel, origins, holds, proofs, views, slots, bindings }
    }

    /// Gives the next slot to `place`, of which the code `hold` takes hold.
    pub fn add(&mut self, hold: &TokenStream, place: &Place) {
        let (slot, name, span) = (self.slots.len(), place.to_string(), place.span());
        let held = numbered("hold", slot);
        let mut checked =
            quote_spanned!(span=> __omp::AnyKernel::__omp_require(#hold.__omp_checked()));
        if let Some(usage) = self.kernel.usages().find(|usage| usage.place == *place)
            && let AccessMode::Reduced(operator, join) = &usage.mode
        {
            let update = usage.occurrences.iter().find(|it| it.update.is_some());
            let at = update.map_or(span, |update| update.mention.chain.place.span());
            let (is_bitwise, operator) =
                (folds::is_bitwise(operator), folds::element_operator(operator, join, at));
            let hold = quote_spanned!(span=> __omp::capture_errors::Once::new(#checked));
            let array = quote_spanned!(span=> __omp::capture_errors::ToReduce(#hold, #operator));
            checked = super::checked(&quote!(Reducible::<#is_bitwise>), &array, span);
        }
        // Without the `&`, a method of the user's that has the same name and takes `self` would win.
        self.holds.extend(quote!(let #held = &#checked;));
        let capture = quote_spanned!(span=> #held.capture::<#slot>());
        self.slots.push(Slot { capture, usage: quote!(#held.usage(#name)) });
    }

    fn reach(&mut self, slot: usize, runs: &TokenStream, overwrites: bool) {
        self.slots[slot].usage.extend(quote!(.reaching(&[#runs], #overwrites)));
    }

    /// The run of `width` elements from `index`.
    fn run(&mut self, index: &Formula, width: &TokenStream) -> TokenStream {
        let index = formulas::value(index, &mut |it| leaf(it, self.kernel));
        let affine = self.proofs.affine(&index, &self.kernel.header);
        quote!(#affine.runs(#width))
    }

    /// Says that `slot` is used for the items of `slice`. The numbers of `header` are evaluated.
    pub fn reach_items(&mut self, slot: usize, slice: &Slice, header: &Loop) {
        let width = match &header.sources[slice.source].kind {
            _ if header.sources[slice.source].has_lanes() => return,
            SourceKind::Slice { pieces: Some((_, size)), .. } => quote!(#size),
            _ => quote!(1),
        };
        let run = self.run(&Formula::Counter(slice.source), &width);
        self.reach(slot, &run, slice.overwrites);
    }

    /// Binds a slice that the loop runs over to write it, so that the body can ask its length.
    pub fn bind_length(&mut self, Capture { slot, usage, .. }: &Capture) {
        self.bindings.push(Binding::new(usage, own_part::extent(&handle(*slot, &usage.place))));
    }

    /// Binds an array to the part that the launch measures.
    pub fn bind_measured(
        &mut self,
        Capture { slot, usage, .. }: &Capture,
        probes: &mut Probes<'_>,
    ) {
        let (table, name) = (self.slots.len(), format!("the owners of {}", usage.place));
        let (claim, owners) = (numbered("claim", *slot), numbered("owners", *slot));
        self.slots.push(Slot {
            capture: quote!(__omp::division::Owners::capture::<#table>()),
            usage: quote!(#owners.usage(#name)),
        });
        self.proofs.code.extend(probes.measure(*slot, usage, &claim, &owners));
        let (table, iteration, alias) = (capture(table), own("iteration"), alias(&usage.place));
        let (array, claim) = (handle(*slot, &usage.place), quote!((#claim, #table, #iteration)));
        let view = own_part::view(usage, &quote!(measured_part), &array, &claim, &self.lints());
        self.views.extend(view);
        self.bindings.push(Binding::new(usage, quote!(#alias)));
    }

    /// Decides how the body sees any other capture.
    pub fn bind(&mut self, captured: &Capture, has_section: bool) {
        let (Capture { slot, usage, overwrites }, kernel) = (captured, self.kernel);
        let (slot, place, span) = (*slot, &usage.place, usage.place.span());
        let (capture, alias, lints) = (capture(slot), alias(place), self.lints());
        let mut binding = Binding::new(usage, handle(slot, place));
        match &usage.mode {
            AccessMode::Read => {
                let (iteration, name) = (own("iteration"), place.to_string());
                let view = quote!(#capture.view(#iteration, #name));
                let (view, code) = if has_section {
                    (quote!(&__omp::access::Reading::new(*#view)), quote!(#alias))
                } else if usage.is_opaque() {
                    // A macro that cannot be read must see the variable itself.
                    (quote!(*#view), quote!(#alias))
                } else {
                    (view, quote_spanned!(span=> (*#alias)))
                };
                binding.definition = quote!(#lints let #alias = #view;);
                binding.code = code;
                binding.may_be_rebound = usage.is_opaque() && !has_section;
                if let Some(indices) = kernel.reads().all_of(usage) {
                    let mut runs =
                        Vec::from_iter(indices.iter().map(|it| self.run(it, &quote!(1))));
                    if runs.is_empty() {
                        runs.push(self.run(&Formula::Number(0), &quote!(0)));
                    }
                    self.reach(slot, &quote!(#(#runs),*), false);
                }
            }
            AccessMode::Own(claim) => {
                let (header, proofs) = (&kernel.header, &mut self.proofs);
                let leaves = &mut |it: &Leaf| leaf(it, kernel);
                let part = Prover {
                    header,
                    is_on_host: true,
                    is_tentative: kernel.is_tentative,
                    leaves,
                    proofs,
                }
                .prove(usage, claim, slot);
                let view =
                    own_part::view(usage, &quote!(own_part), &binding.code, &part.claim, &lints);
                self.views.extend(view);
                binding.code = quote!(#alias);
                if let Some(run) = part.reach {
                    self.reach(slot, &run, *overwrites);
                }
            }
            AccessMode::Unchecked => binding.make_unchecked(),
            AccessMode::Reduced(..) => binding.reducer = Some(capture),
            _ => {}
        }
        self.bindings.push(binding);
    }

    /// Lets the body pass the capture that was bound last as the owner that it was, whose kind is `origin`.
    pub fn bind_owner(&mut self, slot: usize, origin: &TokenStream) {
        let (kind, owner) = (numbered("origin", slot), numbered("owner", slot));
        let Some(binding) = self.bindings.last_mut() else { return };
        let view = &binding.code;
        self.origins.extend(quote!(let #kind = #origin;));
        binding.definition.extend(quote!(#[allow(unused)] let #owner = #kind.owner(&#view);));
        binding.owner = Some(owner);
    }

    /// The attribute of a view that the body may turn out not to use.
    fn lints(&self) -> TokenStream {
        let Kernel { inner, findings, .. } = self.kernel;
        let is_plain = inner.is_empty()
            && !findings.has_opaque_code
            && !self.kernel.usages().any(|usage| usage.is_opaque());
        if is_plain { quote!() } else { quote!(#[allow(unused)]) }
    }
}

/// Takes hold of the place `code` as an array, or of the array that it dereferences to.
pub fn array(code: &TokenStream, is_written: bool, span: Span) -> TokenStream {
    let (bound, take, iter) = match is_written {
        true => (quote!(Writable), quote!(__omp_array_mut), quote!(iter_mut)),
        false => (quote!(Readable), quote!(__omp_array), quote!(iter)),
    };
    let (it, take) = (own("it"), located(take, span));
    let methods = quote!(|#it| {
        #[allow(unused_imports)]
        use __omp::wrappers::{Absent as _, Present as _};
        ((*#it).len().__omp_kind_of_result(), #it.#iter().__omp_kind_of_result())
    });
    super::checked(&bound, &quote_spanned!(span=> #code.#take().__omp_with(#methods)), span)
}

/// The raw handle on the array in `slot`.
fn handle(slot: usize, place: &Place) -> TokenStream {
    let (capture, iteration, name) = (capture(slot), own("iteration"), place.to_string());
    quote!(#capture.memory(#iteration, #name))
}

/// The slot that has `place`, which a formula of `kernel` mentions.
pub fn slot_of(place: &Place, kernel: &Kernel) -> usize {
    captures::find(&kernel.captures, place).expect("a plan has only formulas that it captures").slot
}

/// The code for a leaf of a formula of `kernel`.
pub fn leaf(leaf: &Leaf, kernel: &Kernel) -> TokenStream {
    let (place, method) = match leaf {
        Leaf::Value(place, _) => (place, "value"),
        Leaf::Length(place) => (place, "length"),
        Leaf::Constant(constant) => return quote!(#constant),
    };
    let (capture, method) =
        (capture(slot_of(place, kernel)), syn::Ident::new(method, place.span()));
    quote_spanned!(place.span()=> #capture.#method())
}
