//! Up to three collapsed loops as one space.

use super::iteration::Iteration;
use super::space::{Space, checked_trips};
use crate::value::sealed::trusted;

/// The counters of the nest of `A`, `B` and `C`.
pub type Counters<A, B, C> =
    (<A as Space>::Counters, <B as Space>::Counters, <C as Space>::Counters);

/// Their items.
pub type Items<'k, A, B, C> =
    (<A as Space>::Item<'k>, <B as Space>::Item<'k>, <C as Space>::Item<'k>);

/// A loop of one iteration, which fills the place of a loop that is not there.
#[derive(Clone, Copy, Default)]
pub struct Unit;

// SAFETY: there is nothing in an item.
unsafe impl Space for Unit {
    type Item<'k> = ();
    type Counters = ();
    type Integers = ();
    const PRESENT: bool = false;

    #[inline(always)]
    fn count(&self) -> u64 {
        1
    }

    #[inline(always)]
    unsafe fn item(&self, _: u64, _: Iteration<'_>) {}

    #[inline(always)]
    fn integers(&self, _: u64) {}

    #[inline(always)]
    fn counters(&self, _: u64) {}
}

/// Three nested loops, the outermost first.
#[derive(Clone, Copy)]
pub struct Nest<A, B, C>(pub(crate) A, pub(crate) B, pub(crate) C);

impl<C: Space> Nest<Unit, Unit, C> {
    /// A single loop.
    #[inline(always)]
    pub fn new(space: C) -> Self {
        Self(Unit, Unit, space)
    }
}

impl<B: Space, C: Space> Nest<Unit, B, C> {
    /// Adds a loop inside. As in serial code, its range is not evaluated if it is never reached.
    /// Only integer ranges have a `Default`, so no `&mut` item can be handed out twice.
    #[inline(always)]
    #[track_caller]
    pub fn collapse<D>(self, inner: impl FnOnce() -> D) -> Nest<B, C, D>
    where
        C: Default,
        D: Space + Default,
    {
        let trips = self.trips();
        let inner = if trips == 0 { D::default() } else { inner() };
        checked_trips(trips.checked_mul(inner.count()));
        Nest(self.1, self.2, inner)
    }
}

impl<A: Space, B: Space, C: Space> Nest<A, B, C> {
    /// Each loop's trip count.
    #[inline(always)]
    pub fn extents(&self) -> [u64; 3] {
        [self.0.count(), self.1.count(), self.2.count()]
    }

    /// The number of iterations.
    #[inline(always)]
    pub fn trips(&self) -> u64 {
        self.0.count().wrapping_mul(self.1.count()).wrapping_mul(self.2.count())
    }

    /// The counters at `position`.
    #[inline(always)]
    pub fn counters(&self, [a, b, c]: [u64; 3]) -> (A::Counters, B::Counters, C::Counters) {
        (self.0.counters(a), self.1.counters(b), self.2.counters(c))
    }

    /// The integers at `position`.
    #[inline(always)]
    pub fn integers(&self, [a, b, c]: [u64; 3]) -> (A::Integers, B::Integers, C::Integers) {
        (self.0.integers(a), self.1.integers(b), self.2.integers(c))
    }

    /// # Safety
    /// As for [`Space::item`].
    #[inline(always)]
    pub(crate) unsafe fn items<'k>(
        &self,
        [a, b, c]: [u64; 3],
        iteration: Iteration<'k>,
    ) -> (A::Item<'k>, B::Item<'k>, C::Item<'k>) {
        // SAFETY: each position is below its loop's count, and the iteration is asked for once.
        // With more than one loop, the items are integers.
        unsafe { (self.0.item(a, iteration), self.1.item(b, iteration), self.2.item(c, iteration)) }
    }

    /// The position of iteration number `flat` in each loop.
    #[inline(always)]
    pub(crate) fn position(&self, flat: u64) -> [u64; 3] {
        Self::split(flat, self.extents())
    }

    /// The digits of `flat` in the mixed radix `extents`.
    #[inline(always)]
    pub(crate) fn split(flat: u64, extents: [u64; 3]) -> [u64; 3] {
        let divide = |n: u64, by: u64| {
            let quotient = n / by.max(1);
            (quotient, n.wrapping_sub(quotient.wrapping_mul(by)))
        };
        let (rest, c) = if B::PRESENT { divide(flat, extents[2]) } else { (0, flat) };
        let (a, b) = if A::PRESENT { divide(rest, extents[1]) } else { (0, rest) };
        [a, b, c]
    }

    /// Visits the positions of iterations `first..end` in order, a row at a time.
    #[inline(always)]
    pub(crate) fn walk(&self, mut first: u64, end: u64, mut visit: impl FnMut([u64; 3])) {
        while first < end {
            let [a, b, start] = self.position(first);
            let run = end.wrapping_sub(first).min(self.2.count().wrapping_sub(start));
            for c in start..start.wrapping_add(run) {
                visit([a, b, c]);
            }
            first = first.wrapping_add(run);
        }
    }

    /// Whether `position` is that of the last iteration.
    #[inline(always)]
    pub(crate) fn is_last(&self, [a, b, c]: [u64; 3]) -> bool {
        let [x, y, z] = self.extents();
        (a.wrapping_add(1) == x) & (b.wrapping_add(1) == y) & (c.wrapping_add(1) == z)
    }
}

trusted!([] Unit);
