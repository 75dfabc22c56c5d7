//! Whether a kernel can use what it takes hold of; see [`omp_device::glue::type_errors`].

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::AddAssign;

use omp_device::glue::type_errors::{Accept, Reject, Used, Verdict};
use omp_device::sharing::array_reduction::{Operator, Reduced, Sum};
use omp_device::sharing::compound::Summed;
use omp_device::value::Value;
use omp_device::views::shape::Shape;

use super::array_types::{ArraySink, ArraySource, HoldOn, Readable, Writable};
use super::capture::{Plain, Shared};
use crate::arrays::mapped::Mapped;
use crate::arrays::usage::Use;

/// A value that a choice of method can take through a `&`.
pub struct Once<T>(Cell<Option<T>>);

impl<T> Once<T> {
    /// It has `value`.
    pub fn new(value: T) -> Self {
        Self(Cell::new(Some(value)))
    }

    pub(super) fn take(&self) -> T {
        self.0.take().expect("only one method is chosen")
    }
}

/// A place that has to be [`Readable`]. `M` says what [methods](super::wrappers) it has.
pub struct ToRead<'a, P: ?Sized, M = ()>(pub(super) &'a P, pub(super) PhantomData<M>);
/// The same, for [`Writable`].
pub struct ToWrite<'a, P: ?Sized, M = ()>(pub(super) Once<&'a mut P>, pub(super) PhantomData<M>);
/// A place that is no array; with `REFERENCE`, one behind a reference.
pub struct ToCopy<'a, T, const REFERENCE: bool>(pub(super) &'a T);
/// A hold on an array whose elements the operator has to reduce.
pub struct ToReduce<'a, T, S, O>(pub Once<Mapped<'a, T, S, true>>, pub O);

impl<'a, P: Readable + ?Sized, M> Accept for ToRead<'a, P, M> {
    type Subject = P;
    type Output = HoldOn<'a, P::Array, false>;

    fn __omp_checked(self) -> Verdict<P, Self::Output> {
        Verdict(self.0.array().__omp_source(), PhantomData)
    }
}

impl<'a, P: Writable + ?Sized, M> Accept for ToWrite<'a, P, M> {
    type Subject = P;
    type Output = HoldOn<'a, P::Array, true>;

    fn __omp_checked(self) -> Verdict<P, Self::Output> {
        Verdict(self.0.take().array_mut().__omp_sink(), PhantomData)
    }
}

impl<'a, T, S, O: Operator<T>> Accept for ToReduce<'a, T, S, O> {
    type Subject = T;
    type Output = Reducing<'a, T, S, O>;

    fn __omp_checked(self) -> Verdict<T, Self::Output> {
        Verdict(Reducing(self.0.take(), self.1), PhantomData)
    }
}

impl<'a, T: Copy + AddAssign, S, C> ToReduce<'a, T, S, Sum<C>> {
    /// The second choice, for elements that have their own `+=`. Its verdict is that on a number.
    pub fn __omp_checked(&self) -> Verdict<u8, Summing<'a, T, S>> {
        Verdict(Summing(self.0.take()), PhantomData)
    }
}

impl<T, S, O> Reject for ToReduce<'_, T, S, O> {
    type Subject = T;
}

impl<T: Copy, const REFERENCE: bool> Accept for ToCopy<'_, T, REFERENCE> {
    type Subject = Used<T, false>;
    type Output = Plain<T, REFERENCE>;

    fn __omp_checked(self) -> Verdict<Self::Subject, Self::Output> {
        Verdict(Plain(*self.0), PhantomData)
    }
}

impl<'a, T, const REFERENCE: bool> ToCopy<'a, T, REFERENCE> {
    /// Chosen where `T` is not known to be `Copy`.
    pub fn __omp_checked(&self) -> Verdict<Used<T, false>, Shared<'a, T, REFERENCE>> {
        Verdict(Shared(self.0), PhantomData)
    }
}

impl<T, S, const MUTABLE: bool> Accept for Mapped<'_, T, S, MUTABLE> {
    type Subject = Used<T, MUTABLE>;
    type Output = Self;

    fn __omp_checked(self) -> Verdict<Self::Subject, Self> {
        Verdict(self, PhantomData)
    }
}

/// A hold on an array that a kernel reduces into; it has the same methods as [`Plain`].
pub struct Reducing<'a, T, S, O>(Mapped<'a, T, S, true>, O);

impl<T: Value, S: Shape, O: Operator<T>> Reducing<'_, T, S, O> {
    /// What the kernel keeps.
    pub fn capture<const SLOT: usize>(&self) -> Reduced<T, S, O, SLOT> {
        Reduced::new(self.0.capture(), self.1)
    }

    /// What the launch needs to know of the array.
    pub fn usage(&self, name: &'static str) -> Use<'_> {
        self.0.usage(name).reduced::<T, O>()
    }
}

/// The same, for elements that have their own `+=`.
pub struct Summing<'a, T, S>(Mapped<'a, T, S, true>);

impl<T, S: Shape> Summing<'_, T, S> {
    /// What the kernel keeps.
    pub fn capture<const SLOT: usize>(&self) -> Summed<T, S, SLOT> {
        Summed(self.0.capture())
    }

    /// What the launch needs to know of the array.
    pub fn usage(&self, name: &'static str) -> Use<'_> {
        self.0.usage(name)
    }
}
