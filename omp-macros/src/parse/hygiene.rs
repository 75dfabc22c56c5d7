//! Refuses a function in which a name does not mean the latest variable that is spelt like it.
//!
//! `macro_rules!` keeps its own variables apart from those of its caller, even if they are spelt
//! alike. All else in this crate goes by the spelling.

use proc_macro2::Span;
use syn::{Block, Expr, Ident, Result};

use crate::syntax::scope::Scope;
use crate::syntax::walk::{Mention, Walk};

struct Names {
    scope: Scope,
    confused: Option<Ident>,
}

/// Tells apart the expansions that names come from. Stable Rust shows that only through `Debug`.
fn origin(name: &Ident) -> String {
    format!("{:?}", name.span().located_at(Span::call_site()))
}

impl Walk for Names {
    fn scope(&mut self) -> &mut Scope {
        &mut self.scope
    }

    fn mention(&mut self, mention: Mention) -> Option<Expr> {
        let name = mention.chain.place.root;
        let is_meant = |other: &Ident| *other == name && origin(other) == origin(&name);
        let (earlier, found) = self.scope.0.split_at(mention.variable);
        if !is_meant(&found[0].name) && earlier.iter().any(|other| is_meant(&other.name)) {
            self.confused.get_or_insert(name);
        }
        None
    }
}

/// Checks the `body` of a function whose parameters are `scope`.
pub fn check(body: &Block, scope: &Scope) -> Result<()> {
    let mut names = Names { scope: scope.clone(), confused: None };
    names.block(&mut body.clone());
    match names.confused {
        Some(name) => refuse!(
            name,
            "a macro and its caller each have a variable `{name}`, which `#[target]` cannot keep \
             apart; rename one"
        ),
        None => Ok(()),
    }
}
