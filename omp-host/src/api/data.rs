//! What a slice parameter of a `#[target]` function accepts.

use omp_device::views::shape::Whole;

use super::array_types::{ArraySink, ArraySource};
use super::buffer::{Borrowed, Buffer, ReadOnly};
use super::resident::Resident;
use super::view::View;
use crate::arrays::mapped::Mapped;

mod sealed {
    pub trait Sealed<T> {}
    impl<T, A: AsRef<[T]> + ?Sized> Sealed<T> for A {}
}

/// Elements that a `#[target]` function can read: a slice, `Vec`, array, [`Buffer`] or [`View`],
/// or a [`Resident`] `Vec`.
///
/// A parameter `&[T]` of such a function has the type `&(impl Data<T> + ?Sized)`.
#[diagnostic::on_unimplemented(message = "a `{Self}` is not a slice, `Vec` or `Buffer` of `{T}`")]
pub trait Data<T>: sealed::Sealed<T> {
    /// What a task borrows, if it got this for `'a` and also borrows `Rest`.
    #[doc(hidden)]
    type Loan<'a, Rest>;

    #[doc(hidden)]
    fn __omp_hold(&self) -> Mapped<'_, T, Whole, false>;
}

/// Elements that a `#[target]` function can write: what its parameter `&mut [T]` accepts.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` is not a mutable slice, `Vec` or `Buffer` of `{T}`"
)]
pub trait DataMut<T>: Data<T> {
    #[doc(hidden)]
    fn __omp_hold_mut(&mut self) -> Mapped<'_, T, Whole, true>;
}

#[diagnostic::do_not_recommend]
impl<T, A: AsRef<[T]> + ?Sized> Data<T> for A {
    type Loan<'a, Rest> = Borrowed<'a, Rest>;

    fn __omp_hold(&self) -> Mapped<'_, T, Whole, false> {
        self.as_ref().__omp_source()
    }
}

#[diagnostic::do_not_recommend]
impl<T, A: AsRef<[T]> + AsMut<[T]> + ?Sized> DataMut<T> for A {
    fn __omp_hold_mut(&mut self) -> Mapped<'_, T, Whole, true> {
        self.as_mut().__omp_sink()
    }
}

/// Implements the traits for types whose elements stay on the device, each with what a task borrows.
macro_rules! resident {
    ($([$($generics:tt)*] $type:ty => $loan:ty $(, $mutable:ident)?;)*) => {$(
        impl<$($generics)*> sealed::Sealed<T> for $type {}

        impl<$($generics)*> Data<T> for $type {
            type Loan<'a, Rest> = $loan;

            fn __omp_hold(&self) -> Mapped<'_, T, Whole, false> {
                self.__omp_source()
            }
        }

        resident!(@[$($generics)*] $type $(, $mutable)?);
    )*};
    (@[$($generics:tt)*] $type:ty) => {};
    (@[$($generics:tt)*] $type:ty, $mutable:ident) => {
        impl<$($generics)*> DataMut<T> for $type {
            fn __omp_hold_mut(&mut self) -> Mapped<'_, T, Whole, true> {
                self.__omp_sink()
            }
        }
    };
}

resident! {
    [T, Loan] Buffer<T, Loan> => Rest, mutable;
    [T] ReadOnly<'_, T> => Rest;
    [T] View<T> => Rest, mutable;
    [T] &View<T> => Rest;
    [T] &mut View<T> => Rest, mutable;
    // Some elements cannot stay, and are copied back when the task ends.
    [T] Resident<Vec<T>> => Borrowed<'a, Rest>, mutable;
    [T] Resident<Box<[T]>> => Borrowed<'a, Rest>, mutable;
}
