//! Raw handles on the arrays that a kernel uses, and the bounds checks on them.

use std::ops::Range;

use super::shape::{Linear, Shape, Single, Whole};
use crate::abi::OUT_OF_BOUNDS;
use crate::iterations::bounds::resolve;
use crate::machine::fail::fail;
use crate::machine::intrinsics::{self, ON_GPU};
use crate::value::copy;
use crate::value::sealed::{Trusted, trusted};

/// An array that subscripts of type `Ix` lead into.
///
/// # Safety
/// `locate` returns only memory that its holder may use, and different subscripts of one type
/// overlap only as their numbers do.
#[diagnostic::on_unimplemented(message = "this array cannot be indexed by a `{Ix}` in a kernel")]
pub unsafe trait Memory<Ix>: Handle {
    /// What a subscript selects.
    type Output: ?Sized;
    /// Its address, or a panic.
    #[track_caller]
    fn locate(self, index: Ix) -> *mut Self::Output;

    /// The same, for a use that only reads, which may be allowed more.
    #[inline(always)]
    #[track_caller]
    fn locate_to_read(self, index: Ix) -> *const Self::Output {
        self.locate(index)
    }
}

/// What every handle on an array can tell.
pub trait Handle: Copy + Trusted {
    /// The length of the whole array.
    fn length(self) -> usize;
    /// Its name in the source.
    fn name(self) -> &'static str;
    /// Whether it is on the stack of a GPU thread, where other threads cannot reach it.
    fn on_stack(self) -> bool;
}

/// An array's address and shape. Only generated code holds one.
pub struct Array<T, S> {
    pub(crate) base: *mut T,
    pub(crate) shape: S,
    pub(crate) name: &'static str,
}

impl<T> Array<T, Single> {
    /// The variable's address.
    #[inline(always)]
    pub fn address(self) -> *mut T {
        self.base
    }
}

impl<T, S: Shape> Handle for Array<T, S> {
    #[inline(always)]
    fn length(self) -> usize {
        self.shape.length()
    }

    #[inline(always)]
    fn name(self) -> &'static str {
        self.name
    }

    #[inline(always)]
    fn on_stack(self) -> bool {
        ON_GPU && intrinsics::is_local(self.base.cast())
    }
}

// SAFETY: the index is checked against the length and the section.
unsafe impl<T, S: Linear> Memory<usize> for Array<T, S> {
    type Output = T;

    #[inline(always)]
    fn locate(self, index: usize) -> *mut T {
        if index >= self.length() {
            fail(OUT_OF_BOUNDS, "", [index, self.length(), 0]);
        }
        self.shape.require_index(index, self.name);
        // Wrapping, because element 0 itself need not be mapped.
        self.base.wrapping_add(index)
    }
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        // SAFETY: the range is checked against the length and the section.
        unsafe impl<T, S: Linear> Memory<$range> for Array<T, S> {
            type Output = [T];

            #[inline(always)]
            fn locate(self, bounds: $range) -> *mut [T] {
                let Range { start, end } = resolve(&bounds, self.length());
                self.shape.require(start..end, self.name);
                std::ptr::slice_from_raw_parts_mut(self.base.wrapping_add(start), end.wrapping_sub(start))
            }
        }
    )*};
}
ranges!(
    Range<usize>,
    std::ops::RangeInclusive<usize>,
    std::ops::RangeFrom<usize>,
    std::ops::RangeTo<usize>,
    std::ops::RangeToInclusive<usize>,
    std::ops::RangeFull
);

/// The address of element `index` of the array at `array`.
#[inline(always)]
#[track_caller]
pub fn element<T, const N: usize>(array: *mut [T; N], index: usize) -> *mut T {
    if index >= N {
        fail(OUT_OF_BOUNDS, "", [index, N, 0]);
    }
    array.cast::<T>().wrapping_add(index)
}

// SAFETY: each subscript is checked. This is what `a[i][j]` becomes under `collapse`.
unsafe impl<T, S: Linear, const N: usize> Memory<[usize; 2]> for Array<[T; N], S> {
    type Output = T;

    #[inline(always)]
    fn locate(self, [i, j]: [usize; 2]) -> *mut T {
        element(self.locate(i), j)
    }
}

// SAFETY: each subscript is checked.
unsafe impl<T, S: Linear, const M: usize, const N: usize> Memory<[usize; 3]>
    for Array<[[T; N]; M], S>
{
    type Output = T;

    #[inline(always)]
    fn locate(self, [i, j, k]: [usize; 3]) -> *mut T {
        element(element(self.locate(i), j), k)
    }
}

// SAFETY: each subscript is checked, and different vectors own different memory.
unsafe impl<T, S: Linear> Memory<[usize; 2]> for Array<Vec<T>, S> {
    type Output = T;

    #[inline(always)]
    fn locate(self, [i, j]: [usize; 2]) -> *mut T {
        // SAFETY: a loop that takes two subscripts at once writes no vector itself.
        let row = unsafe { &*self.locate(i) };
        Array { base: row.as_ptr().cast_mut(), shape: Whole(row.len()), name: self.name }.locate(j)
    }
}

/// A handle on an array, or on an iteration's part of one.
pub trait HasElement {
    /// What the array holds.
    type Element;
}

impl<T, S> HasElement for Array<T, S> {
    type Element = T;
}

/// Stands for an element of `_array` in code that never runs, so that a value of the user's gets its
/// type from there.
pub fn any_element<A: HasElement>(_array: A) -> A::Element {
    unreachable!("the call is only there for its type")
}

copy!([T, S: Copy] Array<T, S>);
trusted!([T, S] Array<T, S>);
