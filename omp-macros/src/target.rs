//! `#[target]`: runs a function through the stages, and keeps it in being if one of them fails.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::{ItemFn, Result};

use crate::expand::{offloaded, serial};
use crate::parse::chains::marking;
use crate::parse::clauses::FunctionClauses;
use crate::parse::normalise;
use crate::parse::signature::{self, Parameters};
use crate::plan::plan;
use crate::syntax::macros;

/// Who gets an expansion.
#[derive(Clone, Copy)]
pub enum ExpandFor {
    Compiler,
    /// It gets the serial body, in which each name has the user's type and stands only once. Its
    /// errors come from `cargo check`.
    Editor,
}

impl ExpandFor {
    /// The program that has loaded this crate.
    pub fn current() -> Self {
        let program = std::env::current_exe().unwrap_or_default();
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with("rust-analyzer") { Self::Editor } else { Self::Compiler }
    }
}

/// Expands `#[target(clauses)] item`. After an error the function still exists, with its new
/// signature, so one mistake gives one message.
pub fn expand(clauses: TokenStream, item: TokenStream, audience: ExpandFor) -> TokenStream {
    let Some((mut function, unreadable)) = function(&item) else {
        return quote!(::core::compile_error!("`#[target]` goes on a function with a body"); #item);
    };
    let words = macros::names_in(clauses.clone());
    let has = |flag: &str| words.iter().any(|word| word == flag);
    let parsed = FunctionClauses::parse(clauses);
    let guessed = FunctionClauses {
        nowait: has("nowait"),
        fallible: has("fallible"),
        slices: has("slices"),
        ..Default::default()
    };
    let parameters =
        signature::rewrite(&mut function.sig, &function.block, parsed.as_ref().unwrap_or(&guessed));
    let written = function.block.to_token_stream();
    let (error, block) = match (unreadable, audience) {
        // An error on the name that is being typed would keep the editor from completing it.
        (unreadable, ExpandFor::Editor) => {
            (quote!(), unreadable.map_or(written, |(block, _)| block))
        }
        // rustc reports a syntax error itself, and then stops before it evaluates the constant.
        (Some((block, error)), _) => {
            let message = format!("`#[target]` cannot read this: {error}");
            let failure = quote_spanned!(error.span()=> ::core::panic!("{}", #message));
            (quote!(let () = const { #failure };), block)
        }
        (None, _) => match parsed.and_then(|clauses| offload(&function, &clauses, &parameters)) {
            Ok(function) => return function,
            // The serial body would add false errors, since it may index a `Buffer`.
            Err(error) => {
                let (ItemFn { attrs, vis, sig, .. }, error) =
                    (&function, error.into_compile_error());
                return quote!(#(#attrs)* #[allow(unused)] #vis #sig { #error });
            }
        },
    };
    let serial = serial(&function, &parameters, block);
    let ItemFn { attrs, vis, sig, .. } = function;
    quote!(#(#attrs)* #[allow(unused_parens)] #vis #sig { #error #serial })
}

fn offload(
    function: &ItemFn,
    clauses: &FunctionClauses,
    parameters: &Parameters,
) -> Result<TokenStream> {
    let attempt = |keeps_loops| {
        let mut body = (*function.block).clone();
        marking::mark(&mut body, clauses, keeps_loops)?;
        let plan = plan(
            function,
            normalise(body, clauses, &parameters.scope)?,
            clauses,
            &parameters.scope,
        )?;
        Ok(offloaded(function, clauses, parameters, &plan))
    };
    // A `for` around a chain that can be no kernel may be one itself.
    attempt(false).or_else(|error| attempt(true).map_err(|_: syn::Error| error))
}

/// `item` as a function. If its body has a syntax error, the function's is empty, and that body
/// is returned too, with the error.
fn function(item: &TokenStream) -> Option<(ItemFn, Option<(TokenStream, syn::Error)>)> {
    let error = match syn::parse2(item.clone()) {
        Ok(function) => return Some((function, None)),
        Err(error) => error,
    };
    let mut head = Vec::from_iter(item.clone());
    let body = head.pop_if(
        |last| matches!(last, TokenTree::Group(body) if body.delimiter() == Delimiter::Brace),
    )?;
    Some((syn::parse2(quote!(#(#head)* {})).ok()?, Some((body.into(), error))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_editor_gets_the_loop_as_written() {
        for body in [quote!(a[i] = 1;), quote!(a[i]. ;), quote!(a[0] = 1;)] {
            let item = quote!(fn run(a: &mut [u8]) { #[teams] for i in 0..4 { #body } });
            let expansion = expand(TokenStream::new(), item, ExpandFor::Editor).to_string();
            assert!(expansion.contains(&quote!({ for i in 0..4 { #body } }).to_string()));
            assert!(expansion.contains("DataMut") && !expansion.contains("compile_error"));
        }
    }
}
