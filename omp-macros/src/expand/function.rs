//! A `#[target]` function as a whole.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident, ItemFn};

use super::host::Host;
use crate::parse::clauses::FunctionClauses;
use crate::parse::desugar::strip;
use crate::parse::signature::{Held, Parameters};
use crate::plan::Plan;
use crate::syntax::expr::text;
use crate::syntax::names::{numbered, own};
use crate::syntax::walk::Walk;

/// `function`, with the body that carries out `plan`.
pub fn offloaded(
    function: &ItemFn,
    clauses: &FunctionClauses,
    parameters: &Parameters,
    plan: &Plan,
) -> TokenStream {
    let (ItemFn { attrs, vis, sig, .. }, result) = (function, result_type(parameters));
    let code = body(function, clauses, parameters, plan);
    let code = match (clauses.fallible, clauses.nowait) {
        (false, _) => code,
        (true, true) => quote!(__omp::task::fallible_task(move || { #code })),
        _ if parameters.returns_result => {
            quote!(__omp::batch::fallible_result(move || #result { #code }))
        }
        _ => quote!(__omp::batch::fallible(move || #result { #code })),
    };
    quote! {
        #(#attrs)*
        #[allow(unused_parens, clippy::assign_op_pattern, clippy::borrow_deref_ref, clippy::double_parens)]
        #[allow(clippy::explicit_auto_deref, clippy::needless_range_loop, clippy::redundant_slicing)]
        #vis #sig {
            #[allow(unused_imports)]
            use ::omp::__private::{self as __omp, methods::*};
            #code
        }
    }
}

/// A body that checks `block` as ordinary code, but never runs it.
pub fn serial(function: &ItemFn, parameters: &Parameters, block: TokenStream) -> TokenStream {
    let prologue = parameters.held.iter().map(|held| {
        let (name, (taken, mutability)) = (&held.name, take(held));
        quote!(let #name = &#mutability *#taken;)
    });
    let (keyword, result, block) = (&function.sig.asyncness, result_type(parameters), strip(block));
    quote!(#(#prologue)* let _ = #keyword || #result #block; ::core::unreachable!())
}

/// The return type of a closure around the body, if that can be written.
fn result_type(parameters: &Parameters) -> Option<TokenStream> {
    let result = &parameters.result;
    (!text(result).split_whitespace().any(|word| word.ends_with("impl")))
        .then(|| quote!(-> #result))
}

/// The code that takes hold of a slice parameter, and `mut` if that is for writing.
fn take(Held { name, mutable }: &Held) -> (TokenStream, Option<TokenStream>) {
    let name = &name.ident;
    match mutable {
        true => (quote!(::omp::DataMut::__omp_hold_mut(#name)), Some(quote!(mut))),
        false => (quote!(::omp::Data::__omp_hold(#name)), None),
    }
}

/// The variable for the hold on a parameter that a task goes on writing.
fn lent(held: &Held) -> Ident {
    own(&format!("held_{}", held.name.ident.to_string().replace("r#", "")))
}

fn body(
    function: &ItemFn,
    clauses: &FunctionClauses,
    parameters: &Parameters,
    plan: &Plan,
) -> TokenStream {
    let [region, outcome, value] = ["region", "outcome", "value"].map(own);
    let into_task = |finish: TokenStream| {
        let holds = parameters.held.iter().filter(|held| held.mutable).map(lent);
        let finish = match clauses.fallible {
            true => quote!(#outcome.and_then(|()| __omp::unwind::fallible(|| { #finish }))),
            false => quote!({ __omp::unwind::or_raise(#outcome); #finish }),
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
        early_sections: &plan.early_sections,
        blocks: &[],
        on_return: clauses.nowait.then_some(&on_return),
        task_result: clauses.nowait.then_some(&parameters.result),
        deferred: Vec::new(),
        in_closure: false,
    };
    // Each slice parameter's name is bound again, to its hold.
    let holds = parameters.held.iter().map(|held| {
        let (name, hold, (taken, mutability)) = (&held.name, lent(held), take(held));
        match clauses.nowait && held.mutable {
            true => quote!(let mut #hold = #taken; let #name = &mut #hold;),
            false => quote!(let #name = &#mutability #taken;),
        }
    });
    let (entry, steps) = (entry(&mut host, function), host.steps(&plan.steps));
    let (deferred, result) = (host.deferred, &plan.result);
    let task = clauses.nowait.then(|| into_task(quote!(#(#deferred)* #result)));
    quote!(#(#holds)* #entry #steps #task)
}

/// Chooses the device, and evaluates the sections that depend only on parameters.
fn entry(host: &mut Host<'_>, function: &ItemFn) -> TokenStream {
    let (clauses, early_sections) = (host.clauses, host.early_sections);
    let mut evaluate = |expr: &Option<Expr>| expr.clone().map(|mut it| (host.expr(&mut it), it).1);
    let holds = own("holds");
    let condition = evaluate(&clauses.condition).map_or(
        quote!(true),
        |it| quote_spanned!(it.span()=> { let #holds: ::core::primitive::bool = #it; #holds }),
    );
    let device = evaluate(&clauses.device).map_or(
        quote!(::core::option::Option::None),
        |device| quote!(::core::option::Option::Some(#device)),
    );
    let kind = if clauses.nowait { quote!(Deferred) } else { quote!(Region) };
    let new = quote_spanned!(function.sig.ident.span()=> __omp::#kind::new(#condition, #device));
    let region = own("region");
    let mut code = quote!(let mut #region = #new;);
    code.extend(evaluate(&clauses.stack).map(|bytes| quote!(#region.target.set_stack(#bytes);)));
    for (number, map) in clauses.maps.iter().enumerate().filter(|(at, _)| early_sections[*at]) {
        let name = numbered("section", number);
        code.extend(evaluate(&map.section).map(|bounds| quote!(let #name = #bounds;)));
    }
    code
}
