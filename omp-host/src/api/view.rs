//! A part of a buffer.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Range, RangeBounds};
use std::ptr::slice_from_raw_parts_mut;

use omp_device::value::Value;
use omp_device::views::shape::{Section, Shape};

use super::buffer::Invariant;
use super::data::{Data, DataMut};
use super::stored;
use crate::arrays::coherence::Storage;
use crate::base::error::{Error, ErrorKind};
use crate::base::unwind::raise;

/// A reference to a view has two words, like one to a slice. They hold the address of the buffer's
/// storage, and two numbers of this many bits: the first element, and the length. The low bits of
/// the first element go into those of the address, which are 0.
const BITS: u32 = 36;
const LOW_BITS: u32 = align_of::<Storage>().ilog2();
const _: () = assert!(2 * BITS <= usize::BITS + LOW_BITS && size_of::<Storage>() >> LOW_BITS > 0);

/// Consecutive elements of a [`Buffer`](super::buffer::Buffer), wherever they are.
///
/// Like a slice, it is used behind a reference, and its indices start at 0. Making one moves nothing.
/// It goes wherever a buffer does, and only its own elements move or are waited for.
#[repr(C)]
pub struct View<T> {
    marker: PhantomData<(T, Invariant<T>)>,
    numbers: [()],
}

impl<T> View<T> {
    /// The view of these `elements` of `storage`.
    #[track_caller]
    pub(super) fn new(storage: &Storage, elements: Range<usize>) -> *mut Self {
        if elements.end >> BITS != 0 {
            let message = format!("a view can reach only the first 2^{BITS} elements of a buffer");
            raise(Error::new(ErrorKind::Limit, message));
        }
        let address =
            std::ptr::from_ref(storage).expose_provenance() | (elements.start % (1 << LOW_BITS));
        let numbers = (elements.start >> LOW_BITS) << BITS | elements.len();
        slice_from_raw_parts_mut(std::ptr::with_exposed_provenance_mut::<()>(address), numbers) as _
    }

    pub(super) fn storage(&self) -> &Storage {
        let address = std::ptr::from_ref(self).addr() >> LOW_BITS << LOW_BITS;
        // SAFETY: every view comes from `new`, and borrows the buffer that has the storage.
        unsafe { &*std::ptr::with_exposed_provenance(address) }
    }

    /// The index of its first element in the buffer.
    pub(super) fn first(&self) -> usize {
        (self.numbers.len() >> BITS) << LOW_BITS
            | (std::ptr::from_ref(self).addr() % (1 << LOW_BITS))
    }

    /// The number of elements. This moves nothing and waits for nothing.
    pub fn len(&self) -> usize {
        self.numbers.len() % (1 << BITS)
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[track_caller]
    fn part(&self, range: impl RangeBounds<usize>) -> *mut Self {
        let range = Section::new(self.len(), &range).window();
        Self::new(self.storage(), self.first() + range.start..self.first() + range.end)
    }
}

impl<T: Value> View<T> {
    /// The elements in `range`.
    ///
    /// # Panics
    /// If the range is out of bounds.
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> &Self {
        // SAFETY: it borrows some of what `self` does.
        unsafe { &*self.part(range) }
    }

    /// The same, for writing.
    #[track_caller]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> &mut Self {
        // SAFETY: it borrows some of what `self` does, exclusively.
        unsafe { &mut *self.part(range) }
    }

    /// The elements before `middle`, and the rest.
    ///
    /// # Panics
    /// If `middle` is greater than the length.
    #[track_caller]
    pub fn split_at(&self, middle: usize) -> (&Self, &Self) {
        (self.slice(..middle), self.slice(middle..))
    }

    /// The same, for writing. One call may read one part and write the other.
    #[track_caller]
    pub fn split_at_mut(&mut self, middle: usize) -> (&mut Self, &mut Self) {
        // SAFETY: they borrow different elements of those that `self` has exclusively.
        unsafe { (&mut *self.part(..middle), &mut *self.part(middle..)) }
    }

    /// The elements, on the host.
    #[track_caller]
    pub fn read(&self) -> &[T] {
        // SAFETY: they are current, and nothing writes them while `self` is borrowed.
        unsafe { &*self.__omp_hold().on_host(0..self.len(), false) }
    }

    /// The elements, to change on the host. A GPU that uses them next gets them again.
    #[track_caller]
    pub fn write(&mut self) -> &mut [T] {
        let all = 0..self.len();
        // SAFETY: they are current, and nothing else uses them while `self` is borrowed.
        unsafe { &mut *self.__omp_hold_mut().on_host(all, true) }
    }

    /// Sets every element to `value`, on the default device.
    #[track_caller]
    pub fn fill(&mut self, value: T) {
        stored::fill(self.__omp_hold_mut(), value);
    }

    /// Copies the elements of `from`, on the default device.
    ///
    /// # Panics
    /// If the lengths differ.
    #[track_caller]
    pub fn copy_from(&mut self, from: &(impl Data<T> + ?Sized)) {
        stored::copy(self.__omp_hold_mut(), from.__omp_hold());
    }

    /// Moves the elements to the default device now, so that the next region need not.
    #[track_caller]
    pub fn prefetch(&self) {
        stored::prefetch(self.__omp_hold());
    }

    /// Waits for the tasks that use the elements, and says whether they are poisoned.
    #[track_caller]
    pub fn wait(&self) -> Result<(), Error> {
        stored::wait(self.__omp_hold())
    }
}

impl<T> fmt::Debug for View<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("View").field("len", &self.len()).finish_non_exhaustive()
    }
}
