//! What a kernel takes from the function around it: values, and the shapes of mapped arrays.

use std::marker::PhantomData;
use std::num::Wrapping;
use std::ops::RangeBounds;

use super::access::Inline;
use super::array::Array;
use super::shape::{Linear, Shape};
use super::subscript::Consecutive;
use crate::iterations::bounds::resolve;
use crate::iterations::index_math::Term;
use crate::iterations::iteration::Iteration;
use crate::iterations::range::Count;
use crate::iterations::slices::{Base, Elements};
use crate::machine::intrinsics::{self, ON_GPU};
use crate::value::sealed::{Trusted, trusted};
use crate::value::{Int, copy};

/// One capture, or a list `(first, rest)` of them.
pub trait Capture: Copy + Trusted {
    /// The size of the largest element of a mapped array.
    const WIDEST: usize = 0;

    /// Runs in every thread of a GPU block before its iterations.
    ///
    /// # Safety
    /// The whole block makes this call.
    #[inline(always)]
    unsafe fn open(&self, _launch: Iteration<'_>) {}

    /// Runs in every thread of a GPU block after them.
    ///
    /// # Safety
    /// The whole block makes this call.
    #[inline(always)]
    unsafe fn close(&self, _launch: Iteration<'_>) {}
}

impl Capture for () {}

impl<A: Capture, B: Capture> Capture for (A, B) {
    const WIDEST: usize = if A::WIDEST > B::WIDEST { A::WIDEST } else { B::WIDEST };

    #[inline(always)]
    unsafe fn open(&self, launch: Iteration<'_>) {
        // SAFETY: the whole block is in this call, and so in both of these.
        unsafe {
            self.0.open(launch);
            self.1.open(launch);
        }
    }

    #[inline(always)]
    unsafe fn close(&self, launch: Iteration<'_>) {
        // SAFETY: the whole block is in this call, and so in both of these.
        unsafe {
            self.0.close(launch);
            self.1.close(launch);
        }
    }
}

/// A copy of a value; with `REFERENCE`, of the value behind a reference.
#[derive(Clone, Copy)]
pub struct Copied<T, const REFERENCE: bool> {
    captured: T,
}

impl<T: Copy, const REFERENCE: bool> Capture for Copied<T, REFERENCE> {}

impl<T: Copy, const REFERENCE: bool> Copied<T, REFERENCE> {
    /// A capture of `captured`.
    pub fn new(captured: T) -> Self {
        Self { captured }
    }

    /// The value, for a formula.
    #[inline(always)]
    pub fn value(&self) -> T {
        self.captured
    }
}

impl<T: Copy, const N: usize, const REFERENCE: bool> Copied<[T; N], REFERENCE> {
    /// The length, for a formula.
    #[inline(always)]
    pub fn length(&self) -> usize {
        N
    }

    /// The same, for a probe.
    pub fn __omp_length(&self) -> Option<usize> {
        Some(N)
    }
}

/// What generated code falls back on for a value whose `len` and `Index` are the user's.
pub trait UnknownLength {
    /// A pitch that asks nothing of tiles.
    #[inline(always)]
    fn __omp_pitch(&self) -> Term {
        Wrapping(0)
    }

    /// No length.
    fn __omp_length(&self) -> Option<usize> {
        None
    }
}

impl<T, const REFERENCE: bool> UnknownLength for Copied<T, REFERENCE> {}

impl<I: Int> Copied<Count<I>, false> {
    /// The range, where the macro could not tell it from a slice.
    pub fn elements<const MUTABLE: bool>(&self, _name: &'static str) -> Count<I> {
        self.captured
    }

    /// The same.
    pub fn items(&self, _name: &'static str) -> Count<I> {
        self.captured
    }
}

impl<T: Copy> Copied<T, false> {
    /// What the body sees.
    #[inline(always)]
    pub fn view<'k>(&'k self, _: Iteration<'k>, _name: &'static str) -> &'k T {
        &self.captured
    }
}

impl<T: Copy> Copied<T, true> {
    /// What the body sees.
    #[inline(always)]
    pub fn view<'k>(&'k self, _: Iteration<'k>, _name: &'static str) -> Inline<&'k T> {
        Inline(&self.captured)
    }
}

/// An array whose address will be in slot `SLOT`.
pub struct Span<T, S, const SLOT: usize, const WRITTEN: bool> {
    pub(crate) shape: S,
    element: PhantomData<*mut T>,
}

