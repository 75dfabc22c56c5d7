//! Rewrites host code to reach arrays through the holds on them.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, Ident, Macro, Stmt};

use crate::analyse::modes::Usage;
use crate::parse::chains::marking;
use crate::parse::clauses::FunctionClauses;
use crate::parse::desugar;
use crate::plan::step::{Step, block_number};
use crate::syntax::attributes::take_attribute;
use crate::syntax::chain::{Chain, Place, Projection, follow};
use crate::syntax::expr::bare;
use crate::syntax::names::{located, numbered};
use crate::syntax::scope::{Role, Scope};
use crate::syntax::walk::{
    Access, Mention, Walk, declare_items, scoped, walk_expr, walk_macro, walk_statement,
};

pub struct Host<'a> {
    pub function: String,
    pub clauses: &'a FunctionClauses,
    pub scope: Scope,
    /// The places that are held across several kernels: root, place, and the hold.
    pub kept: Vec<(usize, Place, Ident)>,
    /// For each `map` clause, whether its section was evaluated on entry.
    pub early_sections: &'a [bool],
    /// The blocks that the current statement's placeholders stand for.
    pub blocks: &'a [Vec<Step>],
    /// What `return` becomes, given its value.
    pub on_return: Option<&'a dyn Fn(TokenStream) -> TokenStream>,
    /// The type of the body's value, if the function returns a task for it.
    pub task_result: Option<&'a syn::Type>,
    /// Stores the results that are left to the task.
    pub deferred: Vec<TokenStream>,
    pub in_closure: bool,
}

