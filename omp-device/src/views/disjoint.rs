//! Indices that are affine in a loop's position, and the proof that iterations do not collide.
//!
//! Each loop moves the index by its stride at each step. Take the loops in the order of their strides,
//! smallest first, and keep the length that the loops so far can cover: at first one element, or one
//! row. If the next stride is at least that length, each of its steps jumps over all that the smaller
//! loops reach, so no two positions meet. That is why no two numbers have the same decimal digits.
//!
//! For `a[y * n + x]` with `x` in `0..w`, the inner loop covers `w` elements, so the proof needs
//! `n >= w`. Strides that interleave fail this test and may still be apart; the host then solves for a
//! collision with Euclid's algorithm.
//!
//! The proof is about the [`Affine`] that was measured, not about the user's expression. What ties
//! the two together is the check at each access, in [`own_part`](super::own_part).

use std::num::Wrapping;
use std::ops::Range;

use num_integer::Integer;

use crate::iterations::index_math::Term;
use crate::iterations::iteration::Iteration;
use crate::iterations::nest::Nest;
use crate::iterations::space::Space;
use crate::machine::fail::fail;

/// `base + Σ strides[d] * position[d]`, for positions below `extents`.
#[derive(Clone, Copy, Debug)]
pub struct Affine {
    base: usize,
    strides: [isize; 3],
    extents: [u64; 3],
}

/// More than any array has elements, and far from overflow.
pub(crate) const FAR: u64 = 1 << 62;

impl Affine {
    /// Measures `formula`, which is affine in the counters of `nest`.
    #[inline(always)]
    pub fn of<A: Space, B: Space, C: Space>(
        nest: &Nest<A, B, C>,
        formula: impl Fn((A::Counters, B::Counters, C::Counters)) -> Term,
    ) -> Self {
        let base = formula(nest.counters([0; 3]));
        let stride = |position| (formula(nest.counters(position)) - base).0 as isize;
        let strides = [stride([1, 0, 0]), stride([0, 1, 0]), stride([0, 0, 1])];
        Self { base: base.0, strides, extents: nest.extents() }
    }

    /// Measures an index of the user's, which may or may not be affine. It is evaluated only for
    /// iterations that exist.
    #[inline(always)]
    pub fn guess<A: Space, B: Space, C: Space>(
        nest: &Nest<A, B, C>,
        index: impl Fn((A::Integers, B::Integers, C::Integers)) -> usize,
    ) -> Self {
        let extents @ [a, b, c] = nest.extents();
        let at = |position| if nest.trips() == 0 { 0 } else { index(nest.integers(position)) };
        let base = at([0; 3]);
        let stride = |extent, position| match extent {
            0 | 1 => 0,
            _ => at(position).wrapping_sub(base) as isize,
        };
        let strides = [stride(a, [1, 0, 0]), stride(b, [0, 1, 0]), stride(c, [0, 0, 1])];
        Self { base, strides, extents }
    }

    /// The index of `iteration`.
    #[inline(always)]
    pub fn at(&self, iteration: Iteration<'_>) -> Term {
        Wrapping(along(self.base, self.strides.map(isize::cast_unsigned), iteration.position))
    }

    /// The size of each loop's stride and its number of steps, or `None` if it takes no step.
    #[inline(always)]
    fn step(&self, dimension: usize) -> Option<(u64, u64)> {
        let extent = self.extents[dimension];
        (extent > 1).then(|| (self.strides[dimension].unsigned_abs() as u64, extent - 1))
    }

    /// The length that runs of `width` cover over the loops that `chosen` accepts, if no two
    /// overlap. Each stride must clear all that the smaller ones reach.
    #[inline(always)]
    fn span(&self, width: u64, chosen: impl Fn(u64) -> bool) -> Option<u64> {
        let step = |dimension| self.step(dimension).filter(|&(stride, _)| chosen(stride));
        let ordered = |a, b| if a <= b { (a, b) } else { (b, a) };
        let (a, b) = ordered(step(0), step(1));
        let (b, c) = ordered(b, step(2));
        let (a, b) = ordered(a, b);
        let extend = |span: u64, step: Option<(u64, u64)>| match step {
            None => Some(span),
            Some((stride, _)) if stride < span => None,
            Some((stride, steps)) => stride.checked_mul(steps)?.checked_add(span),
        };
        extend(extend(extend(width, a)?, b)?, c).filter(|&span| span <= 2 * FAR)
    }

