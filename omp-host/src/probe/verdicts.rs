//! Whether a kernel can use what it takes hold of; see [`omp_device::verdict`].

use omp_device::memory::Linear;
use omp_device::slice_reduction::{Operator, Reduced};
use omp_device::{Value, verdicts};

use super::{HoldOn, Plain, Readable, Sink, Source, Writable};
use crate::launch::Use;
use crate::mapped::Mapped;

/// A place that has to be [`Readable`].
pub struct ToRead<'a, P: ?Sized>(pub(super) &'a P);
/// A place that has to be [`Writable`].
pub struct ToWrite<'a, P: ?Sized>(pub(super) &'a mut P);
/// A place that has to be a [`Value`]; with `REFERENCE`, one behind a reference.
pub struct ToCopy<'a, T, const REFERENCE: bool>(pub(super) &'a T);
/// A hold on an array whose elements the operator has to reduce.
pub struct ToReduce<'a, T, S, O>(pub Mapped<'a, T, S, true>, pub O);

/// [`Operator`], without the bounds of its impls in the message.
#[diagnostic::on_unimplemented(
    message = "this operator cannot reduce the elements of an array of `{T}`",
    note = "arrays of integers and floats can be reduced; give each field of a struct its own array"
)]
pub trait Reduces<T> {}

#[diagnostic::do_not_recommend]
impl<T, O: Operator<T>> Reduces<T> for O {}

/// Stands for kernels in bounds. On `T: Value` itself, rustc would advise borrowing the `T`.
pub struct Kernels;

/// `T` is a [`Value`].
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use a `{T}`",
    label = "not a slice, `Vec` or `Buffer`, and not `Copy + Send + Sync + 'static`",
    note = "name the fields that the loop needs, or copy them into variables before it"
)]
pub trait Copies<T> {
    /// A copy of `value`.
    fn copy(value: &T) -> T;
}

#[diagnostic::do_not_recommend]
impl<T: Value> Copies<T> for Kernels {
    fn copy(value: &T) -> T {
        *value
    }
}

/// The same, of an array's element.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use an array of `{T}`",
    label = "its elements are not `Copy + Send + Sync + 'static`",
    note = "derive `Copy` for them, or lay nested arrays out flat and index them as `a[i * n + j]`"
)]
pub trait Maps<T> {}

#[diagnostic::do_not_recommend]
impl<T: Value> Maps<T> for Kernels {}

verdicts! {
    ['a, P: ?Sized] ToRead<'a, P>, [P: Readable] |place| -> HoldOn<'a, P::Array, false> {
        place.0.array().__omp_source()
    }
    ['a, P: ?Sized] ToWrite<'a, P>, [P: Writable] |place| -> HoldOn<'a, P::Array, true> {
        place.0.array_mut().__omp_sink()
    }
    [T, const REFERENCE: bool] ToCopy<'_, T, REFERENCE>, [Kernels: Copies<T>]
        |place| -> Plain<T, REFERENCE> { Plain(Kernels::copy(place.0)) }
    [T, S, const MUTABLE: bool] Mapped<'_, T, S, MUTABLE>, [Kernels: Maps<T>] |hold| -> Self { hold }
    ['a, T, S, O] ToReduce<'a, T, S, O>, [O: Reduces<T>] |array| -> Reducing<'a, T, S, O> {
        Reducing(array.0, array.1)
    }
}

/// A hold on an array that a kernel reduces into; it has the same methods as [`Plain`].
pub struct Reducing<'a, T, S, O>(Mapped<'a, T, S, true>, O);

impl<T: Value, S: Linear, O: Operator<T>> Reducing<'_, T, S, O> {
    /// What the kernel keeps.
    ///
    /// # Safety
    /// As for [`Mapped::capture`].
    pub unsafe fn capture<const SLOT: usize>(&self) -> Reduced<T, S, O, SLOT> {
        // SAFETY: the caller's promise.
        Reduced::new(unsafe { self.0.capture() }, self.1)
    }

    /// What the launch needs to know of the array.
    pub fn usage(&self, name: &'static str) -> Use<'_> {
        self.0.usage(name).reduced(&self.0, self.1)
    }
}
