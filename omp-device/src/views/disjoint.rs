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

use crate::abi::MAX_DEPTH;
use crate::iterations::index_math::Term;
use crate::iterations::iteration::{Iteration, Position};
use crate::iterations::nest::{Loops, Nest};
use crate::machine::fail::fail;

/// `base + Σ strides[d] * position[d]`, for positions below `extents` in a nest of `DEPTH` loops.
#[derive(Clone, Copy, Debug)]
pub struct Affine<const DEPTH: usize> {
    base: usize,
    strides: Strides,
    extents: Position,
}

/// How far an index moves with a step of each loop. They wrap, so a large one goes backwards.
pub(crate) type Strides = [usize; MAX_DEPTH];

/// More than any array has elements, and far from overflow.
pub(crate) const FAR: u64 = 1 << 62;

/// The most combinations of steps that the exact proof tries.
const MOST_TRIES: i128 = 1 << 26;

/// Runs `$body` for each `$loop` below `DEPTH`, in straight-line code. A team proves its inner loops'
/// indices on the GPU, where the proof folds away only if it has no loop of its own.
macro_rules! for_each_loop {
    (|$loop:ident| $body:block) => { for_each_loop!(@ $loop $body 0 1 2 3 4 5) };
    (@ $loop:ident $body:block $($number:literal)*) => {
        $(if const { $number < DEPTH } {
            let $loop: usize = $number;
            $body
        })*
    };
}

impl<const DEPTH: usize> Affine<DEPTH> {
    /// The index that is `base` at the first position, and has the `stride` of each position next to it.
    #[inline(always)]
    fn new<L: Loops>(
        nest: &Nest<L>,
        base: usize,
        stride: impl Fn(usize, Position) -> usize,
    ) -> Self {
        const { assert!(L::DEPTH == DEPTH) };
        let [a, b, c, d, e, f] = L::gather(
            #[inline(always)]
            |depth| {
                let mut position = [0; MAX_DEPTH];
                position[depth] = 1;
                stride(depth, position) as u64
            },
        );
        let strides = [a as _, b as _, c as _, d as _, e as _, f as _];
        Self { base, strides, extents: nest.0.extents() }
    }

    /// Measures `formula`, which is affine in the counters of `nest`.
    #[inline(always)]
    pub fn of<L: Loops>(nest: &Nest<L>, formula: impl Fn(L::Counters) -> Term) -> Self {
        let base = formula(nest.0.counters([0; MAX_DEPTH]));
        Self::new(nest, base.0, |_, next| (formula(nest.0.counters(next)) - base).0)
    }

    /// Measures an index of the user's, which may or may not be affine. It is evaluated only for
    /// iterations that exist.
    #[inline(always)]
    pub fn guess<L: Loops>(nest: &Nest<L>, index: impl Fn(L::Integers) -> usize) -> Self {
        let at = |position| if nest.trips() == 0 { 0 } else { index(nest.0.integers(position)) };
        let base = at([0; MAX_DEPTH]);
        Self::new(nest, base, |depth, next| match nest.0.extents()[depth] {
            0 | 1 => 0,
            _ => at(next).wrapping_sub(base),
        })
    }

    /// The index of `iteration`.
    #[inline(always)]
    pub fn at(&self, iteration: Iteration<'_>) -> Term {
        Wrapping(along(self.base, self.strides, iteration.position))
    }

    /// The size of each loop's stride and its number of steps, or `None` if it takes no step.
    #[inline(always)]
    fn step(&self, dimension: usize) -> Option<(u64, u64)> {
        let extent = self.extents[dimension];
        (extent > 1).then(|| (size(self.strides[dimension]), extent - 1))
    }

    /// The length that runs of `width` cover over the loops that `chosen` accepts, if no two
    /// overlap. Each stride must clear all that the smaller ones reach.
    #[inline(always)]
    fn span(&self, width: u64, chosen: impl Fn(u64) -> bool) -> Option<u64> {
        let step = |dimension| self.step(dimension).filter(|&(stride, _)| chosen(stride));
        let extend =
            |span: u64, (stride, steps): (u64, u64)| stride.checked_mul(steps)?.checked_add(span);
        let mut span = width;
        for_each_loop!(|own| {
            if let Some((stride, steps)) = step(own) {
                let mut smaller = width;
                for_each_loop!(|other| {
                    if let Some((its, steps)) = step(other)
                        && (its < stride || its == stride && other < own)
                    {
                        smaller = extend(smaller, (its, steps))?;
                    }
                });
                span = extend(span, (stride, steps)).filter(|_| stride >= smaller)?;
            }
        });
        (span <= 2 * FAR).then_some(span)
    }

