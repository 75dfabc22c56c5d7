//! The code for reductions and `lastprivate` variables.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Ident};

use super::{alias, nth, receiver, runtime};
use crate::analyse::last::Assignment;
use crate::analyse::modes::{AccessMode, Usage};
use crate::analyse::update::{Join, Operand, Spelling};
use crate::parse::clauses::Operator;
use crate::parse::header::Loop;
use crate::syntax::names::{located, numbered, own};

/// The value that stands for an operator on the elements of an array, whose update is at `span`.
pub fn element_operator(operator: &Operator, join: &Join, span: Span) -> TokenStream {
    let path = quote!(__omp::array_reduction);
    let checks = |operator: &BinOp| match join {
        // A partial result of these says nothing about the total.
        Join::Wrapping | Join::Subtracting => quote!(#path::Wraps),
        _ => {
            let (most, operator) = (own("most"), located(operator, span));
            let overflow = quote_spanned!(span=> (#most) #operator (#most));
            quote!({
                #[derive(Clone, Copy)]
                struct __OmpChecks;
                impl #path::Overflow for __OmpChecks {
                    #[inline(always)]
                    fn overflow(#most: ::core::primitive::u8) { let _ = #overflow; }
                }
                __OmpChecks
            })
        }
    };
    let checked = |name: TokenStream, operator| {
        let checks = checks(operator);
        quote!(#path::#name(#checks))
    };
    match (operator, join) {
        (Operator::Binary(plus @ BinOp::Add(_)), _) => checked(quote!(Sum), plus),
        (Operator::Binary(times @ BinOp::Mul(_)), _) => checked(quote!(Product), times),
        (Operator::Binary(BinOp::BitAnd(_) | BinOp::And(_)), _) => quote!(#path::And),
        (Operator::Binary(BinOp::BitOr(_) | BinOp::Or(_)), _) => quote!(#path::Or),
        (Operator::Binary(_), _) => quote!(#path::Xor),
        (Operator::Min, Join::Comparison) => quote!(#path::Lesser),
        (Operator::Min, _) => quote!(#path::Min),
        (_, Join::Comparison) => quote!(#path::Greater),
        _ => quote!(#path::Max),
    }
}

/// Whether the operator is one that integers and `bool`s have, and floats lack.
pub fn is_bitwise(operator: &Operator) -> bool {
    matches!(operator, Operator::Binary(binary) if !matches!(binary, BinOp::Add(_) | BinOp::Mul(_)))
}

/// Whether a thread accumulates a `Share` of the sum, and not a value of the variable's type.
pub fn has_shares(mode: &AccessMode) -> bool {
    matches!(
        mode,
        AccessMode::Fold(Operator::Binary(BinOp::Add(_)), Join::Plain | Join::Subtracting)
    )
}

/// The statements that apply `operand` to the accumulator `state`, if the user's would not do.
pub fn update(mode: &AccessMode, state: &TokenStream, operand: &Operand) -> Option<TokenStream> {
    let (code, span) = (&operand.value, operand.value.span());
    let [value, start, total] = ["value", "start", "total"].map(|name| located(own(name), span));
    let statement = |target: TokenStream| match operand.spelling {
        Spelling::Compound(operator) => Some(quote_spanned!(span=> #target #operator (#value))),
        Spelling::After(operator) => {
            Some(quote_spanned!(span=> #target = (#target) #operator (#value)))
        }
        Spelling::Before(operator) => {
            Some(quote_spanned!(span=> #target = (#value) #operator (#target)))
        }
        Spelling::Other { .. } => None,
    };
    if !has_shares(mode) {
        // Whether the operand is evaluated must not depend on the thread's earlier iterations.
        let is_lazy = matches!(operand.spelling, Spelling::After(BinOp::And(_) | BinOp::Or(_)));
        return statement(state.clone())
            .filter(|_| is_lazy)
            .map(|it| quote!(let #value = #code; #it;));
    }
    let (rt, subtracts) = (runtime(span), operand.spelling.subtracts());
    let statement = statement(quote_spanned!(span=> *#total))?;
    Some(quote_spanned! {span=>
        let #value = #code;
        let #start = (&&&#rt::sum::Operand::of(&#state, &#value)).__omp_start();
        #rt::sum::Share::update(&mut #state, #subtracts, #start, #value, #[inline(always)] |#total, #value| #statement);
    })
}

/// A loop's scalar reductions and `lastprivate` variables.
#[derive(Default)]
pub struct Folds {
    pub folds: Vec<TokenStream>,
    /// Precedes the body's closure.
    setup: TokenStream,
    /// Starts the body.
    pub prologue: TokenStream,
    /// Ends it.
    pub epilogue: TokenStream,
    /// Stores the results, after the loop.
    pub finish: TokenStream,
    /// The variables.
    places: Vec<TokenStream>,
}

/// How a loop's body reaches a variable that is reduced or `lastprivate`.
pub struct Accumulator {
    pub code: TokenStream,
    /// What must follow each assignment.
    pub record: Option<TokenStream>,
}

impl Folds {
    /// `statement`, which makes the body's closure. If a macro might read a variable unseen, they
    /// are all borrowed meanwhile, so that it cannot copy one's value from before the loop.
    pub fn reserving(&self, statement: &TokenStream, has_opaque_code: bool) -> TokenStream {
        let (places, setup) = (if has_opaque_code { &self.places[..] } else { &[] }, &self.setup);
        let loans = Vec::from_iter((0..places.len()).map(|number| numbered("reserved", number)));
        quote! {
            #setup
            #(let #loans = __omp::inner_borrows::reserve(&mut #places);)*
            #statement
            #(#loans.end();)*
        }
    }

    /// Adds the usage, whose variable is `place` outside the loop. With `is_share`, that is itself
    /// a share of an enclosing loop's sum.
    pub fn add(
        &mut self,
        usage: &Usage,
        header: &Loop,
        place: &TokenStream,
        is_share: bool,
    ) -> Accumulator {
        let (index, span) = (self.folds.len(), usage.place.span());
        let (state, fold) = (nth(&own("state"), index), receiver(nth(&own("folds"), index)));
        let (rt, result) = (runtime(span), nth(&own("results"), index));
        self.places.push(place.clone());
        let mut finish = quote_spanned!(span=> #fold.finish(&mut #place, #result););
        let mut accumulator = Accumulator { code: quote_spanned!(span=> (#state)), record: None };
        let fold = match &usage.mode {
            AccessMode::Fold(Operator::Binary(plus), join) if has_shares(&usage.mode) => {
                let ([a, b], plus) = (["a", "b"].map(own), located(plus, span));
                let plus = quote_spanned!(span=> |#a, #b| (#a) #plus (#b));
                let subtracts = matches!(join, Join::Subtracting);
                let sides = 1 + usize::from(subtracts);
                let variable = quote_spanned! {span=>
                    (&&&#rt::sum::Variable::<_, #sides, { #subtracts || ::core::cfg!(debug_assertions) }>::of(&#place))
                };
                let mut empty = quote_spanned!(span=> #rt::sum::Share::emptied(&#place));
                if !is_share {
                    empty = quote_spanned!(span=> #variable.__omp_share());
                    finish = quote_spanned! {span=>
                        #place = #rt::sum::Share::total(#result, #place, #plus, #variable.__omp_minus());
                    };
                }
                quote_spanned!(span=> #rt::scalar_reduction::Fold::of(#empty, |#a, #b| #rt::sum::Share::join(#a, #b, #plus)))
            }
            AccessMode::Fold(operator, join) => {
                // The clause's own operator has had its identity evaluated.
                let listed = header.clauses.reductions.iter().find(|it| it.place == usage.place);
                let (identity, combine) =
                    fold_parts(listed.map_or(operator, |it| &it.operator), join, place, span);
                quote_spanned!(span=> #rt::scalar_reduction::Fold::new(&#place, #identity, #combine))
            }
            mode => {
                let assignment = if let AccessMode::Last(assignment) = mode {
                    *assignment
                } else {
                    Assignment::Whole
                };
                accumulator = self.last(usage, header, assignment, place);
                let kind = if assignment == Assignment::Conditional {
                    quote!(Latest)
                } else {
                    quote!(Last)
                };
                quote!(#rt::scalar_reduction::#kind::new(&#place))
            }
        };
        self.folds.push(fold);
        self.finish.extend(finish);
        accumulator
    }

    /// Gives each iteration a variable of its own, whose value goes into the next fold.
    fn last(
        &mut self,
        usage: &Usage,
        header: &Loop,
        assignment: Assignment,
        place: &TokenStream,
    ) -> Accumulator {
        let (name, iteration) = (alias(&usage.place), own("iteration"));
        let (state, earlier) =
            (nth(&own("state"), self.folds.len()), numbered("earlier", self.folds.len()));
        let clause = header.clauses.lastprivate.iter().find(|place| **place == usage.place);
        let listed = located(&name, clause.unwrap_or(&usage.place).span());
        let store =
            quote!(if #iteration.is_last() { #state = ::core::option::Option::Some(#listed); });
        // Code that never runs gives the variable its type, and leaves it without a value.
        let typed = |value| quote!(#[allow(unused)] let mut #name; #[allow(unused)] if false { #name = #value; });
        let mut record = None;
        match assignment {
            Assignment::Whole => {
                self.prologue.extend(typed(quote!(#state.unwrap())));
                self.epilogue.extend(store);
            }
            Assignment::Conditional => {
                self.prologue.extend(typed(quote!(#state.unwrap().1)));
                record = Some(
                    quote!(__omp::scalar_reduction::Latest::record(&mut #state, #iteration, #name);),
                );
            }
            Assignment::Parts => {
                self.setup.extend(quote!(let #earlier = #place;));
                self.prologue.extend(quote!(let mut #name = #earlier;));
                self.epilogue.extend(store);
            }
        }
        Accumulator { code: quote!(#name), record }
    }
}

/// The identity and the combining function.
fn fold_parts(
    operator: &Operator,
    join: &Join,
    place: &TokenStream,
    span: Span,
) -> (TokenStream, TokenStream) {
    let (rt, a, b) = (runtime(span), own("a"), own("b"));
    let identity = match operator {
        Operator::Custom(_, identity) => quote!(#identity),
        Operator::Binary(BinOp::Add(_)) => {
            quote_spanned!(span=> ::core::default::Default::default())
        }
        // As an operator, this would make clippy report the user's line.
        Operator::Binary(BinOp::BitXor(_)) => {
            quote_spanned!(span=> ::core::ops::BitXor::bitxor(#place, #place))
        }
        Operator::Binary(BinOp::Mul(_)) => quote_spanned!(span=> #rt::scalar_reduction::one()),
        // Joining the earlier value many times changes nothing.
        _ => place.clone(),
    };
    let combined = match (operator, join) {
        (Operator::Custom(function, _), _) => quote!(#function(#a, #b)),
        (Operator::Binary(BinOp::Add(_)), _) => quote!(#a.wrapping_add(#b)),
        (Operator::Binary(_), Join::Wrapping) => quote!(#a.wrapping_mul(#b)),
        (Operator::Binary(operator), _) => quote_spanned!(span=> (#a) #operator (#b)),
        (Operator::Min, Join::Comparison) => quote_spanned!(span=> if #b < #a { #b } else { #a }),
        (_, Join::Comparison) => quote_spanned!(span=> if #b > #a { #b } else { #a }),
        (_, Join::Function(function)) => quote!(#function(#a, #b)),
        (extreme, join) => {
            let name = Ident::new(&extreme.name(), span);
            match join {
                Join::Method => {
                    quote!({ #[allow(unused_imports)] use #rt::scalar_reduction::Extremes as _; #a.#name(#b) })
                }
                _ => quote!(#rt::scalar_reduction::#name(#a, #b)),
            }
        }
    };
    (identity, quote!(move |#a, #b| #combined))
}
