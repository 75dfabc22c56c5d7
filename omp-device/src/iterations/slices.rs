//! Spaces over the elements, windows and chunks of a slice.

use std::marker::PhantomData;
use std::num::Wrapping;
use std::ops::Range;

use super::index_math::Term;
use super::iteration::Iteration;
use super::space::{Item, Space, Yields};
use crate::machine::fail::fail;
use crate::machine::intrinsics::{self, ON_GPU};
use crate::value::copy;
use crate::value::sealed::{Trusted, trusted};

/// Finds element 0 of an array.
pub trait Base: Copy + Trusted {
    /// Its address during `iteration`.
    fn address<T>(self, iteration: Iteration<'_>) -> *mut T;

    /// Whether it is on the stack of a GPU thread.
    #[inline(always)]
    fn on_stack(self) -> bool {
        false
    }
}

/// The address of a slice that an inner loop runs over.
#[derive(Clone, Copy)]
pub struct Direct(pub(crate) *mut u8);

impl Base for Direct {
    #[inline(always)]
    fn address<T>(self, _: Iteration<'_>) -> *mut T {
        self.0.cast()
    }

    #[inline(always)]
    fn on_stack(self) -> bool {
        ON_GPU && intrinsics::is_local(self.0)
    }
}

/// `count` elements of an array, from index `first`.
pub struct Elements<T, B, const MUTABLE: bool> {
    base: B,
    first: usize,
    count: usize,
    element: PhantomData<*mut T>,
}

impl<T, B: Base, const MUTABLE: bool> Elements<T, B, MUTABLE> {
    #[inline(always)]
    pub(crate) fn new(base: B, range: Range<usize>) -> Self {
        Self {
            base,
            first: range.start,
            count: range.end.wrapping_sub(range.start),
            element: PhantomData,
        }
    }

    #[inline(always)]
    #[track_caller]
    fn pieces(
        self,
        size: usize,
        step: usize,
        count: fn(usize, usize) -> usize,
    ) -> Pieces<T, B, MUTABLE> {
        if size == 0 {
            fail("the size of a chunk or window must be above zero", "", [0; 3]);
        }
        Pieces { elements: self, size, step, count: count(self.count, size) }
    }

    /// See [`slice::chunks`].
    #[inline(always)]
    #[track_caller]
    pub fn chunks(self, size: usize) -> Pieces<T, B, MUTABLE> {
        self.pieces(size, size, usize::div_ceil)
    }

    /// See [`slice::chunks_exact`].
    #[inline(always)]
    #[track_caller]
    pub fn chunks_exact(self, size: usize) -> Exact<T, B, MUTABLE> {
        Exact(self.pieces(size, size, |count, size| count / size))
    }

    /// # Safety
    /// `offset` is inside the array.
    #[inline(always)]
    unsafe fn at(&self, offset: usize, iteration: Iteration<'_>) -> *mut T {
        // Wrapping, because element 0 itself need not be mapped.
        self.base.address::<T>(iteration).wrapping_add(self.first.wrapping_add(offset))
    }
}

impl<T, B: Base> Elements<T, B, false> {
    /// See [`slice::windows`].
    #[inline(always)]
    #[track_caller]
    pub fn windows(self, size: usize) -> Exact<T, B, false> {
        Exact(self.pieces(size, 1, |count, size| count.saturating_sub(size - 1)))
    }
}

/// Runs of `size` elements, `step` apart, the last of which may be short.
pub struct Pieces<T, B, const MUTABLE: bool> {
    elements: Elements<T, B, MUTABLE>,
    size: usize,
    step: usize,
    count: usize,
}

/// Runs that all have the full size.
pub struct Exact<T, B, const MUTABLE: bool>(Pieces<T, B, MUTABLE>);

macro_rules! spaces {
    ($mutable:literal $(, $mut:tt)?) => {
        impl<'k, T, B> Yields<'k> for Elements<T, B, $mutable> {
            type Item = &'k $($mut)? T;
        }

        // SAFETY: each position has its own element.
        unsafe impl<T, B: Base> Space for Elements<T, B, $mutable> {
            type Counters = Term;
            type Integers = ();
            const CONTIGUOUS: bool = true;

            #[inline(always)]
            fn count(&self) -> u64 {
                self.count as u64
            }

            #[inline(always)]
            unsafe fn item<'k>(&self, position: u64, iteration: Iteration<'k>) -> Item<'k, Self> {
                // SAFETY: the position is inside the array, and this iteration's alone.
                unsafe { &$($mut)? *self.at(position as usize, iteration) }
            }

            #[inline(always)]
            fn integers(&self, _: u64) {}

            #[inline(always)]
            fn counters(&self, position: u64) -> Term {
                Wrapping(self.first.wrapping_add(position as usize))
            }

            fn phase(&self, mask: u64) -> Option<u64> {
                Some(self.first as u64 & mask)
            }

            #[inline(always)]
            fn aligned(self, mask: u64) -> Self {
                Self { first: self.first & !(mask as usize), ..self }
            }

            #[inline(always)]
            fn on_stack(&self) -> (bool, bool) {
                (self.base.on_stack(), $mutable && self.base.on_stack())
            }
        }

        spaces!(@pieces Pieces, $mutable, [], true $(, $mut)?);
        spaces!(@pieces Exact, $mutable, [.0], false $(, $mut)?);
    };
    (@pieces $name:ident, $mutable:literal, [$($field:tt)*], $clip:literal $(, $mut:tt)?) => {
        impl<'k, T, B> Yields<'k> for $name<T, B, $mutable> {
            type Item = &'k $($mut)? [T];
        }

        // SAFETY: mutable pieces come only from `chunks`, whose step is their size.
        unsafe impl<T, B: Base> Space for $name<T, B, $mutable> {
            type Counters = Term;
            type Integers = ();

            #[inline(always)]
            fn count(&self) -> u64 {
                self$($field)*.count as u64
            }

            #[inline(always)]
            unsafe fn item<'k>(&self, position: u64, iteration: Iteration<'k>) -> Item<'k, Self> {
                let Pieces { elements, size, step, .. } = self$($field)*.clone();
                let offset = (position as usize).wrapping_mul(step);
                let len = if $clip { size.min(elements.count.wrapping_sub(offset)) } else { size };
                // SAFETY: the piece is inside the array.
                unsafe { &$($mut)? *std::ptr::slice_from_raw_parts_mut(elements.at(offset, iteration), len) }
            }

            #[inline(always)]
            fn integers(&self, _: u64) {}

            #[inline(always)]
            fn counters(&self, position: u64) -> Term {
                let pieces = self$($field)*.clone();
                pieces.elements.counters(position.wrapping_mul(pieces.step as u64))
            }

            #[inline(always)]
            fn on_stack(&self) -> (bool, bool) {
                self$($field)*.elements.on_stack()
            }
        }
    };
}
spaces!(false);
spaces!(true, mut);

copy! {
    [T, B: Copy, const MUTABLE: bool] Elements<T, B, MUTABLE>;
    [T, B: Copy, const MUTABLE: bool] Pieces<T, B, MUTABLE>;
    [T, B: Copy, const MUTABLE: bool] Exact<T, B, MUTABLE>;
}

trusted! {
    [] Direct;
    [T, B, const MUTABLE: bool] Elements<T, B, MUTABLE>;
    [T, B, const MUTABLE: bool] Pieces<T, B, MUTABLE>;
    [T, B, const MUTABLE: bool] Exact<T, B, MUTABLE>;
}