    /// The smallest stride that `chosen` accepts, or [`FAR`].
    #[inline(always)]
    fn least_stride(&self, chosen: impl Fn(u64) -> bool) -> u64 {
        let mut least = FAR;
        for_each_loop!(|dimension| {
            if let Some((stride, _)) = self.step(dimension).filter(|&(stride, _)| chosen(stride)) {
                least = least.min(stride);
            }
        });
        least
    }

    #[inline(always)]
    #[track_caller]
    fn require(&self, disjoint: bool, name: &'static str) {
        let [a, b, c, d, e, f] = self.extents;
        if !disjoint && a != 0 && b != 0 && c != 0 && d != 0 && e != 0 && f != 0 {
            let pattern = "two iterations would write the same part of `$n`: its strides overlap";
            fail(pattern, name, [0; 3]);
        }
    }

    /// Whether every iteration plainly has an index of its own.
    #[inline(always)]
    pub fn has_own_elements(&self) -> bool {
        self.span(1, |_| true).is_some()
    }

    /// Panics unless it has.
    #[inline(always)]
    #[track_caller]
    pub fn require_own_elements(&self, name: &'static str) {
        self.require(self.has_own_elements(), name);
    }

    /// The same, but also accepts strides that interleave, as in `2 * i + 3 * j`. Only the host can
    /// afford this.
    #[inline(always)]
    #[track_caller]
    pub fn require_distinct_elements(&self, name: &'static str) {
        self.require(self.has_own_elements() || self.never_meets(), name);
    }

    /// Whether no steps along the loops, other than none at all, cancel out.
    #[cold]
    fn never_meets(&self) -> bool {
        let step = |dimension| self.step(dimension).unwrap_or((1, 0));
        let mut loops: [_; MAX_DEPTH] = std::array::from_fn(|dimension| {
            let (stride, steps) = step(dimension);
            (i128::from(stride), i128::from(steps))
        });
        loops.sort_unstable_by_key(|&(_, steps)| steps);
        // The two longest loops are solved for, and the others' steps are tried.
        let [others @ .., (b, b_steps), (c, c_steps)] = loops;
        let reach =
            loops.iter().map(|(stride, steps)| stride * steps).fold(0, i128::saturating_add);
        let tries = others.iter().map(|(_, steps)| 2 * steps + 1).fold(1, i128::saturating_mul);
        if loops.iter().any(|&(stride, _)| stride == 0) || reach > FAR.into() || tries > MOST_TRIES
        {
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
        // The middle one of the combinations takes no step, and the later ones mirror the earlier.
        let distance = |mut combination: i128| {
            let mut moved = |(stride, steps): (i128, i128)| {
                let taken = combination % (2 * steps + 1) - steps;
                combination /= 2 * steps + 1;
                stride * taken
            };
            others.into_iter().map(&mut moved).sum()
        };
        (y_period > b_steps || z_period > c_steps) && !(0..tries / 2).map(distance).any(cancels)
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
        let period = size(period.0).max(1);
        let (low, high) = (|stride| stride < period, |stride| stride >= period);
        let width = self.least_stride(low).min(period);
        let block = self.least_stride(high);
        let apart = self.span(width, low).is_some() && self.span(block, high).is_some();
        self.require(apart, name);
        let mut columns = Columns {
            origin: self.base,
            first_column: 0,
            low: [0; MAX_DEPTH],
            high: [0; MAX_DEPTH],
            period,
            width,
            block,
        };
        for_each_loop!(|dimension| {
            let stride = self.strides[dimension];
            if high(size(stride)) {
                columns.high[dimension] = stride;
            } else {
                columns.low[dimension] = stride;
                // A block starts at its lowest column, even if the loop runs backwards.
                let steps = self.extents[dimension].saturating_sub(1) as usize;
                let back = ((stride as isize).min(0) as usize).wrapping_mul(steps);
                columns.origin = columns.origin.wrapping_add(back);
                columns.first_column = columns.first_column.wrapping_sub(back);
            }
        });
        columns
    }

    /// Whether each loop has a subscript among `subscripts` that it alone moves.
    #[inline(always)]
    pub fn have_own_subscripts(subscripts: &[Self]) -> bool {
        let mut are_own = true;
        for_each_loop!(|dimension| {
            let mut pinned = subscripts[0].step(dimension).is_none();
            for subscript in subscripts {
                let mut is_alone = true;
                for_each_loop!(|other| {
                    let moves = subscript.step(other).is_some_and(|(stride, _)| stride != 0);
                    is_alone &= moves == (other == dimension);
                });
                // With one loop that moves it, this is all that `span` would ask.
                let reach = |(stride, steps): (u64, u64)| stride.checked_mul(steps);
                let reach = subscript.step(dimension).and_then(reach);
                pinned |= is_alone && reach.is_some_and(|reach| reach < 2 * FAR);
            }
            are_own &= pinned;
        });
        are_own
    }

    /// Panics unless it has.
    #[inline(always)]
    #[track_caller]
    pub fn require_own_subscripts(subscripts: &[Self], name: &'static str) {
        subscripts[0].require(Self::have_own_subscripts(subscripts), name);
    }

    /// The runs of `width` elements that start at this index.
    #[inline(always)]
    pub fn runs(&self, width: usize) -> Reach {
        let Self { base, strides, extents } = *self;
        Reach { start: Affine { base, strides, extents }, width }
    }
}

/// The runs of neighbouring elements that a kernel uses, one in each iteration.
#[derive(Clone, Copy)]
pub struct Reach {
    start: Affine<MAX_DEPTH>,
    width: usize,
}

impl Reach {
    /// The indices that they reach during the iterations `part` of a single loop, or during all
    /// iterations. `None` if they might wrap around.
    pub fn indices(&self, part: Option<Range<u64>>) -> Option<Range<i128>> {
        let Affine { base, strides, extents } = self.start;
        let mut low = base as isize as i128;
        let mut high = low + self.width.min(FAR as usize) as i128;
        let dimensions = strides.into_iter().zip(extents).enumerate();
        for (dimension, (stride, extent)) in dimensions.filter(|(_, (stride, _))| *stride != 0) {
            let positions = part.clone().filter(|_| dimension == 0).unwrap_or(0..extent);
            let [first, last] = [positions.start, positions.end.saturating_sub(1)]
                .map(|position| stride as isize as i128 * i128::from(position));
            low += first.min(last);
            high += first.max(last);
        }
        (low >= -i128::from(FAR) && high <= 2 * i128::from(FAR)).then_some(low..high)
    }

