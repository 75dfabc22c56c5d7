//! Cuts out of a loop's body the statements that one index depends on, so that the index can be
//! evaluated before the loop even though it calls the user's code.

use std::collections::BTreeMap;
use std::rc::Rc;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Expr, Ident, Item};

use super::index::Context;
use crate::syntax::chain::Projection;
use crate::syntax::macros;
use crate::syntax::scope::{Declaration, Role};
use crate::syntax::walk::{Access, Mention, mentions};

/// An item of the body, and how many variables were in scope at it.
pub type LocalItem = (usize, Rc<Item>);

#[derive(Clone)]
pub enum Statement {
    Item(Rc<Item>),
    Declaration(Rc<Declaration>),
}

/// What has to precede an index for it to mean the same outside the loop.
#[derive(Clone, Default)]
pub struct Prelude {
    pub statements: Vec<Statement>,
    /// The names of the counters that it uses, by their source.
    pub counters: BTreeMap<usize, Ident>,
    /// What it uses from outside the loop.
    pub captured: Vec<Mention>,
}

impl Prelude {
    /// What two preludes share only if they are the same statements of the body.
    pub fn identity(&self) -> Vec<*const ()> {
        let address = |statement: &Statement| match statement {
            Statement::Item(item) => Rc::as_ptr(item).cast(),
            Statement::Declaration(declaration) => Rc::as_ptr(declaration).cast(),
        };
        self.statements.iter().map(address).collect()
    }
}

struct Cutter<'a> {
    at: Context<'a>,
    items: &'a [LocalItem],
    /// The statements by their order: the variables before them, and an item before a declaration.
    chosen: BTreeMap<(usize, bool, usize), Statement>,
    prelude: Prelude,
}

/// The prelude of `indices`, unless they depend on data, or on what the iteration changes.
pub fn prelude<'a>(
    indices: impl Iterator<Item = &'a Expr>,
    at: Context<'_>,
    items: &[LocalItem],
) -> Option<Prelude> {
    let mut cutter = Cutter { at, items, chosen: BTreeMap::new(), prelude: Prelude::default() };
    for (number, (limit, item)) in items.iter().enumerate() {
        if matches!(**item, Item::Use(_)) {
            cutter.chosen.insert((*limit, false, number), Statement::Item(item.clone()));
        }
    }
    for index in indices {
        cutter.expr(index, at.scope.len())?;
    }
    Some(Prelude { statements: cutter.chosen.into_values().collect(), ..cutter.prelude })
}

fn name(item: &Item) -> Option<&Ident> {
    match item {
        Item::Const(syn::ItemConst { ident, .. })
        | Item::Static(syn::ItemStatic { ident, .. })
        | Item::Type(syn::ItemType { ident, .. })
        | Item::Struct(syn::ItemStruct { ident, .. })
        | Item::Enum(syn::ItemEnum { ident, .. })
        | Item::Mod(syn::ItemMod { ident, .. })
        | Item::Fn(syn::ItemFn { sig: syn::Signature { ident, .. }, .. }) => Some(ident),
        Item::Macro(definition) => definition.ident.as_ref(),
        _ => None,
    }
}

impl Cutter<'_> {
    /// Adds what `expr` needs, where `limit` variables were in scope.
    fn expr(&mut self, expr: &Expr, limit: usize) -> Option<()> {
        self.items_in(expr.to_token_stream())?;
        let scope = self.at.scope.before(limit);
        mentions(expr, &scope).into_iter().try_for_each(|mention| {
            let is_local = |index: &Expr| {
                mentions(index, &scope).iter().any(|used| used.variable >= self.at.outer)
            };
            let by_local =
                |step: &Projection| matches!(step, Projection::Index(_, index) if is_local(index));
            let reads_data =
                mention.variable < self.at.outer && mention.chain.rest.iter().any(by_local);
            (!reads_data && !mention.assigns() && mention.access != Access::Atomic).then_some(())?;
            self.variable(mention)
        })
    }

    fn variable(&mut self, mention: Mention) -> Option<()> {
        let variable = &self.at.scope.0[mention.variable];
        match (&variable.role, &variable.declaration) {
            _ if mention.variable < self.at.outer => self.prelude.captured.push(mention),
            (&Role::Counter(source), _) => {
                _ = self.prelude.counters.insert(source, variable.name.clone())
            }
            (_, Some(declaration)) if !variable.mutable => {
                let is_range = matches!(innermost(&declaration.value), Expr::Range(_));
                (!declaration.is_loop || is_range).then_some(())?;
                let statement = Statement::Declaration(declaration.clone());
                if self.chosen.insert((declaration.limit, true, 0), statement).is_none() {
                    self.expr(&declaration.value, declaration.limit)?;
                }
            }
            _ => {
                let is_named = |(_, item): &LocalItem| name(item) == Some(&variable.name);
                self.items.iter().any(is_named).then_some(())?;
            }
        }
        Some(())
    }

    /// Adds the body's items that `tokens` name.
    fn items_in(&mut self, tokens: TokenStream) -> Option<()> {
        let words = macros::names_in(tokens);
        for (number, (limit, item)) in self.items.iter().enumerate() {
            if !name(item).is_some_and(|name| words.contains(name))
                || self
                    .chosen
                    .insert((*limit, false, number), Statement::Item(item.clone()))
                    .is_some()
            {
                continue;
            }
            match &**item {
                // Its methods would have to come along.
                Item::Struct(_) | Item::Enum(_) => return None,
                Item::Macro(definition) => {
                    let tokens = &definition.mac.tokens;
                    self.expr(&syn::parse_quote!(words! { ; #tokens }), *limit)?;
                }
                other => self.items_in(other.to_token_stream())?,
            }
        }
        Some(())
    }
}

/// What a chain of method calls starts from.
fn innermost(expr: &Expr) -> &Expr {
    match crate::syntax::expr::bare(expr) {
        Expr::MethodCall(call) => innermost(&call.receiver),
        other => other,
    }
}
