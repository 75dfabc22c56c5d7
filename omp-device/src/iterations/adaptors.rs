//! The iterator adaptors that a parallel loop accepts.

use std::num::Wrapping;

use super::index_math::Term;
use super::iteration::Iteration;
use super::slices::{Base, Elements};
use super::space::{Item, Space, Yields};
use crate::machine::fail::fail;
use crate::value::sealed::trusted;

/// The adaptors, under the names that `Iterator` gives them.
pub trait Adapt: Space {
    /// See [`Iterator::zip`].
    #[inline(always)]
    fn zip<B: Space>(self, other: B) -> Zip<Self, B> {
        Zip(self, other)
    }

    /// See [`Iterator::enumerate`].
    #[inline(always)]
    fn enumerate(self) -> Enumerate<Self> {
        Enumerate(self)
    }

    /// See [`Iterator::copied`].
    #[inline(always)]
    fn copied(self) -> Copied<Self> {
        Copied(self)
    }

    /// See [`Iterator::step_by`].
    #[inline(always)]
    #[track_caller]
    fn step_by(self, step: usize) -> Stride<Self> {
        if step == 0 {
            fail("`step_by` needs a step above zero", "", [0; 3]);
        }
        Stride {
            inner: self,
            first: 0,
            step: step as u64,
            count: self.count().div_ceil(step as u64),
        }
    }

    /// See [`Iterator::rev`].
    #[inline(always)]
    fn rev(self) -> Stride<Self> {
        Stride {
            inner: self,
            first: self.count().wrapping_sub(1),
            step: u64::MAX,
            count: self.count(),
        }
    }

    /// See [`Iterator::skip`].
    #[inline(always)]
    fn skip(self, n: usize) -> Stride<Self> {
        Stride {
            inner: self,
            first: n as u64,
            step: 1,
            count: self.count().saturating_sub(n as u64),
        }
    }

    /// See [`Iterator::take`].
    #[inline(always)]
    fn take(self, n: usize) -> Stride<Self> {
        Stride { inner: self, first: 0, step: 1, count: self.count().min(n as u64) }
    }
}

impl<S: Space> Adapt for S {}

/// Two spaces in step.
#[derive(Clone, Copy)]
pub struct Zip<A, B>(A, B);

// SAFETY: in each half, items share nothing mutable and the counters are affine.
unsafe impl<A: Space, B: Space> Space for Zip<A, B> {
    type Counters = (A::Counters, B::Counters);
    type Integers = (A::Integers, B::Integers);
    const CONTIGUOUS: bool = A::CONTIGUOUS && B::CONTIGUOUS;

    #[inline(always)]
    fn count(&self) -> u64 {
        self.0.count().min(self.1.count())
    }

    #[inline(always)]
    unsafe fn item<'k>(&self, position: u64, iteration: Iteration<'k>) -> Item<'k, Self> {
        // SAFETY: the position is below both counts.
        unsafe { (self.0.item(position, iteration), self.1.item(position, iteration)) }
    }

    #[inline(always)]
    fn integers(&self, position: u64) -> Self::Integers {
        (self.0.integers(position), self.1.integers(position))
    }

    #[inline(always)]
    fn counters(&self, position: u64) -> Self::Counters {
        (self.0.counters(position), self.1.counters(position))
    }

    fn phase(&self, mask: u64) -> Option<u64> {
        self.0.phase(mask).filter(|&phase| self.1.phase(mask) == Some(phase))
    }

    #[inline(always)]
    fn aligned(self, mask: u64) -> Self {
        Self(self.0.aligned(mask), self.1.aligned(mask))
    }

    #[inline(always)]
    fn on_stack(&self) -> (bool, bool) {
        let (a, b) = (self.0.on_stack(), self.1.on_stack());
        (a.0 | b.0, a.1 | b.1)
    }
}

/// A space with each item's position.
#[derive(Clone, Copy)]
pub struct Enumerate<S>(S);

// SAFETY: the items are the inner space's, and the position is affine in itself.
unsafe impl<S: Space> Space for Enumerate<S> {
    type Counters = (Term, S::Counters);
    type Integers = (usize, S::Integers);
    const CONTIGUOUS: bool = S::CONTIGUOUS;

    #[inline(always)]
    fn count(&self) -> u64 {
        self.0.count()
    }

