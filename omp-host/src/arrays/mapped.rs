//! A function's hold on an array: host code sees a slice, and kernels a slot.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range, RangeBounds};
use std::sync::{Arc, OnceLock};

use omp_device::machine::ON_GPU;
use omp_device::views::capture::Span;
use omp_device::views::shape::{Section, Shape, Single, Whole};

use super::coherence::{Storage, copy_back};
use super::erased_array::{Backing, ErasedArray};
use super::usage::Use;
use crate::base::unwind::or_raise;

/// A borrowed array of shape `S`. When it is dropped, ordinary memory gets what GPUs wrote.
pub struct Mapped<'a, T, S, const MUTABLE: bool> {
    array: ErasedArray<'a>,
    pub(crate) shape: S,
    marker: PhantomData<&'a mut [T]>,
}

impl<'a, T, S: Shape, const MUTABLE: bool> Mapped<'a, T, S, MUTABLE> {
    /// # Safety
    /// The elements at `start` are borrowed for `'a`; exclusively, if `MUTABLE`.
    pub(crate) unsafe fn over(start: *mut T, shape: S) -> Self {
        Self::new(Backing::Slice(start.cast(), OnceLock::new()), shape)
    }

    /// # Safety
    /// The storage holds such an array from element `first` on, which is borrowed exclusively if
    /// `MUTABLE`.
    pub(crate) unsafe fn stored(storage: &'a Storage, first: usize, shape: S) -> Self {
        Self::new(Backing::Stored(storage, first * size_of::<T>()), shape)
    }

    /// # Safety
    /// The same, from this byte on.
    pub(crate) unsafe fn resident((storage, offset): (Arc<Storage>, usize), shape: S) -> Self {
        Self::new(Backing::Resident(storage, offset), shape)
    }

    fn new(backing: Backing<'a>, shape: S) -> Self {
        Self { array: ErasedArray::new::<T>(shape.length(), backing), shape, marker: PhantomData }
    }

    /// The same hold, with another `shape` of the same length.
    pub(crate) fn reshaped<R: Shape>(mut self, shape: R) -> Mapped<'a, T, R, MUTABLE> {
        let nothing = Backing::Slice(std::ptr::null_mut(), OnceLock::new());
        Mapped::new(std::mem::replace(&mut self.array.backing, nothing), shape)
    }

    /// A shorter hold on the same array. As a method it would hide the user's of that name.
    pub fn reborrow(this: &Self) -> Mapped<'_, T, S, false> {
        Mapped::new(Backing::Held(this.array.root()), this.shape)
    }

    /// The length, which moves nothing.
    pub fn len(&self) -> usize {
        self.array.len
    }

    /// Whether the length is 0.
    pub fn is_empty(&self) -> bool {
        self.array.len == 0
    }

    /// The array that it holds.
    pub(crate) fn array(&self) -> &ErasedArray<'a> {
        self.array.root()
    }

    /// The `elements`, which exist, and are now current on the host; or on the GPU, for a closure that
    /// a kernel calls there.
    #[inline]
    #[track_caller]
    pub(crate) fn on_host(&self, elements: Range<usize>, written: bool) -> *mut [T] {
        let start = if ON_GPU {
            // SAFETY: the launch has put the array's address there, and nothing changes it.
            unsafe { *self.array.address_field() }.cast::<T>()
        } else {
            or_raise(self.array.root().on_host(elements.clone(), written)).cast::<T>()
        };
        std::ptr::slice_from_raw_parts_mut(start.wrapping_add(elements.start), elements.len())
    }

    /// What the kernel keeps of the array. Its launch must get the [`usage`](Self::usage) in `SLOT`.
    pub fn capture<const SLOT: usize>(&self) -> Span<T, S, SLOT, MUTABLE> {
        Span::new(self.shape)
    }

    /// What the launch needs to know of the array.
    pub fn usage(&self, name: &'static str) -> Use<'_> {
        let usage = Use::of(self.array.root(), name, self.shape.window(), MUTABLE);
        Use { drops: std::mem::needs_drop::<T>(), ..usage }
    }
}

impl<T, S: Shape> Mapped<'_, T, S, true> {
    /// As [`reborrow`](Self::reborrow), for writing.
    pub fn reborrow_mut(this: &mut Self) -> Mapped<'_, T, S, true> {
        Mapped::new(Backing::Held(this.array.root()), this.shape)
    }

    /// Takes over the duty to copy back.
    pub(crate) fn take_storage(&mut self) -> Option<Box<Storage>> {
        match &mut self.array.backing {
            Backing::Slice(_, storage) => storage.take(),
            _ => None,
        }
    }
}

impl<'a, T, const MUTABLE: bool> Mapped<'a, T, Whole, MUTABLE> {
    /// The same hold, of which a kernel may use only `bounds`.
    #[track_caller]
    pub fn section(self, bounds: &impl RangeBounds<usize>) -> Mapped<'a, T, Section, MUTABLE> {
        let shape = Section::new(self.len(), bounds);
        self.reshaped(shape)
    }
}

/// A hold on a variable that a kernel updates atomically or under a lock.
pub fn variable<T>(variable: &mut T) -> Mapped<'_, T, Single, true> {
    // SAFETY: the hold has the borrow.
    unsafe { Mapped::over(variable, Single) }
}

impl<T, S, const MUTABLE: bool> Drop for Mapped<'_, T, S, MUTABLE> {
    fn drop(&mut self) {
        if let (Backing::Slice(_, storage), true) = (&self.array.backing, MUTABLE)
            && let Some(storage) = storage.get()
        {
            copy_back(storage);
        }
    }
}

impl<T, const MUTABLE: bool> Deref for Mapped<'_, T, Whole, MUTABLE> {
    type Target = [T];

    #[inline]
    #[track_caller]
    fn deref(&self) -> &[T] {
        // SAFETY: the elements are current, and a kernel that writes them borrows `self` mutably.
        unsafe { &*self.on_host(0..self.len(), false) }
    }
}

impl<T> DerefMut for Mapped<'_, T, Whole, true> {
    #[inline]
    #[track_caller]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the elements are current, and no task uses them.
        unsafe { &mut *self.on_host(0..self.len(), true) }
    }
}

// Macros such as `assert_eq!` and `println!` may hide a parameter's name from `#[target]`.
impl<T: fmt::Debug, const MUTABLE: bool> fmt::Debug for Mapped<'_, T, Whole, MUTABLE> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}
