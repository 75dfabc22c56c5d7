//! The types that a kernel can use as arrays.

use std::sync::Arc;

use omp_device::abi::VECTOR_ALIGN;
use omp_device::views::shape::{Shape, Whole};

use super::buffer::{Buffer, ReadOnly};
use super::resident::{Elements, Resident};
use super::view::View;
use crate::arrays::coherence::Storage;
use crate::arrays::mapped::Mapped;
use crate::reach::residence;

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

/// A hold on the elements at `start`. If a `Resident` owns them, they need not move.
///
/// # Safety
/// They are borrowed for `'a`.
#[inline]
pub(super) unsafe fn shared<'a, T, S: Shape>(start: *const T, shape: S) -> Mapped<'a, T, S, false> {
    // SAFETY: they are borrowed, and a storage that is found has them.
    unsafe {
        match storage_of(start, shape.length()) {
            Some(stored) => Mapped::resident(stored, shape),
            None => Mapped::over(start.cast_mut(), shape),
        }
    }
}

/// The storage in which a `Resident` has `len` elements from `start`, and from which byte on.
#[inline]
pub(super) fn storage_of<T>(start: *const T, len: usize) -> Option<(Arc<Storage>, usize)> {
    let bytes = Some(len * size_of::<T>()).filter(|&bytes| bytes > 0)?;
    // Every variant of a kernel takes an array to be as aligned as the size of its elements.
    let align = num_integer::gcd(size_of::<T>(), VECTOR_ALIGN);
    residence::find(start as usize, bytes)?.storage().filter(|(_, offset)| offset % align == 0)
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
    [T] [T]: T, Whole, |a| unsafe { shared(a.as_ptr(), Whole(a.len())) },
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
    [A: Elements] Resident<A>: A::Element, A::Shape, |a| a.source(), [A: Elements] a.sink();
    [T] ReadOnly<'_, T>: T, Whole, |a| (**a).__omp_source();
    [T] Vec<T>: T, Whole, |a| a[..].__omp_source(), [T] a[..].__omp_sink();
    [T, const N: usize] Box<[T; N]>: T, Whole, |a| a[..].__omp_source(),
        [T, const N: usize] a[..].__omp_sink();
    [T: Clone] std::borrow::Cow<'_, [T]>: T, Whole, |a| a[..].__omp_source();
    [T, S: Shape] Mapped<'_, T, S, false>: T, S, |a| Mapped::reborrow(a);
    [T, S: Shape] Mapped<'_, T, S, true>: T, S, |a| Mapped::reborrow(a), [T, S: Shape] Mapped::reborrow_mut(a);
    [A: ArraySource + ?Sized] &A: A::Element, A::Shape, |a| A::__omp_source(a);
    [A: ArraySource + ?Sized] std::rc::Rc<A>: A::Element, A::Shape, |a| A::__omp_source(a);
    [A: ArraySource + ?Sized] Arc<A>: A::Element, A::Shape, |a| A::__omp_source(a);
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
    note = "take a `&mut [T]` of it with `let` before the loop",
    note = "its own `IndexMut` might give two iterations one element, so index what holds them: `c.data[i * columns + j]` for `c[(i, j)]`"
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
