//! The type that tells the runtime and the PTX step about a kernel.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{BinOp, Expr, Lit};

use crate::analyse::modes::AccessMode;
use crate::plan::kernel::Kernel;
use crate::syntax::expr::bare;

/// The `&Site` of the kernel whose type is in scope.
pub fn site() -> TokenStream {
    quote!(<__OmpLoop as __omp::LoopSite>::SITE)
}

/// Declares the type for `kernel`, which is in `function`.
pub fn declare(kernel: &Kernel, function: &str, fast_math: bool) -> TokenStream {
    let (header, clauses) = (&kernel.header, &kernel.header.clauses);
    let threads = clauses.num_threads.as_ref().filter(|_| clauses.thread_limit.is_none());
    let threads = threads.and_then(constant);
    let reduces = kernel.usages().any(|usage| matches!(usage.mode, AccessMode::Reduced(..)));
    // Each launch has its own locks, and clauses speak of the loop as a whole.
    let shares =
        kernel.usages().any(|it| matches!(it.mode, AccessMode::Atomic | AccessMode::Critical(_)));
    let is_divisible = header.levels.len() == 1
        && !reduces
        && !shares
        && clauses.num_teams.is_none()
        && clauses.schedule.is_none();
    let flags = [
        (fast_math, quote!(FAST_MATH)),
        (header.is_teams, quote!(TEAMS)),
        (clauses.schedule.is_some(), quote!(SCHEDULED)),
        (threads.is_none() && (reduces || clauses.num_threads.is_some()), quote!(LARGE_BLOCKS)),
        (reduces || clauses.num_teams.is_some(), quote!(FEW_THREADS)),
        (is_divisible, quote!(DIVISIBLE)),
        (kernel.is_alone, quote!(ONLY_KERNEL)),
    ];
    let fused = kernel.fused;
    let flags = flags.into_iter().chain([(fused > 0, quote!(FUSED * #fused))]);
    let flags = flags.filter(|(is_set, _)| *is_set).map(|(_, flag)| flag);
    declaration(function, header.span, flags, threads.unwrap_or(0).min(1024))
}

/// Declares the type for a kernel in `function` at `span`, which has these `flags` and `threads`.
pub fn declaration(
    function: &str,
    span: Span,
    flags: impl Iterator<Item = TokenStream>,
    threads: u32,
) -> TokenStream {
    let place = quote_spanned!(span=> (::core::file!(), ::core::line!(), ::core::column!()));
    quote! {
        struct __OmpLoop;
        unsafe impl __omp::LoopSite for __OmpLoop {
            const SITE: &'static __omp::Site =
                &__omp::Site::new(#function, #place, 0 #(| __omp::Site::#flags)*, #threads);
        }
    }
}

/// The value of arithmetic on literals.
fn constant(expr: &Expr) -> Option<u32> {
    match bare(expr) {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => number.base10_parse().ok(),
        Expr::Binary(product) if matches!(product.op, BinOp::Mul(_)) => {
            constant(&product.left)?.checked_mul(constant(&product.right)?)
        }
        _ => None,
    }
}
