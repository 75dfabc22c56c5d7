//! Spaces over the rows, the columns and the other views that an `ndarray` array is cut into.

use std::marker::PhantomData;
use std::num::Wrapping;

use ndarray::{ArrayView, ArrayViewMut, Axis, Dim, Dimension, Ix1, RemoveAxis, ShapeBuilder};

use super::capture::{InSlot, Span};
use super::ndarray::Axes;
use crate::iterations::index_math::Term;
use crate::iterations::iteration::Iteration;
use crate::iterations::slices::Base;
use crate::iterations::space::{Item, Space, Yields};
use crate::value::copy;
use crate::value::sealed::trusted;

/// So many views of one shape, each a `step` of elements after the last.
pub struct Lanes<T, B, D, const MUTABLE: bool> {
    base: B,
    count: usize,
    step: usize,
    shape: D,
    strides: D,
    element: PhantomData<*mut T>,
}

impl<T, const N: usize, const SLOT: usize, const WRITTEN: bool> Span<T, Axes<N>, SLOT, WRITTEN>
where
    Dim<[usize; N]>: Dimension,
{
    /// The whole array, as one view that is yet to be cut.
    pub fn lanes<const MUTABLE: bool>(
        &self,
    ) -> Lanes<T, InSlot<SLOT, WRITTEN>, Dim<[usize; N]>, MUTABLE> {
        const { assert!(WRITTEN || !MUTABLE) };
        let (shape, element) = (self.shape.0, PhantomData);
        Lanes { base: InSlot, count: 1, step: 0, shape, strides: shape.default_strides(), element }
    }
}

impl<T, B, D: RemoveAxis, const MUTABLE: bool> Lanes<T, B, D, MUTABLE> {
    fn cut<E>(self, count: usize, step: usize, shape: E, strides: E) -> Lanes<T, B, E, MUTABLE> {
        Lanes { base: self.base, count, step, shape, strides, element: PhantomData }
    }

    /// See [`ndarray::ArrayRef::axis_iter`].
    #[track_caller]
    pub fn axis_iter(self, axis: Axis) -> Lanes<T, B, D::Smaller, MUTABLE> {
        let (count, step) = (self.shape[axis.0], self.strides[axis.0]);
        let (shape, strides) = (self.shape.remove_axis(axis), self.strides.remove_axis(axis));
        self.cut(count, step, shape, strides)
    }

    /// See [`ndarray::ArrayRef::outer_iter`]. Here and below, the number stands for no argument.
    pub fn outer_iter(self, _: u8) -> Lanes<T, B, D::Smaller, MUTABLE> {
        self.axis_iter(Axis(0))
    }

    /// See [`ndarray::ArrayRef::rows`].
    pub fn rows(self, _: u8) -> Lanes<T, B, Ix1, MUTABLE> {
        let last = self.shape.ndim() - 1;
        let (count, len) = (self.shape.remove_axis(Axis(last)).size(), self.shape[last]);
        self.cut(count, len, Dim(len), Dim(1))
    }

    /// See [`ndarray::ArrayRef::columns`].
    pub fn columns(self, _: u8) -> Lanes<T, B, Ix1, MUTABLE> {
        let (count, len) = (self.shape.remove_axis(Axis(0)).size(), self.shape[0]);
        self.cut(count, 1, Dim(len), Dim(count))
    }
}

macro_rules! spaces {
    ($($mutable:literal $view:ident;)*) => {$(
        impl<'k, T, B, D> Yields<'k> for Lanes<T, B, D, $mutable> {
            type Item = $view<'k, T, D>;
        }

        // SAFETY: the views come from cutting a contiguous array, so they share no element.
        unsafe impl<T, B: Base, D: Dimension + Copy> Space for Lanes<T, B, D, $mutable> {
            type Counters = Term;
            type Integers = ();

            #[inline(always)]
            fn count(&self) -> u64 {
                self.count as u64
            }

            #[inline(always)]
            unsafe fn item<'k>(&self, position: u64, iteration: Iteration<'k>) -> Item<'k, Self> {
                let offset = (position as usize).wrapping_mul(self.step);
                let start = self.base.address::<T>(iteration).wrapping_add(offset);
                // SAFETY: the view is inside the array, and this iteration's alone.
                unsafe { $view::from_shape_ptr(self.shape.strides(self.strides), start) }
            }

            #[inline(always)]
            fn integers(&self, _: u64) {}

            #[inline(always)]
            fn counters(&self, position: u64) -> Term {
                Wrapping(position as usize)
            }
        }
    )*};
}

spaces! {
    false ArrayView;
    true ArrayViewMut;
}

copy!([T, B: Copy, D: Copy, const MUTABLE: bool] Lanes<T, B, D, MUTABLE>);
trusted!([T, B, D, const MUTABLE: bool] Lanes<T, B, D, MUTABLE>);
