//! Evaluates a kernel's indices at a few iterations, before its launch.
//!
//! The macro writes a probe for each index into an array that the loop writes. An index may stand
//! inside serial loops, and its probe asks a [`Steps`] which of their iterations to take.

use std::array::from_fn;
use std::num::Wrapping;

use omp_device::abi::MAX_DEPTH;
use omp_device::iterations::index_math::Term;
use omp_device::iterations::iteration::Position;
use smallvec::SmallVec;

/// Which iteration of a serial loop a probe takes.
#[derive(Clone, Copy)]
enum Pick {
    First,
    Second,
    Last,
    /// That with this counter, if the probe can tell; else the first.
    Counter(Term),
}

/// The serial loops around an index, the outermost first.
pub struct Steps<'a> {
    picks: &'a dyn Fn(usize) -> Pick,
    taken: Taken,
}

/// For each serial loop so far, the counter that was taken and the number of iterations.
type Taken = SmallVec<[(Term, u64); 4]>;

impl Steps<'_> {
    fn choose(&self, count: u64) -> u64 {
        match (self.picks)(self.taken.len()) {
            Pick::Second => u64::from(count > 1),
            Pick::Last => count.saturating_sub(1),
            Pick::First | Pick::Counter(_) => 0,
        }
    }

    /// A counter of `(start..end).step_by(step)`; or `start`, if that is empty.
    pub fn between(&mut self, start: Term, end: Term, step: Term) -> Term {
        let length = ((end - start).0 as isize).max(0) as u64;
        let count = length.div_ceil(step.0.max(1) as u64);
        let counter = match (self.picks)(self.taken.len()) {
            Pick::Counter(counter) => counter,
            _ => start + step * Wrapping(self.choose(count) as usize),
        };
        self.taken.push((counter, count));
        counter
    }

    /// An item of the user's own range.
    pub fn over<I: Iterator>(&mut self, mut range: I) -> Option<I::Item> {
        let count = range.size_hint().1? as u64;
        let item = range.nth(self.choose(count) as usize);
        self.taken.push((Wrapping(0), count));
        item
    }
}

/// The first and last element that an index selects, unless they cannot be known.
pub(crate) type Evaluate<'a> = &'a dyn Fn(Position, &mut Steps<'_>) -> Option<[Term; 2]>;

/// One index of the loop.
pub(crate) struct Probe<'a> {
    pub writes: bool,
    pub evaluate: Evaluate<'a>,
}

/// What a probe has found.
pub(crate) struct Footprint {
    pub writes: bool,
    /// Elements that iterations use, among them the corners of all that they use.
    pub samples: SmallVec<[(Position, i64); 16]>,
    /// How far the index moves within one iteration, and how many times.
    pub inner_moves: SmallVec<[(i64, u64); 4]>,
    /// How far it moves from one iteration to the next, if the serial loops' counters stay the same,
    /// and if they stay at the start of their ranges.
    pub strides: [[i64; MAX_DEPTH]; 2],
}

/// Positions inside a nest, in sixteenths, at which an index that is not affine is likely to show it.
const INSIDE: [Position; 2] = [[3, 11, 5, 9, 14, 2], [13, 6, 10, 4, 7, 12]];

impl Probe<'_> {
    fn at(&self, position: Position, picks: impl Fn(usize) -> Pick) -> Option<([i64; 2], Taken)> {
        let mut steps = Steps { picks: &picks, taken: SmallVec::new() };
        let ends = (self.evaluate)(position, &mut steps)?;
        Some((ends.map(|end| end.0 as i64), steps.taken))
    }

    /// Measures the index in a nest whose `extents` are not 0.
    pub fn footprint(&self, extents: Position) -> Option<Footprint> {
        let middle = extents.map(|extent| (extent - 1) / 2);
        let ([start, _], loops) = self.at(middle, |_| Pick::First)?;
        let mut found = Footprint {
            writes: self.writes,
            samples: SmallVec::new(),
            inner_moves: SmallVec::new(),
            strides: [[0; MAX_DEPTH]; 2],
        };
        for dimension in (0..MAX_DEPTH).filter(|&dimension| extents[dimension] > 1) {
            let mut next = middle;
            next[dimension] += 1;
            let same = self.at(next, |depth| Pick::Counter(loops[depth].0))?.0[0];
            found.strides[0][dimension] = same.wrapping_sub(start);
            found.strides[1][dimension] = self.at(next, |_| Pick::First)?.0[0].wrapping_sub(start);
        }
        let moving = (0..MAX_DEPTH).map(|d| u64::from(extents[d] > 1) << d).sum::<u64>();
        let corners = (0..=moving).filter(|bits| bits & !moving == 0);
        let corners = corners.map(|bits| from_fn(|d| (bits >> d & 1) * (extents[d] - 1)));
        for corner in corners {
            self.sample_corners(corner, loops.len(), &mut found)?;
        }
        let inside = INSIDE.map(|at| from_fn(|d| (extents[d] - 1) / 16 * at[d]));
        for position in inside.into_iter().chain([middle]) {
            found.samples.push((position, self.at(position, |_| Pick::Second)?.0[0]));
        }
        Some(found)
    }

    /// Adds the corners of what the iteration at `position` uses, inside `depth` serial loops.
    fn sample_corners(
        &self,
        position: Position,
        depth: usize,
        found: &mut Footprint,
    ) -> Option<()> {
        let mut note = |step: i64, count: u64| {
            if count > 1 && !found.inner_moves.contains(&(step, count - 1)) {
                found.inner_moves.push((step, count - 1));
            }
        };
        for bits in 0..1usize << depth {
            let end = |level: usize| if bits >> level & 1 == 1 { Pick::Last } else { Pick::First };
            let ([first, last], loops) = self.at(position, end)?;
            found.samples.push((position, first));
            if last > first {
                found.samples.push((position, last));
                note(1, last.abs_diff(first).saturating_add(1));
            }
            for moved in (0..depth).filter(|level| bits >> level & 1 == 0) {
                let pick = |level| if level == moved { Pick::Second } else { end(level) };
                note(self.at(position, pick)?.0[0].wrapping_sub(first), loops[moved].1);
            }
        }
        Some(())
    }
}
