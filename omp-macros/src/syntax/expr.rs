//! Small questions about expressions.

use quote::ToTokens;
use syn::{BinOp, Expr};

use super::search::expressions;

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

/// Whether `expr` only reads and computes, so that it may be evaluated a little earlier or later.
pub fn is_pure(expr: &Expr) -> bool {
    expressions(expr).all(|expr| match expr {
        Expr::Binary(binary) => !is_compound(&binary.op),
        Expr::Cast(_)
        | Expr::Field(_)
        | Expr::Group(_)
        | Expr::Index(_)
        | Expr::Lit(_)
        | Expr::Paren(_)
        | Expr::Path(_)
        | Expr::Range(_)
        | Expr::Unary(_)
        | Expr::Array(_) => true,
        _ => false,
    })
}

/// Whether it is `+=` or one of its kin.
pub fn is_compound(operator: &BinOp) -> bool {
    let text = text(operator);
    text.ends_with('=') && !["==", "!=", "<=", ">="].contains(&text.as_str())
}

/// Whether `call` is of a method of the standard library's atomics, which changes one through a `&`.
pub fn is_on_atomic(call: &syn::ExprMethodCall) -> bool {
    const ORDERINGS: [&str; 5] = ["Relaxed", "Acquire", "Release", "AcqRel", "SeqCst"];
    const METHODS: [&str; 5] = ["load", "store", "swap", "fetch_", "compare_exchange"];
    let is_ordering = |argument| ORDERINGS.iter().any(|name| text(argument).ends_with(name));
    METHODS.iter().any(|start| call.method.to_string().starts_with(start))
        && call.args.iter().any(is_ordering)
}
