//! Has a chain's closures hold what they capture in the kernel itself.
//!
//! Each place becomes `*alias` in the closure, which has the place's own type.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, Ident, Macro};

use super::InHost;
use crate::expand::host::probe;
use crate::parse::chains::marking::each_argument;
use crate::syntax::chain::{Place, follow};
use crate::syntax::macros;
use crate::syntax::names::numbered;
use crate::syntax::scope::Scope;
use crate::syntax::walk::{Access, Mention, Walk, walk_macro};

/// The room, in units of 16 bytes, for the copies of all captured values, and for one.
const ROOM: [usize; 2] = [128, 32];

/// The places that a chain's closures capture.
pub struct Captures {
    /// Each with whether a macro names it, so that it must keep its name.
    places: Vec<(Place, bool)>,
    /// For each closure, the numbers of those that it captures.
    used: Vec<Vec<usize>>,
}

/// Shows `visit` each mention of a variable from outside the code.
struct Outer<F> {
    scope: Scope,
    limit: usize,
    visit: F,
}

impl<F: FnMut(Mention) -> Option<Expr>> Walk for Outer<F> {
    fn scope(&mut self) -> &mut Scope {
        &mut self.scope
    }

    fn mention(&mut self, mention: Mention) -> Option<Expr> {
        (mention.variable < self.limit && mention.access != Access::Atomic)
            .then(|| (self.visit)(mention))?
    }

    fn call(&mut self, call: &mut Macro) {
        match macros::name(call) == "vec" {
            true => each_argument(call, |argument| self.expr(argument)),
            false => walk_macro(self, call),
        }
    }
}

fn walk(function: &mut Expr, scope: &Scope, visit: impl FnMut(Mention) -> Option<Expr>) {
    Outer { scope: scope.clone(), limit: scope.len(), visit }.expr(function);
}

fn alias(number: usize, place: &Place) -> Ident {
    let mut alias = numbered("captured", number);
    alias.set_span(alias.span().located_at(place.span()));
    alias
}

impl Captures {
    /// Finds the places that `functions` take from `scope`, and puts their aliases in.
    pub fn take(functions: &mut [&mut Expr], scope: &Scope) -> Self {
        let mut places = Vec::<(Place, bool)>::new();
        for function in functions.iter() {
            walk(&mut (**function).clone(), scope, |Mention { chain, access, .. }| {
                let is_named = access == Access::Opaque && chain.place.root != "self";
                match places.iter_mut().find(|(known, _)| known.contains(&chain.place)) {
                    Some(known) => known.1 |= is_named,
                    None => {
                        places.retain(|(known, _)| !chain.place.contains(known));
                        places.push((chain.place, is_named));
                    }
                }
                None
            });
        }
        let rewrite = |function: &mut &mut Expr| {
            let mut used = Vec::new();
            walk(function, scope, |Mention { chain, .. }| {
                let number = places.iter().position(|(place, _)| place.contains(&chain.place))?;
                used.extend(Some(number).filter(|number| !used.contains(number)));
                let (alias, rest) = (
                    alias(number, &chain.place),
                    chain.shortened(places[number].0.fields.len()).rest,
                );
                Some(follow(quote_spanned!(chain.place.span()=> (*#alias)), &rest))
            });
            used
        };
        Self { used: functions.iter_mut().map(rewrite).collect(), places }
    }

    /// Makes each closure among `functions` hold its captures, and start by binding their aliases.
    ///
    /// If the last `writes_in_loop`, its body gets a closure of its own. The compiler then knows that no
    /// store changes what the aliases lead to, as it does for rayon's closure, and can vectorise the loop.
    pub fn bind(&self, functions: &mut [&mut Expr], writes_in_loop: bool) {
        for (later, (function, used)) in functions.iter_mut().zip(&self.used).rev().enumerate() {
            let Expr::Closure(closure) = function else { continue };
            let bindings = used.iter().map(|&number| {
                let (place @ Place { root, .. }, is_named) = &self.places[number];
                let alias = alias(number, place);
                // A parameter of the closure may hide the name.
                let is_hidden = closure.inputs.iter().any(|it| macros::names_in(quote!(#it)).contains(root));
                let named = (*is_named && !is_hidden)
                    .then(|| quote!(#[allow(unused)] let #root = __omp::chain::Named(&*#alias).__omp_value();));
                quote!(let #alias = #alias.get(); #named)
            });
            let body = match &*closure.body {
                Expr::Block(block) if block.label.is_none() => {
                    block.block.stmts.iter().map(|it| quote!(#it)).collect()
                }
                other => quote!(#other),
            };
            let body = match writes_in_loop && later == 0 && !used.is_empty() {
                true => quote!(__omp::chain::apply((), #[inline(always)] |()| { #body })),
                false => body,
            };
            let bindings = TokenStream::from_iter(bindings);
            *closure.body = Expr::Verbatim(quote!({ #bindings #body }));
            closure.capture = Some(Default::default());
        }
    }

    /// The statements that take hold of the places, and the holds.
    pub fn code(&self, sources: &mut InHost<'_, '_>) -> (TokenStream, Vec<Ident>) {
        let room = (ROOM[0] / self.places.len().max(1)).clamp(2, ROOM[1]);
        let each = |(number, (place, _)): (usize, &(Place, bool))| {
            let (alias, hold, span) =
                (alias(number, place), numbered("hold", number), place.span());
            let (source, code) = (sources.slot(&place.to_string()), sources.host.place(place));
            let (kind, borrowed) = (probe(&code, span), numbered("borrowed", number));
            let kind = quote_spanned!(span=> #kind.__omp_captured_kind());
            let statements = quote! {
                let #borrowed = (#kind, &#code);
                let (#alias, #hold) = unsafe { #borrowed.0.capture::<_, #room, _>(#borrowed.1, #source) };
            };
            (statements, hold)
        };
        self.places.iter().enumerate().map(each).unzip()
    }
}
