//! Keeps the precedence of what a `macro_rules!` macro has substituted.
//!
//! With `$e` as `1 + 2`, `i * $e` arrives with an invisible group, which rustc ignores once a
//! procedural macro has rebuilt it. So the group becomes parentheses.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use syn::Expr;

use super::expr::is_compound;

/// `tokens`, with parentheses for each invisible group that needs them.
pub fn reveal(tokens: TokenStream) -> TokenStream {
    let tokens = Vec::from_iter(tokens);
    let revealed = tokens.iter().enumerate().map(|(at, token)| {
        let TokenTree::Group(group) = token else { return token.clone() };
        let delimiter = match group.delimiter() {
            Delimiter::None if binds_loosely(group, tokens.get(at + 1)) => Delimiter::Parenthesis,
            other => other,
        };
        let mut revealed = Group::new(delimiter, reveal(group.stream()));
        revealed.set_span(group.span());
        revealed.into()
    });
    revealed.collect()
}

/// The group may also be a type or a pattern, where most parentheses do no harm.
fn binds_loosely(group: &Group, next: Option<&TokenTree>) -> bool {
    let is_continued = match next {
        Some(TokenTree::Punct(mark)) => {
            mark.as_char() == '?' || (mark.as_char() == '.' && mark.spacing() == Spacing::Alone)
        }
        Some(TokenTree::Group(next)) => {
            matches!(next.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket)
        }
        _ => false,
    };
    match syn::parse2(group.stream()) {
        Ok(Expr::Binary(binary)) => !is_compound(&binary.op),
        Ok(Expr::Cast(_)) => true,
        Ok(Expr::Range(_) | Expr::Unary(_) | Expr::Reference(_) | Expr::Closure(_)) => is_continued,
        _ => false,
    }
}
