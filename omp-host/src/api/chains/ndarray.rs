//! Chains over `ndarray` arrays: `axis_iter`, `lanes`, `par_iter` and `Zip`.
#![allow(missing_docs, reason = "each method is ndarray's of that name")]

use std::mem::MaybeUninit;

use ndarray::{
    Array, ArrayBase, ArrayRef, ArrayView, ArrayViewMut, Axis, Data, DataMut, Dim, Dimension, Ix1,
    RawArrayViewMut, RemoveAxis,
};
use omp_device::chains::adaptors::Zip;
use omp_device::chains::chain::Indexed;
use omp_device::chains::ndarray::{Axes, Parts, Shaped, Subscripts};
use omp_device::views::shape::Whole;

use super::holds::{Held, Holds, Side, Source};
use super::par::Par;
use super::run::Run;
use super::sources::{ArrayChains, IntoSource, into_sources};
use crate::api::array_types::{ArraySink, ArraySource};
use crate::api::resident::Resident;
use crate::arrays::mapped::Mapped;
use crate::arrays::usage::Use;

/// The bytes of an array's elements in row-major order, where the array itself will not do.
struct Packed<T, D: Dimension> {
    elements: Vec<MaybeUninit<T>>,
    /// The array, if they are to go back into it.
    home: Option<RawArrayViewMut<MaybeUninit<T>, D>>,
}

impl<T, D: Dimension> Drop for Packed<T, D> {
    fn drop(&mut self) {
        // SAFETY: the chain's holds borrow the array exclusively.
        let home = self.home.take().map(|home| unsafe { home.deref_into_view_mut() });
        home.into_iter().flatten().zip(self.elements.drain(..)).for_each(|(to, from)| *to = from);
    }
}

/// The hold on an array. It ends before the elements are unpacked.
pub struct Kept<H, T, D: Dimension>(H, usize, Option<Packed<T, D>>);

impl<H: Holds, T, D: Dimension> Holds for Kept<H, T, D> {
    fn list<'a>(&'a self, uses: &mut [Use<'a>]) {
        self.0.list(uses);
        uses[self.1].is_temporary = self.2.is_some();
    }
}

/// A chain over the elements of an array.
pub type Over<'a, T, D, const SLOT: usize, const WRITTEN: bool, S> =
    Par<Parts<'a, T, D, (), SLOT, WRITTEN>, Kept<<S as Side<SLOT>>::Hold<'a, T, WRITTEN>, T, D>>;

/// # Safety
/// The array is borrowed for `'a`; exclusively, if `WRITTEN`.
#[inline(always)]
#[track_caller]
unsafe fn over<'a, T, D: Dimension, const SLOT: usize, const WRITTEN: bool, S: Side<SLOT>>(
    array: ndarray::RawArrayView<T, D>,
    side: S,
) -> Over<'a, T, D, SLOT, WRITTEN, S> {
    let (lengths, mut start, mut packed) = (array.raw_dim(), array.as_ptr().cast_mut(), None);
    let (mut strides, mut len, mut is_reversed) = (lengths.clone(), 1, false);
    for (axis, &stride) in array.strides().iter().enumerate() {
        strides[axis] = if lengths[axis] > 1 { stride.unsigned_abs() } else { 0 };
        is_reversed |= stride < 0 && lengths[axis] > 1;
        len += lengths[axis].saturating_sub(1) * strides[axis];
    }
    // SAFETY: the array is borrowed, and packing only moves its bytes.
    unsafe {
        if array.is_standard_layout() {
            (strides, len) = (lengths.default_strides(), lengths.size());
        } else if is_reversed || side.is_offloaded() && len > lengths.size() {
            // What lies in the gaps may be another's.
            let home = std::mem::transmute_copy::<_, RawArrayViewMut<MaybeUninit<T>, D>>(
                &std::mem::ManuallyDrop::new(array.clone()),
            );
            let elements = array
                .cast::<MaybeUninit<T>>()
                .deref_into_view()
                .iter()
                .map(|it| std::ptr::read(it))
                .collect();
            let packed = packed.insert(Packed { elements, home: WRITTEN.then_some(home) });
            (start, strides, len) =
                (packed.elements.as_mut_ptr().cast(), lengths.default_strides(), lengths.size());
        }
        let (cells, hold) = side.hold(start, len);
        Par { chain: Parts::new(cells, Axes { lengths, strides }), holds: Kept(hold, SLOT, packed) }
    }
}

impl<T, D: Dimension> ArrayChains for ArrayRef<T, D> {
    type Over<'a, const SLOT: usize, const WRITTEN: bool, S: Side<SLOT>>
        = Over<'a, T, D, SLOT, WRITTEN, S>
    where
        Self: 'a;

    #[inline(always)]
    fn __omp_par_iter<const SLOT: usize, S: Side<SLOT>>(
        &self,
        side: S,
    ) -> Over<'_, T, D, SLOT, false, S> {
        // SAFETY: the result has the borrow.
        unsafe { over(self.raw_view(), side) }
    }

    #[inline(always)]
    fn __omp_par_iter_mut<const SLOT: usize, S: Side<SLOT>>(
        &mut self,
        side: S,
    ) -> Over<'_, T, D, SLOT, true, S> {
        // SAFETY: the result has the borrow, which is exclusive.
        unsafe { over(self.raw_view_mut().raw_view(), side) }
    }
}

type Dims<const N: usize> = Dim<[usize; N]>;

