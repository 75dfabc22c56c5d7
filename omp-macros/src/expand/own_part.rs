//! The code for an array of which each iteration owns a part.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Ident;
use syn::ext::IdentExt;

use super::formulas::{self, Leaves, Proofs};
use super::{alias, runtime};
use crate::analyse::claim::Claim;
use crate::analyse::formula::Formula;
use crate::analyse::modes::Usage;
use crate::parse::header::Loop;
use crate::syntax::chain::Place;
use crate::syntax::names::{numbered, own};

/// Writes the proofs that the parts of a loop's iterations are disjoint.
pub struct Prover<'a> {
    pub header: &'a Loop,
    /// Whether the host runs the proofs. It can afford a more thorough one.
    pub is_on_host: bool,
    /// Whether a proof that fails is a false condition, and not a panic.
    pub is_tentative: bool,
    pub leaves: Leaves<'a>,
    pub proofs: &'a mut Proofs,
}

/// An iteration's part.
pub struct Part {
    /// The value that checks each access.
    pub claim: TokenStream,
    /// The run that each iteration reaches, if that is known.
    pub reach: Option<TokenStream>,
}

impl Prover<'_> {
    /// The code for `index` in an iteration, and the variable that has it for all of them.
    fn measure(&mut self, index: &Formula) -> (TokenStream, Ident) {
        let index = formulas::value(index, self.leaves);
        let affine = self.proofs.affine(&index, self.header);
        (index, affine)
    }

    /// Proves `claim` for `usage`, which has this `number` in its loop.
    pub fn prove(&mut self, usage: &Usage, claim: &Claim, number: usize) -> Part {
        let (name, span) =
            (usage.place.to_string(), usage.occurrences[0].mention.chain.place.span());
        let (rt, found, iteration) = (runtime(span), numbered("claim", number), own("iteration"));
        let (proof, part, reach) = match claim {
            Claim::Element(index) if self.is_tentative => {
                let (index, affine) = self.measure(index);
                self.proofs.conditions.push(quote!(#affine.has_own_elements()));
                (quote!(), quote!(Element(#index)), Some(quote!(#affine.runs(1))))
            }
            Claim::Element(index) => {
                let (index, affine) = self.measure(index);
                let require = if self.is_on_host {
                    "require_distinct_elements"
                } else {
                    "require_own_elements"
                };
                let require = Ident::new(require, span);
                let proof = quote_spanned!(span=> #rt::Affine::#require(&#affine, #name););
                (proof, quote!(Element(#index)), Some(quote!(#affine.runs(1))))
            }
            Claim::Row(start) => {
                let (start, affine) = self.measure(start);
                let proof =
                    quote_spanned!(span=> let #found = #rt::Affine::own_rows(&#affine, #name););
                (proof, quote!(Row(#start, #found)), Some(quote!(#affine.runs(#found))))
            }
            Claim::Column(start, period) => {
                let ((_, affine), period) =
                    (self.measure(start), formulas::value(period, self.leaves));
                let columns =
                    quote_spanned!(span=> #rt::Affine::own_columns(&#affine, #period, #name));
                (quote!(let #found = #columns;), quote!(Column::new(#found, #iteration)), None)
            }
            Claim::Subscripts(subscripts) => {
                let measured = subscripts.iter().map(|it| it.as_ref().map(|it| self.measure(it)));
                let measured = Vec::from_iter(measured);
                let affines = measured.iter().flatten().map(|(_, affine)| affine);
                let terms = measured.iter().map(|subscript| match subscript {
                    Some((term, _)) => quote!(::core::option::Option::Some(#term)),
                    None => quote!(::core::option::Option::None),
                });
                let (affines, mut proof) = (quote!(&[#(#affines),*]), quote!());
                match self.is_tentative {
                    true => self
                        .proofs
                        .conditions
                        .push(quote!(#rt::Affine::have_own_subscripts(#affines))),
                    false => {
                        proof = quote_spanned!(span=> #rt::Affine::require_own_subscripts(#affines, #name);)
                    }
                }
                (proof, quote!(Subscripts([#(#terms),*])), None)
            }
            Claim::Everything => (quote!(), quote!(Everything), None),
            Claim::Measured | Claim::Guessed => unreachable!("these have probes"),
        };
        self.proofs.code.extend(proof);
        Part { claim: quote!(__omp::own_part::#part), reach }
    }
}

/// Binds the view that the module `kind` makes of `handle` and `claim`. `lints` are the attributes
/// of its `let`.
pub fn view(
    usage: &Usage,
    kind: &TokenStream,
    handle: &TokenStream,
    claim: &TokenStream,
    lints: &TokenStream,
) -> TokenStream {
    let (alias, part) = (alias(&usage.place), own("part"));
    let (size, extent) = (size(&usage.place), extent(&quote!(#part.0)));
    let is_measured = usage.occurrences.iter().any(|it| it.mention.is_length());
    let size = is_measured.then(|| quote!(let #size = #extent;));
    // The body gets only a reference, so a macro cannot take the view out of its iteration.
    quote! {
        let #part = (#handle, #claim);
        #size
        #lints let #alias = &mut unsafe { __omp::#kind::own(#part.0, #part.1) };
    }
}

/// What tells the size of the array that `handle` leads to.
pub fn extent(handle: &TokenStream) -> TokenStream {
    quote!(__omp::length::Measured::extent(#handle))
}

/// The variable that has that, next to the view of an own part of `place`.
pub fn size(place: &Place) -> Ident {
    own(&format!("size_{}", alias(place).unraw()))
}
