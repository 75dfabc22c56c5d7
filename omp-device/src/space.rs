//! The iterations of a loop, with random access: what `zip`, `chunks` and the rest become.

use std::num::Wrapping;
use std::ops::{Range, RangeInclusive};

use crate::fault::fail;
use crate::formula::Term;
use crate::kernel::Iteration;
use crate::number::Int;

mod adaptors;
mod elements;
mod nest;

pub use adaptors::Adapt;
pub(crate) use elements::resolve;
pub use elements::{Base, Direct, Elements};
pub use nest::{Nest, Unit};

/// A sequence whose items can be made in any order.
///
/// # Safety
/// Items at different positions share no mutable memory, and the counters are affine in the
/// position.
pub unsafe trait Space: Copy {
    /// What the loop's pattern binds.
    type Item<'k>;
    /// The item's shape, with each integer as a [`Term`] and each element as its index.
    type Counters: Copy;
    /// The item's shape, with its integers as they are and each element as `()`.
    type Integers;
    /// Whether neighbouring positions are neighbours in memory.
    const CONTIGUOUS: bool = false;
    /// Whether this stands for a loop in the source.
    const PRESENT: bool = true;

    /// How many items there are.
    fn count(&self) -> u64;

    /// The item at `position`.
    ///
    /// # Safety
    /// `position` is below the count, and is not asked for twice.
    unsafe fn item<'k>(&self, position: u64, iteration: Iteration<'k>) -> Self::Item<'k>;

    /// The counters at `position`.
    fn counters(&self, position: u64) -> Self::Counters;

    /// The integers at `position`.
    fn integers(&self, position: u64) -> Self::Integers;

    /// The bits of `mask` in the first item's counters, if they all agree.
    fn phase(&self, _mask: u64) -> Option<u64> {
        None
    }

    /// The space moved back by its [`phase`](Self::phase), in a way that the optimiser can see.
    #[inline(always)]
    fn aligned(self, _mask: u64) -> Self {
        self
    }

    /// Whether some item lies on the stack of a GPU thread: to read, and to write.
    #[inline(always)]
    fn on_stack(&self) -> (bool, bool) {
        (false, false)
    }
}

/// Consecutive integers.
#[derive(Clone, Copy, Default)]
pub struct Count<I> {
    start: I,
    count: u64,
}

// SAFETY: items are plain integers, and the counter is `start + position`.
unsafe impl<I: Int> Space for Count<I> {
    type Item<'k> = I;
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

/// The most iterations in a loop, which leaves room to step past the end without overflow.
pub(crate) const MAX_TRIPS: u64 = 1 << 62;

#[inline(always)]
#[track_caller]
pub(crate) fn checked_trips(trips: Option<u64>) -> u64 {
    match trips {
        Some(trips @ ..=MAX_TRIPS) => trips,
        _ => fail("a parallel loop can have at most 2^62 iterations", "", [0; 3]),
    }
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
