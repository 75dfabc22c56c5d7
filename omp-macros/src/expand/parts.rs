//! The pieces that kernels and inner loops have in common.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, Ident, Result};

use super::{alias, located, nth, numbered, own, receiver, runtime};
use crate::check::claim::Claim;
use crate::check::formula::{Formula, Leaf};
use crate::check::update::Arithmetic;
use crate::check::ways::{Usage, Way};
use crate::parse::chain::Place;
use crate::parse::clauses::{LoopClauses, Operator};
use crate::parse::header::{Iterable, Kind, Loop};

/// Gives the code for a leaf of a formula.
pub type Leaves<'a> = &'a mut dyn FnMut(&Leaf) -> Result<TokenStream>;

pub fn formula(formula: &Formula, leaves: Leaves<'_>) -> Result<TokenStream> {
    let mut code = |part: &Formula| self::formula(part, leaves);
    let mut both = |a: &Formula, b: &Formula| Ok::<_, syn::Error>((code(a)?, code(b)?));
    let path = quote!(::omp::__private::formula);
    Ok(match formula {
        Formula::Number(number) => quote!(#path::term(#number)),
        Formula::Unknown => quote!(#path::term(0)),
        Formula::Counter(source) => {
            let counter = numbered("counter", *source);
            quote!(#counter)
        }
        Formula::Leaf(Leaf::Constant(constant)) => quote!(#path::term(#constant)),
        Formula::Leaf(leaf) => {
            let value = leaves(leaf)?;
            match leaf {
                Leaf::Value(_, Some(cast)) => quote!(#path::term(#value as #cast)),
                _ => quote!(#path::term(#value)),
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
    fn pattern(iterable: &Iterable) -> TokenStream {
        let pair = |a, b| quote!((#a, #b));
        match iterable {
            Iterable::Source(source) => {
                let counter = numbered("counter", *source);
                quote!(#counter)
            }
            Iterable::Zip(a, b) => pair(pattern(a), pattern(b)),
            Iterable::Enumerate(count, inner) => {
                pair(pattern(&Iterable::Source(*count)), pattern(inner))
            }
            Iterable::Adapted(inner, ..) => pattern(inner),
        }
    }
    padded(header.levels.iter().map(|(_, iterable)| pattern(iterable)).collect())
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
                        quote_spanned!(range.span()=> #rt::verdict::Counted(&(#range)).__omp_checked())
                    }
                    (Kind::Slice { pieces: Some((cut, size)), .. }, _) => {
                        quote_spanned!(cut.span()=> #elements.#cut(#size))
                    }
                    _ => elements.clone(),
                }
            }
            Iterable::Zip(a, b) => {
                let (a, b) = (inner(a), inner(b));
                quote!(#rt::space::Adapt::zip(#a, #b))
            }
            Iterable::Enumerate(_, counted) => {
                let counted = inner(counted);
                quote!(#rt::space::Adapt::enumerate(#counted))
            }
            Iterable::Adapted(adapted, method, argument) => {
                let adapted = inner(adapted);
                quote_spanned!(method.span()=> #rt::space::Adapt::#method(#adapted, #argument))
            }
        }
    }
    let spaces: Vec<_> =
        header.levels.iter().map(|(_, iterable)| space(iterable, header, elements)).collect();
    let (first, others, nest) = (&spaces[0], &spaces[1..], own("nest"));
    let collapses = others.iter().map(|other| quote_spanned!(header.span=> .collapse(|| #other)));
    quote!(let #nest = ::omp::__private::space::Nest::new(#first) #(#collapses)*;)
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
    quote_spanned!(value.span()=> ::core::option::Option::Some(#rt::schedule::positive(#value, #clause)))
}

/// The `schedule` clause, as an `Option<Schedule>`.
pub fn schedule(header: &Loop) -> TokenStream {
    let Some((kind, chunk)) = &header.clauses.schedule else {
        return quote!(::core::option::Option::None);
    };
    let (path, size) =
        (quote!(::omp::__private::schedule::Schedule), count(chunk.as_ref(), "schedule"));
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
    Ok(quote!(::omp::__private::affine::Affine::of(&#nest, |#counters| #index)))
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
    header: &Loop,
    leaves: Leaves<'_>,
) -> Result<Claimed> {
    let (name, span) = (usage.place.to_string(), usage.sightings[0].mention.chain.place.span());
    let (rt, found, iteration) = (runtime(span), numbered("claim", number), own("iteration"));
    let (proof, part, reach) = match claim {
        Claim::Element(index) => {
            let (affine, index) = (affine(index, header, leaves)?, formula(index, leaves)?);
            (
                quote_spanned!(span=> #rt::affine::Affine::require_own_elements(&#affine, #name)),
                quote!(Element(#index)),
                Some(quote!((#affine, 1))),
            )
        }
        Claim::Row(start) => {
            let (affine, start) = (affine(start, header, leaves)?, formula(start, leaves)?);
            (
                quote_spanned!(span=> #rt::affine::Affine::own_rows(&#affine, #name)),
                quote!(Row(#start, #found)),
                Some(quote!((#affine, #found))),
            )
        }
        Claim::Column(start, period) => {
            let (affine, period) = (affine(start, header, leaves)?, formula(period, leaves)?);
            (
                quote_spanned!(span=> #rt::affine::Affine::own_columns(&#affine, #period, #name)),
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
                quote_spanned!(span=> #rt::affine::Affine::require_own_subscripts(&[#(#affines),*], #name)),
                quote!(Subscripts([#(#terms),*])),
                None,
            )
        }
    };
    let (alias, own_part) = (alias(&usage.place), own("part"));
    let (size, extent) = (size(&usage.place), extent(&quote!(#own_part.0)));
    // The body gets only a reference, so a macro cannot take the view out of its iteration.
    let view = quote! {
        let #own_part = (#handle, ::omp::__private::claim::#part);
        let #size = #extent;
        #[allow(unused)]
        let #alias = &mut unsafe { ::omp::__private::claim::own(#own_part.0, #own_part.1) };
    };
    Ok(Claimed { proof: quote!(let #found = #proof;), view, reach })
}

/// What tells the size of the array that `handle` leads to.
pub fn extent(handle: &TokenStream) -> TokenStream {
    quote!(::omp::__private::extent::Measured::extent(#handle))
}

/// The variable that has that, beside the view of an own part of `place`.
pub fn size(place: &Place) -> Ident {
    own(&format!("size_{}", alias(place).unraw()))
}

/// The type that stands for an operator on the elements of an array.
pub fn element_operator(operator: &Operator) -> TokenStream {
    let name = match operator.name().as_str() {
        "+" => quote!(Sum),
        "*" => quote!(Product),
        "&" | "&&" => quote!(And),
        "|" | "||" => quote!(Or),
        "^" => quote!(Xor),
        "min" => quote!(Min),
        _ => quote!(Max),
    };
    quote!(::omp::__private::slice_reduction::#name)
}

/// A loop's scalar reductions and `lastprivate` variables.
#[derive(Default)]
pub struct Folds {
    pub folds: Vec<TokenStream>,
    /// Starts the body.
    pub prologue: TokenStream,
    /// Ends it.
    pub epilogue: TokenStream,
    /// Stores the results, after the loop.
    pub finish: TokenStream,
    /// The variables.
    places: Vec<TokenStream>,
}

impl Folds {
    /// `statement`, which makes the body's closure. If a macro might read a variable unseen, they
    /// are all borrowed meanwhile, so that it cannot copy one's value from before the loop.
    pub fn reserving(&self, statement: &TokenStream, is_obscure: bool) -> TokenStream {
        let places = if is_obscure { &self.places[..] } else { &[] };
        let loans = Vec::from_iter((0..places.len()).map(|number| numbered("reserved", number)));
        quote! {
            #(let #loans = ::omp::__private::lend::reserve(&mut #places);)*
            #statement
            #(#loans.end();)*
        }
    }

    /// Adds the usage, whose variable is `place` outside the loop. Returns what it is inside.
    pub fn add(&mut self, usage: &Usage, header: &Loop, place: &TokenStream) -> TokenStream {
        let (index, span) = (self.folds.len(), usage.place.span());
        let (rt, iteration) = (runtime(span), own("iteration"));
        let (state, fold) = (nth(&own("state"), index), receiver(nth(&own("folds"), index)));
        let result = nth(&own("results"), index);
        self.places.push(place.clone());
        self.finish.extend(quote_spanned!(span=> #fold.finish(&mut #place, #result);));
        let Way::Fold(operator, arithmetic) = &usage.way else {
            let name = alias(&usage.place);
            let mut listed = name.clone();
            listed.set_span(
                header
                    .clauses
                    .lastprivate
                    .iter()
                    .find(|place| **place == usage.place)
                    .map_or(span, |place| name.span().located_at(place.span())),
            );
            self.folds.push(quote!(#rt::fold::Last::new(&#place)));
            self.prologue.extend(quote!(#[allow(unused)] let mut #name; #[allow(unused)] if false { #name = #state.unwrap(); }));
            self.epilogue.extend(
                quote!(if #iteration.is_last() { #state = ::core::option::Option::Some(#listed); }),
            );
            return quote!(#name);
        };
        // The clause's own operator has had its identity evaluated.
        let listed = header.clauses.reductions.iter().find(|listed| listed.place == usage.place);
        let (identity, combine) = fold_parts(
            listed.map_or(operator, |listed| &listed.operator),
            *arithmetic,
            place,
            span,
        );
        self.folds.push(quote_spanned!(span=> #rt::fold::Fold::new(&#place, #identity, #combine)));
        quote_spanned!(span=> (#state))
    }
}

/// The identity and the combining function.
fn fold_parts(
    operator: &Operator,
    arithmetic: Arithmetic,
    place: &TokenStream,
    span: proc_macro2::Span,
) -> (TokenStream, TokenStream) {
    let (rt, a, b) = (runtime(span), own("a"), own("b"));
    let (identity, combined) = match operator {
        Operator::Custom(function, identity) => (quote!(#identity), quote!(#function(#a, #b))),
        Operator::Min => (place.clone(), quote!(#rt::fold::min(#a, #b))),
        Operator::Max => (place.clone(), quote!(#rt::fold::max(#a, #b))),
        Operator::Binary(plus) if arithmetic == Arithmetic::Subtracting => (
            quote_spanned!(span=> #rt::balance::zero()),
            quote_spanned!(span=> #rt::balance::join(#a, #b, |#a, #b| (#a) #plus (#b))),
        ),
        Operator::Binary(operator) => {
            let identity = match operator {
                BinOp::Add(_) | BinOp::BitXor(_) => {
                    quote_spanned!(span=> ::core::default::Default::default())
                }
                BinOp::Mul(_) => quote_spanned!(span=> #rt::fold::one()),
                // Joining the earlier value many times changes nothing.
                _ => place.clone(),
            };
            let wrapping = Ident::new(
                if matches!(operator, BinOp::Add(_)) { "wrapping_add" } else { "wrapping_mul" },
                span,
            );
            (
                identity,
                if arithmetic == Arithmetic::Wrapping {
                    quote!(#a.#wrapping(#b))
                } else {
                    quote_spanned!(span=> (#a) #operator (#b))
                },
            )
        }
    };
    (identity, quote!(move |#a, #b| #combined))
}
