//! Decides which chains of a function are kernels, and wraps each of those in a marker.
//!
//! A `for` around a chain is host code. If a `for` kernel is left, as in programs from before there
//! were chains, only those under `#[parallel]` are kernels.

use quote::{ToTokens, format_ident, quote_spanned};
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Block, Expr, ExprForLoop, Macro, Result, Stmt, parse_quote, parse_quote_spanned,
};

use super::links::{Chain, EXTENSION, calls, has_end, is_chain};
use super::methods::{self, CUTS, is_among};
use crate::parse::clauses::FunctionClauses;
use crate::parse::desugar;
use crate::parse::header::{is_kernel, marker};
use crate::syntax::attributes::{find_attribute, take_attribute};
use crate::syntax::errors::Errors;
use crate::syntax::expr::bare;
use crate::syntax::macros;

const MARKER: &str = "__omp_chain";

/// Whether `call` marks a chain as a kernel.
pub fn is_marker(call: &Macro) -> bool {
    call.path.is_ident(MARKER)
}

/// That chain.
pub fn marked(call: &Macro) -> Chain {
    call.parse_body().and_then(|chain| Chain::parse(&chain)).expect("it has been read before")
}

/// Whether `code` has such a chain.
pub fn has_kernels(code: &impl ToTokens) -> bool {
    macros::names_in(code.to_token_stream()).iter().any(|name| name == MARKER)
}

/// Calls `visit` with each argument of `call`, if it is a macro whose arguments are expressions.
pub fn each_argument(call: &mut Macro, mut visit: impl FnMut(&mut Expr)) {
    let is_vector = macros::name(call) == "vec";
    let repeated = |input: syn::parse::ParseStream<'_>| {
        Ok((input.parse()?, input.parse::<syn::Token![;]>()?, input.parse()?))
    };
    if is_vector && let Ok((mut value, separator, mut count)) = call.parse_body_with(repeated) {
        [&mut value, &mut count].into_iter().for_each(&mut visit);
        call.tokens = quote::quote!(#value #separator #count);
    } else if let Some(mut arguments) =
        macros::arguments(call).filter(|_| is_vector || macros::is_known(call))
    {
        arguments.iter_mut().for_each(visit);
        call.tokens = arguments.into_token_stream();
    }
}

