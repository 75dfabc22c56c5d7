//! Brings statement attributes into one form: `#[atomic]` becomes a call on `atomic!`, and every
//! other attribute stands on a block or a loop.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote_spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, Result, Stmt, parse_quote_spanned};

use crate::syntax::attributes::{find_attribute, take_attribute};
use crate::syntax::errors::Errors;
use crate::syntax::expr::text;
use crate::syntax::macros;
use crate::syntax::names::own;

const OURS: [&str; 6] = ["host", "parallel", "teams", "atomic", "critical", "shared"];

fn is_ours(attribute: &Attribute) -> bool {
    OURS.iter().any(|name| attribute.path().is_ident(name))
}

/// The attributes that are written before `expr`.
pub fn attributes(expr: &mut Expr) -> Option<&mut Vec<Attribute>> {
    macro_rules! own {
        ($($variant:ident)*) => {
            match expr {
                Expr::Assign(assign) => attributes(&mut assign.left),
                Expr::Binary(binary) => attributes(&mut binary.left),
                $(Expr::$variant(inner) => Some(&mut inner.attrs),)*
                _ => None,
            }
        };
    }
    own!(
        Array Block Call Field ForLoop Group If Index Loop Macro Match MethodCall Paren Path Return
        Struct Try Tuple Unary Unsafe While
    )
}

pub fn desugar(body: &mut Block) -> Result<()> {
    let mut pass = Desugar(Errors::default());
    pass.visit_block_mut(body);
    pass.0.finish()
}

struct Desugar(Errors);

impl VisitMut for Desugar {
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::Macro(call) if call.attrs.iter().any(is_ours) || macros::is_known(&call.mac) => {
                let expr = syn::ExprMacro { attrs: call.attrs.clone(), mac: call.mac.clone() };
                *statement = Stmt::Expr(expr.into(), call.semi_token);
            }
            Stmt::Local(local) => {
                if let Some(wrong) = local
                    .attrs
                    .iter()
                    .find(|attribute| is_ours(attribute) && !attribute.path().is_ident("shared"))
                {
                    let message = "this cannot stand on a `let`; declare the variable first, and mark the statement that sets it";
                    self.0.report(wrong, message);
                }
            }
            _ => {}
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.0.check(normalise(expr));
        visit_mut::visit_expr_mut(self, expr);
    }
}

fn normalise(expr: &mut Expr) -> Result<()> {
    let mut outer = attributes(expr).map(std::mem::take).unwrap_or_default();
    if let Some(attribute) = take_attribute(&mut outer, "atomic") {
        attribute.meta.require_path_only()?;
        *expr = super::atomic::desugar(expr)?;
    }
    if let Some(shared) = find_attribute(&outer, "shared") {
        refuse!(shared, "`#[shared]` goes on a `let`");
    }
    let is_for_loop =
        |attribute: &Attribute| OURS[..3].iter().any(|name| attribute.path().is_ident(name));
    if let Expr::ForLoop(for_loop) = expr {
        let critical = take_attribute(&mut outer, "critical");
        for_loop.attrs = std::mem::replace(&mut outer, Vec::from_iter(critical));
    } else if let Some(misplaced) = outer.iter().find(|attribute| is_for_loop(attribute)) {
        refuse!(
            misplaced,
            "`#[{}]` goes on a `for` loop, or on a statement with a chain of iterators",
            text(misplaced.path())
        );
    }
    match expr {
        _ if outer.is_empty() => {}
        Expr::Block(block) if block.label.is_none() => block.attrs = outer,
        _ => {
            let inner = std::mem::replace(expr, Expr::PLACEHOLDER);
            let block =
                Block { brace_token: Default::default(), stmts: vec![Stmt::Expr(inner, None)] };
            *expr = syn::ExprBlock { attrs: outer, label: None, block }.into();
        }
    }
    Ok(())
}

/// What `value?` means in a function that gives `result`, with its `return` in the open.
pub fn question_mark(attempt: &syn::ExprTry, result: &syn::Type) -> Expr {
    let (operand, value) = (&attempt.expr, own("value"));
    let span = attempt.question_token.span;
    let is_option =
        text(result).split('<').next().is_some_and(|path| path.trim().ends_with("Option"));
    let arms = if is_option {
        let option = quote_spanned!(span=> ::core::option::Option);
        quote_spanned!(span=> #option::Some(#value) => #value, #option::None => return #option::None)
    } else {
        let result = quote_spanned!(span=> ::core::result::Result);
        quote_spanned! {span=>
            #result::Ok(#value) => #value,
            #result::Err(#value) => return #result::Err(::core::convert::From::from(#value))
        }
    };
    parse_quote_spanned!(span=> (match (#operand) { #arms }))
}

/// `code` without this crate's attributes, which leaves the serial program. It need not parse.
pub fn strip(code: TokenStream) -> TokenStream {
    let is_our_name = |first: TokenTree| OURS.contains(&first.to_string().as_str());
    let mut kept: Vec<TokenTree> = Vec::new();
    for token in code {
        let TokenTree::Group(group) = token else {
            kept.push(token);
            continue;
        };
        let follows_pound =
            matches!(kept.last(), Some(TokenTree::Punct(mark)) if mark.as_char() == '#');
        let first = macros::flattened(group.stream()).into_iter().next();
        if follows_pound && first.is_some_and(is_our_name) {
            kept.pop();
        } else {
            let mut stripped = Group::new(group.delimiter(), strip(group.stream()));
            stripped.set_span(group.span());
            kept.push(stripped.into());
        }
    }
    kept.into_iter().collect()
}
