//! The attributes of `omp-offload`; depend on that crate instead.
//!
//! `#[target]` works in stages, each a module that imports only from those before it. `syntax` has
//! tools for Rust code. `parse` reads clauses and loop headers. `analyse` decides how a loop uses
//! each variable. `plan` makes a list of steps of the function. `expand` writes the calls to
//! `omp-host` and `omp-device` that carry them out.

/// Returns an error on `$tokens`.
macro_rules! refuse {
    ($tokens:expr, $($message:tt)*) => {
        return Err(syn::Error::new_spanned(&$tokens, format!($($message)*)))
    };
}

mod analyse;
mod expand;
mod parse;
mod plan;
mod print;
mod syntax;
mod target;
mod variant;

use proc_macro::TokenStream;

use crate::syntax::groups::{reveal};

/// Runs each outermost `for` loop of a function on the GPU, or else on the host's threads.
#[proc_macro_attribute]
pub fn target(clauses: TokenStream, item: TokenStream) -> TokenStream {
    target::expand(reveal(clauses.into()), reveal(item.into()), target::ExpandFor::current()).into()
}

/// Marks one of two functions of the same name as that for the host (`device = host`) or for the
/// GPU (`device = nohost`).
#[proc_macro_attribute]
pub fn declare_variant(clause: TokenStream, item: TokenStream) -> TokenStream {
    variant::expand(clause.into(), reveal(item.into())).into()
}

/// Prints a line of up to eight numbers, `bool`s, `char`s or short strings, from a kernel too.
///
/// A GPU's lines appear when its kernel has ended, in no particular order.
#[proc_macro]
pub fn println(arguments: TokenStream) -> TokenStream {
    print::expand(reveal(arguments.into())).unwrap_or_else(syn::Error::into_compile_error).into()
}
