//! The code for a list of steps.

use std::mem::replace;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Stmt;

use super::host::Host;
use super::host::{origin, origin_of};
use super::kernel::Launch;
use crate::plan::fusion::Fusion;
use crate::plan::kernel::Kernel;
use crate::plan::step::{Action, Hold, Step};
use crate::syntax::names::{numbered, own};
use crate::syntax::walk::{Walk, declare_items, scoped};

impl<'a> Host<'a> {
    /// The statements of the block that `steps` are.
    pub fn steps(&mut self, steps: &'a [Step]) -> TokenStream {
        let statements = steps.iter().filter_map(|step| match &step.action {
            Action::Host(statement) => Some(statement),
            _ => None,
        });
        let outer_holds = self.kept.clone();
        let code = scoped(self, |host| {
            declare_items(host, statements);
            steps.iter().map(|step| host.step(step)).collect()
        });
        self.kept = outer_holds;
        code
    }

    fn step(&mut self, step: &'a Step) -> TokenStream {
        match &step.action {
            Action::Host(statement) => self.rewritten(statement, &[]),
            Action::Nested { statement, blocks } => self.rewritten(statement, blocks),
            Action::Kernel(kernel) => self.launch(kernel),
            Action::Fused(fusion) => self.fused(fusion),
            Action::Hold(hold) => self.keep(hold),
            Action::Release(number) => {
                let name = numbered("kept", *number);
                self.kept.retain(|(.., other)| *other != name);
                quote!(::core::mem::drop(#name);)
            }
        }
    }

    fn rewritten(&mut self, statement: &Stmt, blocks: &'a [Vec<Step>]) -> TokenStream {
        let (outer, mut statement) = (replace(&mut self.blocks, blocks), statement.clone());
        self.statement(&mut statement);
        self.blocks = outer;
        statement.into_token_stream()
    }

    fn launch(&mut self, kernel: &Kernel) -> TokenStream {
        let (Launch { start, finish }, attributes) =
            (self.kernel(kernel), &kernel.header.attributes);
        if let Some(collapsed) = &kernel.collapsed {
            let (attempt, attributes) =
                (self.kernel(collapsed).start, &collapsed.header.attributes);
            return quote!(#(#attributes)* { if !(#attempt) #start });
        } else if finish.is_empty() {
            return quote!(#(#attributes)* #start);
        }
        let [site, folds, results] = ["site", "folds", "results"].map(own);
        let wait = self.clauses.nowait.then(|| quote!(let #results = #results.get();));
        let store = |started| quote!(let (#site, #folds, #results) = #started; #wait #finish);
        if kernel.is_deferred {
            let promise = numbered("promise", self.deferred.len());
            self.deferred.push(store(quote!(#promise)));
            return quote!(let #promise = #start;);
        }
        let statements = store(start);
        quote!(#(#attributes)* { #statements })
    }

    fn fused(&mut self, Fusion { kernel, equal, parts }: &'a Fusion) -> TokenStream {
        let (region, mut equal) = (own("region"), equal.clone());
        equal.iter_mut().flatten().for_each(|end| self.expr(end));
        let equal = equal.iter().map(|[a, b]| quote!((#a) == (#b)));
        let (attempt, parts) = (self.kernel(kernel).start, self.steps(parts));
        quote!(if !(#region.target.is_gpu() #(&& #equal)* && #attempt) { #parts })
    }

    fn keep(&mut self, Hold { number, variable, place, is_written }: &Hold) -> TokenStream {
        let (name, span) = (numbered("kept", *number), place.span());
        let value = if *is_written {
            let array = super::captures::array(&quote!(#place), true, span);
            quote!(__omp::capture::Kept(#array))
        } else {
            self.probe(place, &quote!(__omp_kind().keep))
        };
        self.kept.push((*variable, place.clone(), name.clone()));
        let (origin, kind) = (origin_of(&name), origin(&quote!(#place), span));
        quote!(#[allow(unused)] let #origin = #kind; let mut #name = #value;)
    }
}
