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
mod object;
mod parse;
mod plan;
mod print;
mod syntax;
mod target;
mod variant;

use proc_macro::TokenStream;

use crate::syntax::groups::reveal;

/// Runs each outermost `for` loop, or each rayon chain, of a function on the GPU, or else on the host's threads.
///
/// Such a loop is a *kernel*, and its iterations run in parallel. Each may write only its own part of
/// an array, unless a clause or an attribute says how the writes combine. The rest of the function
/// runs on the calling thread. `docs/reference.md`, in the package `omp-offload`, has the exact rules,
/// and `docs/rayon.md` those for chains.
///
/// # Clauses of the function
///
/// | clause | meaning |
/// |---|---|
/// | `map(to: a)`, `map(from: a)`, `map(tofrom: a[lo..hi])` | which way an array moves, and which part; optional |
/// | `if(condition)` | run on the host's threads unless it holds |
/// | `device(n)` | run on GPU `n` |
/// | `nowait` | return a `Task`, and do not wait for the kernels |
/// | `fallible` | return an `Err` if a kernel or the runtime fails, and do not panic |
/// | `fast_math` | allow fused multiply-add, and approximate division and roots |
/// | `slices` | keep slice parameters as written, so that they take no `Buffer` |
/// | `stack(bytes)` | give each of a GPU's threads this much stack for recursion |
///
/// # Clauses of a loop
///
/// They go here if the function has one kernel, and else in the loop's `#[parallel(…)]` or `#[teams(…)]`.
///
/// | clause | meaning |
/// |---|---|
/// | `collapse(n)` | `n` nested loops, up to 6, are one parallel loop |
/// | `reduction(op: a, b)` | join the iterations' updates by `+`, `*`, `&`, `\|`, `^`, `&&`, `\|\|`, `min` or `max` |
/// | `reduction(function: a = identity)` | join them by a function of your own |
/// | `lastprivate(a)` | keep the value that the serial loop would leave |
/// | `relaxed(a)` | let any iteration load and store any element |
/// | `schedule(kind)`, `schedule(kind, chunk)` | deal out iterations as `static`, `dynamic`, `guided`, `auto` or `runtime` |
/// | `num_teams(n)`, `num_threads(n)`, `thread_limit(n)` | how many teams run, and how many threads each has |
///
/// # Attributes inside the function
///
/// | attribute | goes on | meaning |
/// |---|---|---|
/// | `#[host]` | an outermost `for` | it is serial, and the loops inside it are the kernels |
/// | `#[host]`, `#[parallel]` | a statement with a chain | the chain stays with rayon; it is a kernel |
/// | `#[teams]` | a kernel | each iteration gets a team of threads |
/// | `#[parallel]` | a `for` | it takes clauses; inside a kernel, it is split over threads |
/// | `#[shared]` | a `let` in a `#[teams]` loop | the variable is in the team's memory |
/// | `#[atomic]` | an assignment | it is one atomic update |
/// | `#[critical]`, `#[critical(name)]` | a statement or block | one iteration runs it at a time |
#[proc_macro_attribute]
pub fn target(clauses: TokenStream, item: TokenStream) -> TokenStream {
    target::expand(reveal(clauses.into()), reveal(item.into()), target::ExpandFor::current()).into()
}

/// Lets kernels use the objects of a trait that the host has made, such as a `Box<dyn Shape>`.
#[proc_macro_attribute]
pub fn declare_target(clauses: TokenStream, item: TokenStream) -> TokenStream {
    object::expand(clauses.into(), item.into()).into()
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
