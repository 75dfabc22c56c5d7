//! The last stage: writes the code for a plan. It cannot fail.
//!
//! [`function`] has [`steps`] write the body. That hands host code to [`host`] and each kernel to
//! [`kernel`], whose [`body`] hands each inner parallel loop to [`inner`]. Host code hands each chain of
//! iterators to [`chains`].

mod binding;
mod body;
mod captures;
mod chains;
mod folds;
mod formulas;
mod function;
mod host;
mod inner;
mod iteration_space;
mod kernel;
mod own_part;
mod places;
mod probes;
mod site;
mod steps;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Ident;

pub use self::function::{offloaded, serial};
use crate::syntax::chain::{Place, STAND_IN};
use crate::syntax::names::{located, own};

/// The name that a function imports `omp::__private` under. A panic is reported at the line of a call only if the call
/// has the user's `span`.
fn runtime(span: Span) -> TokenStream {
    quote_spanned!(span=> __omp)
}

/// The variable that stands for `place` in a loop's body. No two places share one.
fn alias(place: &Place) -> Ident {
    if place.fields.is_empty() && place.root != "self" {
        return place.root.clone();
    }
    let prefix = if place.root.to_string().starts_with(STAND_IN) { "" } else { "__omp_" };
    format_ident!(
        "{prefix}{}",
        crate::syntax::expr::text(place)
            .replace(' ', "")
            .replace("r#", "")
            .replace("dot", "dot0")
            .replace('.', "_dot_"),
        span = place.span()
    )
}

/// `(a, (b, ()))`.
fn list<T: ToTokens>(items: impl DoubleEndedIterator<Item = T>) -> TokenStream {
    items.rev().fold(quote!(()), |rest, item| quote!((#item, #rest)))
}

/// `value` as the receiver of a method that takes `&self`. Without the `&`, a method of the user's
/// that has the same name and takes `self` would be preferred.
fn receiver(value: impl ToTokens) -> TokenStream {
    quote!((&#value))
}

/// What the kernel keeps in `slot`, as a [`receiver`].
fn capture(slot: usize) -> TokenStream {
    receiver(nth(&own("captures"), slot))
}

/// Item number `index` of a [`list`].
fn nth(list: &Ident, index: usize) -> TokenStream {
    let steps = std::iter::repeat_n(1, index).chain([0]).map(syn::Index::from);
    quote!(#list #(.#steps)*)
}

/// `value` once it has passed the check that the public trait `bound` stands for.
fn checked(bound: &TokenStream, value: &TokenStream, span: Span) -> TokenStream {
    let bound = located(bound, span);
    quote_spanned!(span=> __omp::#bound::__omp_require(#value.__omp_checked()))
}

/// `index` as a view takes it, or a clear error if none does.
fn subscript(index: &syn::Expr) -> TokenStream {
    quote_spanned!(syn::spanned::Spanned::span(index)=> __omp::Subscript::__omp_plain(#index))
}
