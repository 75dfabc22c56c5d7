//! Turns the usual search for an extreme and its place into a reduction of one variable.
//!
//! Under `reduction(max: top)`, `if v > top { top = v; at = i; }` becomes an update of a candidate that
//! has both values, and the iteration's number for ties.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, ExprForLoop, ExprIf, Ident, Meta, Stmt};

use super::clauses::{LoopClauses, Operator, Reduction};
use super::header::{Loop, marker};
use super::kernels::surround;
use crate::syntax::chain::{Chain, Place};
use crate::syntax::expr::{bare, is_pure, text};
use crate::syntax::names::{numbered, own};
use crate::syntax::scope::Scope;
use crate::syntax::walk::mentions;

/// Does this for the kernels in `body`, which stands in `scope`. `clauses` are the function's.
pub fn join(body: &mut Block, scope: &Scope, clauses: &LoopClauses) {
    surround(body, scope, |for_loop, scope| {
        let header = Loop::parse(for_loop, clauses.clone(), scope);
        let reductions = header.iter().flat_map(|header| &header.clauses.reductions).enumerate();
        reductions.filter_map(|(number, it)| rewrite(for_loop, it, number, scope)).unzip()
    });
}

/// Replaces the first such `if` that is in no closure and no inner parallel loop.
struct Search<'a> {
    reduction: &'a Reduction,
    candidate: &'a Ident,
    /// The function that joins, and the places that are assigned, the extreme first.
    found: Option<(TokenStream, Vec<Expr>)>,
}

/// The assignments that `block` is made of, each as its place and its value.
fn assignments(block: &Block) -> Option<Vec<(&Expr, &Expr)>> {
    let mut all = Vec::new();
    for statement in &block.stmts {
        let Stmt::Expr(Expr::Assign(assign), _) = statement else { return None };
        match (bare(&assign.left), bare(&assign.right)) {
            (Expr::Tuple(left), Expr::Tuple(right)) if left.elems.len() == right.elems.len() => {
                all.extend(left.elems.iter().zip(&right.elems));
            }
            pair => all.push(pair),
        }
    }
    Some(all)
}

fn place_of(expr: &Expr) -> Option<Place> {
    Chain::of(expr).filter(|chain| chain.projections().is_empty()).map(|chain| chain.place)
}

impl Search<'_> {
    fn update(&mut self, branch: &ExprIf) -> Option<Expr> {
        let Expr::Binary(test) = bare(&branch.cond) else { return None };
        let (greater, lesser, is_strict) = match test.op {
            BinOp::Gt(_) | BinOp::Ge(_) => {
                (&test.left, &test.right, matches!(test.op, BinOp::Gt(_)))
            }
            BinOp::Lt(_) | BinOp::Le(_) => {
                (&test.right, &test.left, matches!(test.op, BinOp::Lt(_)))
            }
            _ => return None,
        };
        let (new, old, extreme) = match self.reduction.operator {
            Operator::Max => (greater, lesser, "greatest"),
            Operator::Min => (lesser, greater, "least"),
            _ => return None,
        };
        let is_extreme = |expr: &Expr| place_of(expr).is_some_and(|it| it == self.reduction.place);
        let mut rest = assignments(&branch.then_branch).filter(|_| branch.else_branch.is_none())?;
        let (place, value) = rest.remove(rest.iter().position(|(place, _)| is_extreme(place))?);
        // The others' values are computed in every iteration.
        let are_plain =
            rest.iter().all(|(place, value)| place_of(place).is_some() && is_plain(value));
        (are_plain && !rest.is_empty() && is_extreme(old) && text(bare(new)) == text(bare(value)))
            .then_some(())?;
        let name = format!("{}_{extreme}", if is_strict { "first" } else { "last" });
        let (name, module) =
            (Ident::new(&name, Span::call_site()), quote!(::omp::__private::extreme));
        let (places, values): (Vec<_>, Vec<_>) = rest.into_iter().unzip();
        let places = [place].into_iter().chain(places).cloned().collect();
        self.found = Some((quote!(#module::#name), places));
        let (candidate, iteration) = (self.candidate, own("iteration"));
        let new = quote!(#module::Candidate::of(#iteration, #value, (#(#values,)*)));
        Some(syn::parse_quote!({ #candidate = #module::#name(#candidate, #new); }))
    }
}

/// Whether `value` has no effect, also if it is wrapped as in `Some((i, j))`.
fn is_plain(value: &Expr) -> bool {
    match bare(value) {
        Expr::Call(call) if text(&call.func) == "Some" => call.args.iter().all(is_plain),
        Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
            elems.iter().all(is_plain)
        }
        other => is_pure(other),
    }
}

impl VisitMut for Search<'_> {
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            _ if self.found.is_some() => {}
            Expr::If(branch) if let Some(update) = self.update(branch) => *expr = update,
            Expr::ForLoop(inner) if marker(inner).is_some() => {}
            Expr::Closure(_) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}

/// Rewrites the search for the extreme of `reduction`, which has this `number`, if `for_loop` has one.
/// Gives the statements that go before the loop and after it.
fn rewrite(
    for_loop: &mut ExprForLoop,
    reduction: &Reduction,
    number: usize,
    scope: &Scope,
) -> Option<(TokenStream, TokenStream)> {
    let (candidate, mut changed) = (numbered("extreme", number), for_loop.clone());
    let mut search = Search { reduction, candidate: &candidate, found: None };
    search.visit_block_mut(&mut changed.body);
    let (join, assigned) = search.found?;
    let [before, after] = [&*for_loop, &changed].map(|it| mentions(&it.clone().into(), scope));
    let is_only_there = |place: Place| {
        before.iter().any(|it| it.assigns() && it.chain.place == place)
            && !after.iter().any(|it| it.chain.place.overlaps(&place))
    };
    assigned.iter().filter_map(place_of).all(is_only_there).then_some(())?;

    let clause = quote!(reduction(#join: #candidate = #candidate));
    let is_marker = |it: &&mut syn::Attribute| {
        ["parallel", "teams"].iter().any(|name| it.path().is_ident(name))
    };
    match changed.attrs.iter_mut().find(is_marker).map(|it| &mut it.meta) {
        Some(Meta::List(syn::MetaList { tokens, .. })) => *tokens = quote!(#clause, #tokens),
        Some(meta) => *meta = syn::parse_quote!(#meta(#clause)),
        None => changed.attrs.push(syn::parse_quote!(#[parallel(#clause)])),
    }
    *for_loop = changed;
    let (extreme, rest) = assigned.split_first()?;
    Some((
        quote!(let mut #candidate = ::omp::__private::extreme::Candidate::first(#extreme, (#(#rest,)*));),
        quote!((#extreme, (#(#rest,)*)) = (#candidate.value, #candidate.rest);),
    ))
}