    /// The smallest stride that `chosen` accepts, or [`FAR`].
    #[inline(always)]
    fn least_stride(&self, chosen: impl Fn(u64) -> bool) -> u64 {
        let stride = |dimension| match self.step(dimension) {
            Some((stride, _)) if chosen(stride) => stride,
            _ => FAR,
        };
        stride(0).min(stride(1)).min(stride(2))
    }

    #[inline(always)]
    #[track_caller]
    fn require(&self, disjoint: bool, name: &'static str) {
        let [a, b, c] = self.extents;
        if !disjoint && a != 0 && b != 0 && c != 0 {
            let pattern = "two iterations would write the same part of `$n`: its strides overlap";
            fail(pattern, name, [0; 3]);
        }
    }

    /// Panics unless every iteration has an index of its own.
    #[inline(always)]
    #[track_caller]
    pub fn require_own_elements(&self, name: &'static str) {
        self.require(self.span(1, |_| true).is_some(), name);
    }

    /// The same, but also accepts strides that interleave, as in `2 * i + 3 * j`. Only the host can
    /// afford this.
    #[inline(always)]
    #[track_caller]
    pub fn require_distinct_elements(&self, name: &'static str) {
        self.require(self.span(1, |_| true).is_some() || self.never_meets(), name);
    }

    /// Whether no steps along the loops, other than none at all, cancel out.
    #[cold]
    fn never_meets(&self) -> bool {
        let step = |dimension| self.step(dimension).unwrap_or((1, 0));
        let mut loops = [0, 1, 2].map(step).map(|(stride, steps)| (stride as i128, steps as i128));
        loops.sort_unstable_by_key(|&(_, steps)| steps);
        let [(a, a_steps), (b, b_steps), (c, c_steps)] = loops;
        let reach: i128 = loops.iter().map(|(stride, steps)| stride * steps).sum();
        if a == 0 || b == 0 || c == 0 || reach > FAR.into() {
            return false;
        }
        // The solutions of `b y + c z = gcd` are `c / gcd` apart in `y`, and `b / gcd` in `z`.
        let bezout = b.extended_gcd(&c);
        let (y_period, z_period) = (c / bezout.gcd, b / bezout.gcd);
        let cancels = |distance: i128| {
            let y = distance / bezout.gcd % y_period * bezout.x % y_period;
            let z = (distance - b * y) / c;
            let least = Integer::div_ceil(&(-b_steps - y), &y_period)
                .max(Integer::div_ceil(&(z - c_steps), &z_period));
            let most = (b_steps - y).div_euclid(y_period).min((z + c_steps).div_euclid(z_period));
            distance % bezout.gcd == 0 && least <= most
        };
        (y_period > b_steps || z_period > c_steps) && !(1..=a_steps).any(|x| cancels(a * x))
    }

    /// The length of the longest rows that start at this index and do not overlap. If that is 0,
    /// the loop is still right as long as it uses no element.
    #[inline(always)]
    #[track_caller]
    pub fn own_rows(&self, name: &'static str) -> usize {
        let width = self.least_stride(|_| true);
        self.require(self.span(width, |_| true).is_some(), name);
        width as usize
    }

    /// Gives every iteration a column: runs that start at this index and repeat every `period`.
    /// Loops whose stride reaches the period choose a block, inside which the column stays. A run
    /// ends with its period, so the last tile of a row may be narrow.
    #[inline(always)]
    #[track_caller]
    pub fn own_columns(&self, period: Term, name: &'static str) -> Columns {
        let period = ((period.0 as isize).unsigned_abs() as u64).max(1);
        let (low, high) = (|stride| stride < period, |stride| stride >= period);
        let width = self.least_stride(low).min(period);
        let block = self.least_stride(high);
        let apart = self.span(width, low).is_some() && self.span(block, high).is_some();
        self.require(apart, name);
        let mut columns = Columns {
            origin: self.base,
            first_column: 0,
            low: [0; 3],
            high: [0; 3],
            period,
            width,
            block,
        };
        for dimension in 0..3 {
            let stride = self.strides[dimension];
            if high(stride.unsigned_abs() as u64) {
                columns.high[dimension] = stride as usize;
            } else {
                columns.low[dimension] = stride as usize;
                // A block starts at its lowest column, even if the loop runs backwards.
                let steps = self.extents[dimension].saturating_sub(1) as usize;
                let back = (stride.min(0) as usize).wrapping_mul(steps);
                columns.origin = columns.origin.wrapping_add(back);
                columns.first_column = columns.first_column.wrapping_sub(back);
            }
        }
        columns
    }