    /// Whether they leave no gap between the iterations.
    pub fn are_dense(&self) -> bool {
        let (trips, width) = (self.start.extents.iter().product::<u64>(), self.width as u64);
        self.start.span(width, |_| true).is_some_and(|span| Some(span) == trips.checked_mul(width))
    }
}

/// How [`Affine::own_columns`] divides an array.
#[derive(Clone, Copy)]
pub struct Columns {
    origin: usize,
    first_column: usize,
    low: Strides,
    high: Strides,
    pub(crate) period: u64,
    pub(crate) width: u64,
    pub(crate) block: u64,
}

impl Columns {
    /// Where the block of the iteration at `position` starts, and its column within it.
    #[inline(always)]
    pub(crate) fn locate(&self, position: Position) -> (usize, usize) {
        (along(self.origin, self.high, position), along(self.first_column, self.low, position))
    }
}

/// How far `stride` moves an index, in either direction.
#[inline(always)]
fn size(stride: usize) -> u64 {
    (stride as isize).unsigned_abs() as u64
}

/// `start + Σ strides[d] * position[d]`.
#[inline(always)]
pub(crate) fn along(start: usize, strides: Strides, position: Position) -> usize {
    macro_rules! sum {
        ($($depth:literal)*) => {
            start $(.wrapping_add(strides[$depth].wrapping_mul(position[$depth] as usize)))*
        };
    }
    sum!(0 1 2 3 4 5)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn the_proofs_agree_with_listing_every_index() {
        let (mut state, mut apart) = (1u64, 0);
        let mut below = |limit: u64| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
            (state >> 33) % limit
        };
        for _ in 0..20_000 {
            let (depth, most) = (below(6) as usize, 8 << below(6));
            let extents = std::array::from_fn(|at| if at > depth { 1 } else { 1 + below(4) });
            let strides = [(); 6].map(|()| below(2 * most).wrapping_sub(most) as usize);
            let affine = Affine::<MAX_DEPTH> { base: 0, strides, extents };
            let trips = extents.iter().product();
            let position =
                |mut number: u64| extents.map(|extent| (number % extent, number /= extent).0);
            let indices =
                HashSet::<_>::from_iter((0..trips).map(|at| along(0, strides, position(at))));
            let are_apart = indices.len() as u64 == trips;
            assert_eq!(affine.never_meets(), are_apart, "{affine:?}");
            assert!(are_apart || !affine.has_own_elements(), "{affine:?}");
            apart += usize::from(are_apart && !affine.has_own_elements());
        }
        assert!(apart > 1000);
    }
}
