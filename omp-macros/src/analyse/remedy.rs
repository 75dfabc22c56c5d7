//! The errors for loops that would race, each with the remedy that fits what the loop does.

use syn::Result;

use super::formula::Formula;
use super::uses::{Findings, Occurrence};
use crate::parse::clauses::LoopClauses;
use crate::syntax::chain::Projection;
use crate::syntax::walk::Access;

/// How iterations can share what `write` does to its place.
fn sharing(write: &Occurrence) -> String {
    let place = &write.mention.chain.place;
    match (&write.mention.access, write.mention.chain.is_indexed()) {
        (Access::Update, _) => {
            format!("`reduction(+: {place})` or its like, `#[atomic]` or `#[critical]`")
        }
        (Access::Assign, true) => {
            format!("the clause `relaxed({place})`, `#[atomic]` or `#[critical]`")
        }
        (Access::Assign, false) => {
            format!("`lastprivate({place})`, a `reduction`, `#[atomic]` or `#[critical]`")
        }
        _ => "`#[critical]`".into(),
    }
}

/// For a write whose index does not tell the iterations apart, though it may have `some_counter`.
pub fn same_element<T>(write: &Occurrence, some_counter: bool) -> Result<T> {
    let whose = if some_counter { "every collapsed loop's counter" } else { "the loop's counter" };
    let (place, sharing) = (&write.mention.chain.place, sharing(write));
    refuse!(
        write.tokens(),
        "several iterations may write this element of `{place}`, because its index is not a multiple of {whose} plus an offset; index it as in `{place}[i]`, `{place}[i * n + e]` or `{place}[e * n + i]`, or else use {sharing}"
    )
}

/// For a write to all of a place.
pub fn same_place<T>(write: &Occurrence) -> Result<T> {
    let (place, sharing) = (&write.mention.chain.place, sharing(write));
    refuse!(
        write.tokens(),
        "every iteration would write `{place}`; declare it inside the loop, or use {sharing}"
    )
}

/// For a use of what another iteration writes.
pub fn conflict<T>(other: &Occurrence) -> Result<T> {
    let place = &other.mention.chain.place;
    refuse!(
        other.tokens(),
        "the loop writes `{place}`, and this may be another iteration's part of it; read from one array and write to another, or use the clause `relaxed({place})` if any order will do"
    )
}

pub fn open_range<T>(open: &Occurrence) -> Result<T> {
    let place = &open.mention.chain.place;
    refuse!(
        open.tokens(),
        "the loop writes `{place}`, so an iteration cannot have all the rest of it; give the range an end, as in `{place}[i * n..(i + 1) * n]`, or loop over `{place}.chunks_mut(n)`"
    )
}

/// For a plain use, among `occurrences`, of a place that the loop updates atomically.
pub fn not_atomic(occurrences: &[&Occurrence]) -> Result<()> {
    let Some(plain) =
        occurrences.iter().find(|occurrence| occurrence.writes()).or(occurrences.first())
    else {
        return Ok(());
    };
    let remedy = match plain.writes() {
        true => "put `#[atomic]` on this statement too",
        false => {
            "to look at it, write `atomic!(…).load()`; to compute its next value from it, use one `#[atomic]` update, or `#[critical]` throughout"
        }
    };
    let place = &plain.mention.chain.place;
    refuse!(
        plain.tokens(),
        "the loop updates `{place}` atomically, so every use of it must be atomic; {remedy}"
    )
}

/// Refuses atomic updates of both a value and a part of it. The lock of one would not keep out the other.
pub fn require_one_depth(occurrences: &[Occurrence]) -> Result<()> {
    let updates = || occurrences.iter().filter(|it| it.mention.access == Access::Atomic);
    let is_inside = |part: &Occurrence, whole: &Occurrence| {
        let [part, whole] = [part, whole].map(|it| it.mention.chain.projections());
        let differ = |pair: (&_, &_)| matches!(pair, (Projection::Field(_, a), Projection::Field(_, b)) if a != b);
        part.len() > whole.len() && !part.iter().zip(whole).any(differ)
    };
    match updates().find(|part| updates().any(|whole| is_inside(part, whole))) {
        Some(part) => refuse!(
            part.tokens(),
            "the loop also updates a whole value that this may be a part of; update only whole values, or only their parts"
        ),
        None => Ok(()),
    }
}

/// Refuses a kernel that looks like a time loop: each iteration has loops that write whole arrays.
/// Whatever else is wrong with it follows from that.
pub fn require_no_steps(findings: &Findings, clauses: &LoopClauses) -> Result<()> {
    let is_shared = |own: &Occurrence| {
        let place = &own.mention.chain.place;
        let is_guarded =
            |other: &Occurrence| other.critical.is_some() || other.mention.access == Access::Atomic;
        clauses.places().any(|listed| listed.overlaps(place))
            || findings
                .occurrences
                .iter()
                .any(|it| it.mention.chain.place.overlaps(place) && is_guarded(it))
    };
    let sweeps = |write: &&Occurrence| {
        let any =
            |test: fn(&Formula) -> bool| write.indices.iter().any(|index| index.detail.any(&test));
        let is_whole = write.mention.calls(&["iter_mut", "chunks_mut", "chunks_exact_mut"])
            || write.mention.access == Access::BorrowMut
                && write.mention.chain.projections().is_empty();
        let is_swept = any(|part| matches!(part, Formula::Serial(_)))
            && !any(|part| matches!(part, Formula::Counter(_) | Formula::Unknown));
        findings.has_for_loops && write.writes() && (is_whole || is_swept) && !is_shared(write)
    };
    let Some(write) = findings.occurrences.iter().find(sweeps) else { return Ok(()) };
    let (place, sharing) = (&write.mention.chain.place, sharing(write));
    refuse!(
        write.tokens(),
        "every iteration of the outermost loop would write this part of `{place}`; if they are steps that follow each other, mark that loop `#[host]`, and the loops inside it become the kernels; if they may run at once, use {sharing}"
    )
}
