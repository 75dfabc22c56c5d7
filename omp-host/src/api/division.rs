//! Finds a [`Division`] of an array that fits what a loop's indices were measured to do.
//!
//! The loops are taken by falling stride. What an iteration uses either lies within one stride, like
//! a row, or does so after a reduction modulo some period, like a column. Nothing here needs to be
//! right for safety: the kernel checks each access against the division that it gets.

use std::cmp::Reverse;
use std::ops::Range;

use num_integer::Integer;
use omp_device::abi::{MAX_DEPTH, Site};
use omp_device::iterations::index_math::Term;
use omp_device::iterations::iteration::Position;
use omp_device::iterations::nest::{Loops, Nest};
use omp_device::views::measured_part::{Division, Level, Table};
use smallvec::SmallVec;

use super::array_types::ArraySink;
use super::buffer::Buffer;
use super::footprint::{Footprint, Probe, Steps};
use crate::arrays::usage::Use;
use crate::base::unwind::catch_in_kernel;

/// The indices into one array, which generated code adds one by one.
pub struct Indices<'a, L> {
    site: &'static Site,
    nest: &'a Nest<L>,
    /// `None` once an index could not be measured.
    footprints: Option<SmallVec<[Footprint; 2]>>,
}

impl<'a, L: Loops> Indices<'a, L> {
    /// None so far, of the loop `nest` at `site`.
    pub fn new(site: &'static Site, nest: &'a Nest<L>) -> Self {
        Self { site, nest, footprints: Some(SmallVec::new()) }
    }

    /// Adds one. `probe` gives its first and last element, and may run the user's code and panic.
    pub fn add(
        &mut self,
        writes: bool,
        probe: impl Fn(L::Counters, L::Integers, &mut Steps<'_>) -> Option<[Term; 2]>,
    ) {
        let Some(footprints) = self.footprints.as_mut().filter(|_| self.nest.trips() > 0) else {
            return;
        };
        let evaluate = |position, steps: &mut Steps<'_>| {
            probe(self.nest.0.counters(position), self.nest.0.integers(position), steps)
        };
        let (probe, mut found) = (Probe { writes, evaluate: &evaluate }, None);
        // The loop itself may never reach the index at that iteration.
        let _ = catch_in_kernel(self.site, || found = probe.footprint(self.nest.0.extents()));
        match found {
            Some(footprint) => footprints.push(footprint),
            None => self.footprints = None,
        }
    }

    /// Divides the array, which has `len` elements. The launch must map the [`Owners`] too.
    pub fn divide<const LOOPS: usize>(self, len: usize) -> (Division<LOOPS>, Owners) {
        let extents = self.nest.0.extents();
        let fitted = match self.footprints {
            _ if self.nest.trips() <= 1 => Some((0, None, Levels::new())),
            footprints => footprints.and_then(|footprints| fit(&footprints, extents)),
        };
        match fitted.filter(|(.., levels)| levels.len() <= LOOPS) {
            Some((first, count, levels)) => {
                let levels = std::array::from_fn(|at| *levels.get(at).unwrap_or(&Level::WHOLE));
                // SAFETY: `fit` makes a level for each loop that takes a step.
                (unsafe { Division::new(first, count, levels) }, Owners(None))
            }
            // SAFETY: the table is all zeros, and as long as the array.
            None => (unsafe { Division::tracked() }, Owners(Some(Buffer::zeroed(len)))),
        }
    }
}

/// Stands for an array in a probe, which may only ask for its length.
pub struct Length(pub usize);

impl Length {
    /// The length.
    #[expect(clippy::len_without_is_empty, reason = "probes call nothing else")]
    pub fn len(&self) -> usize {
        self.0
    }
}

/// The table that says which iteration has used each element, if the launch needs one.
pub struct Owners(Option<Buffer<u64>>);

impl Owners {
    /// What the kernel keeps of the table in `SLOT`.
    pub fn capture<const SLOT: usize>() -> Table<SLOT> {
        Table
    }

    /// Takes hold of it for the launch.
    pub fn hold(&mut self) -> HeldOwners<'_> {
        HeldOwners(self.0.as_mut().map(ArraySink::__omp_sink))
    }
}

/// A hold on [`Owners`].
pub struct HeldOwners<'a>(
    Option<crate::arrays::mapped::Mapped<'a, u64, omp_device::views::shape::Whole, true>>,
);

impl HeldOwners<'_> {
    /// What the launch needs to know of the table.
    pub fn usage(&self, name: &'static str) -> Use<'_> {
        self.0.as_ref().map_or(Use::NONE, |table| table.usage(name))
    }
}

type Levels = SmallVec<[Level; 3]>;

