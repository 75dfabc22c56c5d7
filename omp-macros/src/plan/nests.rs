//! Finds the nests that could have been collapsed, and plans them that way too.
//!
//! The result must be the one that the serial inner loops give. So such a kernel only reads, and writes
//! one element of each array in each iteration. Whether those elements are apart may depend on values,
//! so the launch finds out, and runs the loop as it was written if they are not.

use quote::ToTokens;
use syn::{Expr, ExprForLoop, Lit};

use super::kernel::Kernel;
use crate::analyse::claim::Claim;
use crate::analyse::modes::{AccessMode, Usage};
use crate::parse::clauses::{FunctionClauses, MOST_LOOPS};
use crate::parse::collapse::inside;
use crate::syntax::expr::{bare, is_compound, text};
use crate::syntax::macros::names_in;
use crate::syntax::search::expressions;

/// An innermost loop that plainly has fewer iterations is better off unrolled.
const FEWEST_ITERATIONS: u64 = 32;

/// The methods that numbers and arrays have, and that cost next to nothing.
const CHEAP_METHODS: &str = "len nrows ncols min max abs saturating_sub div_ceil rev step_by";

/// Whether `expr` is arithmetic that may be evaluated once for many iterations, or many times for one.
pub fn is_cheap(expr: &Expr, may_index: bool) -> bool {
    let all = |parts: Vec<&Expr>| parts.into_iter().all(|part| is_cheap(part, may_index));
    match bare(expr) {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Binary(it) => !is_compound(&it.op) && all(vec![&it.left, &it.right]),
        Expr::Index(it) => may_index && all(vec![&it.expr, &it.index]),
        Expr::Cast(syn::ExprCast { expr, .. }) | Expr::Unary(syn::ExprUnary { expr, .. }) => {
            is_cheap(expr, may_index)
        }
        Expr::Field(it) => is_cheap(&it.base, may_index),
        Expr::Tuple(it) => all(it.elems.iter().collect()),
        Expr::Range(it) => all(it.start.iter().chain(&it.end).map(|end| &**end).collect()),
        Expr::MethodCall(it) => {
            CHEAP_METHODS.split(' ').any(|name| it.method == name)
                && all(it.args.iter().chain([&*it.receiver]).collect())
        }
        _ => false,
    }
}

/// The ends of the range that `expr` runs over, in whatever direction and steps.
fn ends(expr: &Expr) -> Option<[&Expr; 2]> {
    match bare(expr) {
        Expr::Range(range) => Some([bare(range.start.as_ref()?), bare(range.end.as_ref()?)]),
        Expr::MethodCall(call) if call.method == "rev" || call.method == "step_by" => {
            ends(&call.receiver)
        }
        _ => None,
    }
}

fn integer(expr: &Expr) -> Option<u64> {
    let Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) = expr else { return None };
    number.base10_parse().ok()
}

/// The types that the counter of `for_loop` is cast to, alone or with other terms.
fn casts_of_counter(for_loop: &ExprForLoop) -> Vec<String> {
    let counters = names_in(for_loop.pat.to_token_stream());
    let cast_type = |expr: &Expr| {
        let Expr::Cast(cast) = expr else { return None };
        let words = names_in(cast.expr.to_token_stream());
        let is_read = text(&cast.expr).contains('[');
        (!is_read && counters.iter().any(|name| words.contains(name))).then(|| text(&cast.ty))
    };
    expressions(&for_loop.body).filter_map(cast_type).collect()
}

/// Whether a parallel loop can stand for the inner loop `for_loop`: it runs over integers, and no cast
/// could wrap its counter into another iteration's element.
fn is_fit(for_loop: &ExprForLoop) -> bool {
    let casts = casts_of_counter(for_loop);
    let is_number =
        |end: &Expr| integer(end).is_some() || matches!(end, Expr::Binary(_) | Expr::Unary(_));
    ends(&for_loop.expr).is_some_and(|ends| casts.is_empty() || ends.into_iter().any(is_number))
        && is_cheap(&for_loop.expr, false)
        && !casts.iter().any(|cast| ["u8", "i8", "u16", "i16"].contains(&cast.as_str()))
}

/// The loops inside `outer` that could join it, the outermost first.
fn candidates<'a>(outer: &'a ExprForLoop) -> Vec<&'a ExprForLoop> {
    let inner = |&outer: &&'a ExprForLoop| {
        let (lets, inner) = inside(outer).filter(|_| outer.label.is_none())?;
        let are_cheap =
            lets.iter().flat_map(|local| &local.init).all(|init| is_cheap(&init.expr, true));
        (are_cheap && is_fit(inner)).then_some(inner)
    };
    std::iter::successors(Some(outer), inner).take(MOST_LOOPS).skip(1).collect()
}

/// Whether the loop only reads the place, or each iteration uses one element of it.
pub fn is_plain(usage: &Usage) -> bool {
    match usage.mode {
        AccessMode::Read | AccessMode::Own(Claim::Element(_)) => true,
        // In `a[i][j]`, the element might be of a type with its own `Index`.
        AccessMode::Own(Claim::Subscripts(_)) => {
            usage.occurrences.iter().all(|it| it.has_subscript_list || it.mention.is_length())
        }
        _ => false,
    }
}

/// The plan of `for_loop` with as many loops collapsed as is right. `written` is its plan as it stands.
pub fn collapsed(
    for_loop: &ExprForLoop,
    clauses: &FunctionClauses,
    written: &Kernel,
) -> Option<Kernel> {
    let Kernel { header, findings, scope, .. } = written;
    let is_bare = header.clauses.names.is_empty() && !header.is_teams && written.inner.is_empty();
    let prints = names_in(for_loop.body.to_token_stream()).iter().any(|word| word == "println");
    if !is_bare || prints || findings.has_opaque_code || !findings.criticals.is_empty() {
        return None;
    }
    (ends(&for_loop.expr).is_some() && is_cheap(&for_loop.expr, false)).then_some(())?;
    candidates(for_loop).into_iter().enumerate().rev().find_map(|(number, innermost)| {
        let [_, end] = ends(&innermost.expr)?;
        integer(end).is_none_or(|end| end >= FEWEST_ITERATIONS).then_some(())?;
        let kernel =
            Kernel::plan(for_loop, clauses, scope, written.is_alone, Some(number + 2)).ok()?;
        let writes = kernel.usages().any(|usage| matches!(usage.mode, AccessMode::Own(_)));
        let is_right = writes && kernel.usages().all(is_plain) && !kernel.header.is_triangular;
        is_right.then_some(Kernel { is_tentative: true, ..kernel })
    })
}
