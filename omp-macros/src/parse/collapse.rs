//! Brings the loops that `collapse` joins into a perfect nest over fixed ranges.
//!
//! A `let` between two loops moves into the body. A range that depends on an outer loop gives way to the
//! least one that holds all of its values, and the body skips the iterations that were not in it.

use quote::{ToTokens, quote};
use syn::{Expr, ExprForLoop, Ident, Local, Pat, Result, Stmt, parse_quote};

use crate::syntax::expr::bare;
use crate::syntax::macros::names_in;
use crate::syntax::names::{numbered, own};
use crate::syntax::scope::{Scope, simple};
use crate::syntax::walk::mentions;

/// The loops and `let`s that have been passed on the way into a nest.
#[derive(Default)]
pub struct Surroundings {
    /// Each loop's pattern and range, and the `let`s in it.
    levels: Vec<(Pat, Expr, Vec<Local>)>,
    /// What those bind.
    names: Scope,
    /// The statements that start the body.
    pub prologue: Vec<Stmt>,
    /// Whether some range depends on an outer loop.
    pub is_triangular: bool,
}

/// The immutable `let`s that start the body of `outer`, and the loop that is all the rest.
pub fn inside(outer: &ExprForLoop) -> Option<(Vec<Local>, &ExprForLoop)> {
    let [lets @ .., Stmt::Expr(Expr::ForLoop(inner), _)] = &outer.body.stmts[..] else {
        return None;
    };
    let plain = |statement: &Stmt| {
        let Stmt::Local(local) = statement else { return None };
        let mut bound = Scope::default();
        bound.declare(&local.pat, false);
        let has_value = local.init.as_ref().is_some_and(|init| init.diverge.is_none());
        let is_shared = local.attrs.iter().any(|attribute| attribute.path().is_ident("shared"));
        (has_value && !is_shared && !bound.0.iter().any(|it| it.mutable)).then(|| local.clone())
    };
    Some((lets.iter().map(plain).collect::<Option<_>>()?, inner))
}

impl Surroundings {
    /// The first word of `code` that an outer loop or a `let` in one has bound.
    fn dependency(&self, code: &impl ToTokens) -> Option<Ident> {
        names_in(code.to_token_stream()).into_iter().find(|name| self.names.find(name).is_some())
    }

    /// The code that runs the outer loops, and gives the least range around all values of `range`.
    fn hull(&self, range: &Expr) -> Expr {
        let hull = own("hull");
        let mut code = quote!(__omp::Hull::cover(&mut #hull, &(#range)););
        for (pattern, outer, lets) in self.levels.iter().rev() {
            for local in lets.iter().rev() {
                let (bound, used) = (names_in(local.pat.to_token_stream()), names_in(code.clone()));
                if bound.iter().any(|name| used.contains(name)) {
                    code = quote!(#local #code);
                }
            }
            code = quote!(for #pattern in ::core::clone::Clone::clone(&(#outer)) { #code });
        }
        parse_quote!({
            let mut #hull = __omp::Hull::EMPTY;
            #[allow(unused)]
            #code
            __omp::Hull::range(#hull)
        })
    }

    /// The pattern and the fixed range that stand for those of `for_loop`, which is the next loop.
    pub fn enter(&mut self, for_loop: &ExprForLoop, scope: &Scope) -> Result<(Pat, Expr)> {
        let (mut pattern, range) = ((*for_loop.pat).clone(), &*for_loop.expr);
        let mut counters = Scope::default();
        counters.declare(&pattern, false);
        self.require_unshadowed(&counters, scope)?;
        let Some(name) = self.dependency(range) else { return Ok((pattern, range.clone())) };
        match bare(range) {
            Expr::Range(ends)
                if self.dependency(&ends.start).and(self.dependency(&ends.end)).is_some() =>
            {
                refuse!(
                    range,
                    "only one end of a collapsed loop's range may depend on the loops around it; loop \
                 over `0..length`, and add the start in the body"
                )
            }
            Expr::Range(_) => {}
            _ => refuse!(
                name,
                "a collapsed loop's range can depend on `{name}` only if it is written `a..b` or `a..=b`"
            ),
        }
        let counter =
            simple(&pattern).map_or(numbered("step", self.levels.len()), |it| it.ident.clone());
        if simple(&pattern).is_none() {
            pattern = parse_quote!(#counter);
        }
        self.prologue.push(parse_quote!(if !::core::ops::RangeBounds::contains(&(#range), &#counter) { continue; }));
        self.is_triangular = true;
        Ok((pattern, self.hull(range)))
    }

    /// Refuses `counters` that would take the place of a variable in a statement that has moved.
    fn require_unshadowed(&self, counters: &Scope, scope: &Scope) -> Result<()> {
        let prologue = &self.prologue;
        let outside = mentions(&parse_quote!({ #(#prologue)* }), scope);
        let lets = self.levels.iter().flat_map(|(.., lets)| lets);
        let bound = lets.flat_map(|local| names_in(local.pat.to_token_stream()));
        let outer = self
            .levels
            .iter()
            .filter(|_| !prologue.is_empty())
            .flat_map(|(it, ..)| names_in(quote!(#it)));
        let mut names = outside.into_iter().map(|it| it.chain.place.root).chain(bound).chain(outer);
        match names.find_map(|name| counters.get(&name)) {
            Some(counter) => refuse!(
                counter.name,
                "the code between the collapsed loops has another `{}`; rename this counter",
                counter.name
            ),
            None => Ok(()),
        }
    }

    /// Notes that the next loop is inside `for_loop`, after `lets`.
    pub fn pass(&mut self, for_loop: &ExprForLoop, lets: Vec<Local>) {
        self.names.declare(&for_loop.pat, false);
        lets.iter().for_each(|local| self.names.declare(&local.pat, false));
        self.prologue.extend(lets.iter().cloned().map(Stmt::Local));
        self.levels.push(((*for_loop.pat).clone(), (*for_loop.expr).clone(), lets));
    }
}
