//! Tells arrays from values, which a macro cannot.
//!
//! `(&&&Probe::of(&x)).__omp_kind()` finds the first of three impls that applies, as method calls
//! take references off one by one. The kind that it returns then takes hold of `x`.

use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};

#[cfg(feature = "ndarray")]
use omp_device::glue::owners::OfArray;
use omp_device::glue::owners::{OfVec, Other};
use omp_device::glue::type_errors::{Accept, Used, Verdict};
use omp_device::iterations::range::{Count, IntRange};
use omp_device::views::capture::Copied;
use omp_device::views::referent::Referent;
use omp_device::views::shape::Single;

use super::array_types::{ArraySink, ArraySource, HoldOn};
use super::capture_errors::{Once, ToCopy, ToRead, ToWrite};
use crate::arrays::mapped::{self, Mapped};
use crate::arrays::usage::Use;

/// Methods of every type, so that a call reborrows a reference, but never goes through the user's
/// `Deref` to a slice whose indices may mean something else.
pub trait Hold {
    /// This, to read it as an array.
    fn __omp_array(&self) -> ToRead<'_, Self> {
        ToRead(self, PhantomData)
    }

    /// This, to write it as an array.
    fn __omp_array_mut(&mut self) -> ToWrite<'_, Self> {
        ToWrite(Once::new(self), PhantomData)
    }
}

impl<A: ?Sized> Hold for A {}

/// A name after `in`, as the reference that it is. A call finds this trait first for a `&mut`.
pub trait ReborrowMut {
    /// The same reference.
    fn __omp_reborrow(&mut self) -> &mut Self {
        self
    }
}

/// The same for any other name.
pub trait Reborrow {
    /// A shared reference.
    fn __omp_reborrow(&self) -> &Self {
        self
    }
}

impl<A: ?Sized> ReborrowMut for A {}
impl<A: ?Sized> Reborrow for A {}

/// The type of a captured place.
pub struct Probe<P: ?Sized>(PhantomData<P>);

impl<P: ?Sized> Probe<P> {
    /// The type of `_place`.
    pub fn of(_place: &P) -> Self {
        Self(PhantomData)
    }
}

macro_rules! choices {
    ($($(#[$doc:meta])* $trait:ident::$method:ident $kind:ident for $([$($generics:tt)*] $type:ty),*;)*) => {$(
        $(#[$doc])*
        pub trait $trait {
            /// The kind.
            fn $method(&self) -> $kind {
                $kind
            }
        }
        $(impl<$($generics)*> $trait for $type {})*
    )*};
}

pub(super) use choices;

/// A place that is an array.
pub struct AnArray;
/// A reference to a value.
pub struct AReference;
/// Any other place.
pub struct AValue;
/// A range that a loop runs over.
pub struct ARange;
/// A `&mut` that a loop runs over.
pub struct AMutableSequence;
/// Anything else that a loop runs over.
pub struct ASequence;

/// The traits whose methods give the kinds. Generated code imports them all.
pub mod kinds {
    use super::*;

    choices! {
        /// First choice for a place that is read.
        ReadArray::__omp_kind AnArray for [P: ArraySource + ?Sized] &&Probe<P>;
        /// Second choice.
        ReadReference::__omp_kind AReference for [T] &Probe<&T>, [T] &Probe<&mut T>;
        /// Last choice.
        ReadValue::__omp_kind AValue for [P: ?Sized] Probe<P>;
        /// First choice for a place that a critical section writes.
        WriteArray::__omp_written_kind AnArray for [P: ArraySink + ?Sized] &&Probe<P>;
        /// Last choice.
        WriteValue::__omp_written_kind AValue for [P: ?Sized] Probe<P>;
        /// First choice for a place that a function is given.
        PassVec::__omp_origin OfVec for [T] &&Probe<Vec<T>>, [T] &&Probe<&Vec<T>>, [T] &&Probe<&mut Vec<T>>;
        /// Last choice.
        PassOther::__omp_origin Other for [P: ?Sized] Probe<P>;
        /// First choice for a reference to what stands after `in`.
        OverRange::__omp_iterable_kind ARange
            for [I] &&Probe<&Range<I>>, [I] &&Probe<&RangeInclusive<I>>;
        /// Second choice.
        OverMutable::__omp_iterable_kind AMutableSequence for [P: ?Sized] &Probe<&mut P>;
        /// Last choice.
        OverArray::__omp_iterable_kind ASequence for [P: ?Sized] Probe<P>;
    }

    #[cfg(feature = "ndarray")]
    choices! {
        /// Second choice for a place that a function is given.
        PassArray::__omp_origin OfArray for
            [T, D] &Probe<&ndarray::Array<T, D>>, [T, D] &Probe<&mut ndarray::Array<T, D>>;
    }

    /// Has no use without the feature `ndarray`.
    #[cfg(not(feature = "ndarray"))]
    pub trait PassArray {}
}

impl AnArray {
    /// Takes hold of `place` for a kernel.
    #[track_caller]
    pub fn hold<P: ArraySource + ?Sized>(self, place: &P) -> HoldOn<'_, P, false> {
        place.__omp_source()
    }

    /// Takes hold of `place` for several kernels.
    #[track_caller]
    pub fn keep<P: ArraySource + ?Sized>(
        self,
        place: &P,
    ) -> Kept<Mapped<'_, P::Element, P::Shape, false>> {
        Kept(place.__omp_source())
    }

    /// Takes hold of `place` for a critical section.
    #[track_caller]
    pub fn hold_mut<P: ArraySink + ?Sized>(
        self,
        place: &mut P,
    ) -> Mapped<'_, P::Element, P::Shape, true> {
        place.__omp_sink()
    }
}

