//! Rewrites the chains and the loops inside a chain's closures, so that a team can share them.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{Expr, ExprForLoop, Macro, parse_quote};

use super::links::{Setting, Writer};
use crate::analyse::task_loop::{self, Condition};
use crate::parse::chains::links::{Argument, Chain, Source, calls, is_chain};
use crate::parse::chains::marking::{each_argument, extend_serially};
use crate::syntax::expr::bare;
use crate::syntax::names::own;
use crate::syntax::scope::Scope;
use crate::syntax::walk::{Mention, Walk, scoped, walk_expr, walk_statement};

/// The ends of a nested chain that a team can share.
const SHARED_ENDS: &str = "for_each sum product count min max min_by max_by min_by_key max_by_key";

/// Walks one closure.
#[derive(Default)]
struct Task {
    /// The closure's own variables.
    scope: Scope,
    /// Whether a team could share a loop at this point.
    may_split: bool,
    /// How many loops it will share.
    splits: usize,
    /// Whether a loop is left that every lane would have to run.
    has_serial_loop: bool,
}

/// Rewrites `functions`, and says whether a team could share their work. That is only tried if it `may_split`.
pub fn rewrite(functions: &mut [&mut Expr], may_split: bool) -> bool {
    let attempt = |may_split| {
        let (mut task, mut all) =
            (Task::default(), Vec::from_iter(functions.iter().map(|it| (**it).clone())));
        for function in &mut all {
            let Expr::Closure(closure) = function else { continue };
            scoped(&mut task, |task| {
                closure.inputs.iter().for_each(|input| task.declare(input, false));
                task.may_split = may_split;
                task.expr(&mut closure.body);
            });
        }
        (task, all)
    };
    let (task, split) = attempt(may_split);
    let splits = task.splits > 0 && !task.has_serial_loop;
    let all = if splits || task.splits == 0 { split } else { attempt(false).1 };
    functions.iter_mut().zip(all).for_each(|(function, rewritten)| **function = rewritten);
    splits
}

/// Whether `expr` is plainly an iterator over a range or a slice.
fn is_iterator(expr: &Expr) -> bool {
    let (start, calls) = calls(expr);
    let starts = |name: String| {
        ["iter", "iter_mut", "windows"].contains(&&*name) || name.starts_with("chunks")
    };
    matches!(start, Expr::Range(_)) || calls.iter().any(|call| starts(call.method.to_string()))
}