/// What a method is called on to learn the kind of the place `code`.
pub fn probe(code: &TokenStream, span: Span) -> TokenStream {
    quote_spanned!(span=> (&&&__omp::Probe::of(&#code)))
}

/// The code for the kind of owner that the place `code` is.
pub fn origin(code: &TokenStream, span: Span) -> TokenStream {
    let probe = probe(code, span);
    quote!(#probe.__omp_origin())
}

/// The variable that has that, for the place that `hold` keeps.
pub fn origin_of(hold: &Ident) -> Ident {
    quote::format_ident!("{hold}_origin", span = hold.span())
}

/// `chain`, which indexes a slice parameter, as its hold takes that to move the least.
fn indexed(Chain { place, rest }: &Chain) -> Expr {
    let plain = |index: &Expr| match bare(index) {
        Expr::Range(_) => index.to_token_stream(),
        _ => quote_spanned!(index.span()=> __omp::SliceSubscript(#index).__omp_index()),
    };
    let (bracket, index, rest) = match &rest[..] {
        [Projection::Index(_, range), Projection::Index(bracket, index), rest @ ..]
            if matches!(bare(range), Expr::Range(_)) =>
        {
            let index = plain(index);
            (bracket, quote_spanned!(range.span()=> __omp::Within(#range, #index)), rest)
        }
        [Projection::Index(bracket, index), rest @ ..] => (bracket, plain(index), rest),
        _ => return follow(place, rest),
    };
    let first = Projection::Index(*bracket, Expr::Verbatim(index).into());
    follow(place, &[&[first], rest].concat())
}

impl Host<'_> {
    fn hold_of(&self, place: &Place) -> Option<&Ident> {
        let variable = self.scope.find(&place.root)?;
        self.kept
            .iter()
            .find(|(root, kept, _)| *root == variable && kept == place)
            .map(|(.., hold)| hold)
    }

    /// The code for `place`, which for an array that is held is the hold.
    pub fn place(&self, place: &Place) -> TokenStream {
        let is_held =
            self.scope.get(&place.root).is_some_and(|root| matches!(root.role, Role::Held));
        match self.hold_of(place) {
            Some(hold) => quote_spanned!(place.span()=> (*#hold)),
            None if is_held => quote_spanned!(place.span()=> (*#place)),
            None => place.to_token_stream(),
        }
    }

    /// The code for what a kernel writes as a whole.
    pub fn value(&self, usage: &Usage) -> TokenStream {
        let place = &usage.place;
        if usage.derefs(&self.scope) {
            quote_spanned!(place.span()=> (*#place))
        } else {
            self.place(place)
        }
    }

    pub fn has_section(&self, place: &Place) -> bool {
        self.clauses.section_of(place).is_some()
    }

    /// A reference to the bounds of the section of `place` that is mapped.
    pub fn section(&mut self, place: &Place) -> Option<TokenStream> {
        let number = self.clauses.section_of(place)?;
        if self.early_sections[number] {
            let bounds = numbered("section", number);
            return Some(quote!(&#bounds));
        }
        let mut bounds = self.clauses.maps[number].section.clone()?;
        self.expr(&mut bounds);
        Some(quote!(&(#bounds)))
    }

    /// The code for the kind of owner that `place` is, also while it is held.
    pub fn origin(&self, place: &Place) -> TokenStream {
        let of_hold = self.hold_of(place).map(|hold| origin_of(hold).into_token_stream());
        of_hold.unwrap_or_else(|| origin(&place.to_token_stream(), place.span()))
    }

    /// Calls `method` on what `place` turns out to be.
    pub fn probe(&self, place: &Place, method: &TokenStream) -> TokenStream {
        let (code, span) = (self.place(place), place.span());
        let (probe, method) = (probe(&code, span), located(method, span));
        quote_spanned!(span=> #probe.#method(&#code))
    }
}

impl Walk for Host<'_> {
    fn scope(&mut self) -> &mut Scope {
        &mut self.scope
    }

    fn mention(&mut self, mention: Mention) -> Option<Expr> {
        let Mention { chain, variable, access } = &mention;
        let (place, variable) = (&chain.place, &self.scope.0[*variable]);
        if *access == Access::Atomic {
            return None;
        }
        if self.hold_of(place).is_some() {
            return Some(follow(self.place(place), chain.projections()));
        }
        if !matches!(variable.role, Role::Held) {
            return None;
        }
        // Indexing and most methods find the slice by themselves, and move only what they must.
        // Those that every reference has would take the hold.
        let slice = match (&chain.rest[..], access) {
            _ if chain.derefs() => {
                return Some(follow(
                    quote_spanned!(place.span()=> (**#place)),
                    chain.projections(),
                ));
            }
            ([Projection::Index(..), ..], _) => return Some(indexed(chain)),
            ([], Access::Method(..)) if mention.is_length() => return None,
            ([], Access::Method(name, _)) if variable.mutable => {
                name.contains("into").then(|| quote_spanned!(place.span()=> (&mut **#place)))?
            }
            ([], Access::Read) if variable.mutable => {
                quote_spanned!(place.span()=> (&mut **#place))
            }
            ([], Access::Read | Access::Borrow | Access::Method(..)) => {
                quote_spanned!(place.span()=> (&**#place))
            }
            _ => return None,
        };
        Some(Expr::Verbatim(slice))
    }

    fn block(&mut self, block: &mut Block) {
        if let Some(number) = block_number(block) {
            let code = self.steps(&self.blocks[number]);
            block.stmts = vec![Stmt::Expr(Expr::Verbatim(code), None)];
        } else {
            scoped(self, |host| {
                declare_items(host, &block.stmts);
                block.stmts.iter_mut().for_each(|statement| host.statement(statement));
            });
        }
    }

    fn statement(&mut self, statement: &mut Stmt) {
        if let Stmt::Macro(call) = statement
            && marking::is_marker(&call.mac)
        {
            let expr = syn::ExprMacro { attrs: call.attrs.clone(), mac: call.mac.clone() };
            *statement = Stmt::Expr(expr.into(), call.semi_token);
        }
        walk_statement(self, statement);
    }

    fn call(&mut self, call: &mut Macro) {
        match marking::has_kernels(&call.tokens) {
            true => marking::each_argument(call, |argument| self.expr(argument)),
            false => walk_macro(self, call),
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        if let Expr::Macro(call) = expr
            && marking::is_marker(&call.mac)
        {
            let (attributes, code) = (&call.attrs, self.chain(marking::marked(&call.mac)));
            *expr = Expr::Verbatim(quote!(#(#attributes)* #code));
            return;
        }
        if let (Expr::Try(attempt), Some(result), false) =
            (&*expr, self.task_result, self.in_closure)
        {
            *expr = desugar::question_mark(attempt, result);
        }
        let was_in_closure = self.in_closure;
        match expr {
            // The loops that a plan leaves in host code are serial.
            Expr::ForLoop(for_loop) => {
                for name in ["host", "parallel", "teams"] {
                    take_attribute(&mut for_loop.attrs, name);
                }
            }
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => self.in_closure = true,
            _ => {}
        }
        walk_expr(self, expr, false);
        self.in_closure = was_in_closure;
        if let (Expr::Return(jump), Some(on_return), false) =
            (expr, self.on_return, self.in_closure)
        {
            let value = jump.expr.as_ref().map_or(quote!(()), ToTokens::to_token_stream);
            jump.expr = Some(Expr::Verbatim(on_return(value)).into());
        }
    }
}
