//! What a `nowait` function leaves to its task: its value, and its kernels' results.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Block, Expr, Stmt};

use super::planner::count_kernels;
use super::step::{Action, Step};
use crate::analyse::modes::Usage;
use crate::parse::clauses::FunctionClauses;
use crate::parse::elements;
use crate::parse::header::is_kernel;
use crate::syntax::errors::Errors;
use crate::syntax::macros;

/// Takes the last expression off `body`, and checks that no host code follows a kernel in the rest.
pub fn take_result(body: &mut Block, errors: &mut Errors) -> Option<Stmt> {
    let result =
        body.stmts.pop_if(|it| matches!(it, Stmt::Expr(_, None)) && count_kernels(it) == 0);
    let mut later = body.stmts.iter().skip_while(|statement| count_kernels(statement) == 0);
    if let Some(late) = later.find(|statement| !only_launches(statement)) {
        let message = "a `nowait` function returns while its kernels run, so from the first one on \
                       it holds only kernels and a result; move this before them, or to the caller";
        errors.report(late, message);
    }
    result
}

/// Whether the statement does nothing but start kernels.
fn only_launches(statement: &Stmt) -> bool {
    fn launches(expr: &Expr) -> bool {
        let all = |block: &Block| block.stmts.iter().all(only_launches);
        match expr {
            Expr::ForLoop(for_loop) => is_kernel(for_loop) || all(&for_loop.body),
            Expr::If(branch) => {
                all(&branch.then_branch)
                    && branch.else_branch.iter().all(|(_, other)| launches(other))
            }
            Expr::Match(choice) => choice.arms.iter().all(|arm| launches(&arm.body)),
            Expr::Block(inner) => all(&inner.block),
            Expr::Tuple(nothing) => nothing.elems.is_empty(),
            Expr::Macro(call) => {
                ["unreachable", "panic"].contains(&macros::name(&call.mac).as_str())
            }
            _ => false,
        }
    }
    matches!(statement, Stmt::Expr(expr, _) if launches(expr)) || elements::is_borrow(statement)
}

/// Marks the kernels whose results no later step needs, so that only the task waits for them.
pub fn defer_results(steps: &mut [Step], clauses: &FunctionClauses) {
    let mut later: TokenStream =
        clauses.maps.iter().map(|it| it.section.to_token_stream()).collect();
    for step in steps.iter_mut().rev() {
        if let Action::Kernel(kernel) = &mut step.action {
            let words = macros::names_in(later.clone());
            // The task can store only to the function's own variables.
            let can_wait = |usage: &Usage| {
                usage.place.fields.is_empty()
                    && !usage.derefs(&kernel.scope)
                    && !words.contains(&usage.place.root)
            };
            kernel.is_deferred = !kernel.accumulated.is_empty()
                && kernel.accumulated.iter().all(can_wait)
                && kernel.header.attributes.is_empty()
                && !macros::has_opaque_code(later.clone());
        }
        later.extend(step.source.clone());
    }
}
