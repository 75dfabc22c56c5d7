//! An outermost loop: takes hold of what it uses, builds the kernel, and launches it.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{BinOp, Expr, Lit, Result};

use super::body::{self, Binding, Nesting};
use super::host::Host;
use super::parts::{self, Folds};
use super::tiles::Indices;
use super::{alias, list, nth, numbered, own};
use crate::check::claim::Claim;
use crate::check::formula::{Formula, Leaf};
use crate::check::scan::Findings;
use crate::check::ways::{Given, Usage, Way, analyse, mapped_to};
use crate::parse::bare;
use crate::parse::chain::{Chain, Place, Step};
use crate::parse::header::{Kind, Loop, Source};
use crate::parse::walk::Walk;

/// The code for a kernel.
pub struct Launch {
    /// An expression that gives the folds and their results, or a promise of those.
    pub start: TokenStream,
    /// Stores the results.
    pub finish: TokenStream,
    /// The variables that get them, if all are the function's own.
    pub results: Option<Vec<Place>>,
}

/// What a kernel captures, by slot.
#[derive(Default)]
struct Slots {
    holds: Vec<TokenStream>,
    /// What the kernel keeps, and what the launch is told.
    slots: Vec<(TokenStream, TokenStream)>,
}

impl Slots {
    fn add(&mut self, hold: TokenStream, place: &Place) -> usize {
        let (slot, name) = (self.slots.len(), place.to_string());
        let held = numbered("hold", slot);
        self.holds.push(quote!(let #held = #hold;));
        let capture = quote_spanned!(place.span()=> #held.capture::<#slot>());
        self.slots.push((quote!(unsafe { #capture }), quote!(#held.usage(#name))));
        slot
    }

    fn reaching(
        &mut self,
        slot: usize,
        runs: TokenStream,
        overwrites: bool,
        proofs: &mut TokenStream,
    ) {
        let (reach, usage) = (numbered("reach", slot), &mut self.slots[slot].1);
        proofs.extend(quote!(let #reach = [#runs];));
        *usage = quote!(#usage.reaching(&#reach, #overwrites));
    }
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

impl Host<'_> {
    /// Takes hold of `place` as an array, or of its mapped section.
    fn hold_array(&mut self, place: &Place, written: bool) -> TokenStream {
        let (span, code) = (place.span(), self.place(place));
        let section = self.section(place).map(|bounds| quote_spanned!(span=> .section(#bounds)));
        match written {
            true => quote_spanned!(span=> #code.__omp_sink() #section),
            false => quote_spanned!(span=> #code.__omp_source() #section),
        }
    }

    fn hold(&mut self, usage: &Usage) -> TokenStream {
        let (place, span) = (&usage.place, usage.place.span());
        let has_section = self.has_section(place);
        let value = self.value(usage);
        match usage.way {
            Way::Read if !has_section => self.probe(place, quote!(__omp_kind().hold)),
            Way::Read => self.hold_array(place, false),
            Way::Critical(_) if !has_section => {
                quote_spanned!(span=> (&&&::omp::__private::probe::Probe::of(&#value)).__omp_written_kind().hold_mut(&mut #value))
            }
            Way::Atomic if !usage.is_indexed() => {
                quote_spanned!(span=> ::omp::__private::mapped::variable(&mut #value))
            }
            _ => self.hold_array(place, true),
        }
    }

    /// Calls `method` on what `place` turns out to be.
    pub fn probe(&self, place: &Place, method: TokenStream) -> TokenStream {
        let code = self.place(place);
        quote_spanned!(place.span()=> (&&&::omp::__private::probe::Probe::of(&#code)).#method(&#code))
    }

    pub fn kernel(&mut self, mut header: Loop) -> Result<Launch> {
        let (mut usages, findings) =
            analyse(&header, &self.scope, &Given { maps: &self.clauses.maps, ..Given::default() })?;
        let fixed_threads = header
            .clauses
            .num_threads
            .as_ref()
            .filter(|_| header.clauses.thread_limit.is_none())
            .and_then(constant);
        header.numbers().into_iter().for_each(|number| self.expr(number));
        let mut numbers = parts::evaluate(&mut header);
        let (mut slots, mut proofs, mut bindings) =
            (Slots::default(), TokenStream::new(), Vec::new());
        let (captures, iteration) = (own("captures"), own("iteration"));

        let mut elements = Vec::new();
        let mut slot_of: Vec<(usize, Usage)> = Vec::new();
        for (number, source) in header.sources.iter().enumerate() {
            elements.push(TokenStream::new());
            if let Kind::Range = source.kind {
                continue;
            }
            let (place, range) = source_place(source)?;
            let mutable = matches!(source.kind, Kind::Slice { mutable: true, .. });
            if mutable && self.clauses.maps.iter().any(|map| map.read_only && map.place == place) {
                return mapped_to(&source.expr, &place);
            }
            let hold = match source.kind {
                Kind::Either if !self.has_section(&place) => {
                    self.probe(&place, quote!(__omp_iterable_kind().hold))
                }
                _ => self.hold_array(&place, mutable),
            };
            let (slot, name) = (slots.add(hold, &place), place.to_string());
            let capture = nth(&captures, slot);
            elements[number] = match range {
                None => quote_spanned!(place.span()=> #capture.elements::<#mutable>(#name)),
                Some(mut range) => {
                    self.expr(&mut range);
                    let bounds = numbered("bounds", number);
                    numbers.extend(quote!(let #bounds = #range;));
                    quote_spanned!(place.span()=> #capture.elements_in::<#mutable>(#bounds, #name))
                }
            };
            let (width, is_whole) = match &source.kind {
                Kind::Slice { pieces: Some((_, size)), .. } => (quote!(#size), false),
                _ => (quote!(1), true),
            };
            let uses =
                Vec::from_iter(findings.items.iter().filter(|(source, _)| *source == number));
            let overwrites = is_whole
                && matches!(uses[..], [(_, true)])
                && !findings.has_continue
                && !findings.is_obscure;
            let affine = parts::affine(&Formula::Counter(number), &header, &mut |_| {
                unreachable!("a counter has no leaves")
            })?;
            slots.reaching(slot, quote!((#affine, #width)), overwrites, &mut proofs);
            if let Some(mut usage) =
                usages.extract_if(.., |usage| mutable && usage.place.overlaps(&place)).next()
            {
                if let Some(other) = usage
                    .sightings
                    .iter()
                    .find(|sighting| !sighting.mention.is_length() || usage.place != place)
                {
                    refuse!(
                        other.tokens(),
                        "the loop runs over `{place}` to write it, so the body may use only its own item; index it by a range instead, or read from a second array"
                    );
                }
                usage.way = Way::Read;
                let length = quote!(::omp::__private::memory::Unchecked::new(#capture.memory(#iteration, #name)));
                bindings.push(Binding::new(&usage, length));
                slot_of.push((slot, usage));
            }
        }

        let (mut folds, mut results) = (Folds::default(), Some(Vec::new()));
        let first_own_slot = slot_of.len();
        for usage in &usages {
            if let Way::Fold(..) | Way::Last = usage.way {
                bindings.push(Binding::new(usage, folds.add(usage, &header, &self.value(usage))));
                results.take_if(|_| usage.derefs(&self.scope) || !usage.place.fields.is_empty());
                results.iter_mut().for_each(|results| results.push(usage.place.clone()));
            } else {
                slot_of.push((slots.add(self.hold(usage), &usage.place), usage.clone()));
            }
        }

        let mut leaves = |leaf: &Leaf| {
            let (Leaf::Value(place, _) | Leaf::Length(place)) = leaf else {
                unreachable!("a constant is its own code")
            };
            match (leaf, slot_of.iter().find(|(_, usage)| usage.place == *place)) {
                (Leaf::Length(_), Some((slot, _))) => {
                    let capture = nth(&captures, *slot);
                    Ok(quote_spanned!(place.span()=> #capture.length()))
                }
                (_, Some((slot, Usage { way: Way::Read, .. }))) => {
                    let capture = nth(&captures, *slot);
                    Ok(quote_spanned!(place.span()=> #capture.value()))
                }
                _ => parts::changes(place),
            }
        };
        let indices = Indices { header: &header, findings: &findings, scope: &self.scope };
        let mut prologue = TokenStream::new();
        for &(slot, ref usage) in &slot_of[first_own_slot..] {
            let (capture, name, alias, span) = (
                nth(&captures, slot),
                usage.place.to_string(),
                alias(&usage.place),
                usage.place.span(),
            );
            let mut binding = Binding::new(usage, quote!(#capture.memory(#iteration, #name)));
            match &usage.way {
                Way::Read => {
                    // A macro that cannot be read must see the variable itself.
                    let (star, code) = if usage.is_opaque() {
                        (quote!(*), quote!(#alias))
                    } else {
                        (quote!(), quote_spanned!(span=> (*#alias)))
                    };
                    binding.definition = quote!(#[allow(unused)] let #alias = #star #capture.view(#iteration, #name););
                    binding.code = code;
                    if let Some(runs) = indices.reach(usage, &mut leaves) {
                        slots.reaching(slot, runs, false, &mut proofs);
                    }
                }
                Way::Own(claim) => {
                    let claimed =
                        parts::claim(usage, claim, (slot, &binding.code), &header, &mut leaves)?;
                    proofs.extend(claimed.proof);
                    prologue.extend(claimed.view);
                    binding.code = quote!(#alias);
                    if let Some(runs) = claimed.reach {
                        slots.reaching(
                            slot,
                            runs,
                            overwrites(usage, claim, &findings),
                            &mut proofs,
                        );
                    }
                }
                Way::Unchecked => {
                    let handle = std::mem::replace(&mut binding.code, quote!(#alias));
                    binding.definition = quote!(#[allow(unused)] let mut #alias = ::omp::__private::memory::Unchecked::new(#handle););
                }
                Way::Reduced(operator) => {
                    let (operator, held, (kept, told)) = (
                        parts::element_operator(operator),
                        numbered("hold", slot),
                        &mut slots.slots[slot],
                    );
                    *kept = quote_spanned!(span=> ::omp::__private::slice_reduction::Reduced::new(#kept, #operator));
                    *told = quote!(#told.reduced(&#held, #operator));
                    binding.reducer = Some(capture);
                }
                _ => {}
            }
            bindings.push(binding);
        }
        let oracle = indices.oracle(
            &Vec::from_iter(slot_of.iter().map(|(slot, usage)| (*slot, usage))),
            &mut leaves,
        );
        let site = self.site(&header, &usages, oracle.is_some(), fixed_threads);
        let nesting =
            Nesting { is_teams: header.is_teams, criticals: &findings.criticals, depth: 0 };
        let body = body::expand(&header, &self.scope, nesting, bindings, (prologue, &folds))?;

        // Collapsed loops run over ranges, which may read what is about to be borrowed.
        let nest = parts::nest(&header, &elements);
        let (early, late) =
            if header.levels.len() > 1 { (nest, quote!()) } else { (quote!(), nest) };
        let Slots { holds, slots } = slots;
        let (count, kept, told) = (
            slots.len(),
            list(slots.iter().map(|(kept, _)| kept)),
            slots.iter().map(|(_, told)| told),
        );
        let (fold_list, oracle, schedule) =
            (list(folds.folds.iter()), oracle.unwrap_or(quote!(false)), parts::schedule(&header));
        let clauses = &header.clauses;
        let [teams, threads, limit] = [
            (&clauses.num_teams, "num_teams"),
            (&clauses.num_threads, "num_threads"),
            (&clauses.thread_limit, "thread_limit"),
        ]
        .map(|(value, name)| parts::count(value, name));
        let [counters, items, state, query, nest] =
            ["counters", "items", "state", "query", "nest"].map(own);
        let [region, folds_name, kernel, values, guard] =
            ["region", "folds", "kernel", "clauses", "guard"].map(own);
        let (enter, leave) = match self.clauses.fallible {
            true => (
                quote!(let #guard = ::omp::__private::raise::InKernel::enter(<__OmpLoop as ::omp::__private::kernel::Source>::SITE);),
                quote!(::core::mem::drop(#guard);),
            ),
            false => Default::default(),
        };
        let launch = quote_spanned!(header.span=> #region.launch(#kernel, #values, &[#(#told),*]));
        let start = quote!({
            #site #numbers #enter
            let #values = ::omp::__private::launch::Clauses { teams: #teams, threads: #threads, thread_limit: #limit, schedule: #schedule };
            #early #(#holds)*
            let #captures = #kept;
            #late #proofs
            let #folds_name = #fold_list;
            let #kernel = ::omp::__private::kernel::Kernel::new(
                (__OmpLoop, [(); #count]), #nest, #captures, #folds_name,
                #[inline(always)] move |#query, #captures| #oracle,
                #[inline(always)] move |#iteration, #counters, #items, #captures, #state| { #body },
            );
            #leave
            let #state = unsafe { #launch };
            (#folds_name, #state)
        });
        Ok(Launch { start, finish: folds.finish, results })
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
        let reduces = usages.iter().any(|usage| matches!(usage.way, Way::Reduced(_)));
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
        let place = quote_spanned!(header.span=> file: ::core::file!(), line: ::core::line!(), column: ::core::column!());
        quote! {
            #[derive(Clone, Copy)]
            struct __OmpLoop;
            impl ::omp::__private::kernel::Source for __OmpLoop {
                const SITE: &'static ::omp::__private::abi::Site = &::omp::__private::abi::Site {
                    function: #function, #place, flags: 0 #(| ::omp::__private::abi::Site::#flags)*, threads: #threads,
                };
            }
        }
    }
}

/// Whether every iteration stores to its element, and none reads it.
fn overwrites(usage: &Usage, claim: &Claim, findings: &Findings) -> bool {
    let mut uses = usage.sightings.iter().filter(|sighting| !sighting.mention.is_length());
    matches!(claim, Claim::Element(_))
        && !findings.has_continue
        && uses.all(|sighting| sighting.is_sure)
}
