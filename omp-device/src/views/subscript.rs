//! What may stand in the brackets after an array that a kernel writes.

use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use super::shape::Shape;
use crate::value::sealed::Sealed;

/// An index into an array that a kernel writes: a `usize`, a range of them, or for an `ndarray`
/// array a tuple or an array of them.
#[diagnostic::on_unimplemented(
    message = "an array cannot be indexed by a `{Self}`",
    label = "not a `usize`, a range of them, or a list of them",
    note = "convert an integer with `as usize`"
)]
pub trait Subscript: Sealed {
    #[doc(hidden)]
    type Plain;
    /// The same index, with a tuple as an array.
    #[doc(hidden)]
    fn __omp_plain(self) -> Self::Plain;
}

macro_rules! subscripts {
    ($([$($generics:tt)*] $type:ty => $plain:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Subscript for $type {
            type Plain = $plain;

            #[inline(always)]
            fn __omp_plain(self) -> $plain {
                self.into()
            }
        }
    )*};
}

macro_rules! sealed_subscripts {
    ($([$($generics:tt)*] $type:ty => $plain:ty;)*) => {
        $(impl<$($generics)*> Sealed for $type {})*
        subscripts!($([$($generics)*] $type => $plain;)*);
    };
}

subscripts!([] usize => usize;);
sealed_subscripts! {
    [] Range<usize> => Self;
    [] RangeInclusive<usize> => Self;
    [] RangeFrom<usize> => Self;
    [] RangeTo<usize> => Self;
    [] RangeToInclusive<usize> => Self;
    [] RangeFull => Self;
    [const N: usize] [usize; N] => Self;
    [] (usize,) => [usize; 1];
    [] (usize, usize) => [usize; 2];
    [] (usize, usize, usize) => [usize; 3];
    [] (usize, usize, usize, usize) => [usize; 4];
    [] (usize, usize, usize, usize, usize) => [usize; 5];
    [] (usize, usize, usize, usize, usize, usize) => [usize; 6];
}

/// An index that selects consecutive elements.
pub trait Consecutive: Clone + Sealed {
    /// Those elements, in an array of `shape` in which they are in bounds.
    fn elements(self, shape: impl Shape) -> Range<usize>;
}

macro_rules! runs {
    ($([$($generics:tt)*] $type:ty, |$index:ident, $shape:tt| $elements:expr;)*) => {$(
        impl<$($generics)*> Consecutive for $type {
            #[inline(always)]
            fn elements(self, $shape: impl Shape) -> Range<usize> {
                let $index = self;
                $elements
            }
        }
    )*};
}

runs! {
    [] usize, |index, _| index..index.wrapping_add(1);
    [] Range<usize>, |range, _| range;
    [] RangeInclusive<usize>, |range, _| *range.start()..range.end().wrapping_add(1);
    [const N: usize] [usize; N], |subscripts, shape| shape.flat(&subscripts).elements(shape);
}