/// A chain over a resident array.
pub type OverResident<'a, T, const N: usize, const SLOT: usize, const WRITTEN: bool> =
    Par<Parts<'a, T, Dims<N>, (), SLOT, WRITTEN>, Held<'a, T, WRITTEN>>;

#[track_caller]
fn over_resident<T, const N: usize, const SLOT: usize, const WRITTEN: bool>(
    mapped: Mapped<'_, T, omp_device::views::ndarray::Axes<N>, WRITTEN>,
    source: Source<SLOT>,
) -> OverResident<'_, T, N, SLOT, WRITTEN>
where
    Dims<N>: Dimension,
{
    let lengths = mapped.shape.0;
    let (cells, holds) = source.keep(mapped.reshaped(Whole(lengths.size())));
    // SAFETY: the array is in row-major order, and the hold has its borrow.
    let chain = unsafe { Parts::new(cells, Axes { lengths, strides: lengths.default_strides() }) };
    Par { chain, holds }
}

impl<T, const N: usize> Resident<Array<T, Dims<N>>>
where
    Dims<N>: Dimension,
{
    #[doc(hidden)]
    #[track_caller]
    pub fn __omp_par_iter<const SLOT: usize>(
        &self,
        source: Source<SLOT>,
    ) -> OverResident<'_, T, N, SLOT, false> {
        over_resident(self.__omp_source(), source)
    }

    #[doc(hidden)]
    #[track_caller]
    pub fn __omp_par_iter_mut<const SLOT: usize>(
        &mut self,
        source: Source<SLOT>,
    ) -> OverResident<'_, T, N, SLOT, true> {
        over_resident(self.__omp_sink(), source)
    }
}

macro_rules! arrays {
    ($([$($generics:tt)*] $type:ty, $written:literal, |$this:ident| $view:expr;)*) => {$(
        into_sources! {
            [$($generics)*, D: Dimension, S: Side<SLOT>] $type, S
                => Parts<'a, T, D, (), SLOT, $written>, Kept<S::Hold<'a, T, $written>, T, D>,
                // SAFETY: the value has such a borrow.
                |$this, side| unsafe { over($view, side) };
        }
    )*};
}

arrays! {
    [T: Sync + 'a] ArrayView<'a, T, D>, false, |it| it.raw_view();
    [T: Send + 'a] ArrayViewMut<'a, T, D>, true, |it| it.raw_view();
    [T: Sync + 'a] &'a ArrayRef<T, D>, false, |it| it.raw_view();
    [T: Send + 'a] &'a mut ArrayRef<T, D>, true, |it| it.raw_view();
    [T: Sync + 'a, R: Data<Elem = T>] &'a ArrayBase<R, D>, false, |it| it.raw_view();
    [T: Send + 'a, R: DataMut<Elem = T>] &'a mut ArrayBase<R, D>, true, |it| it.view_mut().raw_view();
}

impl<'a, T, D: RemoveAxis, const SLOT: usize, const WRITTEN: bool, H>
    Par<Parts<'a, T, D, (), SLOT, WRITTEN>, H>
{
    #[inline(always)]
    #[track_caller]
    pub fn axis_iter(
        self,
        axis: Axis,
    ) -> Par<Parts<'a, T, Ix1, Axes<D::Smaller>, SLOT, WRITTEN>, H> {
        self.then(|parts| parts.along(axis))
    }

    #[inline(always)]
    pub fn outer_iter(self) -> Par<Parts<'a, T, Ix1, Axes<D::Smaller>, SLOT, WRITTEN>, H> {
        self.axis_iter(Axis(0))
    }

    #[inline(always)]
    #[track_caller]
    pub fn lanes(self, axis: Axis) -> Par<Parts<'a, T, D::Smaller, Axes<Ix1>, SLOT, WRITTEN>, H> {
        self.then(|parts| parts.lanes(axis))
    }

    #[inline(always)]
    pub fn rows(self) -> Par<Parts<'a, T, D::Smaller, Axes<Ix1>, SLOT, WRITTEN>, H> {
        let last = self.chain.lengths().ndim() - 1;
        self.lanes(Axis(last))
    }

    #[inline(always)]
    pub fn columns(self) -> Par<Parts<'a, T, D::Smaller, Axes<Ix1>, SLOT, WRITTEN>, H> {
        self.lanes(Axis(0))
    }
}

impl<C: Indexed + Shaped, H> Par<C, H> {
    /// `Zip::indexed`.
    #[inline(always)]
    pub fn indexed(self) -> Par<Zip<Subscripts<C::Dim>, C>, H> {
        self.then(|chain| Zip(Subscripts(chain.lengths()), chain))
    }

    #[inline(always)]
    #[track_caller]
    pub fn and<B: Indexed + Shaped<Dim = C::Dim>, G>(
        self,
        other: Par<B, G>,
    ) -> Par<Zip<C, B>, (H, G)> {
        let (expected, found) = (self.chain.lengths(), other.chain.lengths());
        assert!(
            expected == found,
            "Zip: Producer dimension mismatch, expected: {expected:?}, got: {found:?}"
        );
        self.zip(other)
    }

    #[inline(always)]
    #[track_caller]
    pub fn par_map_collect<R: Send>(
        self,
        each: impl Fn(C::Item) -> R + Sync + Copy,
        run: impl Run,
    ) -> Array<R, C::Dim>
    where
        C: Copy,
        H: Holds,
    {
        let lengths = self.chain.lengths();
        Array::from_shape_vec(lengths, self.map(each).collect(run))
            .expect("each position gives an item")
    }
}
