//! Whether a kernel can use what it takes hold of; see [`omp_device::glue::type_errors`].

use omp_device::sharing::array_reduction::{Operator, Reduced};
use omp_device::value::Value;
use omp_device::verdicts;
use omp_device::views::shape::Shape;

use super::array_types::{ArraySink, ArraySource, HoldOn, Readable, Writable};
use super::capture::Plain;
use crate::arrays::mapped::Mapped;
use crate::arrays::usage::Use;

/// A place that has to be [`Readable`].
pub struct ToRead<'a, P: ?Sized>(pub(super) &'a P);
/// A place that has to be [`Writable`].
pub struct ToWrite<'a, P: ?Sized>(pub(super) &'a mut P);
/// A place that has to be a [`Value`]; with `REFERENCE`, one behind a reference.
pub struct ToCopy<'a, T, const REFERENCE: bool>(pub(super) &'a T);
/// A hold on an array whose elements the operator has to reduce.
pub struct ToReduce<'a, T, S, O>(pub Mapped<'a, T, S, true>, pub O);

verdicts! {
    ['a, P: ?Sized] ToRead<'a, P>, P [P: Readable] |place| -> HoldOn<'a, P::Array, false> {
        place.0.array().__omp_source()
    }
    ['a, P: ?Sized] ToWrite<'a, P>, P [P: Writable] |place| -> HoldOn<'a, P::Array, true> {
        place.0.array_mut().__omp_sink()
    }
    [T, const REFERENCE: bool] ToCopy<'_, T, REFERENCE>, T [T: Value]
        |place| -> Plain<T, REFERENCE> { Plain(*place.0) }
    [T, S, const MUTABLE: bool] Mapped<'_, T, S, MUTABLE>, T [T: Value] |hold| -> Self { hold }
    ['a, T, S, O] ToReduce<'a, T, S, O>, T [O: Operator<T>] |array| -> Reducing<'a, T, S, O> {
        Reducing(array.0, array.1)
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
