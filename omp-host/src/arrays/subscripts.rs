//! Indexing a hold in host code, which moves only the elements that the index selects.

use std::any::TypeId;
use std::ops::{
    Index, IndexMut, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive,
};
use std::slice::SliceIndex;

use omp_device::views::shape::Whole;

use super::mapped::Mapped;

/// `index`, if its type is `T`. Generic code may index by any `SliceIndex`, so no trait of ours can ask.
#[inline(always)]
fn downcast<I, T: 'static>(index: &mut I) -> Option<&mut T> {
    // SAFETY: the types are the same, as no `T` that this module asks for has a lifetime.
    (typeid::of::<I>() == TypeId::of::<T>())
        .then(|| unsafe { &mut *std::ptr::from_mut(index).cast() })
}

/// The elements that `index` selects of `len`, if it is in bounds and of a usual type. It then comes
/// to count from the first of them.
#[inline(always)]
fn narrow<I>(index: &mut I, len: usize) -> Option<Range<usize>> {
    let inside = |start: usize, end: usize| (start <= end && end <= len).then_some(start..end);
    if let Some(at) = downcast::<I, usize>(index) {
        inside(*at, at.checked_add(1)?).inspect(|_| *at = 0)
    } else if let Some(range) = downcast::<I, Range<usize>>(index) {
        inside(range.start, range.end).inspect(|part| *range = 0..part.len())
    } else if let Some(range) = downcast::<I, RangeFrom<usize>>(index) {
        inside(range.start, len).inspect(|_| *range = 0..)
    } else if let Some(range) = downcast::<I, RangeInclusive<usize>>(index) {
        let end = range.end().checked_add(1).filter(|_| !RangeInclusive::is_empty(range))?;
        inside(*range.start(), end).inspect(|part| *range = 0..=part.len() - 1)
    } else if let Some(range) = downcast::<I, RangeTo<usize>>(index) {
        inside(0, range.end)
    } else if let Some(range) = downcast::<I, RangeToInclusive<usize>>(index) {
        inside(0, range.end.checked_add(1)?)
    } else {
        downcast::<I, RangeFull>(index).map(|_| 0..len)
    }
}

impl<T, I: SliceIndex<[T]>, const MUTABLE: bool> Index<I> for Mapped<'_, T, Whole, MUTABLE> {
    type Output = I::Output;

    #[inline]
    #[track_caller]
    fn index(&self, mut index: I) -> &I::Output {
        let part = narrow(&mut index, self.len()).unwrap_or(0..self.len());
        // SAFETY: the elements are current, and a kernel that writes them borrows `self` mutably.
        unsafe { &(&*self.on_host(part, false))[index] }
    }
}

impl<T, I: SliceIndex<[T]>> IndexMut<I> for Mapped<'_, T, Whole, true> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, mut index: I) -> &mut I::Output {
        let part = narrow(&mut index, self.len()).unwrap_or(0..self.len());
        // SAFETY: the elements are current, and no kernel uses them.
        unsafe { &mut (&mut *self.on_host(part, true))[index] }
    }
}

/// A range and an index into that, as in `a[start..][..n]`.
pub struct Within<R, I>(pub R, pub I);

impl<R, I> Within<R, I> {
    /// The elements that are needed of `len`, and the range to take of them before the index, if any.
    #[inline(always)]
    fn narrowed(self, len: usize) -> (Range<usize>, Option<R>, I) {
        let Self(mut range, mut index) = self;
        let Some(outer) = narrow(&mut range, len) else { return (0..len, Some(range), index) };
        let inner = narrow(&mut index, outer.len()).unwrap_or(0..outer.len());
        (outer.start + inner.start..outer.start + inner.end, None, index)
    }
}

impl<T, R, I, const MUTABLE: bool> Index<Within<R, I>> for Mapped<'_, T, Whole, MUTABLE>
where
    R: SliceIndex<[T], Output = [T]>,
    I: SliceIndex<[T]>,
{
    type Output = I::Output;

    #[inline]
    #[track_caller]
    fn index(&self, indices: Within<R, I>) -> &I::Output {
        let (part, range, index) = indices.narrowed(self.len());
        match range {
            Some(range) => &self[part][range][index],
            None => &self[part][index],
        }
    }
}

impl<T, R, I> IndexMut<Within<R, I>> for Mapped<'_, T, Whole, true>
where
    R: SliceIndex<[T], Output = [T]>,
    I: SliceIndex<[T]>,
{
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, indices: Within<R, I>) -> &mut I::Output {
        let (part, range, index) = indices.narrowed(self.len());
        match range {
            Some(range) => &mut self[part][range][index],
            None => &mut self[part][index],
        }
    }
}

/// An index of a slice parameter. A slice takes one of unknown type for a `usize`, and so does a call
/// of `__omp_index`, which finds the inherent method first.
pub struct SliceSubscript<I>(pub I);

impl SliceSubscript<usize> {
    /// The index.
    #[inline(always)]
    pub fn __omp_index(self) -> usize {
        self.0
    }
}

/// The same for any other type.
pub trait OtherSubscript<I> {
    /// The index.
    fn __omp_index(self) -> I;
}

impl<I> OtherSubscript<I> for SliceSubscript<I> {
    #[inline(always)]
    fn __omp_index(self) -> I {
        self.0
    }
}