    /// Panics unless each loop has a subscript among `subscripts` that it alone moves.
    #[inline(always)]
    #[track_caller]
    pub fn require_own_subscripts(subscripts: &[Affine], name: &'static str) {
        for dimension in 0..3 {
            let mut pinned = subscripts[0].step(dimension).is_none();
            for subscript in subscripts {
                let moves = |d| subscript.step(d).is_some_and(|(stride, _)| stride != 0);
                let alone = !moves((dimension + 1) % 3) && !moves((dimension + 2) % 3);
                pinned |= moves(dimension) && alone && subscript.span(1, |s| s != 0).is_some();
            }
            subscripts[0].require(pinned, name);
        }
    }

    /// The indices that runs of `width` reach during the iterations `part` of a single loop, or
    /// during all of them. `None` if they might wrap around.
    pub fn reach(&self, width: usize, part: Option<Range<u64>>) -> Option<Range<i128>> {
        let mut low = self.base as isize as i128;
        let mut high = low + width.min(FAR as usize) as i128;
        for (dimension, (&stride, &extent)) in self.strides.iter().zip(&self.extents).enumerate() {
            let positions = part.clone().filter(|_| dimension == 2).unwrap_or(0..extent);
            let first = stride as i128 * i128::from(positions.start);
            let last = stride as i128 * i128::from(positions.end.saturating_sub(1));
            low += first.min(last);
            high += first.max(last);
        }
        (low >= -i128::from(FAR) && high <= 2 * i128::from(FAR)).then_some(low..high)
    }

    /// Whether runs of `width` leave no gap between the iterations.
    pub fn is_dense(&self, width: usize) -> bool {
        let trips = self.extents.iter().product::<u64>();
        self.span(width as u64, |_| true)
            .is_some_and(|span| Some(span) == trips.checked_mul(width as u64))
    }
}

/// How [`Affine::own_columns`] divides an array.
#[derive(Clone, Copy)]
pub struct Columns {
    origin: usize,
    first_column: usize,
    low: [usize; 3],
    high: [usize; 3],
    pub(crate) period: u64,
    pub(crate) width: u64,
    pub(crate) block: u64,
}

impl Columns {
    /// Where the block of the iteration at `position` starts, and its column within it.
    #[inline(always)]
    pub(crate) fn locate(&self, position: [u64; 3]) -> (usize, usize) {
        (along(self.origin, self.high, position), along(self.first_column, self.low, position))
    }
}

/// `start + Σ strides[d] * position[d]`.
#[inline(always)]
pub(crate) fn along(start: usize, [a, b, c]: [usize; 3], position: [u64; 3]) -> usize {
    start
        .wrapping_add(a.wrapping_mul(position[0] as usize))
        .wrapping_add(b.wrapping_mul(position[1] as usize))
        .wrapping_add(c.wrapping_mul(position[2] as usize))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn the_exact_proof_agrees_with_listing_every_index() {
        for case in 0..9u64.pow(3) * 27 {
            let digit = |place: u32, radix: u64, unit: u64| case / unit / radix.pow(place) % radix;
            let strides =
                [0, 1, 2].map(|place| digit(place, 9, 1) as isize * 2 - 7 + place as isize);
            let extents @ [a, b, c] =
                [0, 1, 2].map(|place| [1, 2, 5][digit(place, 3, 729) as usize]);
            let index =
                |n| along(0, strides.map(isize::cast_unsigned), [n / c / b, n / c % b, n % c]);
            let indices: HashSet<_> = (0..a * b * c).map(index).collect();
            let affine = Affine { base: 0, strides, extents };
            assert_eq!(affine.never_meets(), indices.len() as u64 == a * b * c, "{affine:?}");
        }
    }
}
