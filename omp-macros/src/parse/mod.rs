//! Reading what the user wrote.

pub mod chain;
pub mod clauses;
pub mod desugar;
pub mod groups;
pub mod header;
pub mod macros;
pub mod scope;
pub mod walk;

use quote::ToTokens;
use syn::Expr;

/// `expr` without the parentheses around it, visible or not.
pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(paren) => bare(&paren.expr),
        Expr::Group(group) => bare(&group.expr),
        _ => expr,
    }
}

/// The tokens as text, to compare them or to quote them in a message.
pub fn text(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string()
}

/// Whether `name` is that of a primitive integer type.
pub fn is_integer(name: &str) -> bool {
    name.strip_prefix(['u', 'i'])
        .is_some_and(|size| ["8", "16", "32", "64", "128", "size"].contains(&size))
}

/// The name that `expr` is, if it is only that.
pub fn name_of(expr: &Expr) -> Option<&syn::Ident> {
    match bare(expr) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}
