//! Lets a kernel run over one of the arrays in an array, as in `for x in rows[r].iter_mut()`.
//!
//! The row is borrowed before the loop, and a variable stands for it.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Block, Expr, ExprForLoop, Ident};

use super::kernels::surround;
use crate::syntax::chain::{Projection, follow, stand_in};
use crate::syntax::expr::{bare, is_pure, name_of, text};
use crate::syntax::scope::Scope;
use crate::syntax::walk::{Access, Mention, Walk, mentions};

/// The methods that make a loop's source of an array.
const SOURCES: [&str; 4] = ["iter", "chunks", "chunks_exact", "windows"];

/// Does this for the kernels in `body`, which stands in `scope`.
pub fn borrow(body: &mut Block, scope: &Scope) {
    surround(body, scope, |for_loop, scope| (rewrite(for_loop, scope), TokenStream::new()));
}

/// Whether the syntax shows that `index` is an integer, and so no range.
fn is_integer(index: &Expr, scope: &Scope) -> bool {
    match bare(index) {
        Expr::Lit(_) | Expr::Binary(_) | Expr::Cast(_) => true,
        Expr::MethodCall(call) => call.method == "len",
        other => name_of(other).and_then(|name| scope.get(name)).is_some_and(|variable| {
            let Some(it) = &variable.declaration else { return variable.is_integer };
            match bare(&it.value) {
                Expr::Range(_) => it.is_loop,
                value => !it.is_loop && is_integer(value, &scope.before(it.limit)),
            }
        }),
    }
}

/// Puts variables in place of the rows that they stand for.
struct Rewriter<'a> {
    scope: Scope,
    outer: usize,
    rows: &'a [(Expr, Ident, bool)],
}

impl Walk for Rewriter<'_> {
    fn scope(&mut self) -> &mut Scope {
        &mut self.scope
    }

    fn mention(&mut self, Mention { chain, variable, .. }: Mention) -> Option<Expr> {
        (1..=chain.rest.len()).filter(|_| variable < self.outer).find_map(|count| {
            let start = follow(&chain.place, &chain.rest[..count]);
            let (_, name, _) = self.rows.iter().find(|(row, ..)| text(row) == text(&start))?;
            // A variable of the loop's own may have the name of one in the index.
            let used = mentions(&syn::parse_quote!(#start), &self.scope);
            let replaced = match &chain.rest[count..] {
                [] => syn::parse_quote!((*#name)),
                rest => follow(name, rest),
            };
            used.iter().all(|it| it.variable < self.outer).then(|| syn::parse_quote!(#replaced))
        })
    }
}

fn rewrite(for_loop: &mut ExprForLoop, scope: &Scope) -> TokenStream {
    let mut rows: Vec<(Expr, Ident, bool)> = Vec::new();
    for mention @ Mention { chain, access, .. } in &mentions(&for_loop.expr, scope) {
        let is_source = match access {
            Access::Method(name, _) => SOURCES.contains(&name.trim_end_matches("_mut")),
            _ => matches!(access, Access::Borrow | Access::BorrowMut),
        };
        let is_row = |step: &Projection| !matches!(step, Projection::Index(_, index) if !is_pure(index) || !is_integer(index, scope));
        let steps = &chain.rest[..chain.rest.iter().take_while(|step| is_row(step)).count()];
        let last = steps.iter().rposition(|step| matches!(step, Projection::Index(..)));
        let Some(last) =
            last.filter(|_| is_source && !matches!(bare(&for_loop.expr), Expr::Range(_)))
        else {
            continue;
        };
        let row = follow(&chain.place, &steps[..=last]);
        let name = stand_in(&row, chain.place.span());
        if rows.iter().all(|(_, known, _)| *known != name) {
            rows.push((row, name, mention.assigns()));
        }
    }
    if !rows.is_empty() {
        let mut whole = Expr::ForLoop(for_loop.clone());
        Rewriter { scope: scope.clone(), outer: scope.len(), rows: &rows }.expr(&mut whole);
        *for_loop = syn::parse_quote!(#whole);
    }
    let statement = |(row, name, is_written): &(_, _, bool)| {
        let mutability = is_written.then(|| quote!(mut));
        quote!(let #name = &#mutability #row;)
    };
    rows.iter().map(statement).collect()
}
