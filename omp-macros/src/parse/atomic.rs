//! Turns a statement under `#[atomic]` into one call on `atomic!`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident, Result, parse_quote_spanned};

use crate::syntax::chain::Chain;
use crate::syntax::expr::is_compound;
use crate::syntax::expr::{bare, text};
use crate::syntax::names::{located, own};
use crate::syntax::search::{Node, search};

/// What happens to the place.
enum Action {
    /// This method of `Atomic`.
    Fetch(&'static str),
    /// `old = old op operand`, for an operator without an instruction.
    Operator(TokenStream),
    /// `old = operand op old`.
    Reversed(TokenStream),
}

fn action(operator: &TokenStream) -> Action {
    Action::Fetch(match operator.to_string().as_str() {
        "+" => "fetch_add",
        "-" => "fetch_sub",
        "&" => "fetch_and",
        "|" => "fetch_or",
        "^" => "fetch_xor",
        _ => return Action::Operator(operator.clone()),
    })
}

fn method(name: &Ident) -> Option<Action> {
    Some(match name.to_string().as_str() {
        "min" => Action::Fetch("fetch_min"),
        "max" => Action::Fetch("fetch_max"),
        "wrapping_add" => Action::Fetch("fetch_add"),
        "wrapping_mul" => Action::Operator(quote!(*)),
        _ => return None,
    })
}

/// Reads `place = value` as an update, and gives its operand.
fn spelt_out(place: &Expr, value: &Expr) -> Option<(Action, Expr)> {
    let is_place = |expr: &Expr| text(bare(expr)) == text(bare(place));
    let other = |a: &Expr, b: &Expr| match is_place(a) {
        true => Some(b.clone()),
        false => is_place(b).then(|| a.clone()),
    };
    match bare(value) {
        Expr::Binary(binary) if is_place(&binary.left) => {
            Some((action(&binary.op.to_token_stream()), (*binary.right).clone()))
        }
        Expr::Binary(binary) if is_place(&binary.right) => {
            let operator = binary.op.to_token_stream();
            let commutes = ["+", "*", "&", "|", "^"].contains(&operator.to_string().as_str());
            let action = if commutes { action(&operator) } else { Action::Reversed(operator) };
            Some((action, (*binary.left).clone()))
        }
        // In `x + a - b`, the operands are put together first.
        Expr::Binary(binary) => {
            let (action, first) = spelt_out(place, &binary.left)?;
            let join = match (&action, text(&binary.op).as_str()) {
                (Action::Fetch("fetch_add"), "+") | (Action::Fetch("fetch_sub"), "-") => {
                    quote!(sum)
                }
                (Action::Fetch("fetch_add"), "-") | (Action::Fetch("fetch_sub"), "+") => {
                    quote!(difference)
                }
                _ => return None,
            };
            let second = &binary.right;
            Some((
                action,
                parse_quote_spanned!(value.span()=> ::omp::Number::#join(#first, #second)),
            ))
        }
        Expr::MethodCall(call) if call.args.len() == 1 => match call.method == "wrapping_sub" {
            true => {
                is_place(&call.receiver).then(|| (Action::Fetch("fetch_sub"), call.args[0].clone()))
            }
            false => method(&call.method).zip(other(&call.receiver, &call.args[0])),
        },
        Expr::Call(call) if call.args.len() == 2 => {
            let Expr::Path(function) = bare(&call.func) else { return None };
            method(&function.path.segments.last()?.ident).zip(other(&call.args[0], &call.args[1]))
        }
        _ => None,
    }
}

/// The first part of `expr` that is spelt like `place`.
fn find<'a>(place: &Expr, expr: &'a Expr) -> Option<&'a Expr> {
    let (wanted, mut found) = (text(bare(place)), None);
    search(expr, |node| {
        if let Node::Expr(part) = node {
            found = found.or_else(|| (text(part) == wanted).then_some(part));
        }
        !matches!(node, Node::Expr(Expr::Closure(_) | Expr::Block(_)))
    });
    found
}

/// What `#[atomic] statement` means.
pub fn desugar(statement: &Expr) -> Result<Expr> {
    let span = statement.span();
    let (place, (action, operand)) = match statement {
        Expr::Binary(update) if is_compound(&update.op) => {
            let operator = text(&update.op).trim_end_matches('=').parse::<TokenStream>()?;
            (&*update.left, (action(&located(operator, span)), (*update.right).clone()))
        }
        Expr::Assign(assign) => {
            let store = || (Action::Fetch("store"), (*assign.right).clone());
            (&*assign.left, spelt_out(&assign.left, &assign.right).unwrap_or_else(store))
        }
        _ => refuse!(
            statement,
            "`#[atomic]` goes on `x += e` and its kin, `x = x + e`, `x = x.max(e)` or `x = e`; for more, use `#[critical]`"
        ),
    };
    if Chain::of(place).is_none() {
        refuse!(place, "`#[atomic]` updates a variable, an element or a field");
    }
    if let Some(again) = find(place, &operand) {
        refuse!(
            again,
            "one atomic update has one operator and reads its place once, as in `x = x + e`; for more, use `#[critical]` in place of `#[atomic]`"
        );
    }
    let (value, old) = (located(own("value"), operand.span()), own("old"));
    let cell = quote_spanned!(place.span()=> ::omp::atomic!(#place));
    let update = |new| quote_spanned!(span=> ::omp::__private::atomic::update(#cell, |#old| #new));
    let action = match action {
        Action::Fetch(method) => {
            let method = Ident::new(method, span);
            quote_spanned!(span=> #cell.#method(#value))
        }
        Action::Operator(times) if times.to_string() == "*" => {
            update(quote_spanned!(span=> ::omp::__private::atomic::product(#old, #value)))
        }
        Action::Operator(operator) => update(quote_spanned!(span=> (#old) #operator (#value))),
        Action::Reversed(minus) if minus.to_string() == "-" => {
            update(quote_spanned!(span=> ::omp::Number::difference(#value, #old)))
        }
        Action::Reversed(operator) => update(quote_spanned!(span=> (#value) #operator (#old))),
    };
    Ok(parse_quote_spanned!(span=> { let #value = #operand; let _ = #action; }))
}
