//! The pieces that kernels and inner loops have in common.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Ident, Result};

use super::{alias, checked, located, numbered, own, runtime};
use crate::check::claim::Claim;
use crate::check::formula::{Formula, Leaf};
use crate::check::ways::Usage;
use crate::parse::chain::Place;
use crate::parse::clauses::LoopClauses;
use crate::parse::header::{Iterable, Kind, Loop};

/// Gives the code for a leaf of a formula.
pub type Leaves<'a> = &'a mut dyn FnMut(&Leaf) -> Result<TokenStream>;

pub fn formula(formula: &Formula, leaves: Leaves<'_>) -> Result<TokenStream> {
    let mut code = |part: &Formula| self::formula(part, leaves);
    let mut both = |a: &Formula, b: &Formula| Ok::<_, syn::Error>((code(a)?, code(b)?));
    let (path, term) = (quote!(::omp::__private::index_math), quote!(::omp::bounds::IndexTerm::term));
    Ok(match formula {
        Formula::Number(number) => quote!(#term(#number)),
        Formula::Unknown | Formula::Computed(_) | Formula::Digit(..) => quote!(#term(0)),
        Formula::Serial(range) => numbered("serial", range.variable).into_token_stream(),
        Formula::Counter(source) => {
            let counter = numbered("counter", *source);
            quote!(#counter)
        }
        Formula::Leaf(Leaf::Constant(constant)) => quote!(#term(#constant)),
        Formula::Leaf(leaf) => {
            let value = leaves(leaf)?;
            match leaf {
                Leaf::Value(_, Some(cast)) => quote!(#term(#value as #cast)),
                _ => quote!(#term(#value)),
            }
        }
        Formula::Negation(inner) => {
            let inner = code(inner)?;
            quote!((-#inner))
        }
        Formula::Sum(a, b) => both(a, b).map(|(a, b)| quote!((#a + #b)))?,
        Formula::Product(a, b) => both(a, b).map(|(a, b)| quote!((#a * #b)))?,
        Formula::Quotient(a, b) => both(a, b).map(|(a, b)| quote!(#path::quotient(#a, #b)))?,
        Formula::Remainder(a, b) => both(a, b).map(|(a, b)| quote!(#path::remainder(#a, #b)))?,
    })
}

pub fn changes<T>(place: &Place) -> Result<T> {
    refuse!(
        place,
        "the index of a written array cannot depend on `{place}`, which the loop changes"
    )
}

/// Three patterns, of which the last are the loop's.
fn padded(patterns: Vec<TokenStream>) -> TokenStream {
    let padding = std::iter::repeat_n(quote!(_), 3 - patterns.len());
    quote!((#(#padding,)* #(#patterns),*))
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
    padded(header.levels.iter().map(|(_, iterable)| pattern(iterable, name)).collect())
}

/// The user's patterns.
pub fn items(header: &Loop) -> TokenStream {
    padded(header.levels.iter().map(|(pattern, _)| quote!(#pattern)).collect())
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
                    (Kind::Range, range) => {
                        let counted =
                            quote_spanned!(range.span()=> #rt::range::Counted(&(#range)));
                        checked(&quote!(bounds::IntRange), &counted, range.span())
                    }
                    (Kind::Slice { pieces: Some((cut, size)), .. }, _) => {
                        quote_spanned!(cut.span()=> #elements.#cut(#size))
                    }
                    _ => elements.clone(),
                }
            }
            Iterable::Zip(a, b) => {
                let (a, b) = (inner(a), inner(b));
                quote!(#rt::adaptors::Adapt::zip(#a, #b))
            }
            Iterable::Enumerate(_, counted) => {
                let counted = inner(counted);
                quote!(#rt::adaptors::Adapt::enumerate(#counted))
            }
            Iterable::Adapted(adapted, method, argument) => {
                let adapted = inner(adapted);
                quote_spanned!(method.span()=> #rt::adaptors::Adapt::#method(#adapted, #argument))
            }
        }
    }
    let spaces: Vec<_> =
        header.levels.iter().map(|(_, iterable)| space(iterable, header, elements)).collect();
    let (first, others, nest) = (&spaces[0], &spaces[1..], own("nest"));
    let collapses = others.iter().map(|other| quote_spanned!(header.span=> .collapse(|| #other)));
    quote!(let #nest = ::omp::__private::nest::Nest::new(#first) #(#collapses)*;)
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
    quote_spanned!(value.span()=> ::core::option::Option::Some(#rt::schedule::positive(::omp::bounds::Int::__omp_widened(#value), #clause)))
}

/// The `schedule` clause, as an `Option<Schedule>`.
pub fn schedule(header: &Loop) -> TokenStream {
    let Some((kind, chunk)) = &header.clauses.schedule else {
        return quote!(::core::option::Option::None);
    };
    let (path, size) =
        (quote!(::omp::__private::abi::Schedule), count(chunk.as_ref(), "schedule"));
    let schedule = match kind.to_string().as_str() {
        "static" => quote!(#size.map_or(#path::Static, #path::Cyclic)),
        "dynamic" => quote!(#path::Dynamic(#size.unwrap_or(1))),
        "guided" => quote!(#path::Guided(#size.unwrap_or(1))),
        "runtime" => quote!(::omp::__private::settings::runtime_schedule()),
        _ => quote!(#path::Auto),
    };
    quote!(::core::option::Option::Some(#schedule))
}

/// The affine index that `index` is.
pub fn affine(index: &Formula, header: &Loop, leaves: Leaves<'_>) -> Result<TokenStream> {
    let (index, counters, nest) = (formula(index, leaves)?, counters(header), own("nest"));
    Ok(quote!(::omp::__private::disjoint::Affine::of(&#nest, |#counters| #index)))
}

/// The code for an array of which each iteration owns a part.
pub struct Claimed {
    /// Proves before the loop that the parts are disjoint.
    pub proof: TokenStream,
    /// Binds the iteration's view.
    pub view: TokenStream,
    /// The runs that the loop reaches, if they are known.
    pub reach: Option<TokenStream>,
}

pub fn claim(
    usage: &Usage,
    claim: &Claim,
    (number, handle): (usize, &TokenStream),
    (header, is_kernel): (&Loop, bool),
    leaves: Leaves<'_>,
) -> Result<Claimed> {
    let (name, span) = (usage.place.to_string(), usage.sightings[0].mention.chain.place.span());
    let (rt, found, iteration) = (runtime(span), numbered("claim", number), own("iteration"));
    let (proof, part, reach) = match claim {
        Claim::Element(index) => {
            let (affine, index) = (affine(index, header, leaves)?, formula(index, leaves)?);
            let require =
                if is_kernel { "require_distinct_elements" } else { "require_own_elements" };
            let require = Ident::new(require, span);
            (
                quote_spanned!(span=> #rt::disjoint::Affine::#require(&#affine, #name)),
                quote!(Element(#index)),
                Some(quote!((#affine, 1))),
            )
        }
        Claim::Row(start) => {
            let (affine, start) = (affine(start, header, leaves)?, formula(start, leaves)?);
            (
                quote_spanned!(span=> #rt::disjoint::Affine::own_rows(&#affine, #name)),
                quote!(Row(#start, #found)),
                Some(quote!((#affine, #found))),
            )
        }
        Claim::Column(start, period) => {
            let (affine, period) = (affine(start, header, leaves)?, formula(period, leaves)?);
            (
                quote_spanned!(span=> #rt::disjoint::Affine::own_columns(&#affine, #period, #name)),
                quote!(Column::new(#found, #iteration)),
                None,
            )
        }
        Claim::Subscripts(subscripts) => {
            let (mut affines, mut terms) = (Vec::new(), Vec::new());
            for subscript in subscripts {
                affines.extend(
                    subscript.as_ref().map(|index| affine(index, header, leaves)).transpose()?,
                );
                terms.push(
                    match subscript.as_ref().map(|index| formula(index, leaves)).transpose()? {
                        Some(term) => quote!(::core::option::Option::Some(#term)),
                        None => quote!(::core::option::Option::None),
                    },
                );
            }
            (
                quote_spanned!(span=> #rt::disjoint::Affine::require_own_subscripts(&[#(#affines),*], #name)),
                quote!(Subscripts([#(#terms),*])),
                None,
            )
        }
        Claim::Everything => (quote!(()), quote!(Everything), None),
        Claim::Measured | Claim::Guessed => unreachable!("these have probes"),
    };
    let view =
        own_view(usage, handle, &quote!(own_part::own), &quote!(::omp::__private::own_part::#part));
    Ok(Claimed { proof: quote!(let #found = #proof;), view, reach })
}

/// Binds the view that the function `make` gives for `handle` and its further `arguments`.
pub fn own_view(
    usage: &Usage,
    handle: &TokenStream,
    make: &TokenStream,
    arguments: &TokenStream,
) -> TokenStream {
    let (alias, own_part) = (alias(&usage.place), own("part"));
    let (size, extent) = (size(&usage.place), extent(&quote!(#own_part.0)));
    // The body gets only a reference, so a macro cannot take the view out of its iteration.
    quote! {
        let #own_part = (#handle, #arguments);
        let #size = #extent;
        #[allow(unused)]
        let #alias = &mut unsafe { ::omp::__private::#make(#own_part.0, #own_part.1) };
    }
}

/// What tells the size of the array that `handle` leads to.
pub fn extent(handle: &TokenStream) -> TokenStream {
    quote!(::omp::__private::length::Measured::extent(#handle))
}

/// The variable that has that, beside the view of an own part of `place`.
pub fn size(place: &Place) -> Ident {
    own(&format!("size_{}", alias(place).unraw()))
}
