//! The plan of an outermost loop.

use syn::{ExprForLoop, Result};

use super::captures::{self, Capture, Reads, Slice};
use super::inner::{self, InnerLoop, Visible};
use super::tiles::{self, Tiles};
use crate::analyse::modes::{AccessMode, Given, Usage, analyse, mapped_to};
use crate::analyse::uses::{Findings, Occurrence};
use crate::parse::clauses::FunctionClauses;
use crate::parse::header::{Loop, SourceKind};
use crate::syntax::chain::Place;
use crate::syntax::errors::Errors;
use crate::syntax::scope::{Role, Scope, Variable};

/// A loop that is launched.
pub struct Kernel {
    pub header: Loop,
    /// The variables around the loop.
    pub scope: Scope,
    pub findings: Findings,
    /// What the loop runs over, other than ranges. These take the first slots.
    pub slices: Vec<Slice>,
    /// What the body uses. Of a slice that the loop writes, it may use the length.
    pub captures: Vec<Capture>,
    /// The scalar reductions and the `lastprivate` variables.
    pub accumulated: Vec<Usage>,
    pub tiles: Option<Tiles>,
    /// The parallel loops in the body.
    pub inner: Vec<InnerLoop>,
    /// Whether a call of the function launches nothing else, and this at most once.
    pub is_alone: bool,
    /// Whether the function's task stores the results, and not the function.
    pub is_deferred: bool,
    /// The same loop with the ones inside it collapsed, which is tried first.
    pub collapsed: Option<Box<Kernel>>,
    /// Whether this is such a plan, or a fused one, so that a failed proof is no error.
    pub is_tentative: bool,
    /// How many later loops it also stands for. With any, it may run only if it cannot panic.
    pub fused: u32,
}

impl Kernel {
    /// Plans `for_loop`, which stands in `scope`. `collapse` stands in for that clause.
    pub fn plan(
        for_loop: &ExprForLoop,
        clauses: &FunctionClauses,
        scope: &Scope,
        is_alone: bool,
        collapse: Option<usize>,
    ) -> Result<Self> {
        let mut own = clauses.for_loop.clone();
        own.collapse = collapse.or(own.collapse);
        let header = Loop::parse(for_loop, own, scope)?;
        let given = Given { maps: &clauses.maps, ..Given::default() };
        let (mut usages, findings) = analyse(&header, scope, &given)?;
        let mut kernel = Self {
            header,
            scope: scope.clone(),
            findings,
            slices: Vec::new(),
            captures: Vec::new(),
            accumulated: Vec::new(),
            tiles: None,
            inner: Vec::new(),
            is_alone,
            is_deferred: false,
            collapsed: None,
            is_tentative: false,
            fused: 0,
        };
        let mut errors = Errors::default();
        for usage in usages.iter().filter(|usage| !matches!(usage.mode, AccessMode::Read)) {
            if let Some(write) = usage.occurrences.iter().find(|it| it.writes()) {
                errors.check(kernel.require_mutable(&write.mention.chain.place));
            }
        }
        for source in 0..kernel.header.sources.len() {
            if !matches!(kernel.header.sources[source].kind, SourceKind::Range) {
                errors.check(kernel.add_slice(source, clauses, &mut usages));
            }
        }
        kernel.accumulated.extend(usages.extract_if(.., |usage| usage.is_accumulated()));
        let others = (kernel.slices.len()..).zip(usages);
        kernel.captures.extend(others.map(|(slot, it)| Capture::new(slot, it, &kernel.findings)));
        kernel.require_fixed_parts(&mut errors);
        errors.finish()?;

        kernel.tiles = tiles::plan(kernel.reads());
        let visible = kernel.usages().map(|usage| Visible {
            may_be_rebound: matches!(usage.mode, AccessMode::Read)
                && usage.is_opaque()
                && clauses.section_of(&usage.place).is_none(),
            ..Visible::new(usage)
        });
        let (visible, in_team) = (visible.collect(), kernel.header.is_teams);
        kernel.inner = inner::plan(&mut kernel.header, scope, visible, in_team)?;
        Ok(kernel)
    }

    /// Every place that the body mentions.
    pub fn usages(&self) -> impl Iterator<Item = &Usage> {
        self.captures.iter().map(|capture| &capture.usage).chain(&self.accumulated)
    }

    pub fn reads(&self) -> Reads<'_> {
        let Self { header, findings, scope, captures, .. } = self;
        Reads { header, findings, scope, captures }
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

    /// Gives the loop's `source` a slot. If the loop writes it, this takes its usage too.
    fn add_slice(
        &mut self,
        source: usize,
        clauses: &FunctionClauses,
        usages: &mut Vec<Usage>,
    ) -> Result<()> {
        let slice = Slice::plan(&self.header, source, &self.findings)?;
        let place = &slice.place;
        if slice.is_written {
            if clauses.maps.iter().any(|map| map.read_only && map.place == *place) {
                return Err(mapped_to(&self.header.sources[source].expr, place));
            }
            self.require_mutable(place)?;
        }
        for usage in usages.extract_if(.., |usage| slice.is_written && usage.place.overlaps(place))
        {
            let is_wrong = |it: &&Occurrence| !it.mention.is_length() || usage.place != *place;
            if let Some(wrong) = usage.occurrences.iter().find(is_wrong) {
                refuse!(
                    wrong.tokens(),
                    "the loop runs over `{place}` to write it, so the body may use only its own \
                     item; index it by a range instead, or read from a second array"
                );
            }
            let usage = Usage { mode: AccessMode::Read, ..usage };
            self.captures.push(Capture::new(self.slices.len(), usage, &self.findings));
        }
        self.slices.push(slice);
        Ok(())
    }

    /// The launch proves that the iterations' parts are disjoint, so it must know where they are.
    fn require_fixed_parts(&self, errors: &mut Errors) {
        let formulas = self.usages().flat_map(|usage| match &usage.mode {
            AccessMode::Own(claim) => claim.formulas(),
            _ => Vec::new(),
        });
        if let Some(place) =
            formulas.filter_map(|it| captures::unavailable(it, &self.captures)).next()
        {
            errors.add(captures::changes(place));
        }
    }
}
