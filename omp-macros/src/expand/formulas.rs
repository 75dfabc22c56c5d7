//! The code that evaluates an index's formula.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Ident;

use super::iteration_space::counters;
use crate::analyse::formula::{Formula, Leaf};
use crate::parse::header::Loop;
use crate::syntax::names::{numbered, own};

/// Gives the code for a leaf of a formula that is not a constant.
pub type Leaves<'a> = &'a mut dyn FnMut(&Leaf) -> TokenStream;

/// The value of `formula`, as a `Term`. What is not arithmetic counts as 0.
pub fn value(formula: &Formula, leaves: Leaves<'_>) -> TokenStream {
    let term = quote!(__omp::IndexTerm::term);
    let mut both = |a, b| (value(a, leaves), value(b, leaves));
    match formula {
        Formula::Number(number) => quote!(#term(#number)),
        Formula::Unknown | Formula::Computed(_) | Formula::Digit(..) => quote!(#term(0)),
        Formula::Serial(range) => numbered("serial", range.variable).into_token_stream(),
        Formula::Counter(source) => numbered("counter", *source).into_token_stream(),
        Formula::Leaf(Leaf::Constant(constant)) => quote!(#term(#constant)),
        Formula::Leaf(leaf) => match (leaf, leaves(leaf)) {
            (Leaf::Value(_, Some(cast)), value) => quote!(#term(#value as #cast)),
            (_, value) => quote!(#term(#value)),
        },
        Formula::Negation(inner) => {
            let inner = value(inner, leaves);
            quote!((-#inner))
        }
        Formula::Sum(a, b) | Formula::Product(a, b) => match (formula, both(a, b)) {
            (Formula::Sum(..), (a, b)) => quote!((#a + #b)),
            (_, (a, b)) => quote!((#a * #b)),
        },
        Formula::Quotient(a, b) | Formula::Remainder(a, b) => match (formula, both(a, b)) {
            (Formula::Quotient(..), (a, b)) => quote!(__omp::index_math::quotient(#a, #b)),
            (_, (a, b)) => quote!(__omp::index_math::remainder(#a, #b)),
        },
    }
}

/// The statements before a loop that measure its indices, and prove things of them.
#[derive(Default)]
pub struct Proofs {
    pub code: TokenStream,
    /// In a tentative plan, the proofs that must succeed. They are not in `code`.
    pub conditions: Vec<TokenStream>,
    /// The indices that have been measured.
    measured: Vec<String>,
}

impl Proofs {
    /// The variable that has `index` as an `Affine`. Arrays that are indexed alike share one.
    pub fn affine(&mut self, index: &TokenStream, header: &Loop) -> Ident {
        let spelling = index.to_string();
        if let Some(known) = self.measured.iter().position(|other| *other == spelling) {
            return numbered("index", known);
        }
        let (name, counters) = (numbered("index", self.measured.len()), counters(header));
        let (nest, depth) = (own("nest"), header.levels.len());
        self.code
            .extend(quote!(let #name = __omp::Affine::<#depth>::of(&#nest, |#counters| #index);));
        self.measured.push(spelling);
        name
    }
}
