//! The types that a kernel can use as arrays.

use omp_device::views::shape::{Shape, Whole};

use super::buffer::{Buffer, ReadOnly};
use super::view::View;
use crate::arrays::mapped::Mapped;

/// An array that kernels read in place.
pub trait ArraySource {
    /// Its element.
    type Element;
    /// Its shape.
    type Shape: Shape;
    /// Takes hold of it.
    #[track_caller]
    fn __omp_source(&self) -> Mapped<'_, Self::Element, Self::Shape, false>;
}

pub(super) type HoldOn<'a, A, const MUTABLE: bool> =
    Mapped<'a, <A as ArraySource>::Element, <A as ArraySource>::Shape, MUTABLE>;

/// An array that kernels write.
pub trait ArraySink: ArraySource {
    /// Takes hold of it.
    #[track_caller]
    fn __omp_sink(&mut self) -> Mapped<'_, Self::Element, Self::Shape, true>;
}

/// Implements `ArraySource` and `ArraySink` with one expression each.
macro_rules! arrays {
    ($([$($generics:tt)*] $type:ty: $element:ty, $shape:ty, |$this:ident| $source:expr $(, [$($bounds:tt)*] $sink:expr)?;)*) => {$(
        impl<$($generics)*> ArraySource for $type {
            type Element = $element;
            type Shape = $shape;

            fn __omp_source(&self) -> Mapped<'_, $element, $shape, false> {
                let $this = self;
                $source
            }
        }
        $(impl<$($bounds)*> ArraySink for $type {
            fn __omp_sink(&mut self) -> Mapped<'_, $element, $shape, true> {
                let $this = self;
                $sink
            }
        })?
    )*};
}

arrays! {
    // SAFETY: the hold has the borrow that it was made from.
    [T] [T]: T, Whole, |a| unsafe { Mapped::over(a.as_ptr().cast_mut(), Whole(a.len())) },
        // SAFETY: the hold has the borrow that it was made from, which is exclusive.
        [T] unsafe { Mapped::over(a.as_mut_ptr(), Whole(a.len())) };
    // SAFETY: the storage holds the buffer's elements.
    [T, L] Buffer<T, L>: T, Whole, |a| unsafe { Mapped::stored(&a.storage, 0, Whole(a.len)) },
        // SAFETY: the storage holds the buffer's elements, and the buffer is borrowed exclusively.
        [T, L] unsafe { Mapped::stored(&a.storage, 0, Whole(a.len)) };
    // SAFETY: the storage holds the view's elements.
    [T] View<T>: T, Whole, |a| unsafe { Mapped::stored(a.storage(), a.first(), Whole(a.len())) },
        // SAFETY: the storage holds the view's elements, and the view is borrowed exclusively.
        [T] unsafe { Mapped::stored(a.storage(), a.first(), Whole(a.len())) };
    [T] ReadOnly<'_, T>: T, Whole, |a| (**a).__omp_source();
    [T] Vec<T>: T, Whole, |a| a[..].__omp_source(), [T] a[..].__omp_sink();
    [T, const N: usize] Box<[T; N]>: T, Whole, |a| a[..].__omp_source(),
        [T, const N: usize] a[..].__omp_sink();
    [T: Clone] std::borrow::Cow<'_, [T]>: T, Whole, |a| a[..].__omp_source();
    [T, S: Shape] Mapped<'_, T, S, false>: T, S, |a| Mapped::reborrow(a);
    [T, S: Shape] Mapped<'_, T, S, true>: T, S, |a| Mapped::reborrow(a), [T, S: Shape] Mapped::reborrow_mut(a);
    [A: ArraySource + ?Sized] &A: A::Element, A::Shape, |a| A::__omp_source(a);
    [A: ArraySource + ?Sized] std::rc::Rc<A>: A::Element, A::Shape, |a| A::__omp_source(a);
    [A: ArraySource + ?Sized] std::sync::Arc<A>: A::Element, A::Shape, |a| A::__omp_source(a);
    [A: ArraySource + ?Sized] &mut A: A::Element, A::Shape, |a| A::__omp_source(a),
        [A: ArraySink + ?Sized] A::__omp_sink(a);
    [A: ArraySource + ?Sized] Box<A>: A::Element, A::Shape, |a| A::__omp_source(a),
        [A: ArraySink + ?Sized] A::__omp_sink(a);
}

/// What a kernel can read as an array: a slice, array, `Vec` or `Buffer`, or a pointer to one.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use a `{Self}` as an array",
    label = "not a slice, array, `Vec` or `Buffer`",
    note = "take a slice of it with `let` before the loop, or mark the loop `#[host]`"
)]
pub trait Readable {
    #[doc(hidden)]
    type Array: ArraySource + ?Sized;
    #[doc(hidden)]
    fn array(&self) -> &Self::Array;
    omp_device::opens_verdicts!();
}

/// What a kernel can write the elements of.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot write the elements of a `{Self}`",
    label = "not a mutable slice, array, `Vec` or `Buffer`",
    note = "take a `&mut [T]` of it with `let` before the loop"
)]
pub trait Writable {
    #[doc(hidden)]
    type Array: ArraySink + ?Sized;
    #[doc(hidden)]
    fn array_mut(&mut self) -> &mut Self::Array;
    omp_device::opens_verdicts!();
}

#[diagnostic::do_not_recommend]
impl<A: ArraySource + ?Sized> Readable for A {
    type Array = A;

    fn array(&self) -> &A {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<A: ArraySink + ?Sized> Writable for A {
    type Array = A;

    fn array_mut(&mut self) -> &mut A {
        self
    }
}

macro_rules! fixed_arrays {
    ($($trait:ident::$method:ident($($mut:tt)?) for $type:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, const N: usize> $trait for $type {
            type Array = [T];

            fn $method(&$($mut)? self) -> &$($mut)? [T] {
                &$($mut)? self[..]
            }
        }
    )*};
}

fixed_arrays! {
    Readable::array() for [T; N];
    Readable::array() for &[T; N];
    Readable::array() for &mut [T; N];
    Writable::array_mut(mut) for [T; N];
    Writable::array_mut(mut) for &mut [T; N];
}
