//! The code for a `#[parallel]` loop inside a kernel.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

use super::binding::Binding;
use super::body::{Body, Nesting};
use super::folds::{self, Folds};
use super::formulas::Proofs;
use super::own_part::{self, Prover};
use super::{alias, iteration_space, list, probes, runtime};
use crate::analyse::claim::Claim;
use crate::analyse::formula::Leaf;
use crate::analyse::modes::{AccessMode, Usage};
use crate::parse::header::{IterSource, Loop, SourceKind};
use crate::plan::inner::{InnerLoop, Lending, sure_index};
use crate::syntax::chain::{Chain, Place};
use crate::syntax::names::{located, numbered, own};
use crate::syntax::scope::Role;
use crate::syntax::walk::Walk;

/// What the loop borrows from the iteration around it.
#[derive(Default)]
struct Loans {
    setup: TokenStream,
    /// For each handle that might point into this lane's stack, whether it does.
    on_stack: Vec<TokenStream>,
    ends: Vec<syn::Ident>,
}

impl Loans {
    /// Takes out `loan`, and returns the code for its handle.
    fn take(&mut self, loan: &TokenStream, depth: usize) -> TokenStream {
        let number = self.ends.len();
        let (name, handle) =
            (numbered("loan", number), numbered(&format!("handle_{depth}"), number));
        self.setup.extend(quote!(let #name = #loan; let #handle = unsafe { __omp::inner_borrows::Loan::handle(&#name) };));
        self.ends.push(name);
        quote!((*#handle))
    }
}

impl Body<'_> {
    pub fn inner_loop(&mut self, plan: &InnerLoop) -> TokenStream {
        let outer = std::mem::replace(&mut self.scope, plan.scope.clone());
        let code = self.run(plan);
        self.scope = outer;
        code
    }

    fn run(&mut self, plan: &InnerLoop) -> TokenStream {
        let mut header = plan.header.clone();
        header.numbers().into_iter().for_each(|number| self.expr(number));
        let numbers = iteration_space::evaluate(&mut header);
        let mut loans = Loans::default();
        let elements =
            Vec::from_iter(header.sources.iter().map(|it| self.lend_source(it, &mut loans)));
        let nest = iteration_space::nest(&header, &elements);
        let (mut folds, mut bindings) = (Folds::default(), Vec::new());
        for (usage, lending) in &plan.usages {
            bindings.extend(match lending {
                Lending::Accumulated => Some(self.accumulate(usage, &header, &mut folds)),
                _ => self.lend(usage, *lending, &mut loans),
            });
        }
        let (mut fixed, mut proofs) = (Vec::new(), Proofs::default());
        let views = self.divide(plan, &mut bindings, &mut proofs, &mut fixed);
        let is_serial =
            bindings.iter().any(|it| matches!(it.usage.mode, AccessMode::Own(Claim::Everything)));

        let depth = self.nesting.depth + 1;
        let (nesting, proofs) = (Nesting { depth, ..self.nesting }, proofs.code);
        let closure =
            Body::new(&header, &self.scope, &plan.inner, nesting, bindings).closure(&views, &folds);
        let [iteration, captures, nest_name, folds_name, inner, results] =
            ["iteration", "captures", "nest", "folds", "inner", "results"].map(own);
        let level = (depth + usize::from(!nesting.is_teams)) as u32;
        let (rt, outer) = (runtime(header.span), quote!((#iteration, #captures)));
        let run = match level {
            1 => {
                let call = quote_spanned!(header.span=> #rt::inner_loop::over_team(#outer, #inner));
                quote!(unsafe { #call })
            }
            2 => quote!(#rt::inner_loop::over_warp(#outer, #inner, #level)),
            _ => quote!(#rt::inner_loop::serially(#outer, #inner, #level)),
        };
        let Loans { setup, on_stack, ends } = loans;
        let (fold_list, finish, attributes) =
            (list(folds.folds.iter()), &folds.finish, &header.attributes);
        let schedule = iteration_space::schedule(&header);
        let [_, threads, mut limit] = iteration_space::counts(&header.clauses);
        if is_serial {
            limit = quote!(::core::option::Option::Some(1));
        }
        let fixed_names = (0..fixed.len()).map(|number| numbered("fixed", number));
        let assembly = quote! {
            let #inner = __omp::inner_loop::Inner::new(
                #outer,
                __omp::inner_loop::Options::new(#schedule, [#threads, #limit], false #(| #on_stack)*),
                #nest_name,
                #folds_name,
                #closure,
            );
        };
        let assembly = folds.reserving(&assembly, nesting.has_opaque_code);
        let checked = located(&inner, header.span);
        let require_send = quote_spanned!(header.span=> #rt::inner_loop::require_send(&#checked););
        quote!(#(#attributes)* {
            #numbers
            #(let #fixed_names = #fixed;)*
            #setup #nest #proofs
            let #folds_name = #fold_list;
            #assembly #require_send
            let #results = #run;
            #(#ends.end();)*
            #finish
        })
    }

    /// Gives each iteration its own part of the arrays that it writes, and returns the statements
    /// that bind the views. The values that must be evaluated only once go into `fixed`.
    fn divide(
        &mut self,
        plan: &InnerLoop,
        bindings: &mut [Binding],
        proofs: &mut Proofs,
        fixed: &mut Vec<Expr>,
    ) -> TokenStream {
        let (header, mut views) = (&plan.header, TokenStream::new());
        for (number, Binding { usage, code, .. }) in bindings.iter_mut().enumerate() {
            let claim = match &usage.mode {
                AccessMode::Own(Claim::Guessed) => self.guess(usage, number, header, proofs),
                AccessMode::Own(claim) => {
                    let leaves = &mut |leaf: &Leaf| self.leaf(leaf, plan, fixed);
                    Prover { header, is_on_host: false, is_tentative: false, leaves, proofs }
                        .prove(usage, claim, number)
                        .claim
                }
                _ => continue,
            };
            let (alias, lints) = (alias(&usage.place), quote!(#[allow(unused)]));
            views.extend(own_part::view(usage, &quote!(own_part), code, &claim, &lints));
            *code = quote!(#alias);
        }
        views
    }

    /// `expr`, as the iteration around the loop would write it.
    fn rewritten(&mut self, mut expr: Expr) -> Expr {
        self.expr(&mut expr);
        expr
    }

    /// The claim of the element that the helper in `usage` seems to give each iteration.
    fn guess(
        &mut self,
        usage: &Usage,
        number: usize,
        header: &Loop,
        proofs: &mut Proofs,
    ) -> TokenStream {
        let (occurrence, prelude) =
            sure_index(usage).expect("a plan guesses only from a sure index");
        let index = self.rewritten(probes::restated(occurrence, prelude, header));
        let [nest, integers, iteration] = ["nest", "integers", "iteration"].map(own);
        let (found, name, span) =
            (numbered("claim", number), usage.place.to_string(), usage.place.span());
        let depth = header.levels.len();
        proofs.code.extend(quote_spanned! {span=>
            #[allow(unused)]
            let #found = __omp::Affine::<#depth>::guess(&#nest, |#integers| #index);
            #found.require_own_elements(#name);
        });
        quote!(__omp::own_part::Element(#found.at(#iteration)))
    }

    /// The slice is the one that the source's own iterator runs over, whatever it dereferences to.
    fn lend_source(&mut self, source: &IterSource, loans: &mut Loans) -> TokenStream {
        let (code, span) = (&source.expr, source.expr.span());
        let (rt, mut lent) = (runtime(span), code.clone());
        let loan = match source.kind {
            SourceKind::Range => return TokenStream::new(),
            SourceKind::Either if source.may_be_written => {
                self.expr(&mut lent);
                let name = numbered("reborrowed", loans.ends.len());
                loans.setup.extend(quote_spanned!(span=> let #name = #rt::inner_borrows::Reborrowed((#lent).__omp_reborrow());));
                syn::parse_quote_spanned!(span=> #name.__omp_items())
            }
            SourceKind::Either => self.rewritten(syn::parse_quote_spanned!(span=> (#code).__omp_items())),
            SourceKind::Slice { mutable: false, .. } => self.rewritten(
                syn::parse_quote_spanned!(span=> #rt::inner_borrows::elements((#code).iter().as_slice())),
            ),
            SourceKind::Slice { .. } => self.rewritten(
                syn::parse_quote_spanned!(span=> #rt::inner_borrows::elements_mut((#code).iter_mut().into_slice())),
            ),
        };
        loans.take(&quote!(#loan), self.nesting.depth)
    }

    /// The binding that `place` has in the iteration around the loop.
    fn outer(&self, place: &Place) -> Option<&Binding> {
        self.find(&Chain { place: place.clone(), rest: Vec::new() }).map(|(binding, _)| binding)
    }

    /// The code for the place of `usage` in that iteration, and for the value that is meant by it.
    fn outside(&mut self, usage: &Usage) -> [TokenStream; 2] {
        let place = &usage.place;
        let outside = self.rewritten(syn::parse_quote!(#place));
        let is_accumulator = self.outer(place).is_some_and(|outer| outer.usage.is_accumulated());
        match usage.derefs(&self.scope) && !is_accumulator {
            true => [quote!(#outside), quote_spanned!(place.span()=> (*#outside))],
            false => [quote!(#outside), quote!(#outside)],
        }
    }

    fn accumulate(&mut self, usage: &Usage, header: &Loop, folds: &mut Folds) -> Binding {
        let [_, value] = self.outside(usage);
        let is_share = self.outer(&usage.place).is_some_and(|it| folds::has_shares(&it.usage.mode));
        Binding::accumulating(usage, folds.add(usage, header, &value, is_share))
    }

    /// The binding for `usage` in the inner body, unless its closure can just copy the variable.
    /// For an own part, the binding's code is the handle.
    fn lend(&mut self, usage: &Usage, lending: Lending, loans: &mut Loans) -> Option<Binding> {
        let (place, [outside, value]) = (&usage.place, self.outside(usage));
        let (span, name, depth) = (place.span(), place.to_string(), self.nesting.depth);
        let rt = runtime(span);
        Some(match lending {
            Lending::Copied | Lending::Accumulated => return None,
            Lending::Accumulator if usage.derefs(&self.scope) => {
                Binding::new(usage, quote!((&{ #outside })))
            }
            Lending::Accumulator => Binding::new(usage, value),
            Lending::Inherited => match self.outer(place)?.clone() {
                outer if outer.may_be_rebound => {
                    Binding { definition: TokenStream::new(), ..outer }
                }
                outer => outer,
            },
            Lending::Part => {
                let handle = loans.take(&quote!(#rt::inner_borrows::part(&*#outside)), depth);
                let alias = alias(place);
                let definition =
                    quote!(#[allow(unused)] let #alias = &#rt::access::Reading::new(#handle););
                let outer = self.outer(place)?.clone();
                Binding { usage: usage.clone(), code: quote!(#alias), definition, ..outer }
            }
            Lending::Pointer => {
                let Place { root, fields } = place;
                let pointer =
                    loans.take(&quote_spanned!(span=> #rt::inner_borrows::shared(&*#root)), depth);
                if self.nesting.has_opaque_code && !self.in_team() {
                    loans.on_stack.push(quote!(#rt::inner_borrows::Pointer::on_stack(#pointer)));
                }
                let root = match self.scope.0[usage.variable].role {
                    Role::Shared => quote_spanned!(span=> (*#pointer)),
                    _ => quote_spanned!(span=> (&*#pointer)),
                };
                Binding::new(usage, quote_spanned!(span=> #root #(.#fields)*))
            }
            Lending::Handle => {
                let loan = match usage.is_indexed() {
                    true => quote_spanned!(span=> #outside.__omp_lend(#name)),
                    false => {
                        quote_spanned!(span=> #rt::inner_borrows::variable(&mut #value, #name))
                    }
                };
                let handle = loans.take(&loan, depth);
                loans.on_stack.push(quote!(__omp::array::Handle::on_stack(#handle)));
                let mut lent = Binding { is_lent: true, ..Binding::new(usage, handle) };
                if let AccessMode::Unchecked = usage.mode {
                    lent.make_unchecked();
                }
                lent
            }
        })
    }

    /// The code for a leaf, both before the loop and in it. What might run the user's code, or
    /// mean something else in the loop, is evaluated once, into `fixed`.
    fn leaf(&mut self, leaf: &Leaf, plan: &InnerLoop, fixed: &mut Vec<Expr>) -> TokenStream {
        let value = match leaf {
            Leaf::Value(place, cast) => {
                let lent = plan.usages.iter().find(|(usage, _)| usage.place == *place);
                let (usage, lending) = lent.expect("a plan has only formulas that it lends");
                let is_plain = match self.outer(place) {
                    Some(outer) => !outer.definition.is_empty(),
                    None => place.fields.is_empty() && *lending == Lending::Copied,
                };
                let star = (usage.derefs(&self.scope) && cast.is_some()).then(|| quote!(*));
                let value = self.rewritten(syn::parse_quote!(#star #place));
                if is_plain && star.is_none() && !self.nesting.has_opaque_code {
                    return quote!(#value);
                }
                value
            }
            Leaf::Length(place) => self.rewritten(syn::parse_quote!(#place.len())),
            Leaf::Constant(constant) => return quote!(#constant),
        };
        let number = fixed.iter().position(|known| *known == value).unwrap_or_else(|| {
            fixed.push(value);
            fixed.len() - 1
        });
        let name = numbered("fixed", number);
        quote!(#name)
    }
}
