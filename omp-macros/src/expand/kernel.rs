//! An outermost loop: takes hold of what it uses, builds the kernel, and launches it.

use std::mem::take;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{BinOp, Expr, Lit, Result};

use super::body::{self, Binding, Nesting};
use super::captures::{self, Captures};
use super::folds::Folds;
use super::host::Host;
use super::parts;
use super::probes::Probes;
use super::tiles::Indices;
use super::{capture, checked, list, located, numbered, own};
use crate::check::claim::Claim;
use crate::check::formula::Leaf;
use crate::check::scan::Findings;
use crate::check::ways::{Given, Usage, Way, analyse, mapped_to};
use crate::parse::bare;
use crate::parse::chain::{Chain, Place, Step};
use crate::parse::clauses::LoopClauses;
use crate::parse::header::{Kind, Loop, Source};
use crate::parse::scope::{Role, Variable};
use crate::parse::walk::Walk;

/// The code for a kernel.
pub struct Launch {
    /// An expression that gives the site, the folds and their results, or a promise of those.
    pub start: TokenStream,
    /// Stores the results.
    pub finish: TokenStream,
    /// The variables that get them, if all are the function's own.
    pub results: Option<Vec<Place>>,
}

/// The place that a kernel's source runs over, and the range of it.
pub fn source_place(source: &Source) -> Result<(Place, Option<Expr>)> {
    match Chain::of(&source.expr) {
        Some(chain) if chain.steps().is_empty() => Ok((chain.place, None)),
        Some(ref chain) if let [Step::Index(_, range)] = chain.steps() => {
            Ok((chain.place.clone(), Some((**range).clone())))
        }
        _ => refuse!(
            source.expr,
            "a kernel runs over a variable, a field, or a range of one; bind this with `let` before the loop"
        ),
    }
}

/// The value of arithmetic on literals.
fn constant(expr: &Expr) -> Option<u32> {
    match bare(expr) {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => number.base10_parse().ok(),
        Expr::Binary(product) if matches!(product.op, BinOp::Mul(_)) => {
            constant(&product.left)?.checked_mul(constant(&product.right)?)
        }
        _ => None,
    }
}

