//! Finds the kernels of a function, for the rewrites that put statements around one.

use proc_macro2::TokenStream;
use syn::{Block, Expr, ExprForLoop};

use super::header::is_kernel;
use crate::syntax::scope::Scope;
use crate::syntax::walk::{Mention, Walk, walk_expr};

/// Calls `rewrite` with each kernel in `body`, which stands in `scope`, and with the scope there. It gives
/// the statements that go before the loop, and those that go after it.
pub fn surround(
    body: &mut Block,
    scope: &Scope,
    rewrite: impl FnMut(&mut ExprForLoop, &Scope) -> (TokenStream, TokenStream),
) {
    Kernels(scope.clone(), rewrite).block(body);
}

struct Kernels<F>(Scope, F);

impl<F: FnMut(&mut ExprForLoop, &Scope) -> (TokenStream, TokenStream)> Walk for Kernels<F> {
    fn scope(&mut self) -> &mut Scope {
        &mut self.0
    }

    fn mention(&mut self, _: Mention) -> Option<Expr> {
        None
    }

    fn call(&mut self, _: &mut syn::Macro) {}

    fn expr(&mut self, expr: &mut Expr) {
        match expr {
            Expr::ForLoop(for_loop) if is_kernel(for_loop) => {
                let (before, after) = self.1(for_loop, &self.0);
                if !before.is_empty() {
                    *expr = syn::parse_quote!({ #before #for_loop #after });
                }
            }
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => {}
            _ => walk_expr(self, expr, false),
        }
    }
}
