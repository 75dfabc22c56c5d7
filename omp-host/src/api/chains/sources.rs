//! What chains start from. Method calls find these traits through `Deref`, as they do rayon's.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::ops::{Range, RangeInclusive};

use omp_device::chains::chain::Chain;
use omp_device::chains::sources::{Elements, Integers, Taken};
use omp_device::value::Int;
use omp_device::views::shape::Whole;

use super::holds::{Held, Holds, Owned, Side, Source};
use super::par::Par;
use crate::api::array_types::{ArraySink, ArraySource};
use crate::api::buffer::Buffer;
use crate::api::resident::Resident;
use crate::api::view::View;
use crate::arrays::mapped::Mapped;

/// A chain over the elements of an array, from which `par_chunks` and its like go on.
pub type Over<'a, T, const SLOT: usize, const WRITTEN: bool, S> =
    Par<Elements<'a, T, SLOT, WRITTEN>, <S as Side<SLOT>>::Hold<'a, T, WRITTEN>>;

/// The same, for one that may be on a GPU.
pub type OverStored<'a, T, const SLOT: usize, const WRITTEN: bool> =
    Par<Elements<'a, T, SLOT, WRITTEN>, Held<'a, T, WRITTEN>>;

/// A chain that owns its items.
pub type OverOwned<'a, T, const SLOT: usize, S> =
    Par<Taken<T, SLOT>, Owned<T, <S as Side<SLOT>>::Hold<'a, T, false>>>;

/// # Safety
/// The elements are borrowed for `'a`; exclusively, if `WRITTEN`.
#[inline(always)]
#[track_caller]
unsafe fn over<'a, T, const SLOT: usize, const WRITTEN: bool, S: Side<SLOT>>(
    elements: *mut [T],
    side: S,
) -> Over<'a, T, SLOT, WRITTEN, S> {
    // SAFETY: they are borrowed.
    unsafe {
        let (cells, holds) = side.hold(elements.cast(), elements.len());
        Par { chain: Elements::new(cells), holds }
    }
}

#[track_caller]
pub(super) fn over_stored<T, const SLOT: usize, const WRITTEN: bool>(
    mapped: Mapped<'_, T, Whole, WRITTEN>,
    source: Source<SLOT>,
) -> OverStored<'_, T, SLOT, WRITTEN> {
    let (cells, holds) = source.keep(mapped);
    // SAFETY: the hold has the borrow.
    Par { chain: unsafe { Elements::new(cells) }, holds }
}

#[inline(always)]
#[track_caller]
fn over_owned<'a, T: 'a, const SLOT: usize, S: Side<SLOT>>(
    items: Vec<T>,
    side: S,
) -> OverOwned<'a, T, SLOT, S> {
    let (chain, holds) = Owned::new(items, side);
    Par { chain, holds }
}

/// A slice.
pub trait SliceSource<T> {
    /// `par_iter`.
    #[track_caller]
    fn __omp_par_iter<const SLOT: usize, S: Side<SLOT>>(
        &self,
        side: S,
    ) -> Over<'_, T, SLOT, false, S>;

    /// `par_iter_mut`.
    #[track_caller]
    fn __omp_par_iter_mut<const SLOT: usize, S: Side<SLOT>>(
        &mut self,
        side: S,
    ) -> Over<'_, T, SLOT, true, S>;
}

impl<T> SliceSource<T> for [T] {
    #[inline(always)]
    fn __omp_par_iter<const SLOT: usize, S: Side<SLOT>>(
        &self,
        side: S,
    ) -> Over<'_, T, SLOT, false, S> {
        // SAFETY: the result has the borrow.
        unsafe { over(std::ptr::from_ref(self).cast_mut(), side) }
    }

    #[inline(always)]
    fn __omp_par_iter_mut<const SLOT: usize, S: Side<SLOT>>(
        &mut self,
        side: S,
    ) -> Over<'_, T, SLOT, true, S> {
        // SAFETY: the result has the borrow, which is exclusive.
        unsafe { over(self, side) }
    }
}

