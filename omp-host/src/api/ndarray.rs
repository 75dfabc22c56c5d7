//! Contiguous `ndarray` arrays as mapped arrays.

use ndarray::{Array, ArrayBase, ArrayRef, Data, DataMut, Dim, Dimension};
use omp_device::views::ndarray::Axes;

use super::array_types::{ArraySink, ArraySource, shared};
use super::resident::{Elements, Resident};
use crate::arrays::mapped::Mapped;
use crate::base::error::{Error, ErrorKind};
use crate::base::unwind::raise;

type Dims<const N: usize> = Dim<[usize; N]>;

#[track_caller]
fn axes<T, const N: usize>(array: &ArrayRef<T, Dims<N>>) -> Axes<N>
where
    Dims<N>: Dimension,
{
    if !array.is_standard_layout() {
        let message = format!(
            "a kernel needs an `ndarray` array that is contiguous and in row-major order, but \
             this one has shape {:?} and strides {:?}; copy it with `as_standard_layout()`",
            array.shape(),
            array.strides(),
        );
        raise(Error::new(ErrorKind::Limit, message));
    }
    Axes(array.raw_dim())
}

impl<T, const N: usize> ArraySource for ArrayRef<T, Dims<N>>
where
    Dims<N>: Dimension,
{
    type Element = T;
    type Shape = Axes<N>;

    fn __omp_source(&self) -> Mapped<'_, T, Axes<N>, false> {
        // SAFETY: the elements are contiguous, and the hold has the borrow.
        unsafe { shared(self.as_ptr(), axes(self)) }
    }
}

impl<T, const N: usize> ArraySink for ArrayRef<T, Dims<N>>
where
    Dims<N>: Dimension,
{
    fn __omp_sink(&mut self) -> Mapped<'_, T, Axes<N>, true> {
        let axes = axes(self);
        // SAFETY: the elements are contiguous, and the hold has the borrow.
        unsafe { Mapped::over(self.as_mut_ptr(), axes) }
    }
}

impl<D: Data, const N: usize> ArraySource for ArrayBase<D, Dims<N>>
where
    Dims<N>: Dimension,
{
    type Element = D::Elem;
    type Shape = Axes<N>;

    fn __omp_source(&self) -> Mapped<'_, D::Elem, Axes<N>, false> {
        (**self).__omp_source()
    }
}

impl<D: DataMut, const N: usize> ArraySink for ArrayBase<D, Dims<N>>
where
    Dims<N>: Dimension,
{
    fn __omp_sink(&mut self) -> Mapped<'_, D::Elem, Axes<N>, true> {
        (**self).__omp_sink()
    }
}

impl<T, const N: usize> Elements for Array<T, Dims<N>>
where
    Dims<N>: Dimension,
{
    fn elements(&self) -> (*const T, Axes<N>) {
        (self.as_ptr(), axes(self))
    }

    fn count(&self) -> usize {
        self.len()
    }
}

/// These move nothing and wait for nothing.
impl<T, D: Dimension> Resident<Array<T, D>> {
    /// See [`ArrayBase::dim`].
    pub fn dim(&self) -> D::Pattern {
        self.value.dim()
    }

    /// See [`ArrayBase::raw_dim`].
    pub fn raw_dim(&self) -> D {
        self.value.raw_dim()
    }

    /// See [`ArrayBase::shape`].
    pub fn shape(&self) -> &[usize] {
        self.value.shape()
    }
}

/// Nor do these.
impl<T> Resident<Array<T, Dims<2>>> {
    /// The length of the first axis.
    pub fn nrows(&self) -> usize {
        self.value.nrows()
    }

    /// The length of the second axis.
    pub fn ncols(&self) -> usize {
        self.value.ncols()
    }
}

/// What host code between kernels may ask of an array that stays mapped.
impl<T, const N: usize, const MUTABLE: bool> Mapped<'_, T, Axes<N>, MUTABLE>
where
    Dims<N>: Dimension,
{
    /// See [`ArrayBase::dim`].
    pub fn dim(&self) -> <Dims<N> as Dimension>::Pattern {
        self.shape.0.into_pattern()
    }

    /// The length of the first axis.
    pub fn nrows(&self) -> usize {
        self.shape.0[0]
    }

    /// The length of the second axis.
    pub fn ncols(&self) -> usize {
        self.shape.0[1]
    }

    #[track_caller]
    fn locate(&self, index: impl ndarray::NdIndex<Dims<N>>, written: bool) -> *mut T {
        let strides = self.shape.0.default_strides();
        let offset = index.index_checked(&self.shape.0, &strides);
        let offset = offset.expect("ndarray: index out of bounds") as usize;
        self.on_host(offset..offset + 1, written).cast()
    }
}

impl<T, I, const N: usize, const MUTABLE: bool> std::ops::Index<I>
    for Mapped<'_, T, Axes<N>, MUTABLE>
where
    Dims<N>: Dimension,
    I: ndarray::NdIndex<Dims<N>>,
{
    type Output = T;

    #[track_caller]
    fn index(&self, index: I) -> &T {
        // SAFETY: the element exists and is current, and a kernel that writes borrows mutably.
        unsafe { &*self.locate(index, false) }
    }
}

impl<T, I, const N: usize> std::ops::IndexMut<I> for Mapped<'_, T, Axes<N>, true>
where
    Dims<N>: Dimension,
    I: ndarray::NdIndex<Dims<N>>,
{
    #[track_caller]
    fn index_mut(&mut self, index: I) -> &mut T {
        // SAFETY: the element exists and is current, and no task uses it.
        unsafe { &mut *self.locate(index, true) }
    }
}
