//! The body of a `#[target]` function as a whole.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Block, Expr, ItemFn, Result, Stmt};

use super::host::{Host, Kernels};
use super::signature::{self, Parameters};
use super::{numbered, own};
use crate::check::hygiene;
use crate::parse::chain::Place;
use crate::parse::clauses::FunctionClauses;
use crate::parse::desugar::desugar;
use crate::parse::header::is_kernel;
use crate::parse::walk::{Walk, declare_items};
use crate::parse::{closures, elements, macros, text};

/// The return type of a closure around the body, if that can be written.
pub fn result_type(parameters: &Parameters) -> Option<TokenStream> {
    let result = &parameters.result;
    (!text(result).split_whitespace().any(|word| word.ends_with("impl")))
        .then(|| quote!(-> #result))
}

fn check(function: &ItemFn, body: &Block, clauses: &FunctionClauses) -> Result<usize> {
    let mut kernels = Kernels::default();
    kernels.visit_block(body);
    if let Some(keyword) = function.sig.constness {
        refuse!(keyword, "a `#[target]` function cannot be `const`");
    }
    if let Some(keyword) = function.sig.asyncness.filter(|_| clauses.nowait || clauses.fallible) {
        refuse!(
            keyword,
            "remove `async`; with `nowait`, the function returns a task that can be awaited"
        );
    }
    if kernels.0.is_empty() {
        refuse!(
            function.sig.ident,
            "this function has no `for` loop to offload; write one in its body, outside closures and macros"
        );
    }
    if let Some(clause) = clauses.for_loop.names.first().filter(|_| kernels.0.len() > 1) {
        refuse!(
            clause,
            "this function has {} kernels; put `{clause}` on the loop that it is for, in `#[parallel(…)]`",
            kernels.0.len()
        );
    }
    let words = macros::names_in(quote!(#function));
    if let Some(map) = clauses.maps.iter().find(|map| !words.contains(&map.place.root)) {
        refuse!(map.place, "the function has no variable `{}`", map.place.root);
    }
    Ok(kernels.0.len())
}

pub fn body(
    function: &ItemFn,
    clauses: &FunctionClauses,
    parameters: &Parameters,
) -> Result<TokenStream> {
    let mut block = (*function.block).clone();
    desugar(&mut block)?;
    hygiene::check(&block, &parameters.scope)?;
    closures::sink(&mut block, &parameters.scope, &clauses.for_loop);
    elements::borrow(&mut block, &parameters.scope);
    let [region, outcome, value] = ["region", "outcome", "value"].map(own);
    let into_task = |finish: TokenStream| {
        let holds = parameters.held.iter().filter(|held| held.mutable).map(signature::Held::hold);
        let finish = match clauses.fallible {
            true => {
                quote!(#outcome.and_then(|()| ::omp::__private::unwind::fallible(|| { #finish })))
            }
            false => quote!({ ::omp::__private::unwind::or_raise(#outcome); #finish }),
        };
        let finish = quote!(#region.into_task(move |#outcome| #finish));
        quote!({ #(unsafe { #region.lend(&mut #holds) };)* #finish })
    };
    let on_return = |returned: TokenStream| {
        let task = into_task(quote!(#value));
        quote!({ let #value = #returned; #task })
    };
    let mut host = Host {
        function: function.sig.ident.to_string(),
        clauses,
        scope: parameters.scope.clone(),
        kept: Vec::new(),
        early_sections: Vec::new(),
        on_return: clauses.nowait.then_some(&on_return),
        task_result: clauses.nowait.then_some(&parameters.result),
        kernels: check(function, &block, clauses)?,
        loops: 0,
        in_closure: false,
        in_macro: false,
        outcome: Ok(()),
    };
    let entry = entry(&mut host, &block, function);
    let code = if clauses.nowait {
        let (statements, finish) = deferred(&mut host, block)?;
        let task = into_task(finish);
        quote!(#(#statements)* #task)
    } else {
        host.block(&mut block);
        let statements = block.stmts;
        quote!(#(#statements)*)
    };
    host.outcome?;
    let prologue = parameters.held.iter().map(signature::Held::prologue);
    let (code, result) = (quote!(#(#prologue)* #entry #code), result_type(parameters));
    Ok(match (clauses.fallible, clauses.nowait) {
        (false, _) => code,
        (true, true) => quote!(::omp::__private::task::fallible_task(move || { #code })),
        _ if parameters.returns_result => {
            quote!(::omp::__private::unwind::fallible_result(move || #result { #code }))
        }
        _ => quote!(::omp::__private::unwind::fallible(move || #result { #code })),
    })
}

/// Chooses the device, and evaluates the sections that depend only on parameters.
fn entry(host: &mut Host<'_>, block: &Block, function: &ItemFn) -> TokenStream {
    let clauses = host.clauses;
    let mut evaluate =
        |expr: &Option<Expr>| expr.clone().map(|mut expr| (host.expr(&mut expr), expr).1);
    let condition = evaluate(&clauses.condition)
        .map_or(quote!(true), |it| quote_spanned!(it.span()=> if (#it) { true } else { false }));
    let device = evaluate(&clauses.device).map_or(
        quote!(::core::option::Option::None),
        |device| quote!(::core::option::Option::Some(#device)),
    );
    let (region, kind) =
        (own("region"), if clauses.nowait { quote!(Deferred) } else { quote!(Region) });
    let span = function.sig.ident.span();
    let kind = quote_spanned!(span=> ::omp::__private::region::#kind::new(#condition, #device));
    let mut code = quote!(let mut #region = #kind;);

    let mut locals = Locals::default();
    locals.visit_block(block);
    for (number, map) in clauses.maps.iter().enumerate() {
        let is_early = macros::names_in(map.section.to_token_stream())
            .iter()
            .all(|word| !locals.0.contains(word) || host.scope.find(word).is_some());
        host.early_sections.push(is_early);
        if let Some(mut bounds) = map.section.clone().filter(|_| is_early) {
            host.expr(&mut bounds);
            let name = numbered("section", number);
            code.extend(quote!(let #name = #bounds;));
        }
    }
    code
}

/// The names that patterns bind.
#[derive(Default)]
struct Locals(Vec<syn::Ident>);

impl Visit<'_> for Locals {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.0.push(pattern.ident.clone());
    }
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

/// The statements of a `nowait` function, and the code that makes its value when they have ended.
fn deferred(host: &mut Host<'_>, mut block: Block) -> Result<(Vec<Stmt>, TokenStream)> {
    let has_kernel = |statement: &Stmt| {
        let mut kernels = Kernels::default();
        kernels.visit_stmt(statement);
        !kernels.0.is_empty()
    };
    let result =
        block.stmts.pop_if(|last| matches!(last, Stmt::Expr(_, None)) && !has_kernel(last));
    if let Some(late) = block
        .stmts
        .iter()
        .skip_while(|statement| !has_kernel(statement))
        .find(|statement| !only_launches(statement))
    {
        refuse!(
            late,
            "a `nowait` function returns while its kernels run, so from the first one on it holds only kernels and a result; move this before them, or to the caller"
        );
    }
    let tokens = Vec::from_iter(block.stmts.iter().map(ToTokens::to_token_stream));
    let mut finishes = TokenStream::new();
    declare_items(host, &block);
    let statements = host.statements(block.stmts, |host, index, statement| {
        let launched = match statement {
            Stmt::Expr(Expr::ForLoop(for_loop), _) if is_kernel(for_loop) => host.launch(for_loop),
            _ => return host.statement(statement),
        };
        let (attributes, launch) = match launched {
            Ok(launched) => launched,
            Err(error) => return host.fail(error),
        };
        // A result that a later kernel needs has to be waited for.
        let mut later = TokenStream::from_iter(tokens[index + 1..].iter().cloned());
        later.extend(host.clauses.maps.iter().map(|map| map.section.to_token_stream()));
        let is_needed = |place: &Place| {
            macros::is_obscure(later.clone())
                || macros::names_in(later.clone()).contains(&place.root)
        };
        let (start, promise) = (&launch.start, numbered("promise", index));
        let code = match launch.results {
            Some(results) if attributes.is_empty() && !results.iter().any(is_needed) => {
                finishes.extend(host.finish(&promise, &launch.finish));
                quote!(let #promise = #start;)
            }
            _ => {
                let statements = host.finish(start, &launch.finish);
                quote!(#(#attributes)* { #statements })
            }
        };
        *statement = Stmt::Expr(Expr::Verbatim(code), None);
    });
    Ok((statements, quote!(#finishes #result)))
}
