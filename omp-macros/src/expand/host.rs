//! Rewrites a function's host code, and turns its outermost loops into kernels.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::visit::Visit;
use syn::{Block, Expr, ExprForLoop, Ident, Macro, Result, Stmt};

use super::kernel::Launch;
use super::{numbered, own};
use crate::check::ways::Usage;
use crate::parse::chain::{Place, follow};
use crate::parse::clauses::FunctionClauses;
use crate::parse::desugar::{self, find_attribute, take_attribute};
use crate::parse::header::{Loop, is_kernel, marker};
use crate::parse::scope::{Role, Scope};
use crate::parse::walk::{
    Access, Mention, Walk, declare_items, scoped, walk_expr, walk_macro, walk_statement,
};

pub struct Host<'a> {
    pub function: String,
    pub clauses: &'a FunctionClauses,
    pub scope: Scope,
    /// The places that are held across several kernels: root, place, and the hold.
    pub kept: Vec<(usize, Place, Ident)>,
    /// For each `map` clause, whether its section was evaluated on entry.
    pub early_sections: Vec<bool>,
    /// What `return` becomes, given its value.
    pub on_return: Option<&'a dyn Fn(TokenStream) -> TokenStream>,
    /// The type of the body's value, if the function returns a task for it.
    pub task_result: Option<&'a syn::Type>,
    pub kernels: usize,
    /// How many host loops are around this point.
    pub loops: usize,
    pub in_closure: bool,
    pub in_macro: bool,
    pub outcome: Result<()>,
}

/// The kernels in host code.
#[derive(Default)]
pub struct Kernels<'a>(pub Vec<&'a ExprForLoop>);

impl<'a> Visit<'a> for Kernels<'a> {
    fn visit_expr_for_loop(&mut self, for_loop: &'a ExprForLoop) {
        if is_kernel(for_loop) {
            self.0.push(for_loop)
        } else {
            syn::visit::visit_expr_for_loop(self, for_loop)
        }
    }

    fn visit_expr_closure(&mut self, _: &syn::ExprClosure) {}

    fn visit_expr_async(&mut self, _: &syn::ExprAsync) {}

    fn visit_expr_const(&mut self, _: &syn::ExprConst) {}

    fn visit_item(&mut self, _: &syn::Item) {}
}

impl Host<'_> {
    pub fn is_only_kernel(&self) -> bool {
        self.kernels == 1 && self.loops == 0
    }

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

    fn map_of(&self, place: &Place) -> Option<usize> {
        self.clauses.maps.iter().position(|map| map.place == *place && map.section.is_some())
    }

    pub fn has_section(&self, place: &Place) -> bool {
        self.map_of(place).is_some()
    }

    /// The bounds of the section of `place` that is mapped.
    pub fn section(&mut self, place: &Place) -> Option<TokenStream> {
        let number = self.map_of(place)?;
        if self.early_sections[number] {
            let bounds = numbered("section", number);
            return Some(quote!(::core::clone::Clone::clone(&#bounds)));
        }
        let mut bounds = self.clauses.maps[number].section.clone()?;
        self.expr(&mut bounds);
        Some(bounds.into_token_stream())
    }

    pub fn fail(&mut self, error: syn::Error) {
        self.outcome = self.outcome.clone().and(Err(error));
    }

    pub fn launch(&mut self, for_loop: &ExprForLoop) -> Result<(Vec<syn::Attribute>, Launch)> {
        let header = Loop::parse(for_loop, self.clauses.for_loop.clone(), &self.scope)?;
        Ok((header.attributes.clone(), self.kernel(header)?))
    }

    /// The statements that take the results of a launch, which is in `started`.
    pub fn finish(&self, started: impl ToTokens, finish: &TokenStream) -> TokenStream {
        let [site, folds, results] = ["site", "folds", "results"].map(own);
        let wait = (self.clauses.nowait && !finish.is_empty())
            .then(|| quote!(let #results = #results.get();));
        quote!(let (#site, #folds, #results) = #started; #wait #finish)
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
            return Some(follow(self.place(place), chain.steps()));
        }
        if !matches!(variable.role, Role::Held) {
            return None;
        }
        // Indexing and most methods find the slice by themselves, and move only what they must.
        // Those that every reference has would take the hold.
        let slice = match (&chain.rest[..], access) {
            _ if chain.derefs() => {
                return Some(follow(quote_spanned!(place.span()=> (**#place)), chain.steps()));
            }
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
        scoped(self, |host| {
            declare_items(host, block);
            block.stmts = host
                .statements(std::mem::take(&mut block.stmts), |host, _, statement| {
                    host.statement(statement)
                });
        });
    }

    fn statement(&mut self, statement: &mut Stmt) {
        if let Stmt::Local(local) = &statement
            && let Some(shared) = find_attribute(&local.attrs, "shared")
        {
            self.fail(syn::Error::new_spanned(shared, "`#[shared]` belongs in a `#[teams]` loop"));
        }
        walk_statement(self, statement);
    }

    fn call(&mut self, call: &mut Macro) {
        let outer = std::mem::replace(&mut self.in_macro, true);
        walk_macro(self, call);
        self.in_macro = outer;
    }

    fn expr(&mut self, expr: &mut Expr) {
        if let (Expr::Try(attempt), Some(result), false) =
            (&*expr, self.task_result, self.in_closure)
        {
            *expr = desugar::question_mark(attempt, result);
        }
        let outer = (self.loops, self.in_closure);
        match expr {
            Expr::ForLoop(for_loop)
                if is_kernel(for_loop) && !self.in_closure && !self.in_macro =>
            {
                match self.launch(for_loop) {
                    Ok((attributes, Launch { start, finish, .. })) => {
                        let statements = self.finish(start, &finish);
                        *expr = Expr::Verbatim(quote!(#(#attributes)* { #statements }));
                    }
                    Err(error) => self.fail(error),
                }
                return;
            }
            Expr::ForLoop(for_loop) => {
                if let Some(marker) = marker(for_loop) {
                    self.fail(syn::Error::new_spanned(
                        marker,
                        "a loop in a closure or a macro is host code; move it out to make it a kernel",
                    ));
                }
                take_attribute(&mut for_loop.attrs, "host");
                self.loops += 1;
            }
            Expr::While(_) | Expr::Loop(_) => self.loops += 1,
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => self.in_closure = true,
            Expr::Block(block) if let Some(critical) = find_attribute(&block.attrs, "critical") => {
                self.fail(syn::Error::new_spanned(
                    critical,
                    "`#[critical]` belongs inside a kernel",
                ));
            }
            _ => {}
        }
        walk_expr(self, expr, false);
        (self.loops, self.in_closure) = outer;
        if let (Expr::Return(jump), Some(on_return), false) =
            (expr, self.on_return, self.in_closure)
        {
            let value = jump.expr.as_ref().map_or(quote!(()), ToTokens::to_token_stream);
            jump.expr = Some(Expr::Verbatim(on_return(value)).into());
        }
    }
}
