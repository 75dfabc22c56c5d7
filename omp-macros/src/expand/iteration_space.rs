//! The code for what a loop runs over, and for its clauses.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

use super::{checked, runtime};
use crate::parse::clauses::LoopClauses;
use crate::parse::header::{Iterable, Loop, SourceKind};
use crate::syntax::names::{located, numbered, own};

/// A pattern for each of the collapsed loops.
fn tuple(patterns: Vec<TokenStream>) -> TokenStream {
    quote!((#(#patterns,)*))
}

/// The pattern that binds each source's counter.
pub fn counters(header: &Loop) -> TokenStream {
    by_source(header, &|source| numbered("counter", source).into_token_stream())
}

/// The pattern for the loop's counters or integers, with what `name` gives for each source.
pub fn by_source(header: &Loop, name: &dyn Fn(usize) -> TokenStream) -> TokenStream {
    fn pattern(iterable: &Iterable, name: &dyn Fn(usize) -> TokenStream) -> TokenStream {
        let pair = |a, b| quote!((#a, #b));
        match iterable {
            Iterable::Source(source) => name(*source),
            Iterable::Zip(a, b) => pair(pattern(a, name), pattern(b, name)),
            Iterable::Enumerate(count, inner) => pair(name(*count), pattern(inner, name)),
            Iterable::Adapted(inner, ..) => pattern(inner, name),
        }
    }
    tuple(header.levels.iter().map(|(_, iterable)| pattern(iterable, name)).collect())
}

/// The user's patterns.
pub fn items(header: &Loop) -> TokenStream {
    tuple(header.levels.iter().map(|(pattern, _)| quote!(#pattern)).collect())
}

/// Evaluates the numbers in the header before anything is borrowed, and puts variables in their
/// place. The range of a collapsed loop stays, since it may never be reached.
pub fn evaluate(header: &mut Loop) -> TokenStream {
    let late: Vec<Expr> = header
        .sources
        .iter()
        .filter(|source| source.depth > 0)
        .map(|source| source.expr.clone())
        .collect();
    let ranges: Vec<Expr> = header.sources.iter().map(|source| source.expr.clone()).collect();
    let numbers =
        header.numbers().into_iter().enumerate().filter(|(_, number)| !late.contains(number));
    let evaluate = |(index, number): (usize, &mut Expr)| {
        let span = number.span();
        let name = located(numbered("number", index), span);
        let (statement, value) = match ranges.contains(number) {
            true => (quote!(let #name = &(#number);), quote_spanned!(span=> (*#name))),
            // Errors are reported on the call, which unlike the name is not the macro's.
            false => (
                quote!(let #name = #number;),
                quote_spanned!(span=> ::core::convert::identity(#name)),
            ),
        };
        *number = Expr::Verbatim(value);
        statement
    };
    numbers.map(evaluate).collect()
}

/// The nest of the loops. `elements` has the code for each source that is not a range.
pub fn nest(header: &Loop, elements: &[TokenStream]) -> TokenStream {
    fn space(iterable: &Iterable, header: &Loop, elements: &[TokenStream]) -> TokenStream {
        let (rt, inner) = (runtime(header.span), |inner| space(inner, header, elements));
        match iterable {
            Iterable::Source(number) => {
                let (source, elements) = (&header.sources[*number], &elements[*number]);
                match (&source.kind, &source.expr) {
                    (SourceKind::Range, range) => {
                        let counted = quote_spanned!(range.span()=> #rt::Counted(&(#range)));
                        checked(&quote!(IntRange), &counted, range.span())
                    }
                    (SourceKind::Slice { pieces: Some((cut, size)), .. }, _) => {
                        quote_spanned!(cut.span()=> #elements.#cut(#size))
                    }
                    _ => elements.clone(),
                }
            }
            Iterable::Zip(a, b) => {
                let (a, b) = (inner(a), inner(b));
                quote!(#rt::Adapt::zip(#a, #b))
            }
            Iterable::Enumerate(_, counted) => {
                let counted = inner(counted);
                quote!(#rt::Adapt::enumerate(#counted))
            }
            Iterable::Adapted(adapted, method, argument) => {
                let adapted = inner(adapted);
                quote_spanned!(method.span()=> #rt::Adapt::#method(#adapted, #argument))
            }
        }
    }
    let spaces: Vec<_> =
        header.levels.iter().map(|(_, iterable)| space(iterable, header, elements)).collect();
    let (first, others, nest) = (&spaces[0], &spaces[1..], own("nest"));
    let collapses = others.iter().map(|other| quote_spanned!(header.span=> .collapse(|| #other)));
    quote!(let #nest = __omp::Nest::new(#first) #(#collapses)*;)
}

/// The values of `num_teams`, `num_threads` and `thread_limit`.
pub fn counts(clauses: &LoopClauses) -> [TokenStream; 3] {
    [
        count(clauses.num_teams.as_ref(), "num_teams"),
        count(clauses.num_threads.as_ref(), "num_threads"),
        count(clauses.thread_limit.as_ref(), "thread_limit"),
    ]
}

/// The value of a clause that counts, as an `Option<u64>`.
fn count(value: Option<&Expr>, clause: &str) -> TokenStream {
    let Some(value) = value else { return quote!(::core::option::Option::None) };
    let rt = runtime(value.span());
    quote_spanned!(value.span()=> ::core::option::Option::Some(#rt::schedule::positive(__omp::Int::__omp_widened(#value), #clause)))
}

/// The `schedule` clause, as an `Option<Schedule>`.
pub fn schedule(header: &Loop) -> TokenStream {
    let Some((kind, chunk)) = &header.clauses.schedule else {
        return quote!(::core::option::Option::None);
    };
    let (path, size) = (quote!(__omp::Schedule), count(chunk.as_ref(), "schedule"));
    let schedule = match kind.to_string().as_str() {
        "static" => quote!(#size.map_or(#path::Static, #path::Cyclic)),
        "dynamic" => quote!(#path::Dynamic(#size.unwrap_or(1))),
        "guided" => quote!(#path::Guided(#size.unwrap_or(1))),
        "runtime" => quote!(__omp::settings::runtime_schedule()),
        _ => quote!(#path::Auto),
    };
    quote!(::core::option::Option::Some(#schedule))
}
