//! What a kernel captures, slot by slot: how its body sees each, and what the launch is told.
//!
//! The launch moves only the elements that a slot reaches, and none that it overwrites. A wrong
//! word on either would let the kernel read memory that holds nothing, so they are given only where
//! the syntax leaves no doubt, or a view checks every index.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Result;

use super::body::Binding;
use super::parts::{self, Leaves};
use super::probes::Probes;
use super::tiles::Indices;
use super::{alias, capture, checked, folds, numbered, own, receiver};
use crate::check::claim::Claim;
use crate::check::formula::{Formula, Leaf};
use crate::check::scan::{Findings, Sighting};
use crate::check::ways::{Usage, Way};
use crate::parse::chain::Place;
use crate::parse::header::{Kind, Loop};

pub struct Slot {
    /// What the kernel keeps.
    pub kept: TokenStream,
    /// What the launch is told.
    pub told: TokenStream,
}

#[derive(Default)]
pub struct Captures {
    /// Evaluates the loop's header, before anything is borrowed.
    pub numbers: TokenStream,
    /// Takes hold of each place.
    pub holds: TokenStream,
    /// Proves that the iterations' parts are disjoint, and measures what they reach.
    pub proofs: TokenStream,
    /// Binds an iteration's views of its own parts.
    pub views: TokenStream,
    pub slots: Vec<Slot>,
    /// What the body mentions, with the slots.
    pub usages: Vec<(usize, Usage)>,
    pub bindings: Vec<Binding>,
}

impl Captures {
    pub fn new(numbers: TokenStream) -> Self {
        Self { numbers, ..Self::default() }
    }

