//! Lets a kernel write an array that lies in an element which the loop does not vary.
//!
//! A kernel captures variables and their fields. So in `self.tiles[t].density[i] = …`, the element
//! `self.tiles[t]` is borrowed before the loop, and a variable stands for it inside.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Block, Expr, ExprForLoop, Ident};

use super::kernels::surround;
use crate::syntax::attributes::find_attribute;
use crate::syntax::chain::{Chain, Place, Projection, STAND_IN, follow, stand_in};
use crate::syntax::expr::{bare, is_pure, text};
use crate::syntax::scope::Scope;
use crate::syntax::walk::{Access, Mention, Walk, mentions, walk_expr};

/// Does this for the kernels in `body`, which stands in `scope`.
pub fn borrow(body: &mut Block, scope: &Scope) {
    surround(body, scope, |for_loop, scope| (rewrite(for_loop, scope), TokenStream::new()));
}

/// Whether the statement is one that [`borrow`] has put before a loop.
pub fn is_borrow(statement: &syn::Stmt) -> bool {
    matches!(statement, syn::Stmt::Local(local) if text(&local.pat).contains(STAND_IN))
}

/// An element, as the array that has it and its index.
struct Element {
    array: Expr,
    index: Expr,
    name: Ident,
}

struct Rewriter<'a> {
    scope: Scope,
    outer: usize,
    /// The variables that the loop writes.
    changed: &'a [Place],
    /// The places whose elements are to be borrowed.
    wanted: Vec<Place>,
    /// Whether this walk only looks for those.
    is_looking: bool,
    found: Vec<Element>,
}

impl Rewriter<'_> {
    /// How many steps of `chain` lead to the last element that is the same in every iteration and
    /// is followed by a field.
    fn fixed_steps(&self, chain: &Chain) -> Option<usize> {
        let is_fixed = |index: &Expr| {
            let stays = |used: &Mention| {
                used.variable < self.outer
                    && !self.changed.iter().any(|place| place.overlaps(&used.chain.place))
            };
            is_pure(index)
                && !matches!(bare(index), Expr::Range(_))
                && mentions(index, &self.scope).iter().all(stays)
        };
        let varies =
            |step: &Projection| matches!(step, Projection::Index(_, index) if !is_fixed(index));
        let steps = &chain.rest[..chain.rest.iter().position(varies).unwrap_or(chain.rest.len())];
        let before_field =
            |pair: &[Projection]| matches!(pair, [Projection::Index(..), Projection::Field(..)]);
        // The last index is that of the array itself, as in `tiles[t].cells[0].mass`.
        steps.windows(2).position(before_field).map(|first| match steps.len() < chain.rest.len() {
            true => steps.windows(2).rposition(before_field).unwrap_or(first) + 1,
            false => first + 1,
        })
    }
}

impl Walk for Rewriter<'_> {
    fn scope(&mut self) -> &mut Scope {
        &mut self.scope
    }

    fn mention(&mut self, mention: Mention) -> Option<Expr> {
        let Chain { place, rest } = &mention.chain;
        let count = self.fixed_steps(&mention.chain).filter(|_| mention.variable < self.outer)?;
        let (Projection::Index(_, index), after) = (&rest[count - 1], &rest[count..]) else {
            return None;
        };
        if self.is_looking {
            let is_array = after.iter().any(|step| matches!(step, Projection::Index(..)))
                || mention.access != Access::Assign && mention.access != Access::Update;
            self.wanted.extend((is_array && mention.assigns()).then(|| place.clone()));
            return None;
        }
        self.wanted.contains(place).then_some(())?;
        let name = stand_in(&follow(place, &rest[..count]), place.span());
        if !self.found.iter().any(|element| element.name == name) {
            let array = follow(place, &rest[..count - 1]);
            self.found.push(Element { array, index: (**index).clone(), name: name.clone() });
        }
        let replaced = follow(name, after);
        Some(syn::parse_quote!(#replaced))
    }

    fn expr(&mut self, expr: &mut Expr) {
        match expr {
            // A critical section gets all of the array.
            Expr::Block(block)
                if self.is_looking && find_attribute(&block.attrs, "critical").is_some() => {}
            _ => walk_expr(self, expr, false),
        }
    }
}

/// Puts variables in place of such elements, and returns the statements that bind them.
fn rewrite(for_loop: &mut ExprForLoop, scope: &Scope) -> TokenStream {
    let mut whole = Expr::ForLoop(for_loop.clone());
    let changed = mentions(&whole, scope)
        .into_iter()
        .filter(|mention| mention.assigns() || mention.access == Access::Atomic);
    let changed = Vec::from_iter(changed.map(|mention| mention.chain.place));
    let mut rewriter = Rewriter {
        scope: scope.clone(),
        outer: scope.len(),
        changed: &changed,
        wanted: Vec::new(),
        is_looking: true,
        found: Vec::new(),
    };
    rewriter.expr(&mut whole.clone());
    if rewriter.wanted.is_empty() {
        return TokenStream::new();
    }
    rewriter.is_looking = false;
    rewriter.expr(&mut whole);
    *for_loop = syn::parse_quote!(#whole);

    let (mut lets, mut elements) = (TokenStream::new(), rewriter.found);
    while let Some(first) = elements.first().map(|element| element.array.clone()) {
        let same = Vec::from_iter(elements.extract_if(.., |it| text(&it.array) == text(&first)));
        let (names, indices) = (same.iter().map(|it| &it.name), same.iter().map(|it| &it.index));
        lets.extend(match &same[..] {
            [Element { index, name, .. }] => quote!(let #name = &mut #first[#index];),
            _ => quote_spanned! {same[0].name.span()=>
                let [#(#names),*] = ::omp::__private::capture::distinct([#(#indices),*], &mut #first[..]);
            },
        });
    }
    lets
}