impl<T, S: Shape, const SLOT: usize, const WRITTEN: bool> Capture for Span<T, S, SLOT, WRITTEN> {
    const WIDEST: usize = size_of::<T>();
}

/// Finds an array through the launch's table.
#[derive(Clone, Copy)]
pub struct InSlot<const SLOT: usize, const WRITTEN: bool>;

impl<const SLOT: usize, const WRITTEN: bool> Base for InSlot<SLOT, WRITTEN> {
    #[inline(always)]
    fn address<T>(self, iteration: Iteration<'_>) -> *mut T {
        let base = iteration.slots[SLOT].base;
        match ON_GPU {
            true => intrinsics::array(base, SLOT as u32, !WRITTEN, size_of::<T>()).cast(),
            false => base.cast(),
        }
    }
}

impl<T, S: Shape, const SLOT: usize, const WRITTEN: bool> Span<T, S, SLOT, WRITTEN> {
    /// A span of this shape. It leads nowhere without a launch, which answers for its slots.
    pub fn new(shape: S) -> Self {
        Self { shape, element: PhantomData }
    }

    /// The length, for a formula.
    #[inline(always)]
    pub fn length(&self) -> usize {
        self.shape.length()
    }

    /// The same, for a probe.
    pub fn __omp_length(&self) -> Option<usize> {
        Some(self.length())
    }

    /// The length of a row, for tiles.
    #[inline(always)]
    pub fn __omp_pitch(&self) -> Term {
        Wrapping(self.shape.pitch())
    }

    /// The index in memory of the element at `subscripts`, for a probe.
    pub fn flat<const N: usize>(&self, subscripts: [Term; N]) -> Term {
        Wrapping(self.shape.flat(&subscripts.map(|subscript| subscript.0)))
    }

    /// The first and the last element that `index` selects, for a probe.
    pub fn ends(&self, index: impl Consecutive) -> [Term; 2] {
        let elements = index.elements(self.shape);
        [Wrapping(elements.start), Wrapping(elements.end.wrapping_sub(1))]
    }

    /// All the elements, of an array that may or may not be mapped for writing.
    #[track_caller]
    pub fn items(&self, name: &'static str) -> Elements<T, InSlot<SLOT, WRITTEN>, WRITTEN> {
        self.elements(name)
    }

    /// The raw handle.
    #[inline(always)]
    pub fn memory(&self, iteration: Iteration<'_>, name: &'static str) -> Array<T, S> {
        Array { base: InSlot::<SLOT, WRITTEN>.address(iteration), shape: self.shape, name }
    }

    /// The elements that `iter` or `iter_mut` visits.
    #[track_caller]
    pub fn elements<const MUTABLE: bool>(
        &self,
        name: &'static str,
    ) -> Elements<T, InSlot<SLOT, WRITTEN>, MUTABLE> {
        const { assert!(WRITTEN || !MUTABLE) };
        self.shape.require(0..self.shape.length(), name);
        Elements::new(InSlot, 0..self.shape.length())
    }

    /// Those that it visits in the part `bounds`.
    #[track_caller]
    pub fn elements_in<const MUTABLE: bool>(
        &self,
        bounds: impl RangeBounds<usize>,
        name: &'static str,
    ) -> Elements<T, InSlot<SLOT, WRITTEN>, MUTABLE>
    where
        S: Linear,
    {
        const { assert!(WRITTEN || !MUTABLE) };
        let range = resolve(&bounds, self.shape.length());
        self.shape.require(range.clone(), name);
        Elements::new(InSlot, range)
    }
}

impl<T, S: Shape, const SLOT: usize> Span<T, S, SLOT, false> {
    /// What the body sees.
    #[inline(always)]
    pub fn view<'k>(&self, iteration: Iteration<'k>, name: &'static str) -> Inline<S::Shared<'k, T>>
    where
        T: 'k,
    {
        // SAFETY: the launch holds a shared borrow of the array.
        Inline(unsafe { S::shared(self.memory(iteration, name)) })
    }
}

copy!([T, S: Copy, const SLOT: usize, const WRITTEN: bool] Span<T, S, SLOT, WRITTEN>);

trusted! {
    [T, const REFERENCE: bool] Copied<T, REFERENCE>;
    [T, S, const SLOT: usize, const WRITTEN: bool] Span<T, S, SLOT, WRITTEN>;
    [const SLOT: usize, const WRITTEN: bool] InSlot<SLOT, WRITTEN>;
}
