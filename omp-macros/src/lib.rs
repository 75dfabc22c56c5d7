//! The attributes of `omp-offload`; depend on that crate instead.
//!
//! `#[target]` works in stages. `parse` reads clauses and loop headers, `check` decides how a
//! loop uses each variable, and `expand` writes calls to `omp-host` and `omp-device`.

/// Returns an error on `$tokens`.
macro_rules! refuse {
    ($tokens:expr, $($message:tt)*) => {
        return Err(syn::Error::new_spanned(&$tokens, format!($($message)*)))
    };
}

mod check;
mod expand;
mod parse;
mod print;
mod variant;

use proc_macro::TokenStream;

use crate::parse::groups::reveal;

/// Runs each outermost `for` loop of a function on the GPU, or else on the host's threads.
#[proc_macro_attribute]
pub fn target(clauses: TokenStream, item: TokenStream) -> TokenStream {
    expand::target(reveal(clauses.into()), reveal(item.into()), expand::Reader::current()).into()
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
