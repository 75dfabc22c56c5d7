//! The views that a loop's body indexes, in the place of slices.

use std::ops::{Deref, DerefMut, Index, IndexMut};

use super::array::{Handle, Memory};

/// A [`Reader`] that cannot be copied. A reader has no lifetime, so the body gets a reference to
/// this, which ends with the iteration.
pub struct Reading<M>(pub(crate) Reader<M>);

impl<M: Handle> Reading<M> {
    /// Wraps `reader`.
    #[inline(always)]
    pub fn new(reader: Reader<M>) -> Self {
        Self(reader)
    }

    /// The length of the whole array.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether the whole array is empty.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// All the elements, for an inner loop to run over.
    #[inline(always)]
    #[track_caller]
    pub fn iter<T>(&self) -> std::slice::Iter<'_, T>
    where
        M: Memory<std::ops::RangeFull, Output = [T]>,
    {
        self[..].iter()
    }
}

impl<Ix, M: Memory<Ix>> Index<Ix> for Reading<M> {
    type Output = M::Output;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: Ix) -> &M::Output {
        &self.0[index]
    }
}

/// A view that reads `M`.
#[derive(Clone, Copy)]
pub struct Reader<M>(pub(crate) M);

/// A view that reads and writes `M`.
pub struct Writer<M>(pub(crate) M);

/// A view that writes wherever the user's `unsafe` code says.
#[derive(Clone, Copy)]
pub struct Unchecked<M>(M);

impl<M: Handle> Unchecked<M> {
    /// A view of `memory`.
    #[inline(always)]
    pub fn new(memory: M) -> Self {
        Self(memory)
    }

    /// See [`slice::get_unchecked`].
    ///
    /// # Safety
    /// No other iteration writes these elements.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn get_unchecked<Ix>(&self, index: Ix) -> &M::Output
    where
        M: Memory<Ix>,
    {
        // SAFETY: `locate` checks the bounds, and no other iteration writes these elements.
        unsafe { &*self.0.locate(index) }
    }

    /// See [`slice::get_unchecked_mut`].
    ///
    /// # Safety
    /// No other iteration uses these elements.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn get_unchecked_mut<Ix>(&mut self, index: Ix) -> &mut M::Output
    where
        M: Memory<Ix>,
    {
        // SAFETY: `locate` checks the bounds, and no other iteration uses these elements.
        unsafe { &mut *self.0.locate(index) }
    }
}

macro_rules! lengths {
    ($($view:ident)*) => {$(
        impl<M: Handle> $view<M> {
            /// The length of the whole array.
            #[inline(always)]
            pub fn len(&self) -> usize {
                self.0.length()
            }

            /// Whether the whole array is empty.
            #[inline(always)]
            pub fn is_empty(&self) -> bool {
                self.0.length() == 0
            }
        }
    )*};
}
lengths!(Reader Writer Unchecked);

impl<Ix, M: Memory<Ix>> Index<Ix> for Reader<M> {
    type Output = M::Output;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: Ix) -> &M::Output {
        // SAFETY: a reader is made only of memory that nothing writes meanwhile.
        unsafe { &*self.0.locate_to_read(index) }
    }
}

impl<Ix, M: Memory<Ix>> Index<Ix> for Writer<M> {
    type Output = M::Output;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: Ix) -> &M::Output {
        // SAFETY: nothing else writes the memory that a writer may read.
        unsafe { &*self.0.locate_to_read(index) }
    }
}

impl<Ix, M: Memory<Ix>> IndexMut<Ix> for Writer<M> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, index: Ix) -> &mut M::Output {
        // SAFETY: a writer is made only of memory that is its alone.
        unsafe { &mut *self.0.locate(index) }
    }
}

/// A view in the place of a reference to it.
#[derive(Clone, Copy)]
pub struct Inline<V>(pub(crate) V);

impl<V> Deref for Inline<V> {
    type Target = V;

    #[inline(always)]
    fn deref(&self) -> &V {
        &self.0
    }
}

impl<V> DerefMut for Inline<V> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut V {
        &mut self.0
    }
}
