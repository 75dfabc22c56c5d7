//! The third stage: turns a function into a list of [`Step`]s, and finds every mistake that is left.
//!
//! [`planner`] builds the list, and analyses each loop once. Passes then rewrite it: [`fusion`] joins
//! adjacent kernels, and [`residency`] keeps arrays on the device between kernels. Last, [`waits`]
//! says where a function waits for its kernels; or for a `nowait` one, [`deferral`] says what it leaves
//! to its task.

pub mod captures;
mod deferral;
pub mod fusion;
mod inert;
pub mod inner;
pub mod kernel;
mod nests;
mod planner;
mod residency;
pub mod step;
pub mod tiles;
mod waits;

use quote::{ToTokens, quote};
use syn::{Block, ItemFn, Result, Stmt};

use self::planner::count_kernels;
use self::step::Step;
use crate::parse::chains::marking;
use crate::parse::clauses::FunctionClauses;
use crate::syntax::errors::Errors;
use crate::syntax::macros;
use crate::syntax::scope::Scope;
use crate::syntax::search::{Node, nodes};

/// What a function does.
pub struct Plan {
    /// For each `map` clause, whether its section depends only on parameters.
    pub early_sections: Vec<bool>,
    pub steps: Vec<Step>,
    /// In a `nowait` function, the last expression, which is evaluated when the kernels have ended.
    pub result: Option<Stmt>,
}

/// Plans `function`, whose parameters are `scope` and whose body in normal form is `body`.
pub fn plan(
    function: &ItemFn,
    mut body: Block,
    clauses: &FunctionClauses,
    scope: &Scope,
) -> Result<Plan> {
    let kernels = body.stmts.iter().map(count_kernels).sum();
    check_function(function, clauses, kernels, marking::has_kernels(&body))?;
    let early_sections = early_sections(&body, clauses, scope);
    let mut errors = Errors::default();
    let result = clauses.nowait.then(|| deferral::take_result(&mut body, &mut errors)).flatten();
    let mut steps = planner::steps(body, clauses, scope, kernels, &mut errors);
    errors.finish()?;

    fusion::fuse(&mut steps, clauses, scope.len());
    residency::keep_arrays(&mut steps);
    match clauses.nowait {
        true => deferral::defer_results(&mut steps, clauses),
        false => waits::add(&mut steps, clauses),
    }
    Ok(Plan { early_sections, steps, result })
}

/// Checks that the signature and the clauses fit a function with so many `kernels`.
fn check_function(
    function: &ItemFn,
    clauses: &FunctionClauses,
    kernels: usize,
    has_chains: bool,
) -> Result<()> {
    let mut errors = Errors::default();
    if let Some(keyword) = function.sig.constness {
        errors.report(keyword, "a `#[target]` function cannot be `const`");
    }
    if let Some(keyword) = function.sig.asyncness.filter(|_| clauses.nowait || clauses.fallible) {
        let message =
            "remove `async`; with `nowait`, the function returns a task that can be awaited";
        errors.report(keyword, message);
    }
    if kernels == 0 && !has_chains {
        let message = "this function has no `for` loop to offload, and no parallel chain; write a loop \
                       outside closures and macros, or `par_iter` for `iter`";
        errors.report(&function.sig.ident, message);
    }
    if let Some(clause) = clauses.for_loop.names.first().filter(|_| kernels > 1) {
        let message = format!(
            "this function has {kernels} kernels; put `{clause}` on the loop that it is for, in \
             `#[parallel(…)]`"
        );
        errors.report(clause, message);
    }
    let words = macros::names_in(quote!(#function));
    for map in clauses.maps.iter().filter(|map| !words.contains(&map.place.root)) {
        errors.report(&map.place, format!("the function has no variable `{}`", map.place.root));
    }
    errors.finish()
}

fn early_sections(body: &Block, clauses: &FunctionClauses, scope: &Scope) -> Vec<bool> {
    let locals = Vec::from_iter(nodes(body).filter_map(|node| match node {
        Node::Pat(syn::Pat::Ident(pattern)) => Some(&pattern.ident),
        _ => None,
    }));
    let is_early = |word: &syn::Ident| !locals.contains(&word) || scope.find(word).is_some();
    let sections = clauses.maps.iter().map(|map| macros::names_in(map.section.to_token_stream()));
    sections.map(|words| words.iter().all(is_early)).collect()
}
