//! What a kernel takes from the function around it, and which elements of that it reaches.
//!
//! The launch moves only the elements that a slot reaches, and none that it overwrites. A wrong
//! word on either would let the kernel read memory that holds nothing, so they are given only where
//! the syntax leaves no doubt, or a view checks every index.

use syn::{Expr, Result};

use crate::analyse::claim::Claim;
use crate::analyse::formula::{Formula, Leaf};
use crate::analyse::modes::{AccessMode, Usage};
use crate::analyse::uses::{Findings, Occurrence};
use crate::parse::header::{Loop, SourceKind};
use crate::syntax::chain::{Chain, Place, Projection};
use crate::syntax::scope::{Role, Scope};

/// A place that a kernel's loop runs over. It may yet turn out to be a range.
pub struct Slice {
    /// Its number among the loop's sources.
    pub source: usize,
    pub place: Place,
    /// The part of it that the loop runs over.
    pub range: Option<Expr>,
    pub is_written: bool,
    /// Whether every iteration stores to its item, and none reads it.
    pub overwrites: bool,
}

impl Slice {
    pub fn plan(header: &Loop, source: usize, findings: &Findings) -> Result<Self> {
        let (expr, kind) = (&header.sources[source].expr, &header.sources[source].kind);
        let (place, range) = match Chain::of(expr) {
            Some(chain) if chain.projections().is_empty() => (chain.place, None),
            Some(ref chain) if let [Projection::Index(_, range)] = chain.projections() => {
                (chain.place.clone(), Some((**range).clone()))
            }
            _ => refuse!(
                expr,
                "a kernel runs over a variable, a field, or a range of one; bind this with `let` \
                 before the loop"
            ),
        };
        let uses = Vec::from_iter(findings.items.iter().filter(|(own, _)| *own == source));
        let overwrites = matches!(uses[..], [(_, true)])
            && findings.is_straight()
            && !matches!(kind, SourceKind::Slice { pieces: Some(_), .. });
        let is_written = matches!(kind, SourceKind::Slice { mutable: true, .. });
        Ok(Self { source, place, range, is_written, overwrites })
    }
}

/// A place that a kernel's body uses, and its slot in the launch.
pub struct Capture {
    pub slot: usize,
    pub usage: Usage,
    /// Whether every iteration stores to its element before it reads it.
    pub overwrites: bool,
}

impl Capture {
    pub fn new(slot: usize, usage: Usage, findings: &Findings) -> Self {
        let mut uses = usage.occurrences.iter().filter(|it| !it.mention.is_length());
        let overwrites = matches!(usage.mode, AccessMode::Own(Claim::Element(_)))
            && findings.is_straight()
            && uses.all(|it| it.is_top_level && it.mention.chain.projections().len() == 1);
        Self { slot, usage, overwrites }
    }
}

/// The capture of just this place.
pub fn find<'a>(captures: &'a [Capture], place: &Place) -> Option<&'a Capture> {
    captures.iter().find(|capture| capture.usage.place == *place)
}

/// A place in `formula` whose value the `captures` do not give before the loop.
pub fn unavailable<'f>(formula: &'f Formula, captures: &[Capture]) -> Option<&'f Place> {
    let mode = |place| find(captures, place).map(|capture| &capture.usage.mode);
    formula.leaves().into_iter().find_map(|leaf| match leaf {
        Leaf::Value(place, _) => (!matches!(mode(place), Some(AccessMode::Read))).then_some(place),
        Leaf::Length(place) => mode(place).is_none().then_some(place),
        Leaf::Constant(_) => None,
    })
}

/// The error for an index that depends on a `place` that is not fixed.
pub fn changes(place: &Place) -> syn::Error {
    let message =
        format!("the index of a written array cannot depend on `{place}`, which the loop changes");
    syn::Error::new_spanned(place, message)
}

/// The indices with which a kernel reads its arrays.
#[derive(Clone, Copy)]
pub struct Reads<'a> {
    pub header: &'a Loop,
    pub findings: &'a Findings,
    pub scope: &'a Scope,
    pub captures: &'a [Capture],
}

impl Reads<'_> {
    /// The formula of an index, if it can be evaluated before the loop, and without a type error.
    pub fn formula(self, occurrence: &Occurrence) -> Option<&Formula> {
        let index = occurrence.indices.first();
        let index = index.filter(|index| index.is_affine() && !occurrence.has_subscript_list)?;
        let is_doubtful = |part: &Formula| match part {
            Formula::Leaf(Leaf::Length(place)) => {
                !self.scope.get(&place.root).is_some_and(|root| matches!(root.role, Role::Held))
            }
            Formula::Leaf(_) => !index.formula.has_counter(),
            Formula::Counter(source) => {
                !matches!(self.header.sources[*source].kind, SourceKind::Range)
            }
            _ => false,
        };
        let is_available = unavailable(&index.formula, self.captures).is_none();
        (is_available && !index.formula.any(&is_doubtful)).then_some(&index.formula)
    }

    /// Every index that the loop reads `usage` at, if all are known.
    pub fn all_of(self, usage: &Usage) -> Option<Vec<&Formula>> {
        (!self.findings.has_opaque_code).then_some(())?;
        // A trait may give a slice a `dim` that reads it, but cannot replace these.
        let reads = usage.occurrences.iter().filter(|it| !it.mention.calls(&["len", "is_empty"]));
        reads.map(|it| self.formula(it).filter(|_| it.indices[0].is_exact)).collect()
    }
}
