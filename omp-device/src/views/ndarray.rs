//! The shape of a contiguous `ndarray` array.

use ndarray::{ArrayView, ArrayViewMut, Dim, Dimension, ShapeBuilder};

use super::access::Inline;
use super::array::{Array, Memory};
use super::length::{Extent, Measured};
use super::shape::{Linear, Shape};
use crate::machine::fail::fail;
use crate::value::sealed::trusted;

/// The lengths of `N` axes, in row-major order.
#[derive(Clone, Copy)]
pub struct Axes<const N: usize>(pub Dim<[usize; N]>);

impl<const N: usize> Shape for Axes<N>
where
    Dim<[usize; N]>: Dimension,
{
    type Shared<'k, T: 'k> = ArrayView<'k, T, Dim<[usize; N]>>;
    type Exclusive<'k, T: 'k> = Inline<ArrayViewMut<'k, T, Dim<[usize; N]>>>;

    #[inline(always)]
    fn length(self) -> usize {
        self.0.size()
    }

    #[inline(always)]
    fn pitch(self) -> usize {
        if N > 1 { self.0[N - 1] } else { 0 }
    }

    #[inline(always)]
    fn flat(self, subscripts: &[usize]) -> usize {
        let axes = subscripts.iter().zip(self.0.slice());
        axes.fold(0, |flat, (&at, &length)| flat.wrapping_mul(length).wrapping_add(at))
    }

    #[inline(always)]
    unsafe fn shared<'k, T: 'k>(array: Array<T, Self>) -> Self::Shared<'k, T> {
        // The default strides are zero in an empty array, which would hide their alignment.
        let (lengths, mut strides) = (array.shape.0, array.shape.0);
        if N > 0 {
            strides[N - 1] = 1;
        }
        macro_rules! axes {
            ($($axis:literal)*) => {$(
                if let Some(inner) = const { N.checked_sub($axis) }.filter(|&inner| inner > 0) {
                    strides[inner - 1] = strides[inner].wrapping_mul(lengths[inner]);
                }
            )*};
        }
        axes!(1 2 3 4 5);
        // SAFETY: the array was contiguous when it was mapped, and nothing writes it during `'k`.
        unsafe { ArrayView::from_shape_ptr(lengths.strides(strides), array.base) }
    }

    #[inline(always)]
    unsafe fn exclusive<'k, T: 'k>(array: Array<T, Self>) -> Self::Exclusive<'k, T> {
        // SAFETY: the array was contiguous when it was mapped, and nothing else uses it during
        // `'k`.
        Inline(unsafe { ArrayViewMut::from_shape_ptr(array.shape.0, array.base) })
    }
}

impl Linear for Axes<1> {}

impl<T, const N: usize> Measured for Array<T, Axes<N>> {
    type Shape = Axes<N>;

    #[inline(always)]
    fn extent(self) -> Extent<Axes<N>> {
        Extent(self.shape)
    }
}

impl<const N: usize> Extent<Axes<N>>
where
    Dim<[usize; N]>: Dimension,
{
    /// See [`ndarray::ArrayBase::dim`].
    #[inline(always)]
    pub fn dim(&self) -> <Dim<[usize; N]> as Dimension>::Pattern {
        self.0.0.into_pattern()
    }
}

impl Extent<Axes<2>> {
    /// The length of the first axis.
    #[inline(always)]
    pub fn nrows(&self) -> usize {
        self.dim().0
    }

    /// The length of the second axis.
    #[inline(always)]
    pub fn ncols(&self) -> usize {
        self.dim().1
    }
}

/// Subscripts for each rank. A blanket impl would overlap those for arrays of arrays.
macro_rules! ranks {
    ($($rank:literal: $($axis:literal)*;)*) => {$(
        // SAFETY: each subscript is checked against its axis.
        unsafe impl<T> Memory<[usize; $rank]> for Array<T, Axes<$rank>> {
            type Output = T;

            #[inline(always)]
            fn locate(self, index: [usize; $rank]) -> *mut T {
                let mut offset = 0usize;
                // The proof of the checks cannot follow a subscript through a loop.
                $(
                    let (subscript, length) = (index[$axis], self.shape.0[$axis]);
                    if subscript >= length {
                        let pattern = "index out of bounds: axis $2 of `$n` has length $1 but the index is $0";
                        fail(pattern, self.name, [subscript, length, $axis]);
                    }
                    offset = offset.wrapping_mul(length).wrapping_add(subscript);
                )*
                self.base.wrapping_add(offset)
            }
        }
    )*};
}
ranks!(1: 0; 2: 0 1; 3: 0 1 2; 4: 0 1 2 3; 5: 0 1 2 3 4; 6: 0 1 2 3 4 5;);

trusted!([const N: usize] Axes<N>);
