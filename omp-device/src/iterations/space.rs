//! The iterations of a loop, with random access: what `zip`, `chunks` and the rest become.

use super::iteration::Iteration;
use crate::machine::fail::fail;
use crate::value::sealed::Trusted;

/// What a loop's pattern binds during an iteration `'k`. An associated type with that parameter
/// would need the elements to be `'static`; here `Implied` says that they outlive it.
pub trait Yields<'k, Implied = &'k Self> {
    /// The item.
    type Item;
}

/// The item of `S`.
pub type Item<'k, S> = <S as Yields<'k>>::Item;

/// A sequence whose items can be made in any order.
///
/// # Safety
/// Items at different positions share no mutable memory, and the counters are affine in the
/// position.
pub unsafe trait Space: for<'k> Yields<'k> + Copy + Trusted {
    /// The item's shape, with each integer as a `Term` and each element as its index.
    type Counters: Copy;
    /// The item's shape, with its integers as they are and each element as `()`.
    type Integers;
    /// Whether neighbouring positions are neighbours in memory.
    const CONTIGUOUS: bool = false;

    /// How many items there are.
    fn count(&self) -> u64;

    /// The item at `position`.
    ///
    /// # Safety
    /// `position` is below the count, and is not asked for twice.
    unsafe fn item<'k>(&self, position: u64, iteration: Iteration<'k>) -> Item<'k, Self>;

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
