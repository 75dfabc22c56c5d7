//! Makes a `flat_map` over a range that is the same for all items into one chain over all the pairs.
//!
//! `(0..h).flat_map_iter(|y| (0..w).map(move |x| …))` then has a position for each `x` of each `y`, and
//! needs no heap.

use quote::ToTokens;
use syn::{Expr, Stmt, parse_quote};

use super::links::{Argument, Chain, Link, Taking, calls, on_pairs};
use super::methods::is_among;
use crate::syntax::expr::{bare, is_pure};
use crate::syntax::macros::names_in;
use crate::syntax::scope::Scope;
use crate::syntax::search::{Node, search};
use crate::syntax::walk::{Access, mentions};

/// The expression that `body` is, within any braces.
fn unwrapped(body: &Expr) -> &Expr {
    match bare(body) {
        Expr::Block(block) if let [Stmt::Expr(only, None)] = &block.block.stmts[..] => {
            unwrapped(only)
        }
        other => other,
    }
}

/// Whether evaluating `range` once does as well as for each item.
fn is_fixed(range: &Expr) -> bool {
    let mut is_fixed = matches!(range, Expr::Range(_));
    search(range, |node| {
        is_fixed &= match node {
            Node::Expr(Expr::MethodCall(call)) => {
                is_among(&call.method.to_string(), "len width height nrows ncols")
                    && is_pure(&call.receiver)
            }
            Node::Expr(Expr::Binary(_) | Expr::Cast(_) | Expr::Paren(_) | Expr::Range(_)) => {
                return true;
            }
            Node::Expr(expr) => is_pure(expr),
            _ => return true,
        };
        false
    });
    is_fixed
}

/// The range in the closure of a `flat_map`, and the closure for each pair.
fn parts(link: &Link, scope: &Scope) -> Option<(Expr, Expr)> {
    let [Argument::Function(function, _)] = &link.arguments[..] else { return None };
    let Expr::Closure(outer) = bare(function) else { return None };
    let (range, calls) = calls(unwrapped(&outer.body));
    let (map, before) = calls.split_last()?;
    let (Expr::Closure(inner), item) = (bare(map.args.first()?), outer.inputs.first()?) else {
        return None;
    };
    let (bound, counter) = (names_in(item.to_token_stream()), inner.inputs.first()?);
    let is_bound = |code: &dyn ToTokens| {
        names_in(code.to_token_stream()).iter().any(|name| bound.contains(name))
    };
    // A `move` closure could change its own copy of a variable from one call to the next.
    let may_change = mentions(&inner.body, scope).iter().any(|it| {
        let variable = &scope.0[it.variable];
        it.assigns()
            || it.access != Access::Read
                && variable.mutable
                && !variable.is_mutable_reference()
                && it.chain.rest.is_empty()
    });
    let is_plain = map.method == "map"
        && before.iter().all(|call| call.method == "into_par_iter" || call.method == "into_iter")
        && is_fixed(range)
        && !is_bound(range)
        && !is_bound(counter)
        && !bound.iter().any(|name| name == "mut")
        && !may_change;
    let (body, output) = (&inner.body, &inner.output);
    is_plain.then(|| (range.clone(), on_pairs(&parse_quote!(|#item, #counter| #output #body), 2)))
}

impl Chain {
    /// Rewrites its first `flat_map` so, if all before that can give an item twice. It stands in `scope`.
    pub fn cross(&mut self, scope: &Scope) {
        let is_shared = self.source.taking == Taking::Shared
            || matches!(bare(&self.source.expr), Expr::Range(_));
        let repeats = |link: &&Link| {
            link.is_among("enumerate copied rev skip take step_by with_min_len with_max_len")
        };
        let at = self.adaptors.iter().take_while(repeats).count();
        let link = self.adaptors.get(at).filter(|link| is_shared && link.is_among("flat_map_iter"));
        if let Some((range, each)) = link.and_then(|link| parts(link, scope)) {
            let span = self.adaptors[at].method.span();
            let promise = Expr::Verbatim(quote::quote!(unsafe { __omp::chain::Repeatable::new() }));
            let crossed = Link::new(
                "crossed",
                span,
                [promise, parse_quote!(|| #range)].map(Argument::Value).into(),
            );
            self.adaptors.splice(
                at..=at,
                [crossed, Link::new("map", span, vec![Argument::Function(each, 1)])],
            );
        }
    }
}
