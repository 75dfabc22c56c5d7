//! Moves a closure that borrows into the kernels that call it.
//!
//! `let at = |i, j| i * n + j;` holds a reference to `n`, which each launch would have to copy apart.
//! Written again at the top of a kernel's body, it borrows the kernel's own copy. Nothing can have changed
//! `n` in between, since the closure had it borrowed.

use std::collections::BTreeSet;

use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprForLoop, Stmt};

use super::clauses::LoopClauses;
use super::header::{Loop, is_kernel};
use crate::syntax::expr::bare;
use crate::syntax::macros;
use crate::syntax::scope::{Scope, simple};
use crate::syntax::walk::{Walk, declare_items, mentions, scoped, walk_expr};

struct Sinker<'a> {
    scope: Scope,
    clauses: &'a LoopClauses,
    /// The closures in scope that some kernel has got.
    sunk: BTreeSet<usize>,
}

/// Does this for `body`, which stands in `scope`. `clauses` are those of the function's kernel.
pub fn sink(body: &mut Block, scope: &Scope, clauses: &LoopClauses) {
    Sinker { scope: scope.clone(), clauses, sunk: BTreeSet::new() }.block(body);
}

impl Sinker<'_> {
    /// Adds to `found` the closures that borrow and that `expr` needs, if `inside` the kernel their
    /// names mean the same. `limit` variables were in scope at `expr`.
    fn gather(&self, expr: &Expr, limit: usize, inside: &Scope, found: &mut BTreeSet<usize>) {
        for mention in mentions(expr, &self.scope.before(limit)) {
            let variable = &self.scope.0[mention.variable];
            let Some(declaration) = variable.declaration.as_ref().filter(|_| !variable.mutable)
            else {
                continue;
            };
            let Expr::Closure(closure) = bare(&declaration.value) else { continue };
            let borrowed = mentions(&declaration.value, &self.scope.before(declaration.limit));
            let is_movable = closure.capture.is_none()
                && !borrowed.is_empty()
                && borrowed.iter().all(|it| inside.find(&it.chain.place.root) == Some(it.variable));
            if is_movable && found.insert(mention.variable) {
                self.gather(&declaration.value, declaration.limit, inside, found);
            }
        }
    }

    fn kernel(&mut self, for_loop: &mut ExprForLoop) -> Option<()> {
        let header = Loop::parse(for_loop, self.clauses.clone(), &self.scope).ok()?;
        let (mut inside, mut found) = (self.scope.clone(), BTreeSet::new());
        header.declare(&mut inside);
        let block = &header.body;
        self.gather(&syn::parse_quote!(#block), self.scope.len(), &inside, &mut found);
        found.retain(|&at| inside.find(&self.scope.0[at].name) == Some(at));
        let mut body = &mut for_loop.body;
        for _ in 1..header.levels.len() {
            // The `let`s between two loops may call them too.
            if body.stmts.len() > 1 {
                break;
            }
            let Some(Stmt::Expr(Expr::ForLoop(inner), _)) = body.stmts.first_mut() else {
                return None;
            };
            body = &mut inner.body;
        }
        let declarations = found.iter().filter_map(|&at| self.scope.0[at].declaration.as_ref());
        let lets = declarations.map(|declaration| {
            let (pattern, closure) = (&declaration.pattern, &declaration.value);
            syn::parse_quote!(let #pattern = #closure;)
        });
        body.stmts.splice(..0, lets);
        self.sunk.extend(found);
        Some(())
    }
}

impl Walk for Sinker<'_> {
    fn scope(&mut self) -> &mut Scope {
        &mut self.scope
    }

    fn mention(&mut self, _: crate::syntax::walk::Mention) -> Option<Expr> {
        None
    }

    fn call(&mut self, _: &mut syn::Macro) {}

    fn expr(&mut self, expr: &mut Expr) {
        match expr {
            Expr::ForLoop(for_loop) if is_kernel(for_loop) => _ = self.kernel(for_loop),
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => {}
            _ => walk_expr(self, expr, false),
        }
    }

    /// A closure that nothing calls has no types, so one that only kernels used is taken out.
    fn block(&mut self, block: &mut Block) {
        scoped(self, |sinker| {
            declare_items(sinker, &block.stmts);
            let mut declared = Vec::new();
            for statement in &mut block.stmts {
                declared.push(sinker.scope.len());
                sinker.statement(statement);
            }
            for (at, variable) in declared.into_iter().enumerate().rev() {
                if let Stmt::Local(local) = &block.stmts[at]
                    && let Some(name) = simple(&local.pat)
                    && sinker.sunk.remove(&variable)
                    && !host_words(&block.stmts[at + 1..]).contains(&name.ident)
                {
                    block.stmts.remove(at);
                }
            }
        });
    }
}

/// The words of `statements`, without those in kernels' bodies.
fn host_words(statements: &[Stmt]) -> Vec<syn::Ident> {
    struct Emptier;
    impl VisitMut for Emptier {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            match expr {
                Expr::ForLoop(for_loop) if is_kernel(for_loop) => {
                    // The ranges of collapsed loops are host code, too.
                    let inner = super::collapse::inside(for_loop).map(|(_, inner)| inner.clone());
                    for_loop.body.stmts =
                        Vec::from_iter(inner.map(|it| Stmt::Expr(it.into(), None)));
                    visit_mut::visit_expr_for_loop_mut(self, for_loop);
                }
                Expr::Closure(_) => {}
                _ => visit_mut::visit_expr_mut(self, expr),
            }
        }
    }
    let mut statements = statements.to_vec();
    statements.iter_mut().for_each(|statement| Emptier.visit_stmt_mut(statement));
    macros::names_in(quote!(#(#statements)*))
}