/// What a method is called on to learn the kind of the place `code`.
fn probe(code: &TokenStream, span: Span) -> TokenStream {
    quote_spanned!(span=> (&&&::omp::__private::capture::Probe::of(&#code)))
}

/// The size of a team, if the clauses give it as a literal.
fn fixed_threads(clauses: &LoopClauses) -> Option<u32> {
    clauses.num_threads.as_ref().filter(|_| clauses.thread_limit.is_none()).and_then(constant)
}

impl Host<'_> {
    /// Takes hold of `place` as an array, or of its mapped section.
    fn hold_array(&mut self, place: &Place, written: bool) -> TokenStream {
        let (span, code) = (place.span(), self.place(place));
        let section = self.section(place).map(|bounds| quote_spanned!(span=> .section(#bounds)));
        let array = match written {
            true => checked(
                &quote!(bounds::Writable),
                &quote_spanned!(span=> #code.__omp_array_mut()),
                span,
            ),
            false => checked(
                &quote!(bounds::Readable),
                &quote_spanned!(span=> #code.__omp_array()),
                span,
            ),
        };
        quote!(#array #section)
    }

    fn hold(&mut self, usage: &Usage) -> TokenStream {
        let (place, span) = (&usage.place, usage.place.span());
        let has_section = self.has_section(place);
        let value = self.value(usage);
        match usage.way {
            Way::Read if !has_section => self.probe(place, &quote!(__omp_kind().hold)),
            Way::Read => self.hold_array(place, false),
            Way::Critical(_) if !has_section => {
                let probe = probe(&value, span);
                quote_spanned!(span=> #probe.__omp_written_kind().hold_mut(&mut #value))
            }
            Way::Atomic if !usage.is_indexed() => {
                quote_spanned!(span=> ::omp::__private::mapped::variable(&mut #value))
            }
            _ => self.hold_array(place, true),
        }
    }

    /// Refuses a write to a slice parameter that is not `&mut`.
    fn require_mutable(&self, place: &Place) -> Result<()> {
        match self.scope.get(&place.root) {
            Some(Variable { role: Role::Held, mutable: false, .. }) => {
                refuse!(place, "the kernel writes `{place}`, so that has to be a `&mut` parameter")
            }
            _ => Ok(()),
        }
    }

    /// Calls `method` on what `place` turns out to be.
    pub fn probe(&self, place: &Place, method: &TokenStream) -> TokenStream {
        let code = self.place(place);
        let probe = probe(&code, place.span());
        let method = located(method.clone(), place.span());
        quote_spanned!(place.span()=> #probe.#method(&#code))
    }

    pub fn kernel(&mut self, mut header: Loop) -> Result<Launch> {
        let given = Given { maps: &self.clauses.maps, ..Given::default() };
        let (mut usages, findings) = analyse(&header, &self.scope, &given)?;
        let mut written = usages.iter().filter(|usage| !matches!(usage.way, Way::Read));
        written.try_for_each(|usage| {
            let write = usage.sightings.iter().find(|sighting| sighting.writes());
            write.map_or(Ok(()), |write| self.require_mutable(&write.mention.chain.place))
        })?;
        let fixed_threads = fixed_threads(&header.clauses);
        header.numbers().into_iter().for_each(|number| self.expr(number));
        let mut captures = Captures::new(parts::evaluate(&mut header));

        let elements = (0..header.sources.len())
            .map(|number| self.source((&header, &findings), number, &mut usages, &mut captures))
            .collect::<Result<Vec<_>>>()?;
        let first_captured = captures.usages.len();
        let (folds, results) = self.capture(&header, &usages, &mut captures);

        let slots = captures.usages.clone();
        let mut leaves = |leaf: &Leaf| captures::leaf(leaf, &slots);
        let scope = self.scope.clone();
        let indices = Indices { header: &header, findings: &findings, scope: &scope };
        for (slot, usage) in &slots[first_captured..] {
            if let Way::Own(Claim::Measured) = usage.way {
                let on_host = &mut |code: &mut Expr| self.expr(code);
                let mut probes = Probes { header: &header, scope: &scope, slots: &slots, on_host };
                captures.bind_measured(*slot, usage, &mut probes);
            } else {
                captures.bind(
                    (*slot, usage),
                    self.has_section(&usage.place),
                    &indices,
                    &mut leaves,
                )?;
            }
        }
        let oracle = indices
            .oracle(&Vec::from_iter(slots.iter().map(|(slot, usage)| (*slot, usage))), &mut leaves);

        let site = self.site(&header, &usages, oracle.is_some(), fixed_threads);
        let nesting = Nesting {
            is_teams: header.is_teams,
            criticals: &findings.criticals,
            is_obscure: findings.is_obscure,
            depth: 0,
        };
        let (bindings, views) = (take(&mut captures.bindings), take(&mut captures.views));
        let body = body::expand(&header, &self.scope, nesting, bindings, (views, &folds))?;
        let closures = [oracle.unwrap_or(quote!(false)), body];
        let start = self.start((&header, &findings), &elements, &captures, &folds, closures);
        let mut finish = folds.finish;
        if self.clauses.fallible && !finish.is_empty() {
            let (guard, site) = (own("guard"), own("site"));
            finish = quote!(let #guard = ::omp::__private::unwind::InKernel::enter(#site); #finish #guard.leave(););
        }
        Ok(Launch { start: quote!({ #site #start }), finish, results })
    }

    /// Takes hold of the loop's source `number`, and returns the code for its elements. If the
    /// loop writes it, this takes its usage, which may only ask for the length.
    fn source(
        &mut self,
        (header, findings): (&Loop, &Findings),
        number: usize,
        usages: &mut Vec<Usage>,
        captures: &mut Captures,
    ) -> Result<TokenStream> {
        let source = &header.sources[number];
        if let Kind::Range = source.kind {
            return Ok(TokenStream::new());
        }
        let (place, range) = source_place(source)?;
        let mutable = matches!(source.kind, Kind::Slice { mutable: true, .. });
        if mutable && self.clauses.maps.iter().any(|map| map.read_only && map.place == place) {
            return mapped_to(&source.expr, &place);
        }
        if mutable {
            self.require_mutable(&place)?;
        }
        let hold = match source.kind {
            Kind::Either if !self.has_section(&place) => {
                let (code, lent, span) = (self.place(&place), own("lent"), place.span());
                let reference = match source.may_be_written {
                    true => quote_spanned!(span=> #code.__omp_reborrow()),
                    false => quote_spanned!(span=> &#code),
                };
                let kind = probe(&quote!(#lent), span);
                let held = quote_spanned!(span=> ({ let #lent = #reference; #kind.__omp_iterable_kind().hold(#lent) }));
                checked(&quote!(bounds::Readable), &held, span)
            }
            _ => self.hold_array(&place, mutable),
        };
        let slot = captures.add(&hold, &place);
        captures.reach_items(slot, header, number, findings)?;
        for usage in usages.extract_if(.., |usage| mutable && usage.place.overlaps(&place)) {
            captures.bind_length(slot, usage, &place)?;
        }
        let (capture, name, span) = (capture(slot), place.to_string(), place.span());
        let Some(mut range) = range else {
            if source.may_be_written {
                return Ok(quote_spanned!(span=> #capture.items(#name)));
            }
            return Ok(quote_spanned!(span=> #capture.elements::<#mutable>(#name)));
        };
        self.expr(&mut range);
        let bounds = numbered("bounds", number);
        captures.numbers.extend(quote!(let #bounds = #range;));
        Ok(quote_spanned!(span=> #capture.elements_in::<#mutable>(#bounds, #name)))
    }

    /// Gives each usage a slot or a fold. Returns the folds and [`Launch::results`].
    fn capture(
        &mut self,
        header: &Loop,
        usages: &[Usage],
        captures: &mut Captures,
    ) -> (Folds, Option<Vec<Place>>) {
        let (mut folds, mut results) = (Folds::default(), Some(Vec::new()));
        for usage in usages {
            if let Way::Fold(..) | Way::Last(_) = usage.way {
                let accumulator = folds.add(usage, header, &self.value(usage), false);
                captures.bindings.push(Binding::accumulating(usage, accumulator));
                results.take_if(|_| usage.derefs(&self.scope) || !usage.place.fields.is_empty());
                results.iter_mut().for_each(|results| results.push(usage.place.clone()));
            } else {
                let slot = captures.add(&self.hold(usage), &usage.place);
                captures.usages.push((slot, usage.clone()));
            }
        }
        (folds, results)
    }

    /// The statements that put the kernel together and launch it.
    fn start(
        &self,
        (header, findings): (&Loop, &Findings),
        elements: &[TokenStream],
        captured: &Captures,
        folds: &Folds,
        [oracle, body]: [TokenStream; 2],
    ) -> TokenStream {
        let [iteration, counters, items, captures, state, query] =
            ["iteration", "counters", "items", "captures", "state", "query"].map(own);
        let [region, nest, folds_name, kernel, clauses, guard] =
            ["region", "nest", "folds", "kernel", "clauses", "guard"].map(own);
        let rt = quote!(::omp::__private);
        // Collapsed loops run over ranges, which may read what is about to be borrowed.
        let (early, late) = match parts::nest(header, elements) {
            nest if header.levels.len() > 1 => (nest, quote!()),
            nest => (quote!(), nest),
        };
        let Captures { numbers, holds, slots, proofs, .. } = captured;
        let (count, kept) = (slots.len(), list(slots.iter().map(|slot| &slot.kept)));
        let told = slots.iter().map(|slot| &slot.told);
        let (fold_list, schedule) = (list(folds.folds.iter()), parts::schedule(header));
        let [teams, threads, limit] = parts::counts(&header.clauses);
        let (enter, leave) = match self.clauses.fallible {
            true => (
                quote! {
                    let #guard =
                        #rt::unwind::InKernel::enter(<__OmpLoop as #rt::kernel::Source>::SITE);
                },
                quote!(#guard.leave();),
            ),
            false => Default::default(),
        };
        let assembly = quote! {
            let #kernel = #rt::kernel::Kernel::new(
                (__OmpLoop, [(); #count]), #nest, #captures, #folds_name,
                #[inline(always)] move |#query, #captures| #oracle,
                #[inline(always)] move |#iteration, #counters, #items, #captures, #state| { #body },
            );
        };
        let assembly = folds.reserving(&assembly, findings.is_obscure);
        let launch = quote_spanned!(header.span=> #region.launch(#kernel, #clauses, &[#(#told),*]));
        quote! {
            #numbers #enter
            let #clauses = #rt::launch::Clauses {
                teams: #teams, threads: #threads, thread_limit: #limit, schedule: #schedule
            };
            #early #holds
            let #captures = #kept;
            #late #proofs
            let #folds_name = #fold_list;
            #assembly
            #leave
            let #state = unsafe { #launch };
            (<__OmpLoop as #rt::kernel::Source>::SITE, #folds_name, #state)
        }
    }

    /// The type that tells the runtime and the PTX step about the loop.
    fn site(
        &self,
        header: &Loop,
        usages: &[Usage],
        tiles: bool,
        fixed_threads: Option<u32>,
    ) -> TokenStream {
        let clauses = &header.clauses;
        let reduces = usages.iter().any(|usage| matches!(usage.way, Way::Reduced(..)));
        // Each launch has its own locks, and clauses speak of the loop as a whole.
        let shares = usages.iter().any(|usage| matches!(usage.way, Way::Atomic | Way::Critical(_)));
        let is_divisible = header.levels.len() == 1
            && !reduces
            && !shares
            && clauses.num_teams.is_none()
            && clauses.schedule.is_none();
        let flags = [
            (self.clauses.fast_math, quote!(FAST_MATH)),
            (header.is_teams, quote!(TEAMS)),
            (tiles, quote!(TILES)),
            (clauses.schedule.is_some(), quote!(SCHEDULED)),
            (
                fixed_threads.is_none() && (reduces || clauses.num_threads.is_some()),
                quote!(LARGE_BLOCKS),
            ),
            (is_divisible, quote!(DIVISIBLE)),
            (self.is_only_kernel(), quote!(ONLY_KERNEL)),
        ];
        let flags = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag);
        let (function, threads) = (&self.function, fixed_threads.unwrap_or(0).min(1024));
        let place = quote_spanned! {header.span=>
            file: ::core::file!(), line: ::core::line!(), column: ::core::column!()
        };
        let site = quote!(::omp::__private::abi::Site);
        quote! {
            #[derive(Clone, Copy)]
            struct __OmpLoop;
            impl ::omp::__private::kernel::Source for __OmpLoop {
                const SITE: &'static #site = &#site {
                    function: #function, #place, flags: 0 #(| #site::#flags)*, threads: #threads,
                };
            }
        }
    }
}
