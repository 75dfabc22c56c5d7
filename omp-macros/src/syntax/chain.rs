//! A variable with the fields, indices and dereferences that follow it.

use std::fmt;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::{Expr, Ident, Member, UnOp, token};

use super::expr::{bare, name_of, text};

/// One step from a place to a part of it.
#[derive(Clone)]
pub enum Projection {
    Field(token::Dot, Member),
    Index(token::Bracket, Box<Expr>),
    Deref(token::Star),
}

/// What a loop can capture: a variable, or a field of one.
#[derive(Clone)]
pub struct Place {
    pub root: Ident,
    pub fields: Vec<Member>,
}

/// A place and the steps after it.
#[derive(Clone)]
pub struct Chain {
    pub place: Place,
    pub rest: Vec<Projection>,
}

impl Chain {
    pub fn of(expr: &Expr) -> Option<Self> {
        let (inner, step) = match bare(expr) {
            Expr::Field(field) => {
                (&field.base, Projection::Field(field.dot_token, field.member.clone()))
            }
            Expr::Index(index) => {
                (&index.expr, Projection::Index(index.bracket_token, index.index.clone()))
            }
            Expr::Unary(syn::ExprUnary { op: UnOp::Deref(star), expr, .. }) => {
                (expr, Projection::Deref(*star))
            }
            other => {
                let place = Place { root: name_of(other)?.clone(), fields: Vec::new() };
                return Some(Self { place, rest: Vec::new() });
            }
        };
        let mut chain = Self::of(inner)?;
        match step {
            Projection::Field(_, member) if chain.rest.is_empty() => {
                chain.place.fields.push(member)
            }
            step => chain.rest.push(step),
        }
        Some(chain)
    }

    /// The same, with only the first `count` fields in the place.
    pub fn shortened(&self, count: usize) -> Self {
        let mut place = self.place.clone();
        let dot = token::Dot { spans: [place.root.span()] };
        let moved =
            place.fields.split_off(count).into_iter().map(|member| Projection::Field(dot, member));
        Self { rest: moved.chain(self.rest.iter().cloned()).collect(), place }
    }

    /// Whether the place is dereferenced.
    pub fn derefs(&self) -> bool {
        matches!(self.rest.first(), Some(Projection::Deref(_)))
    }

    /// The steps after the place and its dereference.
    pub fn projections(&self) -> &[Projection] {
        &self.rest[usize::from(self.derefs())..]
    }

    /// The indices that directly follow the place.
    pub fn indices(&self) -> impl Iterator<Item = &Expr> {
        self.projections().iter().map_while(|step| match step {
            Projection::Index(_, index) => Some(&**index),
            _ => None,
        })
    }

    pub fn is_indexed(&self) -> bool {
        self.indices().next().is_some()
    }
}

/// `base`, which needs no parentheses, followed by `steps`.
pub fn follow(base: impl ToTokens, steps: &[Projection]) -> Expr {
    let mut expr = Expr::Verbatim(base.to_token_stream());
    for step in steps {
        let (attrs, inner) = (Vec::new(), Box::new(expr));
        expr = match step.clone() {
            Projection::Field(dot_token, member) => {
                syn::ExprField { attrs, base: inner, dot_token, member }.into()
            }
            Projection::Index(bracket_token, index) => {
                syn::ExprIndex { attrs, expr: inner, bracket_token, index }.into()
            }
            Projection::Deref(star) => Expr::Verbatim(quote_spanned!(star.span=> (#star #inner))),
        };
    }
    expr
}

impl Place {
    pub fn span(&self) -> Span {
        self.root.span()
    }

    /// Whether `other` is this place or a part of it.
    pub fn contains(&self, other: &Self) -> bool {
        self.root == other.root && other.fields.starts_with(&self.fields)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.contains(other) || other.contains(self)
    }
}

/// What the name of a [`stand_in`] starts with.
pub const STAND_IN: &str = "__omp_stands_for_";

/// A variable that stands for the user's `expr`. Messages show the expression in its place, so
/// the name holds the code of each character.
pub fn stand_in(expr: &Expr, span: Span) -> Ident {
    let codes = text(expr)
        .replace(' ', "")
        .chars()
        .map(|letter| (letter as u32).to_string())
        .collect::<Vec<_>>();
    Ident::new(&format!("{STAND_IN}{}", codes.join("_")), span)
}

fn spelling_of(name: &str) -> Option<String> {
    let codes = name.strip_prefix(STAND_IN)?.split('_');
    codes.map(|code| char::from_u32(code.parse().ok()?)).collect()
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root && self.fields == other.fields
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let root = self.root.to_string();
        write!(formatter, "{}", spelling_of(&root).unwrap_or(root))?;
        self.fields.iter().try_for_each(|field| write!(formatter, ".{}", text(field)))
    }
}

impl ToTokens for Place {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { root, fields } = self;
        tokens.extend(quote_spanned!(root.span()=> #root #(.#fields)*));
    }
}
