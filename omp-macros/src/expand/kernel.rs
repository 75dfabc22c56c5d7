//! An outermost loop: takes hold of what it uses, builds the kernel, and launches it.

use std::collections::BTreeMap;
use std::mem::take;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Expr;

use super::binding::Binding;
use super::body::{Body, Nesting};
use super::captures::{self, Slots};
use super::folds::Folds;
use super::host::{Host, probe};
use super::places::passed;
use super::probes::Probes;
use super::{capture, checked, formulas, iteration_space, list, site};
use crate::analyse::claim::Claim;
use crate::analyse::modes::{AccessMode, Usage};
use crate::parse::header::{Loop, SourceKind};
use crate::plan::captures::Slice;
use crate::plan::kernel::Kernel;
use crate::plan::tiles::Tiles;
use crate::syntax::chain::Place;
use crate::syntax::names::{numbered, own};
use crate::syntax::scope::Role;
use crate::syntax::walk::Walk;

/// The code for a kernel.
pub struct Launch {
    /// A block that launches it. If there are results, it gives the site, the folds and the results
    /// or a promise of them. For a tentative plan, it gives whether the kernel has run.
    pub start: TokenStream,
    /// Stores the results.
    pub finish: TokenStream,
}

impl Host<'_> {
    pub fn kernel(&mut self, kernel: &Kernel) -> Launch {
        let mut header = kernel.header.clone();
        header.numbers().into_iter().for_each(|number| self.expr(number));
        let mut numbers = iteration_space::evaluate(&mut header);
        let mut slots = Slots::new(kernel);
        let mut elements = vec![TokenStream::new(); header.sources.len()];
        for (slot, slice) in kernel.slices.iter().enumerate() {
            slots.add(&self.hold_slice(slice, &header), &slice.place);
            slots.reach_items(slot, slice, &header);
            elements[slice.source] = self.elements(slot, slice, &header, &mut numbers);
        }
        self.bind_captures(kernel, &mut slots);
        let mut folds = Folds::default();
        for usage in &kernel.accumulated {
            let accumulator = folds.add(usage, &header, &self.value(usage), false);
            slots.bindings.push(Binding::accumulating(usage, accumulator));
        }
        let assembly = assemble(kernel, &mut slots, &folds);

        let [region, captures, clauses, guard] =
            ["region", "captures", "clauses", "guard"].map(own);
        let site = site::site();
        let (enter, leave) = match self.clauses.fallible {
            true => (
                quote!(let #guard = __omp::unwind::InKernel::enter(#site);),
                quote!(#guard.leave();),
            ),
            false => Default::default(),
        };
        // Collapsed loops run over ranges, which may read what is about to be borrowed.
        let (early, late) = match iteration_space::nest(&header, &elements) {
            nest if header.levels.len() > 1 => (nest, quote!()),
            nest => (quote!(), nest),
        };
        let (values, evaluated) = match clause_values(&header) {
            Some(values) => (quote!(#clauses), quote!(let #clauses = #values;)),
            None => (quote!(__omp::Clauses::NONE), quote!()),
        };
        let (kernel_name, state) = (own("kernel"), own("state"));
        let Slots { origins, holds, proofs, slots, .. } = slots;
        let (conditions, proofs) = (proofs.conditions, proofs.code);
        let (captured, uses) = (list(slots.iter().map(|slot| &slot.capture)), own("uses"));
        let usages = slots.iter().map(|slot| &slot.usage);
        let usages = if kernel.is_tentative { quote!(#uses) } else { quote!(&[#(#usages),*]) };
        let launch = quote_spanned!(header.span=> #region.launch(#kernel_name, #values, #usages));
        let (folds_name, mut finish) = (own("folds"), folds.finish);
        let launch = match finish.is_empty() {
            true if kernel.is_tentative => {
                let (usages, nest) = (slots.iter().map(|slot| &slot.usage), own("nest"));
                let mut is_right =
                    quote!(#nest.trips() > 0 #(&& #conditions)* && #region.target.has_room(#uses));
                if kernel.fused > 0 {
                    let ask = quote_spanned!(header.span=> cannot_fail(#kernel_name, #uses));
                    is_right.extend(quote!(&& #region.target.#ask));
                }
                quote!(unsafe { match &[#(#usages),*] { #uses => #is_right && { #launch; true } } })
            }
            true => quote!(unsafe { #launch };),
            false => quote!(let #state = unsafe { #launch }; (#site, #folds_name, #state)),
        };
        if self.clauses.fallible && !finish.is_empty() {
            let site = own("site");
            finish = quote!(let #guard = __omp::unwind::InKernel::enter(#site); #finish #leave);
        }
        let declaration = site::declare(kernel, &self.function, self.clauses.fast_math);
        let start = quote!({
            #declaration #numbers #enter
            #evaluated #early #origins #holds
            let #captures = #captured;
            #late #proofs #assembly #leave #launch
        });
        Launch { start, finish }
    }

    /// Gives a slot to each place that the body uses, and decides how the body sees it.
    fn bind_captures(&mut self, kernel: &Kernel, slots: &mut Slots<'_>) {
        let (lengths, others): (Vec<_>, Vec<_>) =
            kernel.captures.iter().partition(|capture| capture.slot < kernel.slices.len());
        lengths.into_iter().for_each(|capture| slots.bind_length(capture));
        for capture in &others {
            slots.add(&self.hold(&capture.usage), &capture.usage.place);
        }
        for capture in others {
            if let AccessMode::Own(Claim::Measured) = capture.usage.mode {
                let on_host = &mut |code: &mut Expr| self.expr(code);
                slots.bind_measured(capture, &mut Probes { kernel, on_host });
            } else {
                let place = &capture.usage.place;
                slots.bind(capture, self.has_section(place));
                if !self.has_section(place) && may_need_owner(&capture.usage, kernel) {
                    slots.bind_owner(capture.slot, &self.origin(place));
                }
            }
        }
    }

    /// Takes hold of `place` as an array, or of its mapped section.
    fn hold_array(&mut self, place: &Place, is_written: bool) -> TokenStream {
        let (span, code) = (place.span(), self.place(place));
        let section = self.section(place).map(|bounds| quote_spanned!(span=> .section(#bounds)));
        let array = match (self.is_parameter(place, is_written), is_written) {
            (true, true) => quote_spanned!(span=> __omp::Mapped::reborrow_mut(#place)),
            (true, false) => quote_spanned!(span=> __omp::Mapped::reborrow(#place)),
            (false, _) => captures::array(&code, is_written, span),
        };
        quote!(#array #section)
    }

    /// Whether `place` is a slice parameter that allows such a use.
    fn is_parameter(&self, place: &Place, is_written: bool) -> bool {
        let root = self.scope.get(&place.root).filter(|_| place.fields.is_empty());
        root.is_some_and(|root| matches!(root.role, Role::Held) && (root.mutable || !is_written))
    }

    fn hold(&mut self, usage: &Usage) -> TokenStream {
        let (place, span, value) = (&usage.place, usage.place.span(), self.value(usage));
        let is_array = self.has_section(place);
        match usage.mode {
            AccessMode::Read if is_array || self.is_parameter(place, false) => {
                self.hold_array(place, false)
            }
            AccessMode::Read => self.probe(place, &quote!(__omp_kind().hold)),
            AccessMode::Critical(_) if !is_array => {
                let probe = probe(&value, span);
                quote_spanned!(span=> #probe.__omp_written_kind().hold_mut(&mut #value))
            }
            AccessMode::Atomic if !usage.is_indexed() => {
                quote_spanned!(span=> __omp::mapped::variable(&mut #value))
            }
            _ => self.hold_array(place, true),
        }
    }

    fn hold_slice(&mut self, slice: &Slice, header: &Loop) -> TokenStream {
        let (source, place) = (&header.sources[slice.source], &slice.place);
        if !matches!(source.kind, SourceKind::Either) || self.has_section(place) {
            return self.hold_array(place, slice.is_written);
        }
        let (code, lent, span) = (self.place(place), own("lent"), place.span());
        let reference = match source.may_be_written {
            true => quote_spanned!(span=> #code.__omp_reborrow()),
            false => quote_spanned!(span=> &#code),
        };
        let kind = probe(&quote!(#lent), span);
        let held = quote_spanned!(span=> ({ let #lent = #reference; #kind.__omp_iterable_kind().hold(#lent) }));
        checked(&quote!(Readable), &held, span)
    }

    /// The code for the items of `slice`, which is in `slot`. Its range joins the `numbers`.
    fn elements(
        &mut self,
        slot: usize,
        slice: &Slice,
        header: &Loop,
        numbers: &mut TokenStream,
    ) -> TokenStream {
        let Slice { source, place, is_written, .. } = slice;
        let (capture, name, span) = (capture(slot), place.to_string(), place.span());
        match slice.range.clone() {
            Some(mut range) => {
                self.expr(&mut range);
                let bounds = numbered("bounds", *source);
                numbers.extend(quote!(let #bounds = #range;));
                quote_spanned!(span=> #capture.elements_in::<#is_written>(#bounds, #name))
            }
            None if header.sources[*source].has_lanes() => {
                quote_spanned!(span=> #capture.lanes::<#is_written>())
            }
            None if header.sources[*source].may_be_written => {
                quote_spanned!(span=> #capture.items(#name))
            }
            None => quote_spanned!(span=> #capture.elements::<#is_written>(#name)),
        }
    }
}

/// Whether `usage` may be a `Vec` or an `ndarray` array that the body passes to a function.
fn may_need_owner(usage: &Usage, kernel: &Kernel) -> bool {
    let root = &kernel.scope.0[usage.variable];
    let is_plain = root.is_integer || matches!(root.role, Role::Held);
    matches!(usage.mode, AccessMode::Read)
        && !(is_plain || usage.is_opaque())
        && passed(&kernel.header.body).contains(&usage.place)
}

/// The loop's `Clauses`, if it has any.
fn clause_values(header: &Loop) -> Option<TokenStream> {
    let clauses = &header.clauses;
    let counts = [&clauses.num_teams, &clauses.num_threads, &clauses.thread_limit];
    if clauses.schedule.is_none() && counts.iter().all(|count| count.is_none()) {
        return None;
    }
    let ([teams, threads, limit], schedule) =
        (iteration_space::counts(clauses), iteration_space::schedule(header));
    Some(
        quote!(__omp::Clauses { teams: #teams, threads: #threads, thread_limit: #limit, schedule: #schedule }),
    )
}

/// The statements that make the kernel's value, from its nest and its captures.
fn assemble(kernel: &Kernel, slots: &mut Slots<'_>, folds: &Folds) -> TokenStream {
    let Kernel { header, scope, findings, inner, .. } = kernel;
    let nesting = Nesting {
        is_teams: header.is_teams,
        criticals: &findings.criticals,
        has_opaque_code: findings.has_opaque_code,
        depth: 0,
    };
    let body = Body::new(header, scope, inner, nesting, take(&mut slots.bindings));
    let closure = body.closure(&slots.views, folds);
    let [name, nest, captures, folds_name] = ["kernel", "nest", "captures", "folds"].map(own);
    let (definition, folds_name) = match list(folds.folds.iter()) {
        none if folds.folds.is_empty() => (quote!(), none),
        all => (quote!(let #folds_name = #all;), quote!(#folds_name)),
    };
    let (count, tiled) = (slots.slots.len(), kernel.tiles.as_ref().map(|it| tiled(it, kernel)));
    let statement = quote! {
        let #name =
            __omp::Kernel::new((__OmpLoop, [(); #count]), #nest, #captures, #folds_name, #closure) #tiled;
    };
    let statement = folds.reserving(&statement, findings.has_opaque_code);
    quote!(#definition #statement)
}

/// The call that gives the kernel its `tiles`.
fn tiled(tiles: &Tiles, kernel: &Kernel) -> TokenStream {
    let value = |formula| formulas::value(formula, &mut |leaf| captures::leaf(leaf, kernel));
    let pitches = tiles.pitches.iter().map(value).map(|code| (code.to_string(), code));
    let (pitches, captures) = (BTreeMap::from_iter(pitches).into_values(), own("captures"));
    let shaped = tiles.shaped.iter().map(|&slot| capture(slot));
    quote!(.tiled(|#captures| [#(#pitches,)* #(#shaped.__omp_pitch(),)*]))
}