/// The first element that may be written, how many may if there is a limit, and their levels.
fn fit(footprints: &[Footprint], extents: Position) -> Option<(i64, Option<u64>, Levels)> {
    let written = || footprints.iter().filter(|footprint| footprint.writes);
    let meets = |footprint: &Footprint, range: &Range<i64>| {
        hull([footprint].into_iter())
            .is_none_or(|own| own.start < range.end && range.start < own.end)
    };
    // What lies apart from all that is written, every iteration may read.
    let all_written = hull(written())?;
    let (owned, shared): (SmallVec<[_; 4]>, SmallVec<[_; 4]>) =
        footprints.iter().partition(|footprint| meets(footprint, &all_written));
    let end = hull(owned.iter().copied())?.end;
    written().flat_map(|footprint| footprint.strides).find_map(|strides| {
        let (first, levels) = fit_strides(&owned, strides, extents)?;
        let count = (!shared.is_empty()).then_some(end.abs_diff(first));
        let is_clear = !shared.iter().any(|footprint| meets(footprint, &(first..end)));
        is_clear.then_some((first, count, levels))
    })
}

/// The least range with all samples, unless that is too long to be in any array.
fn hull<'a>(footprints: impl Iterator<Item = &'a Footprint> + Clone) -> Option<Range<i64>> {
    let indices = footprints.flat_map(|footprint| &footprint.samples).map(|&(_, index)| index);
    let (least, most) = (indices.clone().min()?, indices.max()?);
    (least > -(1 << 60) && most < 1 << 60).then(|| least..most + 1)
}

/// The lowest index and the levels, if the iterations' parts can be `strides` apart.
fn fit_strides(
    owned: &[&Footprint],
    strides: [i64; MAX_DEPTH],
    extents: Position,
) -> Option<(i64, Levels)> {
    let mut loops: SmallVec<[usize; 3]> = (0..MAX_DEPTH).filter(|&d| extents[d] > 1).collect();
    loops.sort_unstable_by_key(|&dimension| Reverse(strides[dimension].unsigned_abs()));
    let level = |d: usize, period| Level::new(d, extents[d], strides[d] as isize, period);
    let plain: Levels = loops.iter().map(|&d| level(d, 0)).collect::<Option<_>>()?;
    let start = |position| plain.iter().map(|level| level.start(position) as i128).sum::<i128>();
    let offset = |&(position, index): &(Position, i64)| i128::from(index) - start(position);
    let lowest = |footprint: &&Footprint| footprint.samples.iter().map(offset).min();
    let origin = i64::try_from(owned.iter().filter_map(lowest).min()?).ok()?;

    let samples = owned.iter().flat_map(|footprint| &footprint.samples);
    let mut samples: SmallVec<[_; 32]> =
        samples.map(|&(position, index)| (position, index.abs_diff(origin))).collect();
    // An index with other strides drifts through its part from one iteration to the next.
    let drifts = owned.iter().flat_map(|footprint| {
        let drift = |&d: &usize| (footprint.strides[1][d].wrapping_sub(strides[d]), extents[d] - 1);
        loops.iter().map(drift).chain(footprint.inner_moves.iter().copied())
    });
    let mut moves: SmallVec<[_; 8]> = drifts.filter(|&(step, _)| step != 0).collect();
    let gaps = owned.iter().filter_map(lowest).map(|own| own.abs_diff(origin.into()) as u64);
    let distances: SmallVec<[u64; 8]> =
        moves.iter().map(|(step, _)| step.unsigned_abs()).chain(gaps).collect();

    let mut levels = Levels::new();
    for &dimension in &loops {
        let width = strides[dimension].unsigned_abs();
        let long = distances.iter().copied().filter(|&distance| distance > width);
        let divisor = long.clone().fold(0, |divisor, distance| distance.gcd(&divisor));
        // Corners tell about all between them only if no move wraps around the period on its way.
        let fits = |period: &u64| {
            let stays = |&(step, times): &(i64, u64)| {
                residue(step, *period).unsigned_abs().saturating_mul(times) < width
            };
            let owns = |level: Level| {
                let room = |&(position, at): &_| level.narrow(at, level.start(position)).1;
                samples.iter().all(|sample| room(sample) > 0)
            };
            (*period == 0 || moves.iter().all(stays)) && level(dimension, *period).is_some_and(owns)
        };
        let period = [0, divisor].into_iter().chain(long).find(fits)?;
        let chosen = level(dimension, period)?;
        for (position, at) in &mut samples {
            *at = chosen.narrow(*at, chosen.start(*position)).0;
        }
        moves.iter_mut().for_each(|(step, _)| *step = residue(*step, period));
        levels.push(chosen);
    }
    Some((origin, levels))
}

/// The least distance that `step` moves an index modulo `period`, where 0 is no period.
fn residue(step: i64, period: u64) -> i64 {
    let Some(ahead) = step.checked_rem_euclid(period as i64) else { return step };
    if ahead as u64 > period / 2 { ahead - period as i64 } else { ahead }
}
