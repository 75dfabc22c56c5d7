//! The names and spans of generated code.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::Ident;

/// A variable that no code of the user's can name.
pub fn own(name: &str) -> Ident {
    format_ident!("__omp_{name}", span = Span::mixed_site())
}

/// `code`, which means the same, but is reported at `span`.
pub fn located(code: impl ToTokens, span: Span) -> TokenStream {
    let tokens = code.into_token_stream().into_iter().map(|mut token| {
        let span = token.span().located_at(span);
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), located(group.stream(), span)).into();
        }
        token.set_span(span);
        token
    });
    tokens.collect()
}

/// The variable [`own`] with a number after its name.
pub fn numbered(name: &str, number: usize) -> Ident {
    own(&format!("{name}_{number}"))
}