impl AReference {
    /// Copies the value behind `place` for a kernel.
    pub fn hold<T>(self, place: &impl std::ops::Deref<Target = T>) -> ToCopy<'_, T, true> {
        ToCopy(place)
    }

    /// Borrows it for several kernels.
    pub fn keep<T>(self, place: &T) -> &T {
        place
    }
}

impl AValue {
    /// Copies `place` for a kernel.
    pub fn hold<T>(self, place: &T) -> ToCopy<'_, T, false> {
        ToCopy(place)
    }

    /// Borrows it for several kernels.
    pub fn keep<T>(self, place: &T) -> &T {
        place
    }

    /// Takes hold of `place` for a critical section.
    pub fn hold_mut<T>(self, place: &mut T) -> Mapped<'_, T, Single, true> {
        mapped::variable(place)
    }
}

impl ARange {
    /// The range as a space.
    #[track_caller]
    pub fn hold<R: IntRange>(self, range: &R) -> Counted<R::Int> {
        Counted(range.space())
    }
}

impl AMutableSequence {
    /// Takes hold of `place` for a kernel.
    pub fn hold<P: ?Sized>(self, place: &mut P) -> ToWrite<'_, P> {
        ToWrite(Once::new(place), PhantomData)
    }
}

impl ASequence {
    /// Takes hold of `place` for a kernel.
    pub fn hold<P: ?Sized>(self, place: &P) -> ToRead<'_, P> {
        ToRead(place, PhantomData)
    }
}

/// The elements at `indices`, in each of which a kernel uses an array.
///
/// # Panics
/// If an index is out of bounds, or two are equal.
#[track_caller]
pub fn distinct<T, const N: usize>(indices: [usize; N], elements: &mut [T]) -> [&mut T; N] {
    let len = elements.len();
    let Ok(found) = elements.get_disjoint_mut(indices) else {
        panic!(
            "a loop that writes an array in one element can use only other elements beside it, \
             but the indices are {indices:?} and the len is {len}"
        )
    };
    found
}

/// A hold that stands in for its array, as a reference does for a value.
pub struct Kept<M>(pub M);

impl<M> std::ops::Deref for Kept<M> {
    type Target = M;

    fn deref(&self) -> &M {
        &self.0
    }
}

impl<M> std::ops::DerefMut for Kept<M> {
    fn deref_mut(&mut self) -> &mut M {
        &mut self.0
    }
}

/// A value that a kernel copies; it has the methods of [`Mapped`] that generated code calls.
pub struct Plain<T, const REFERENCE: bool>(pub(super) T);

impl<T, const REFERENCE: bool> Accept for Plain<T, REFERENCE> {
    type Subject = Used<(), false>;
    type Output = Self;

    fn __omp_checked(self) -> Verdict<Used<(), false>, Self> {
        Verdict(self, PhantomData)
    }
}

impl<T: Copy, const REFERENCE: bool> Plain<T, REFERENCE> {
    /// What the kernel keeps.
    pub fn capture<const SLOT: usize>(&self) -> Copied<T, REFERENCE> {
        Copied::new(self.0)
    }

    /// An empty slot.
    pub fn usage(&self, _name: &'static str) -> Use<'static> {
        Use::NONE
    }
}

/// A value that a kernel borrows; it has the same methods.
pub struct Shared<'a, T, const REFERENCE: bool>(pub(super) &'a T);

impl<T, const REFERENCE: bool> Shared<'_, T, REFERENCE> {
    /// What the kernel keeps.
    pub fn capture<const SLOT: usize>(&self) -> Referent<T, REFERENCE> {
        Referent::new(self.0)
    }

    /// An empty slot.
    pub fn usage(&self, _name: &'static str) -> Use<'static> {
        Use::NONE
    }
}

/// A range that a loop runs over, which passes for a readable array until it is a [`Plain`].
pub struct Counted<I>(Count<I>);

impl<I> Accept for Counted<I> {
    type Subject = [u8; 0];
    type Output = Plain<Count<I>, false>;

    fn __omp_checked(self) -> Verdict<[u8; 0], Self::Output> {
        Verdict(Plain(self.0), PhantomData)
    }
}