/// Makes `vector.par_extend(chain)` a call of `extend` with what the chain gives.
pub fn extend_serially(expr: &mut Expr) {
    if let Expr::MethodCall(call) = expr
        && call.method == "par_extend"
        && let Some(items) = call.args.first_mut().filter(|it| is_chain(it) && !has_end(it))
    {
        let end = format_ident!("{EXTENSION}", span = call.method.span());
        *items = parse_quote!(#items.#end());
        call.method = format_ident!("extend", span = call.method.span());
    }
}

/// The attributes of `statement`, unless it is a `for` loop.
fn attributes(statement: &mut Stmt) -> Option<&mut Vec<Attribute>> {
    match statement {
        Stmt::Local(local) => Some(&mut local.attrs),
        Stmt::Macro(call) => Some(&mut call.attrs),
        Stmt::Expr(Expr::ForLoop(_), _) | Stmt::Item(_) => None,
        Stmt::Expr(expr, _) => desugar::attributes(expr),
    }
}

/// Rewrites `expr` into rayon's spelling, if it is a chain in the standard library's. An `argument` of
/// `zip` has no end.
fn respell(expr: &mut Expr, is_argument: bool) {
    let (start, all) = calls(expr);
    let names = Vec::from_iter(all.iter().map(|call| call.method.to_string()));
    let is_source = |name: &String| {
        is_among(name, "iter iter_mut into_iter")
            || is_among(format!("par_{name}").trim_end_matches("_mut"), CUTS)
            || methods::sort(&format!("par_{name}")).is_some()
    };
    let Some(last) = names.last().filter(|_| !is_chain(expr)) else { return };
    let ends =
        methods::end(methods::in_rayon(last).unwrap_or(last)).is_some() || last.starts_with("sort");
    let source = names.iter().rposition(is_source);
    let count = match source {
        _ if !(ends || is_argument || last == "fold") => return,
        Some(at) => names.len() - at,
        None if matches!(start, Expr::Range(_)) => names.len(),
        None => return,
    };
    let mut part = expr;
    for left in (0..count).rev() {
        while let Expr::Paren(syn::ExprParen { expr: inner, .. })
        | Expr::Group(syn::ExprGroup { expr: inner, .. }) = part
        {
            part = inner;
        }
        let Expr::MethodCall(call) = part else { return };
        let (name, span) = (call.method.to_string(), call.method.span());
        call.method = match name.as_str() {
            "into_iter" => format_ident!("into_par_iter", span = span),
            _ if left == 0 && source.is_some() => format_ident!("par_{name}", span = span),
            _ => format_ident!("{}", methods::in_rayon(&name).unwrap_or(&name), span = span),
        };
        call.args.iter_mut().filter(|_| name == "zip").for_each(|other| respell(other, true));
        part = &mut call.receiver;
    }
    if source.is_none() {
        *part = parse_quote!(#part.into_par_iter());
    }
}

/// Whether `for_loop` has a chain, and nothing that only a kernel can have.
fn is_around_chain(for_loop: &ExprForLoop) -> bool {
    #[derive(Default)]
    struct Found {
        chain: bool,
        sharing: bool,
    }
    impl Visit<'_> for Found {
        fn visit_expr(&mut self, expr: &Expr) {
            self.chain |= is_chain(expr);
            syn::visit::visit_expr(self, expr);
        }

        fn visit_stmt(&mut self, statement: &Stmt) {
            self.chain |= attributes(&mut statement.clone())
                .is_some_and(|it| find_attribute(it, "parallel").is_some());
            syn::visit::visit_stmt(self, statement);
        }

        fn visit_macro(&mut self, call: &Macro) {
            self.sharing |= macros::name(call) == "atomic";
            each_argument(&mut call.clone(), |argument| self.visit_expr(argument));
        }

        fn visit_attribute(&mut self, attribute: &Attribute) {
            self.sharing |=
                attribute.path().is_ident("atomic") || attribute.path().is_ident("critical");
        }

        fn visit_item(&mut self, _: &syn::Item) {}
    }
    let mut found = Found::default();
    found.visit_expr(&for_loop.expr);
    let in_header = std::mem::take(&mut found.chain);
    found.visit_block(&for_loop.body);
    (found.chain || in_header) && !found.sharing && marker(for_loop).is_none()
}

/// Marks the loops around chains `#[host]`, and the plain loops inside those. It notes whether any kernel
/// is left.
struct Loops {
    is_inside: bool,
    has_kernel: bool,
}

impl VisitMut for Loops {
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let was_inside = self.is_inside;
        match expr {
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => return,
            Expr::ForLoop(it) if is_kernel(it) => {
                if !(was_inside && marker(it).is_none() || is_around_chain(it)) {
                    self.has_kernel = true;
                    return;
                }
                it.attrs.push(parse_quote!(#[host]));
                self.is_inside = true;
            }
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
        self.is_inside = was_inside;
    }
}

/// What becomes of a chain.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kernel,
    /// The same, also in the standard library's spelling.
    Asked,
    Host,
    /// It stays on the host, with a warning.
    Warned,
}

struct Marking {
    fate: Fate,
    /// How many chains there have been.
    count: usize,
    is_in_closure: bool,
    errors: Errors,
}

/// Reads the chains in the closures of one, for their errors.
struct Nested<'a>(&'a mut Errors);

impl VisitMut for Nested<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if !is_chain(expr) {
            return visit_mut::visit_expr_mut(self, expr);
        }
        if let Some(mut chain) = self.0.check(Chain::parse(expr)) {
            for argument in chain.arguments() {
                if let super::links::Argument::Function(function, _) = argument {
                    self.visit_expr_mut(function);
                }
            }
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        each_argument(call, |argument| self.visit_expr_mut(argument));
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

impl Marking {
    /// Marks the chains whose results the chain `expr` starts from, or is zipped with.
    fn inputs(&mut self, expr: &mut Expr) {
        let Expr::MethodCall(call) = expr else { return };
        let outer = std::mem::replace(&mut self.fate, Fate::Kernel);
        let values = call.args.iter_mut().filter(|it| !matches!(bare(it), Expr::Closure(_)));
        for part in values.chain([&mut *call.receiver]) {
            if is_chain(part) && !has_end(part) {
                self.inputs(part)
            } else {
                self.visit_expr_mut(part)
            }
        }
        self.fate = outer;
    }

    fn chain(&mut self, expr: &mut Expr) {
        self.count += 1;
        if self.fate != Fate::Warned {
            self.inputs(expr);
        }
        let Expr::MethodCall(last) = expr else { return };
        let (span, attributes) = (last.method.span(), std::mem::take(&mut last.attrs));
        if self.fate == Fate::Warned {
            let warning = quote_spanned!(span=> __omp::chain::stays_on_the_host());
            *expr = parse_quote!(#(#attributes)* (#warning, #expr).1);
            return;
        }
        if Chain::parse(expr).is_ok() && !has_end(expr) {
            let message = "a chain that is a kernel must end in the same expression, as with `for_each`, \
                           `sum` or `collect`. `#[host]` on the statement leaves the chain to rayon";
            self.errors.report(&*expr, message);
        }
        Nested(&mut self.errors).visit_expr_mut(&mut expr.clone());
        let marker = format_ident!("{MARKER}", span = span);
        *expr = parse_quote_spanned!(span=> #(#attributes)* #marker!(#expr));
    }
}

impl VisitMut for Marking {
    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        let (outer, before) = (self.fate, self.count);
        let take = |own: &mut Vec<_>| {
            take_attribute(own, "parallel").or_else(|| take_attribute(own, "host"))
        };
        let attribute = attributes(statement).and_then(take);
        if let Some(attribute) = &attribute {
            self.fate = if attribute.path().is_ident("host") { Fate::Host } else { Fate::Asked };
        }
        visit_mut::visit_stmt_mut(self, statement);
        self.fate = outer;
        match attribute {
            // The next stage says where it belongs.
            Some(attribute) if self.count == before => {
                attributes(statement).expect("it was there").push(attribute)
            }
            Some(attribute) if attribute.meta.require_path_only().is_err() => {
                self.errors.report(attribute, "a chain takes no clauses; remove them");
            }
            _ => {}
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        if call.tokens.to_string().contains("par_") || self.fate == Fate::Asked {
            each_argument(call, |argument| self.visit_expr_mut(argument));
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if self.fate == Fate::Asked {
            respell(expr, false);
        }
        if matches!(self.fate, Fate::Kernel | Fate::Asked) {
            extend_serially(expr);
        }
        match expr {
            Expr::ForLoop(for_loop) if is_kernel(for_loop) && !self.is_in_closure => {}
            _ if is_chain(expr) && self.fate == Fate::Host => self.count += 1,
            _ if is_chain(expr) => self.chain(expr),
            _ => {
                let outer = self.is_in_closure;
                self.is_in_closure |= matches!(bare(expr), Expr::Closure(_) | Expr::Async(_));
                visit_mut::visit_expr_mut(self, expr);
                self.is_in_closure = outer;
            }
        }
    }
}

/// Marks the chains in `body` that are kernels. With `keeps_loops`, a `for` around one stays a kernel.
pub fn mark(body: &mut Block, clauses: &FunctionClauses, keeps_loops: bool) -> Result<()> {
    let mut loops = Loops { is_inside: false, has_kernel: keeps_loops };
    if !keeps_loops {
        loops.visit_block_mut(body);
    }
    let fate = if loops.has_kernel { Fate::Warned } else { Fate::Kernel };
    let mut marking = Marking { fate, count: 0, is_in_closure: false, errors: Errors::default() };
    marking.visit_block_mut(body);
    if has_kernels(body) {
        if clauses.nowait {
            let message =
                "a function with a chain cannot be `nowait`; call it in `omp::batch` instead";
            marking.errors.add(syn::Error::new(proc_macro2::Span::call_site(), message));
        } else if let Some(clause) = clauses.for_loop.names.first().filter(|_| !loops.has_kernel) {
            marking.errors.report(
                clause,
                format!("`{clause}` is for a `for` loop, and a chain needs none; remove it"),
            );
        }
    }
    marking.errors.finish()
}