/// An array that may be on a GPU.
pub trait StoredSource: ArraySource<Shape = Whole> {
    /// `par_iter`.
    #[track_caller]
    fn __omp_par_iter<const SLOT: usize>(
        &self,
        source: Source<SLOT>,
    ) -> OverStored<'_, Self::Element, SLOT, false> {
        over_stored(self.__omp_source(), source)
    }

    /// `par_iter_mut`.
    #[track_caller]
    fn __omp_par_iter_mut<const SLOT: usize>(
        &mut self,
        source: Source<SLOT>,
    ) -> OverStored<'_, Self::Element, SLOT, true>
    where
        Self: ArraySink,
    {
        over_stored(self.__omp_sink(), source)
    }
}

impl<T, Loan> StoredSource for Buffer<T, Loan> {}
impl<T> StoredSource for View<T> {}
impl<T> StoredSource for Mapped<'_, T, Whole, false> {}
impl<T> StoredSource for Mapped<'_, T, Whole, true> {}
impl<T> StoredSource for Resident<Vec<T>> {}
impl<T> StoredSource for Resident<Box<[T]>> {}

/// An `ndarray` array or view. It has no use without that feature.
pub trait ArrayChains {
    /// The chain over its elements.
    type Over<'a, const SLOT: usize, const WRITTEN: bool, S: Side<SLOT>>
    where
        Self: 'a;

    /// `par_iter`.
    #[track_caller]
    fn __omp_par_iter<const SLOT: usize, S: Side<SLOT>>(
        &self,
        side: S,
    ) -> Self::Over<'_, SLOT, false, S>;

    /// `par_iter_mut`.
    #[track_caller]
    fn __omp_par_iter_mut<const SLOT: usize, S: Side<SLOT>>(
        &mut self,
        side: S,
    ) -> Self::Over<'_, SLOT, true, S>;
}

/// A collection without random access. Its items are listed first.
pub trait ListedSource {
    /// `par_iter`.
    #[inline(always)]
    #[track_caller]
    fn __omp_par_iter<'a, const SLOT: usize, S: Side<SLOT>>(
        &'a self,
        side: S,
    ) -> OverOwned<'a, <&'a Self as IntoIterator>::Item, SLOT, S>
    where
        &'a Self: IntoIterator,
    {
        over_owned(Vec::from_iter(self), side)
    }

    /// `par_iter_mut`.
    #[inline(always)]
    #[track_caller]
    fn __omp_par_iter_mut<'a, const SLOT: usize, S: Side<SLOT>>(
        &'a mut self,
        side: S,
    ) -> OverOwned<'a, <&'a mut Self as IntoIterator>::Item, SLOT, S>
    where
        &'a mut Self: IntoIterator,
    {
        over_owned(Vec::from_iter(self), side)
    }
}

/// What `into_par_iter` and `zip` take.
#[diagnostic::on_unimplemented(
    message = "a chain in a `#[target]` function cannot run over a `{Self}`",
    note = "start it from an integer range, a slice, a `Vec`, a `Buffer` or an `ndarray` array",
    note = "or leave it to rayon, with `#[host]` on its statement"
)]
pub trait IntoSource<'a, const SLOT: usize, S> {
    /// The chain.
    type Chain: Chain;
    /// Its holds.
    type Holds: Holds;

    /// `into_par_iter`.
    #[track_caller]
    fn __omp_into_par_iter(self, side: S) -> Par<Self::Chain, Self::Holds>;
}

/// Implements [`IntoSource`] for each type, with the side that it takes.
macro_rules! into_sources {
    ($([$($generics:tt)*] $type:ty, $side:ty => $chain:ty, $holds:ty, |$this:ident, $given:pat_param| $make:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, $($generics)*, const SLOT: usize> IntoSource<'a, SLOT, $side> for $type {
            type Chain = $chain;
            type Holds = $holds;

            #[inline(always)]
            fn __omp_into_par_iter(self, $given: $side) -> Par<Self::Chain, Self::Holds> {
                let $this = self;
                $make
            }
        }
    )*};
}
#[cfg(feature = "ndarray")]
pub(super) use into_sources;

