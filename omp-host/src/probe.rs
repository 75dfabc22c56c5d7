//! Tells arrays from values, which a macro cannot.
//!
//! `(&&&Probe::of(&x)).__omp_kind()` finds the first of three impls that applies, as method calls
//! take references off one by one. The kind that it returns then takes hold of `x`.

mod verdicts;

use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};

use omp_device::Value;
use omp_device::capture::Copied;
use omp_device::memory::{Shape, Single, Whole};
use omp_device::space::{Count, IntRange};
use omp_device::verdict::{Accept, Verdict};

pub use self::verdicts::{ToCopy, ToRead, ToReduce, ToWrite};
use crate::buffer::Buffer;
use crate::launch::Use;
use crate::mapped::{self, Mapped};

/// An array that kernels read in place.
pub trait Source {
    /// Its element.
    type Element;
    /// Its shape.
    type Shape: Shape;
    /// Takes hold of it.
    #[track_caller]
    fn __omp_source(&self) -> Mapped<'_, Self::Element, Self::Shape, false>;
}

type HoldOn<'a, A, const MUTABLE: bool> =
    Mapped<'a, <A as Source>::Element, <A as Source>::Shape, MUTABLE>;

/// An array that kernels write.
pub trait Sink: Source {
    /// Takes hold of it.
    #[track_caller]
    fn __omp_sink(&mut self) -> Mapped<'_, Self::Element, Self::Shape, true>;
}