    /// Gives a slot to `place`, of which the code `hold` takes hold.
    pub fn add(&mut self, hold: &TokenStream, place: &Place) -> usize {
        let (slot, name) = (self.slots.len(), place.to_string());
        let held = numbered("hold", slot);
        let checked = quote_spanned! {place.span()=>
            <::omp::bounds::AnyKernel as ::omp::bounds::Captures<_>>::__omp_require(#hold.__omp_checked())
        };
        self.holds.extend(quote!(let #held = #checked;));
        let held = receiver(held);
        let capture = quote_spanned!(place.span()=> #held.capture::<#slot>());
        self.slots
            .push(Slot { kept: quote!(unsafe { #capture }), told: quote!(#held.usage(#name)) });
        slot
    }

    fn reach(&mut self, slot: usize, runs: &TokenStream, overwrites: bool) {
        let (reach, told) = (numbered("reach", slot), &mut self.slots[slot].told);
        self.proofs.extend(quote!(let #reach = [#runs];));
        *told = quote!(#told.reaching(&#reach, #overwrites));
    }

    /// Says that `slot` is used for the items of the loop's source `number`.
    pub fn reach_items(
        &mut self,
        slot: usize,
        header: &Loop,
        number: usize,
        findings: &Findings,
    ) -> Result<()> {
        let uses = Vec::from_iter(findings.items.iter().filter(|(source, _)| *source == number));
        let (width, overwrites) = match &header.sources[number].kind {
            Kind::Slice { pieces: Some((_, size)), .. } => (quote!(#size), false),
            _ => (quote!(1), matches!(uses[..], [(_, true)]) && findings.is_straight()),
        };
        let affine = parts::affine(&Formula::Counter(number), header, &mut |_| {
            unreachable!("a counter has no leaves")
        })?;
        self.reach(slot, &quote!((#affine, #width)), overwrites);
        Ok(())
    }

    /// Binds a usage of `source`, which the loop runs over to write it.
    pub fn bind_length(&mut self, slot: usize, mut usage: Usage, source: &Place) -> Result<()> {
        let is_wrong =
            |sighting: &&Sighting| !sighting.mention.is_length() || usage.place != *source;
        if let Some(wrong) = usage.sightings.iter().find(is_wrong) {
            refuse!(
                wrong.tokens(),
                "the loop runs over `{source}` to write it, so the body may use only its own \
                 item; index it by a range instead, or read from a second array"
            );
        }
        usage.way = Way::Read;
        self.bindings.push(Binding::new(&usage, parts::extent(&handle(slot, source))));
        self.usages.push((slot, usage));
        Ok(())
    }

    /// Binds `usage`, which is in `slot`, to the part that the launch measures.
    pub fn bind_measured(&mut self, slot: usize, usage: &Usage, probes: &mut Probes<'_>) {
        let (table, name) = (self.slots.len(), format!("the owners of {}", usage.place));
        let (claim, owners) = (numbered("claim", slot), numbered("owners", slot));
        self.slots.push(Slot {
            kept: quote!(::omp::__private::division::Owners::capture::<#table>()),
            told: quote!(#owners.usage(#name)),
        });
        self.proofs.extend(probes.measure(slot, usage, &claim, &owners));
        let (table, iteration, alias) = (capture(table), own("iteration"), alias(&usage.place));
        let (array, arguments) = (handle(slot, &usage.place), quote!((#claim, #table, #iteration)));
        self.views.extend(parts::own_view(usage, &array, &quote!(measured_part::own), &arguments));
        self.bindings.push(Binding::new(usage, quote!(#alias)));
    }

    /// Decides how the body sees `usage`, which is in `slot`.
    pub fn bind(
        &mut self,
        (slot, usage): (usize, &Usage),
        has_section: bool,
        indices: &Indices<'_>,
        leaves: Leaves<'_>,
    ) -> Result<()> {
        let (place, span) = (&usage.place, usage.place.span());
        let (capture, alias) = (capture(slot), alias(place));
        let mut binding = Binding::new(usage, handle(slot, place));
        match &usage.way {
            Way::Read => {
                let (iteration, name) = (own("iteration"), place.to_string());
                let view = quote!(#capture.view(#iteration, #name));
                let (view, code) = if has_section {
                    (quote!(&::omp::__private::access::Reading::new(*#view)), quote!(#alias))
                } else if usage.is_opaque() {
                    // A macro that cannot be read must see the variable itself.
                    (quote!(*#view), quote!(#alias))
                } else {
                    (view, quote_spanned!(span=> (*#alias)))
                };
                binding.definition = quote!(#[allow(unused)] let #alias = #view;);
                binding.code = code;
                binding.may_be_rebound = usage.is_opaque() && !has_section;
                if let Some(runs) = indices.reach(usage, leaves) {
                    self.reach(slot, &runs, false);
                }
            }
            Way::Own(claim) => {
                let claimed = parts::claim(
                    usage,
                    claim,
                    (slot, &binding.code),
                    (indices.header, true),
                    leaves,
                )?;
                self.proofs.extend(claimed.proof);
                self.views.extend(claimed.view);
                binding.code = quote!(#alias);
                if let Some(runs) = claimed.reach {
                    self.reach(slot, &runs, overwrites(usage, claim, indices.findings));
                }
            }
            Way::Unchecked => binding.make_unchecked(),
            Way::Reduced(operator, join) => {
                let (held, is_bitwise) = (numbered("hold", slot), folds::is_bitwise(operator));
                let update = usage.sightings.iter().find(|sighting| sighting.update.is_some());
                let at = update.map_or(span, |update| update.mention.chain.place.span());
                let operator = folds::element_operator(operator, join, at);
                let array =
                    quote_spanned!(span=> ::omp::__private::capture_errors::ToReduce(#held, #operator));
                let checked = checked(&quote!(bounds::Reducible::<#is_bitwise>), &array, span);
                self.holds.extend(quote!(let #held = #checked;));
                binding.reducer = Some(capture);
            }
            _ => {}
        }
        self.bindings.push(binding);
        Ok(())
    }
}

/// The raw handle on the array in `slot`.
fn handle(slot: usize, place: &Place) -> TokenStream {
    let (capture, iteration) = (capture(slot), own("iteration"));
    let name = place.to_string();
    quote!(#capture.memory(#iteration, #name))
}

/// The code for a leaf of a formula, among the captured `usages`.
pub fn leaf(leaf: &Leaf, usages: &[(usize, Usage)]) -> Result<TokenStream> {
    let (Leaf::Value(place, _) | Leaf::Length(place)) = leaf else {
        unreachable!("a constant is its own code")
    };
    let (slot, method) = match (leaf, usages.iter().find(|(_, usage)| usage.place == *place)) {
        (Leaf::Length(_), Some((slot, _))) => (slot, "length"),
        (_, Some((slot, Usage { way: Way::Read, .. }))) => (slot, "value"),
        _ => return parts::changes(place),
    };
    let (capture, method) = (capture(*slot), syn::Ident::new(method, place.span()));
    Ok(quote_spanned!(place.span()=> #capture.#method()))
}

/// Whether every iteration stores to its element, and none reads it.
fn overwrites(usage: &Usage, claim: &Claim, findings: &Findings) -> bool {
    let mut uses = usage.sightings.iter().filter(|sighting| !sighting.mention.is_length());
    matches!(claim, Claim::Element(_))
        && findings.is_straight()
        && uses.all(|it| it.is_top_level && it.mention.chain.steps().len() == 1)
}