    #[inline(always)]
    unsafe fn item<'k>(&self, position: u64, iteration: Iteration<'k>) -> Item<'k, Self> {
        // SAFETY: the inner space has the same count, and the position is asked for once.
        (position as usize, unsafe { self.0.item(position, iteration) })
    }

    #[inline(always)]
    fn integers(&self, position: u64) -> Self::Integers {
        (position as usize, self.0.integers(position))
    }

    #[inline(always)]
    fn counters(&self, position: u64) -> Self::Counters {
        (Wrapping(position as usize), self.0.counters(position))
    }

    fn phase(&self, mask: u64) -> Option<u64> {
        self.0.phase(mask).filter(|&phase| phase == 0)
    }

    #[inline(always)]
    fn aligned(self, mask: u64) -> Self {
        Self(self.0.aligned(mask))
    }

    #[inline(always)]
    fn on_stack(&self) -> (bool, bool) {
        self.0.on_stack()
    }
}

/// A space of elements, by value.
#[derive(Clone, Copy)]
pub struct Copied<S>(S);

// SAFETY: the items are copies, and the counters are the inner space's.
unsafe impl<T: Copy, B: Base> Space for Copied<Elements<T, B, false>> {
    type Counters = Term;
    type Integers = ();
    const CONTIGUOUS: bool = true;

    #[inline(always)]
    fn count(&self) -> u64 {
        self.0.count()
    }

    #[inline(always)]
    unsafe fn item<'k>(&self, position: u64, iteration: Iteration<'k>) -> Item<'k, Self> {
        // SAFETY: the inner space has the same count, and the position is asked for once.
        unsafe { *self.0.item(position, iteration) }
    }

    #[inline(always)]
    fn integers(&self, _: u64) {}

    #[inline(always)]
    fn counters(&self, position: u64) -> Term {
        self.0.counters(position)
    }

    fn phase(&self, mask: u64) -> Option<u64> {
        self.0.phase(mask)
    }

    #[inline(always)]
    fn aligned(self, mask: u64) -> Self {
        Self(self.0.aligned(mask))
    }

    #[inline(always)]
    fn on_stack(&self) -> (bool, bool) {
        self.0.on_stack()
    }
}

/// Evenly spaced items of a space, in either direction.
#[derive(Clone, Copy, Default)]
pub struct Stride<S> {
    inner: S,
    first: u64,
    step: u64,
    count: u64,
}

impl<S> Stride<S> {
    #[inline(always)]
    fn inner_position(&self, position: u64) -> u64 {
        self.first.wrapping_add(position.wrapping_mul(self.step))
    }
}

// SAFETY: the step is not zero, so different positions stay different and inside the inner space.
unsafe impl<S: Space> Space for Stride<S> {
    type Counters = S::Counters;
    type Integers = S::Integers;

    #[inline(always)]
    fn count(&self) -> u64 {
        self.count
    }

    #[inline(always)]
    unsafe fn item<'k>(&self, position: u64, iteration: Iteration<'k>) -> Item<'k, Self> {
        // SAFETY: different positions below the count are different positions of the inner space.
        unsafe { self.inner.item(self.inner_position(position), iteration) }
    }

    #[inline(always)]
    fn integers(&self, position: u64) -> Self::Integers {
        self.inner.integers(self.inner_position(position))
    }

    #[inline(always)]
    fn counters(&self, position: u64) -> Self::Counters {
        self.inner.counters(self.inner_position(position))
    }

    #[inline(always)]
    fn on_stack(&self) -> (bool, bool) {
        self.inner.on_stack()
    }
}

impl<'k, A: Space, B: Space> Yields<'k> for Zip<A, B> {
    type Item = (Item<'k, A>, Item<'k, B>);
}

impl<'k, S: Space> Yields<'k> for Enumerate<S> {
    type Item = (usize, Item<'k, S>);
}

impl<T, B> Yields<'_> for Copied<Elements<T, B, false>> {
    type Item = T;
}

impl<'k, S: Space> Yields<'k> for Stride<S> {
    type Item = Item<'k, S>;
}

trusted! {
    [A, B] Zip<A, B>;
    [S] Enumerate<S>;
    [S] Copied<S>;
    [S] Stride<S>;
}
