//! The code for a chain of parallel iterators.
//!
//! Its closures stay the user's, with their types. [`captures`] changes what they hold, [`tasks`] the
//! chains and loops inside them, and [`links`] writes the calls.

mod captures;
mod links;
mod tasks;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Expr;

use self::captures::Captures;
use self::links::{Setting, Writer};
use super::host::Host;
use super::{list, site};
use crate::parse::chains::links::{Argument, Chain, Source, Taking};
use crate::syntax::chain::Chain as Path;
use crate::syntax::expr::{bare, text};
use crate::syntax::names::own;
use crate::syntax::scope::{Role, Scope};
use crate::syntax::search::expressions;
use crate::syntax::walk::{Walk, scoped};

/// The end of a chain has the slots before this.
const FIRST_SLOT: usize = 2;

/// A tile repeats a chain's closures up to 16 times.
const MOST_EXPRESSIONS: usize = 200;

/// The sources of a chain in host code.
struct InHost<'h, 'a> {
    host: &'h mut Host<'a>,
    slots: usize,
}

impl InHost<'_, '_> {
    /// What tells the library of the next slot, whose array has this `name`.
    fn slot(&mut self, name: &str) -> TokenStream {
        let (region, slot) = (own("region"), self.slots);
        self.slots += 1;
        quote!(__omp::chain::Source::<#slot>::new(#region.target, #name))
    }
}

impl Setting for InHost<'_, '_> {
    fn scope(&mut self) -> &mut Scope {
        &mut self.host.scope
    }

    fn value(&mut self, expr: &mut Expr) {
        self.host.expr(expr);
    }

    fn source(&mut self, source: &mut Source) -> TokenStream {
        let name = text(bare(&source.expr)).replace(' ', "");
        // A slice parameter is a hold, which moves nothing.
        let (inner, borrow) = match bare(&source.expr) {
            Expr::Reference(borrow) => (&*borrow.expr, Some(borrow.mutability.is_some())),
            other => (other, None),
        };
        let whole =
            Path::of(inner).filter(|it| it.projections().is_empty() && it.place.fields.is_empty());
        let variable = whole.as_ref().and_then(|it| self.host.scope.get(&it.place.root));
        match variable.filter(|it| matches!(it.role, Role::Held)).zip(whole.as_ref()) {
            Some((variable, whole)) => {
                if source.taking == Taking::ByValue {
                    source.taking = if borrow.unwrap_or(variable.mutable) {
                        Taking::Mutable
                    } else {
                        Taking::Shared
                    };
                }
                source.expr = Expr::Verbatim(self.host.place(&whole.place));
            }
            None => self.host.expr(&mut source.expr),
        }
        self.slot(&name)
    }

    fn side(&mut self) -> TokenStream {
        let region = own("region");
        quote!(__omp::chain::Source::<0>::new(#region.target, ""))
    }
}

/// Whether the chain's `functions` are short and have no loops.
fn are_short(functions: &[&mut Expr]) -> bool {
    let iterates = |call: &syn::ExprMethodCall| {
        ["iter", "fold", "sum"].iter().any(|it| call.method.to_string().contains(it))
    };
    let size = |expr: &Expr| match expr {
        Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) => MOST_EXPRESSIONS,
        Expr::MethodCall(call) if iterates(call) => MOST_EXPRESSIONS,
        _ => 1,
    };
    let parts = functions.iter().flat_map(|function| expressions(&**function));
    parts.map(size).sum::<usize>() <= MOST_EXPRESSIONS
}

impl Host<'_> {
    /// The expression that runs `chain` as a kernel.
    pub fn chain(&mut self, mut chain: Chain) -> TokenStream {
        scoped(self, |host| {
            chain.cross(&host.scope);
            let (span, end) = (chain.source.span, chain.end.as_ref().expect("a kernel has an end"));
            let (is_sort, end_span) = (end.is_sort(), end.method.span());
            let acts = end.is_among("for_each for_each_with for_each_init");
            let mut writer = Writer::new(InHost { host, slots: FIRST_SLOT });
            writer.prepare(&mut chain);
            let functions = chain.arguments().into_iter().filter_map(|argument| match argument {
                Argument::Function(function, _) => Some(function),
                _ => None,
            });
            let mut functions = Vec::from_iter(functions);
            let is_short = are_short(&functions);
            let captures = Captures::take(&mut functions, &writer.setting.host.scope);
            let splits = tasks::rewrite(&mut functions, !is_sort);
            captures.bind(&mut functions, acts && !is_short);

            let run =
                syn::Ident::new("__omp_run", proc_macro2::Span::mixed_site().located_at(end_span));
            let code = writer.chain(chain, Some(&quote!(#run)));
            let Writer { setting: mut sources, before } = writer;
            let (taken, holds) = captures.code(&mut sources);
            let (region, slots, holds, held) =
                (own("region"), sources.slots, list(holds.iter()), own("holds"));
            let flags =
                [(true, "CHAIN"), (is_short, "SHORT"), (host.clauses.fast_math, "FAST_MATH")];
            let flags =
                flags.into_iter().filter(|it| it.0).map(|it| it.1.parse().expect("it is a name"));
            let declaration = site::declaration(&host.function, span, flags, 0);
            let kernel = quote!(unsafe { __omp::chain::Kernel::<__OmpLoop, #slots, #splits>::new(#region.target, &#held) });
            let prelude = quote! {
                #[allow(unused_imports)]
                use __omp::chain::methods::*;
                __omp::chain::use_rayon_imports!();
                #declaration #before #taken
                let #held = #holds;
                let #run = #kernel;
            };
            quote_spanned!(span=> ({ #prelude #code }))
        })
    }
}
