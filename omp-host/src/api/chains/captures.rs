//! Takes hold of what a chain's closures capture, as [`Probe`] does for a loop.

use omp_device::chains::captured::{Captured, CapturedArray};

use super::holds::{Held, Source};
use super::sources::{StoredSource, over_stored};
use crate::api::buffer::{Buffer, ReadOnly};
use crate::api::capture::Probe;
use crate::api::view::View;
use crate::arrays::mapped::Mapped;
use omp_device::views::shape::Whole;

/// An array that may be on a GPU. A closure sees it as a slice.
pub struct AnArray;
/// A shared reference to a value.
pub struct AReference;
/// An exclusive one.
pub struct AnExclusive;
/// Any other place.
pub struct AValue;

/// A type that is, or leads to, such an array.
pub trait Stored {
    /// The array's type.
    type Array: StoredSource + ?Sized;

    /// The array.
    fn array(&self) -> &Self::Array;
}

macro_rules! stored {
    ($([$($generics:tt)*] $type:ty => $array:ty, |$this:ident| $get:expr;)*) => {$(
        impl<$($generics)*> Stored for $type {
            type Array = $array;

            fn array(&self) -> &$array {
                let $this = self;
                $get
            }
        }
    )*};
}

stored! {
    [T, Loan] Buffer<T, Loan> => Self, |it| it;
    [T] View<T> => Self, |it| it;
    [T] Mapped<'_, T, Whole, false> => Self, |it| it;
    [T] Mapped<'_, T, Whole, true> => Self, |it| it;
    ['a, T] ReadOnly<'a, T> => Buffer<T, crate::api::buffer::Borrowed<'a>>, |it| it;
    [A: Stored + ?Sized] &A => A::Array, |it| A::array(it);
    [A: Stored + ?Sized] &mut A => A::Array, |it| A::array(it);
}

/// The traits whose methods give the kinds. Generated code imports them all.
pub mod kinds {
    use super::*;

    crate::api::capture::choices! {
        /// First choice for a place that a closure captures.
        CaptureArray::__omp_captured_kind AnArray for [P: Stored + ?Sized] &&Probe<P>;
        /// Second choice.
        CaptureReference::__omp_captured_kind AReference for [T] &Probe<&T>;
        /// The same.
        CaptureExclusive::__omp_captured_kind AnExclusive for [T] &Probe<&mut T>;
        /// Last choice.
        CaptureValue::__omp_captured_kind AValue for [P: ?Sized] Probe<P>;
    }
}

type Element<P> = <<P as Stored>::Array as crate::api::array_types::ArraySource>::Element;

impl AnArray {
    /// What the closure keeps of `place`, and what the host does.
    ///
    /// # Safety
    /// Only the closure of a chain whose kernel gets the hold reads the first.
    #[track_caller]
    pub unsafe fn capture<'a, const SLOT: usize, const ROOM: usize, P: Stored + ?Sized>(
        self,
        place: &'a P,
        source: Source<SLOT>,
    ) -> (CapturedArray<'a, Element<P>, SLOT>, Held<'a, Element<P>, false>) {
        use crate::api::array_types::ArraySource;
        let par = over_stored(place.array().__omp_source(), source);
        (CapturedArray(par.chain), par.holds)
    }
}

impl AReference {
    /// The same. What the closure gives may borrow for as long as the reference does.
    ///
    /// # Safety
    /// The same.
    pub unsafe fn capture<'a, const SLOT: usize, const ROOM: usize, T>(
        self,
        place: &&'a T,
        _: Source<SLOT>,
    ) -> (Captured<'a, T, true, ROOM>, ()) {
        // SAFETY: the caller answers for its use.
        (unsafe { Captured::new(place) }, ())
    }
}

impl AnExclusive {
    /// The same.
    ///
    /// # Safety
    /// The same.
    pub unsafe fn capture<'a, const SLOT: usize, const ROOM: usize, T>(
        self,
        place: &'a &mut T,
        _: Source<SLOT>,
    ) -> (Captured<'a, T, true, ROOM>, ()) {
        // SAFETY: the caller answers for its use.
        (unsafe { Captured::new(place) }, ())
    }
}

impl AValue {
    /// The same.
    ///
    /// # Safety
    /// The same.
    pub unsafe fn capture<const SLOT: usize, const ROOM: usize, P>(
        self,
        place: &P,
        _: Source<SLOT>,
    ) -> (Captured<'_, P, false, ROOM>, ()) {
        // SAFETY: the caller answers for its use.
        (unsafe { Captured::new(place) }, ())
    }
}