into_sources! {
    [I: Int, S: Side<SLOT>] Range<I>, S => Integers<I>, (), |it, _| Par { chain: Integers::of(&it), holds: () };
    [I: Int, S: Side<SLOT>] RangeInclusive<I>, S => Integers<I>, (),
        |it, _| Par { chain: Integers::of(&it), holds: () };
    [T: Send + 'a, S: Side<SLOT>] Vec<T>, S => Taken<T, SLOT>, Owned<T, S::Hold<'a, T, false>>,
        |it, side| over_owned(it, side);
    [T: Send + 'a, const N: usize, S: Side<SLOT>] [T; N], S => Taken<T, SLOT>, Owned<T, S::Hold<'a, T, false>>,
        |it, side| over_owned(it.into(), side);
    [T: Send + 'a, S: Side<SLOT>] Box<[T]>, S => Taken<T, SLOT>, Owned<T, S::Hold<'a, T, false>>,
        |it, side| over_owned(it.into(), side);
}

macro_rules! slices {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        into_sources! {
            [T: Sync + 'a, S: Side<SLOT> $($generics)*] &'a $type, S
                => Elements<'a, T, SLOT, false>, S::Hold<'a, T, false>, |it, side| it.__omp_par_iter(side);
            [T: Send + 'a, S: Side<SLOT> $($generics)*] &'a mut $type, S
                => Elements<'a, T, SLOT, true>, S::Hold<'a, T, true>, |it, side| it.__omp_par_iter_mut(side);
        }
    )*};
}
slices!([] [T], [] Vec<T>, [] Box<[T]>, [, const N: usize] [T; N]);

macro_rules! stored {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        into_sources! {
            [T: Sync + 'a $($generics)*] &'a $type, Source<SLOT>
                => Elements<'a, T, SLOT, false>, Held<'a, T, false>, |it, side| it.__omp_par_iter(side);
            [T: Send + 'a $($generics)*] &'a mut $type, Source<SLOT>
                => Elements<'a, T, SLOT, true>, Held<'a, T, true>, |it, side| it.__omp_par_iter_mut(side);
        }
    )*};
}
stored!([, Loan] Buffer<T, Loan>, [] View<T>, [] Resident<Vec<T>>, [] Resident<Box<[T]>>, [] Mapped<'_, T, Whole, true>);

into_sources! {
    [T: Sync + 'a] &'a Mapped<'_, T, Whole, false>, Source<SLOT>
        => Elements<'a, T, SLOT, false>, Held<'a, T, false>, |it, side| it.__omp_par_iter(side);
}

macro_rules! listed {
    ($([$($generics:tt)*] $type:ty => $item:ty, $shared:ty;)*) => {$(
        impl<$($generics)*> ListedSource for $type {}
        listed!(@[$($generics)*] $type => $item);
        listed!(@[$($generics)*] &'a $type => $shared);
    )*};
    (@[$($name:ident),*] $type:ty => $item:ty) => {
        into_sources! {
            [$($name: Send + Sync + 'a,)* S: Side<SLOT>] $type, S
                => Taken<$item, SLOT>, Owned<$item, S::Hold<'a, $item, false>>,
                |it, side| over_owned(Vec::from_iter(it), side);
        }
    };
}

listed! {
    [K, V, H] HashMap<K, V, H> => (K, V), (&'a K, &'a V);
    [K, V] BTreeMap<K, V> => (K, V), (&'a K, &'a V);
    [T, H] HashSet<T, H> => T, &'a T;
    [T] BTreeSet<T> => T, &'a T;
    [T] VecDeque<T> => T, &'a T;
}
