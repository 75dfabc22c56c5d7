//! A `#[parallel]` loop inside a kernel. Its body may run on another lane, so it gets copies of the
//! values that it reads and raw handles on all else.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprForLoop, Result};

use super::body::{self, Binding, Body, Nesting};
use super::folds::{self, Folds};
use super::{alias, list, located, numbered, own, parts, probes, runtime};
use crate::check::claim::Claim;
use crate::check::formula::Leaf;
use crate::check::ways::{Given, Usage, Way, analyse};
use crate::parse::bare;
use crate::parse::chain::Chain;
use crate::parse::header::{Kind, Loop, Source};
use crate::parse::scope::Role;
use crate::parse::walk::Walk;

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
        self.setup.extend(quote!(let #name = #loan; let #handle = unsafe { ::omp::__private::inner_borrows::Loan::handle(&#name) };));
        self.ends.push(name);
        quote!((*#handle))
    }
}

impl Body<'_> {
    pub fn inner_loop(&mut self, for_loop: &ExprForLoop) -> Result<TokenStream> {
        let mut header = Loop::parse(for_loop, Default::default(), &self.scope)?;
        if let Some(clause) = header.clauses.names.iter().find(|name| *name == "num_teams") {
            refuse!(clause, "only an outermost loop has teams; remove this clause");
        }
        if let Some((kind, _)) =
            header.clauses.schedule.as_ref().filter(|(kind, _)| kind == "runtime")
        {
            refuse!(kind, "only an outermost loop can read OMP_SCHEDULE; name the schedule here");
        }
        let parent: Vec<Usage> =
            self.bindings.iter().map(|binding| binding.usage.clone()).collect();
        let (usages, _) =
            analyse(&header, &self.scope, &Given { parent: Some(&parent), ..Given::default() })?;
        header.numbers().into_iter().for_each(|number| self.expr(number));
        let numbers = parts::evaluate(&mut header);
        let depth = self.nesting.depth + 1;

        let mut loans = Loans::default();
        let elements: Vec<_> =
            header.sources.iter().map(|source| self.lend_source(source, &mut loans)).collect();
        let nest = parts::nest(&header, &elements);
        let (mut folds, mut bindings) = (Folds::default(), Vec::new());
        for usage in &usages {
            bindings.extend(self.lend(usage, &header, (&mut loans, &mut folds))?);
        }

        let (mut fixed, mut proofs, mut prologue) =
            (Vec::new(), TokenStream::new(), TokenStream::new());
        let mut is_serial = false;
        for (number, binding) in bindings.iter_mut().enumerate() {
            let Binding { usage, code, .. } = &*binding;
            let Way::Own(claim) = &usage.way else { continue };
            let guessed = matches!(claim, Claim::Guessed)
                .then(|| self.guess(usage, (number, code), &header, &usages));
            let claim = if guessed.is_some() { &Claim::Everything } else { claim };
            let claimed = match guessed.flatten() {
                Some(guessed) => guessed,
                None => {
                    is_serial |= matches!(claim, Claim::Everything);
                    let mut leaves = |leaf: &Leaf| self.leaf(leaf, &usages, &mut fixed);
                    parts::claim(usage, claim, (number, code), (&header, false), &mut leaves)?
                }
            };
            proofs.extend(claimed.proof);
            prologue.extend(claimed.view);
            let alias = alias(&usage.place);
            binding.code = quote!(#alias);
        }

        let nesting = Nesting { depth, ..self.nesting };
        let body = body::expand(&header, &self.scope, nesting, bindings, (prologue, &folds))?;
        let [iteration, counters, items, captures, state] =
            ["iteration", "counters", "items", "captures", "state"].map(own);
        let [nest_name, folds_name, inner, results] =
            ["nest", "folds", "inner", "results"].map(own);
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
        let schedule = parts::schedule(&header);
        let [_, threads, mut limit] = parts::counts(&header.clauses);
        if is_serial {
            limit = quote!(::core::option::Option::Some(1));
        }
        let fixed_names = (0..fixed.len()).map(|number| numbered("fixed", number));
        let scope = own("scope");
        let assembly = quote! {
            let #inner = ::omp::__private::inner_loop::Inner::new(
                #outer,
                ::omp::__private::inner_loop::Options::new(#schedule, [#threads, #limit], false #(| #on_stack)*),
                #nest_name,
                #folds_name,
                #[inline(always)] move |#iteration, #counters, #items, #captures, #state, #scope| { #body },
            );
        };
        let assembly = folds.reserving(&assembly, nesting.is_obscure);
        let checked = located(&inner, header.span);
        let require_send = quote_spanned!(header.span=> #rt::inner_loop::require_send(&#checked););
        Ok(quote!(#(#attributes)* {
            #numbers
            #(let #fixed_names = #fixed;)*
            #setup #nest #proofs
            let #folds_name = #fold_list;
            #assembly #require_send
            let #results = #run;
            #(#ends.end();)*
            #finish
        }))
    }

    /// `expr`, as the iteration around the loop would write it.
    fn rewritten(&mut self, mut expr: Expr) -> Expr {
        self.expr(&mut expr);
        expr
    }

    /// The claim of the element that the helper in `usage` seems to give each iteration, if that
    /// can be called before the loop. `handle` leads to the array.
    fn guess(
        &mut self,
        usage: &Usage,
        (number, handle): (usize, &TokenStream),
        header: &Loop,
        usages: &[Usage],
    ) -> Option<parts::Claimed> {
        let sighting =
            usage.sightings.iter().find(|it| it.prelude.is_some() && !it.is_conditional)?;
        let prelude = sighting.prelude.as_ref()?;
        let is_read = |place| {
            usages.iter().all(|it| !it.place.overlaps(place) || matches!(it.way, Way::Read))
        };
        prelude.captured.iter().all(|mention| is_read(&mention.chain.place)).then_some(())?;
        let index = self.rewritten(probes::restated(sighting, prelude, header));
        let [nest, integers, iteration] = ["nest", "integers", "iteration"].map(own);
        let (found, name, span) =
            (numbered("claim", number), usage.place.to_string(), usage.place.span());
        let (rt, element) =
            (runtime(span), quote!(::omp::__private::own_part::Element(#found.at(#iteration))));
        let proof = quote_spanned! {span=>
            #[allow(unused)]
            let #found = #rt::disjoint::Affine::guess(&#nest, |#integers| #index);
            #found.require_own_elements(#name);
        };
        let view = parts::own_view(usage, handle, &quote!(own_part::own), &element);
        Some(parts::Claimed { proof, view, reach: None })
    }

    /// The slice is the one that the source's own iterator runs over, whatever it dereferences to.
    fn lend_source(&mut self, source: &Source, loans: &mut Loans) -> TokenStream {
        let (code, span) = (&source.expr, source.expr.span());
        let (rt, mut lent) = (runtime(span), code.clone());
        let loan = match source.kind {
            Kind::Range => return TokenStream::new(),
            Kind::Either if source.may_be_written => {
                self.expr(&mut lent);
                let name = numbered("reborrowed", loans.ends.len());
                loans.setup.extend(quote_spanned!(span=> let #name = #rt::inner_borrows::Reborrowed((#lent).__omp_reborrow());));
                syn::parse_quote_spanned!(span=> #name.__omp_items())
            }
            Kind::Either => self.rewritten(syn::parse_quote_spanned!(span=> (#code).__omp_items())),
            Kind::Slice { mutable: false, .. } => self.rewritten(
                syn::parse_quote_spanned!(span=> #rt::inner_borrows::elements((#code).iter().as_slice())),
            ),
            Kind::Slice { .. } => self.rewritten(
                syn::parse_quote_spanned!(span=> #rt::inner_borrows::elements_mut((#code).iter_mut().into_slice())),
            ),
        };
        loans.take(&quote!(#loan), self.nesting.depth)
    }

    /// Whether the variable surely refers to mapped or team memory, which every lane can reach.
    fn is_reachable(&self, variable: usize) -> bool {
        match &self.scope.0[variable].role {
            Role::Item(_) | Role::Shared => true,
            Role::Defined(value, limit) => {
                let Expr::Reference(borrow) = bare(value) else { return false };
                let Some(chain) = Chain::of(&borrow.expr).filter(|chain| !chain.rest.is_empty())
                else {
                    return false;
                };
                let root = self.scope.find_before(&chain.place.root, *limit);
                let is_part = |binding: &Binding| {
                    binding.is_part
                        && Some(binding.usage.variable) == root
                        && binding.usage.place == chain.place
                };
                self.bindings.iter().any(is_part)
                    || root.is_some_and(|root| self.is_reachable(root))
            }
            _ => false,
        }
    }

    /// The binding for `usage` in the inner body, unless its closure can just copy the variable.
    /// For an own part, the binding's code is the handle.
    fn lend(
        &mut self,
        usage: &Usage,
        header: &Loop,
        (loans, folds): (&mut Loans, &mut Folds),
    ) -> Result<Option<Binding>> {
        let Usage { place, way, .. } = usage;
        let (span, name, depth) = (place.span(), place.to_string(), self.nesting.depth);
        let rt = runtime(span);
        let chain = Chain { place: place.clone(), rest: Vec::new() };
        let parent = self.find(&chain).map(|(binding, _)| binding.clone());
        let outside = self.rewritten(syn::parse_quote!(#place));
        let is_scalar_view = parent
            .as_ref()
            .is_some_and(|parent| matches!(parent.usage.way, Way::Fold(..) | Way::Last(_)));
        let value = if usage.derefs(&self.scope) && !is_scalar_view {
            quote_spanned!(span=> (*#outside))
        } else {
            quote!(#outside)
        };
        let binding = |code| Some(Binding::new(usage, code));
        let loan = match (way, &parent) {
            (Way::Fold(..) | Way::Last(_), _) => {
                let is_share = parent.is_some_and(|parent| folds::has_shares(&parent.usage.way));
                return Ok(Some(Binding::accumulating(
                    usage,
                    folds.add(usage, header, &value, is_share),
                )));
            }
            (Way::Read, Some(parent)) if parent.is_part => {
                let handle = loans.take(&quote!(#rt::inner_borrows::part(&*#outside)), depth);
                let alias = alias(place);
                let definition =
                    quote!(#[allow(unused)] let #alias = &#rt::access::Reading::new(#handle););
                return Ok(Some(Binding {
                    usage: usage.clone(),
                    code: quote!(#alias),
                    definition,
                    ..parent.clone()
                }));
            }
            (Way::Read, None) if self.is_reachable(usage.variable) => {
                let root = &place.root;
                let pointer = loans.take(&quote_spanned!(span=> #rt::inner_borrows::shared(&*#root)), depth);
                if self.nesting.is_obscure && !self.in_team() {
                    loans.on_stack.push(quote!(#rt::inner_borrows::Pointer::on_stack(#pointer)));
                }
                let root = match self.scope.0[usage.variable].role {
                    Role::Shared => quote_spanned!(span=> (*#pointer)),
                    _ => quote_spanned!(span=> (&*#pointer)),
                };
                let fields = &place.fields;
                return Ok(binding(quote_spanned!(span=> #root #(.#fields)*)));
            }
            (Way::Read, None) if self.points_at_the_stack(usage.variable) => refuse!(
                place,
                "other threads run this loop, and cannot follow `{}` to a local array; use the array itself, which they copy",
                place.root
            ),
            (Way::Read, None) => return Ok(None),
            (Way::Read, Some(_)) if is_scalar_view => {
                let code = if usage.derefs(&self.scope) { quote!((&{ #outside })) } else { value };
                return Ok(binding(code));
            }
            (_, Some(parent)) if parent.may_be_rebound => {
                return Ok(Some(Binding { definition: TokenStream::new(), ..parent.clone() }));
            }
            (_, Some(parent)) if !parent.is_part && !is_scalar_view => {
                return Ok(Some(parent.clone()));
            }
            (_, None) if self.in_team() && self.is_on_stack(usage) => {
                let message = format!(
                    "the team's threads write `{root}`, so put `#[shared]` before its `let`",
                    root = place.root
                );
                return Err(syn::Error::new(span, message));
            }
            _ if usage.is_indexed() => quote_spanned!(span=> #outside.__omp_lend(#name)),
            _ => quote_spanned!(span=> #rt::inner_borrows::variable(&mut #value, #name)),
        };
        let handle = loans.take(&loan, depth);
        loans.on_stack.push(quote!(::omp::__private::array::Handle::on_stack(#handle)));
        let mut lent = Binding { is_lent: true, ..Binding::new(usage, handle) };
        if let Way::Unchecked = way {
            lent.make_unchecked();
        }
        Ok(Some(lent))
    }

    /// Whether the syntax shows that the variable refers to an array on this thread's stack.
    fn points_at_the_stack(&self, variable: usize) -> bool {
        let Role::Defined(value, limit) = &self.scope.0[variable].role else { return false };
        let Expr::Reference(borrow) = bare(value) else { return false };
        let Some(chain) = Chain::of(&borrow.expr).filter(|chain| self.find(chain).is_none()) else {
            return false;
        };
        let root = self.scope.find_before(&chain.place.root, *limit).map(|at| &self.scope.0[at]);
        let declared = root.and_then(|root| root.declaration.as_ref().filter(|it| !it.is_loop));
        chain.rest.is_empty()
            && declared
                .is_some_and(|it| matches!(bare(&it.value), Expr::Array(_) | Expr::Repeat(_)))
    }

    /// Whether the syntax shows that `usage` is of one thread's own variable, and not through it.
    fn is_on_stack(&self, usage: &Usage) -> bool {
        let variable = &self.scope.0[usage.variable];
        let is_direct =
            || !usage.is_indexed() && !usage.derefs(&self.scope) && usage.place.fields.is_empty();
        matches!(variable.role, Role::Plain | Role::Part(..)) && (variable.is_array || is_direct())
    }

    /// The code for a leaf, both before the loop and in it. What might run the user's code, or
    /// mean something else in the loop, is evaluated once, into `fixed`.
    fn leaf(
        &mut self,
        leaf: &Leaf,
        usages: &[Usage],
        fixed: &mut Vec<Expr>,
    ) -> Result<TokenStream> {
        let value = match leaf {
            Leaf::Value(place, cast) => {
                let Some(usage) = usages
                    .iter()
                    .find(|usage| usage.place == *place && matches!(usage.way, Way::Read))
                else {
                    return parts::changes(place);
                };
                let parent = self
                    .find(&Chain { place: place.clone(), rest: Vec::new() })
                    .map(|(binding, _)| !binding.definition.is_empty());
                let derefs = usage.derefs(&self.scope) && cast.is_some();
                let value = self.rewritten(if derefs {
                    syn::parse_quote!(*#place)
                } else {
                    syn::parse_quote!(#place)
                });
                if parent.unwrap_or(place.fields.is_empty() && !self.is_reachable(usage.variable))
                    && !derefs
                    && !self.nesting.is_obscure
                {
                    return Ok(quote!(#value));
                }
                value
            }
            Leaf::Length(place) => self.rewritten(syn::parse_quote!(#place.len())),
            Leaf::Constant(constant) => return Ok(quote!(#constant)),
        };
        let number = fixed.iter().position(|known| *known == value).unwrap_or_else(|| {
            fixed.push(value);
            fixed.len() - 1
        });
        let name = numbered("fixed", number);
        Ok(quote!(#name))
    }
}
