//! Ranges of integers as spaces.

use std::num::Wrapping;
use std::ops::{Range, RangeInclusive};

use super::index_math::Term;
use super::iteration::Iteration;
use super::space::{Space, Yields, checked_trips};
use crate::value::Int;
use crate::value::sealed::trusted;
use crate::verdicts;

/// Consecutive integers.
#[derive(Clone, Copy, Default)]
pub struct Count<I> {
    start: I,
    count: u64,
}

impl<I> Yields<'_> for Count<I> {
    type Item = I;
}

// SAFETY: items are plain integers, and the counter is `start + position`.
unsafe impl<I: Int> Space for Count<I> {
    type Counters = Term;
    type Integers = I;
    const CONTIGUOUS: bool = true;

    #[inline(always)]
    fn count(&self) -> u64 {
        self.count
    }

    #[inline(always)]
    unsafe fn item(&self, position: u64, _: Iteration<'_>) -> I {
        self.start.plus(position)
    }

    #[inline(always)]
    fn integers(&self, position: u64) -> Self::Integers {
        self.start.plus(position)
    }

    #[inline(always)]
    fn counters(&self, position: u64) -> Term {
        Wrapping(self.start.as_u64().wrapping_add(position) as usize)
    }

    fn phase(&self, mask: u64) -> Option<u64> {
        Some(self.start.as_u64() & mask)
    }

    #[inline(always)]
    fn aligned(self, mask: u64) -> Self {
        Self { start: self.start.without(mask), ..self }
    }
}

/// A range of integers with both ends, which a parallel loop can run over.
#[diagnostic::on_unimplemented(
    message = "a parallel loop cannot run over a `{Self}`",
    note = "loop over an integer range, or over `iter`, `iter_mut`, `windows` or `chunks` of a slice",
    note = "or keep this loop on the host with `#[host]`"
)]
pub trait IntRange {
    #[doc(hidden)]
    type Int: Int;
    #[doc(hidden)]
    #[track_caller]
    fn space(&self) -> Count<Self::Int>;
    crate::opens_verdicts!();
}

#[diagnostic::do_not_recommend]
impl<I: Int> IntRange for Range<I> {
    type Int = I;

    #[inline(always)]
    fn space(&self) -> Count<I> {
        let count = checked_trips(self.start.distance(self.end.max(self.start)));
        Count { start: self.start, count }
    }
}

#[diagnostic::do_not_recommend]
impl<I: Int> IntRange for RangeInclusive<I> {
    type Int = I;

    #[inline(always)]
    fn space(&self) -> Count<I> {
        let start = *self.start();
        if self.is_empty() {
            return Count { start, count: 0 };
        }
        let count = checked_trips(start.distance(*self.end()).and_then(|n| n.checked_add(1)));
        Count { start, count }
    }
}

/// The first and the last integer of all the ranges so far.
pub struct Hull<I>(Option<(I, I)>);

impl<I: Int> Hull<I> {
    /// That of no ranges.
    pub const EMPTY: Self = Self(None);

    /// Adds `range`.
    #[inline(always)]
    #[track_caller]
    pub fn cover(&mut self, range: &impl IntRange<Int = I>) {
        let Count { start, count } = range.space();
        if let Some(steps) = count.checked_sub(1) {
            let (first, last) = self.0.unwrap_or((start, start));
            self.0 = Some((first.min(start), last.max(start.plus(steps))));
        }
    }

    /// The least range that holds them all.
    #[inline(always)]
    pub fn range(self) -> RangeInclusive<I> {
        let (first, last) = self.0.unwrap_or((I::default().plus(1), I::default()));
        first..=last
    }
}

/// What a loop runs over, if that has to be a range.
pub struct Counted<'a, R>(pub &'a R);

verdicts! {
    [R] Counted<'_, R>, R [R: IntRange] |range| -> Count<R::Int> { range.0.space() }
}

trusted!([I] Count<I>);