/// The `for` loop that `expr` means, if it is a call of a serial iterator's `for_each`.
fn as_loop(expr: &Expr) -> Option<ExprForLoop> {
    let Expr::MethodCall(call) = expr else { return None };
    let Expr::Closure(closure) = bare(call.args.first().filter(|_| call.method == "for_each")?)
    else {
        return None;
    };
    let (items, pattern, body) = (&call.receiver, closure.inputs.first()?, &closure.body);
    let is_plain =
        is_iterator(items) && closure.capture.is_none() && !matches!(pattern, syn::Pat::Type(_));
    let mut for_loop: ExprForLoop = is_plain.then(|| parse_quote!(for #pattern in () {}))?;
    for_loop.expr.clone_from(items);
    for_loop.body.stmts.push(syn::Stmt::Expr((**body).clone(), None));
    Some(for_loop)
}

/// Gives each `zip` in the iterator `items` random access, as far as the calls after it allow.
fn pair_up(items: &mut Expr) {
    let Expr::MethodCall(call) = items else { return };
    if ["zip", "enumerate", "skip", "take", "step_by"].iter().any(|name| call.method == name)
        && is_iterator(&call.receiver)
    {
        pair_up(&mut call.receiver);
        if call.method == "zip" && call.args.len() == 1 {
            pair_up(&mut call.args[0]);
            let (first, second) = (&call.receiver, &call.args[0]);
            *items = Expr::Verbatim(
                quote_spanned!(call.method.span()=> __omp::chain::zip(#first, #second)),
            );
        }
    }
}

fn holds(
    Condition { variable, may_be_shared, may_be_number, may_be_row }: &Condition,
) -> TokenStream {
    let questions = [
        may_be_shared.then(|| quote!(__omp_is_shared())),
        may_be_number.then(|| quote!(__omp_is_number())),
        may_be_row.then(|| quote!(__omp_is_row(&#variable))),
    ];
    let questions = questions.into_iter().flatten();
    quote!((#(__omp::chain::Type::of(&#variable).#questions)||*))
}

impl Task {
    /// Walks code that only one lane runs, or that may run at any time.
    fn alone<R>(&mut self, walk: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::take(&mut self.may_split);
        let result = walk(self);
        self.may_split = outer;
        result
    }

    /// The code in which the team shares `for_loop`, if it can.
    fn split(&mut self, mut for_loop: ExprForLoop) -> Option<Expr> {
        let conditions = task_loop::conditions(&for_loop, &self.scope)?;
        self.splits += 1;
        self.alone(|task| {
            task.expr(&mut for_loop.expr);
            scoped(task, |task| {
                task.declare(&for_loop.pat, false);
                task.block(&mut for_loop.body);
            });
        });
        // In a closure, the host's loop would load each captured value again in every iteration.
        let plain = ExprForLoop { attrs: Vec::new(), ..for_loop.clone() };
        pair_up(&mut for_loop.expr);
        let (ExprForLoop { attrs, label, pat, expr, body, .. }, conditions) =
            (for_loop, conditions.iter().map(holds));
        let [items, item, condition] = ["items", "item", "condition"].map(own);
        Some(Expr::Verbatim(quote! {
            #(#attrs)*
            match () {
                () if const { !__omp::chain::ON_GPU } => #plain,
                () => match ::core::iter::IntoIterator::into_iter(#expr) {
                    #items => {
                        let #condition = true #(&& #conditions)*;
                        let #condition = unsafe { __omp::chain::Parallel::when(#condition) };
                        __omp::chain::Type::of(&#items).__omp_runner().each(#items, #condition, |#item| {
                            #label for #pat in ::core::iter::once(#item) #body
                        })
                    }
                },
            }
        }))
    }

    fn nested(&mut self, mut chain: Chain) -> TokenStream {
        let has_end = chain.end.is_some();
        let splits =
            self.may_split && chain.end.as_ref().is_some_and(|end| end.is_among(SHARED_ENDS));
        self.splits += usize::from(splits);
        self.has_serial_loop |= self.may_split && !splits;
        self.alone(|task| scoped(task, |task| {
            let mut writer = Writer::new(task);
            writer.prepare(&mut chain);
            for argument in chain.arguments() {
                let Argument::Function(function, _) = argument else { continue };
                writer.setting.expr(function);
                // What runs a chain copies its closures, so they may only borrow.
                if let (Expr::Closure(closure), true) = (function, has_end) {
                    closure.capture = None;
                }
            }
            let (run, own) = (quote!(unsafe { __omp::chain::Nested::<#splits>::new() }), own("chain"));
            let (code, before) = (writer.chain(chain, Some(&run)), writer.before);
            match has_end {
                true if before.is_empty() => code,
                true => quote!(({ #before #code })),
                false => quote!(({ #before let #own = #code; unsafe { __omp::chain::Items::of(#own) } })),
            }
        }))
    }
}

impl Setting for &mut Task {
    fn scope(&mut self) -> &mut Scope {
        &mut self.scope
    }

    fn value(&mut self, expr: &mut Expr) {
        self.expr(expr);
    }

    fn source(&mut self, source: &mut Source) -> TokenStream {
        self.expr(&mut source.expr);
        self.side()
    }

    fn side(&mut self) -> TokenStream {
        quote!(__omp::chain::Inside)
    }
}

impl Walk for Task {
    fn scope(&mut self) -> &mut Scope {
        &mut self.scope
    }

    fn mention(&mut self, _: Mention) -> Option<Expr> {
        None
    }

    fn call(&mut self, call: &mut Macro) {
        if call.tokens.to_string().contains("par_") {
            each_argument(call, |argument| self.expr(argument));
        }
    }

    fn statement(&mut self, statement: &mut syn::Stmt) {
        match statement {
            syn::Stmt::Expr(expr, _) => self.expr(expr),
            _ => walk_statement(self, statement),
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        extend_serially(expr);
        if let Expr::MethodCall(call) = expr
            && let Some(sort) = call.method.to_string().strip_prefix("par_sort")
        {
            call.method = format_ident!("sort{sort}", span = call.method.span());
        } else if is_chain(expr)
            && let Ok(chain) = Chain::parse(expr)
        {
            *expr = Expr::Verbatim(self.nested(chain));
            return;
        }
        let for_loop = match &*expr {
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => {
                return self.alone(|task| walk_expr(task, expr, false));
            }
            _ if !self.may_split => None,
            Expr::ForLoop(for_loop) => Some(for_loop.clone()),
            other => as_loop(other),
        };
        // A range with literal ends is too short for a team, and costs its lanes little.
        let is_literal = |end: &Option<Box<Expr>>| {
            end.as_deref()
                .is_some_and(|it| matches!(it, Expr::Lit(_)) && quote!(#it).to_string().len() < 2)
        };
        let is_short = for_loop.as_ref().is_some_and(
            |it| matches!(bare(&it.expr), Expr::Range(range) if is_literal(&range.end)),
        );
        let is_loop = !is_short
            && (for_loop.is_some()
                || self.may_split && matches!(expr, Expr::While(_) | Expr::Loop(_)));
        if let Some(shared) =
            for_loop.filter(|_| !is_short).and_then(|for_loop| self.split(for_loop))
        {
            *expr = shared;
            return;
        }
        let before = self.splits;
        walk_expr(self, expr, false);
        self.has_serial_loop |= is_loop && self.splits == before;
    }
}