/// Implements `Source` and `Sink` with one expression each.
macro_rules! arrays {
    ($([$($generics:tt)*] $type:ty: $element:ty, $shape:ty, |$this:ident| $source:expr $(, [$($bounds:tt)*] $sink:expr)?;)*) => {$(
        impl<$($generics)*> Source for $type {
            type Element = $element;
            type Shape = $shape;

            fn __omp_source(&self) -> Mapped<'_, $element, $shape, false> {
                let $this = self;
                $source
            }
        }
        $(impl<$($bounds)*> Sink for $type {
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
        // SAFETY: as above, and that is exclusive.
        [T] unsafe { Mapped::over(a.as_mut_ptr(), Whole(a.len())) };
    // SAFETY: the storage holds the buffer's elements.
    [T, L] Buffer<T, L>: T, Whole, |a| unsafe { Mapped::stored(&a.storage, Whole(a.len)) },
        // SAFETY: as above, and the buffer is borrowed exclusively.
        [T, L] unsafe { Mapped::stored(&a.storage, Whole(a.len)) };
    [T] Vec<T>: T, Whole, |a| a[..].__omp_source(), [T] a[..].__omp_sink();
    [T, const N: usize] Box<[T; N]>: T, Whole, |a| a[..].__omp_source(),
        [T, const N: usize] a[..].__omp_sink();
    [T: Clone] std::borrow::Cow<'_, [T]>: T, Whole, |a| a[..].__omp_source();
    [T, S: Shape] Mapped<'_, T, S, false>: T, S, |a| a.reborrow();
    [T, S: Shape] Mapped<'_, T, S, true>: T, S, |a| a.reborrow(), [T, S: Shape] a.reborrow_mut();
    [A: Source + ?Sized] &A: A::Element, A::Shape, |a| A::__omp_source(a);
    [A: Source + ?Sized] std::rc::Rc<A>: A::Element, A::Shape, |a| A::__omp_source(a);
    [A: Source + ?Sized] std::sync::Arc<A>: A::Element, A::Shape, |a| A::__omp_source(a);
    [A: Source + ?Sized] &mut A: A::Element, A::Shape, |a| A::__omp_source(a),
        [A: Sink + ?Sized] A::__omp_sink(a);
    [A: Source + ?Sized] Box<A>: A::Element, A::Shape, |a| A::__omp_source(a),
        [A: Sink + ?Sized] A::__omp_sink(a);
}

/// What a kernel can read as an array: a slice, array, `Vec` or `Buffer`, or a pointer to one.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use a `{Self}` as an array",
    label = "not a slice, array, `Vec` or `Buffer`",
    note = "take a slice of it with `let` before the loop, or mark the loop `#[host]`"
)]
pub trait Readable {
    #[doc(hidden)]
    type Array: Source + ?Sized;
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
    type Array: Sink + ?Sized;
    #[doc(hidden)]
    fn array_mut(&mut self) -> &mut Self::Array;
    omp_device::opens_verdicts!();
}

#[diagnostic::do_not_recommend]
impl<A: Source + ?Sized> Readable for A {
    type Array = A;

    fn array(&self) -> &A {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<A: Sink + ?Sized> Writable for A {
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

/// Methods of every type, so that a call reborrows a reference, but never goes through the user's
/// `Deref` to a slice whose indices may mean something else.
pub trait Hold {
    /// This, to read it as an array.
    fn __omp_array(&self) -> ToRead<'_, Self> {
        ToRead(self)
    }

    /// This, to write it as an array.
    fn __omp_array_mut(&mut self) -> ToWrite<'_, Self> {
        ToWrite(self)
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

macro_rules! kinds {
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

    kinds! {
        /// First choice for a place that is read.
        ReadArray::__omp_kind AnArray for [P: Source + ?Sized] &&Probe<P>;
        /// Second choice.
        ReadReference::__omp_kind AReference for [T] &Probe<&T>, [T] &Probe<&mut T>;
        /// Last choice.
        ReadValue::__omp_kind AValue for [P: ?Sized] Probe<P>;
        /// First choice for a place that a critical section writes.
        WriteArray::__omp_written_kind AnArray for [P: Sink + ?Sized] &&Probe<P>;
        /// Last choice.
        WriteValue::__omp_written_kind AValue for [P: ?Sized] Probe<P>;
        /// First choice for a reference to what stands after `in`.
        OverRange::__omp_iterable_kind ARange
            for [I] &&Probe<&Range<I>>, [I] &&Probe<&RangeInclusive<I>>;
        /// Second choice.
        OverMutable::__omp_iterable_kind AMutableSequence for [P: ?Sized] &Probe<&mut P>;
        /// Last choice.
        OverArray::__omp_iterable_kind ASequence for [P: ?Sized] Probe<P>;
    }
}

impl AnArray {
    /// Takes hold of `place` for a kernel.
    #[track_caller]
    pub fn hold<P: Source + ?Sized>(self, place: &P) -> HoldOn<'_, P, false> {
        place.__omp_source()
    }

    /// Takes hold of `place` for several kernels.
    #[track_caller]
    pub fn keep<P: Source + ?Sized>(
        self,
        place: &P,
    ) -> Kept<Mapped<'_, P::Element, P::Shape, false>> {
        Kept(place.__omp_source())
    }

    /// Takes hold of `place` for a critical section.
    #[track_caller]
    pub fn hold_mut<P: Sink + ?Sized>(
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
    pub fn hold<R: IntRange>(self, range: &R) -> Plain<Count<R::Int>, false> {
        Plain(range.space())
    }
}

impl AMutableSequence {
    /// Takes hold of `place` for a kernel.
    pub fn hold<P: ?Sized>(self, place: &mut P) -> ToWrite<'_, P> {
        ToWrite(place)
    }
}

impl ASequence {
    /// Takes hold of `place` for a kernel.
    pub fn hold<P: ?Sized>(self, place: &P) -> ToRead<'_, P> {
        ToRead(place)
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
pub struct Plain<T, const REFERENCE: bool>(T);

impl<T, const REFERENCE: bool> Accept for Plain<T, REFERENCE> {
    /// It stands for what needs no check, and has the traits of both arrays and values.
    type Subject = [u8; 0];
    type Output = Self;

    fn __omp_checked(self) -> Verdict<[u8; 0], Self> {
        Verdict(self, PhantomData)
    }
}

impl<T: Value, const REFERENCE: bool> Plain<T, REFERENCE> {
    /// What the kernel keeps.
    ///
    /// # Safety
    /// There is no condition.
    pub unsafe fn capture<const SLOT: usize>(&self) -> Copied<T, REFERENCE> {
        Copied::new(self.0)
    }

    /// An empty slot.
    pub fn usage(&self, _name: &'static str) -> Use<'static> {
        Use::NONE
    }
}
