//! Data that stays on the device.

use std::alloc::Layout;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, RangeBounds};

use bytemuck::Zeroable;
use omp_device::machine::ON_GPU;
use omp_device::value::Value;
use omp_device::views::shape::{Section, Shape};

use super::data::{Data, DataMut};
use super::stored;
use super::view::View;
use crate::arrays::coherence::{Storage, copy_back};
use crate::base::bytes::Blob;
use crate::base::error::{Error, ErrorKind};
use crate::base::unwind::{or_raise, raise};
use crate::gpu::transfer::Fill;
use crate::queue::batch;

/// Marks a [`Buffer`] or a [`Task`](super::task::Task) that borrows a slice for `'a`.
pub struct Borrowed<'a, Rest = ()>(PhantomData<(&'a mut (), Rest)>);

/// An array that moves to whichever device uses it, and stays there.
///
/// It knows where each part is current, so stale data cannot be seen. Pass it to a `#[target]`
/// function in place of a slice. `Loan` is [`Borrowed`] for the buffer of [`target_data`].
///
/// Every method that gives the host the elements first waits for the tasks that write them, and
/// panics if one of those failed.
pub struct Buffer<T, Loan = ()> {
    pub(crate) storage: Box<Storage>,
    pub(crate) len: usize,
    copies_back: bool,
    marker: PhantomData<(T, Loan, Invariant<T>)>,
}

/// A buffer may stand for a `&mut [T]`, so a shorter-lived `T` must not get into it.
pub(super) type Invariant<T> = fn(T) -> T;

/// A [`Buffer`] over `slice`, which gets the changes when the buffer is dropped.
pub fn target_data<T: Value>(slice: &mut [T]) -> Buffer<T, Borrowed<'_>> {
    // SAFETY: the buffer holds the borrow.
    let storage = unsafe { Storage::borrowed(Layout::for_value(slice), slice.as_mut_ptr().cast()) };
    Buffer { storage: storage.into(), len: slice.len(), copies_back: true, marker: PhantomData }
}

/// The same over a shared `slice`, so it can only be read.
pub fn target_data_ref<T: Value>(slice: &[T]) -> ReadOnly<'_, T> {
    let start = slice.as_ptr().cast_mut().cast();
    // SAFETY: the buffer holds the borrow, and is never borrowed mutably.
    let storage = unsafe { Storage::borrowed(Layout::for_value(slice), start) }.into();
    ReadOnly(Buffer { storage, len: slice.len(), copies_back: false, marker: PhantomData })
}

/// The buffer of [`target_data_ref`]. It has the methods of a [`Buffer`] that take `&self`.
#[derive(Debug)]
pub struct ReadOnly<'a, T>(Buffer<T, Borrowed<'a>>);

impl<'a, T> Deref for ReadOnly<'a, T> {
    type Target = Buffer<T, Borrowed<'a>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> Buffer<T> {
    #[track_caller]
    fn new(len: usize, storage: impl FnOnce(Layout) -> Storage) -> Self {
        let Ok(layout) = Layout::array::<T>(len) else {
            let message = format!("a buffer of {len} elements is larger than any memory");
            raise(Error::new(ErrorKind::Limit, message))
        };
        Self { storage: storage(layout).into(), len, copies_back: false, marker: PhantomData }
    }

    /// Room for `len` elements.
    ///
    /// # Safety
    /// Each is stored before it is read, and none is dropped.
    #[track_caller]
    pub(super) unsafe fn unset(len: usize) -> Self {
        Self::new(len, |layout| Storage::filled(layout, Fill::Zero))
    }
}

impl<T: Value> Buffer<T> {
    /// `len` zeros. No memory is taken on any device until that device uses the buffer.
    #[track_caller]
    pub fn zeroed(len: usize) -> Self
    where
        T: Zeroable,
    {
        Self::new(len, |layout| Storage::filled(layout, Fill::Zero))
    }

    /// `len` copies of `value`. No memory is taken on any device until that device uses the buffer.
    #[track_caller]
    pub fn filled(len: usize, value: T) -> Self {
        let fill = Fill::Pattern(Blob::from_vec(vec![value]), size_of::<T>());
        Self::new(len, |layout| Storage::filled(layout, fill))
    }

    /// The elements, as a vector.
    #[track_caller]
    pub fn into_vec(mut self) -> Vec<T> {
        or_raise(batch::settle().and_then(|()| self.storage.flush()));
        let elements = self.storage.take_host_copy().expect("the buffer owns its elements");
        // SAFETY: the host's copy is an array of `T`, and current.
        unsafe { elements.into_vec(self.len) }
    }
}

impl<T: Value, Loan> Buffer<T, Loan> {
    /// The number of elements. This moves nothing and waits for nothing.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The elements, on the host.
    #[track_caller]
    pub fn read(&self) -> &[T] {
        self.read_range(..)
    }

    /// The elements, to change on the host. A GPU that uses them next gets them all again.
    #[track_caller]
    pub fn write(&mut self) -> &mut [T] {
        self.write_range(..)
    }

    /// The elements in `range`, on the host. Only they move.
    #[track_caller]
    pub fn read_range(&self, range: impl RangeBounds<usize>) -> &[T] {
        let range = Section::new(self.len, &range).window();
        if ON_GPU {
            // SAFETY: in a GPU's copy of the buffer, this field has the elements' address there.
            return unsafe {
                let start = (&raw const self.storage).cast::<*const T>().read();
                std::slice::from_raw_parts(start.add(range.start), range.len())
            };
        }
        // SAFETY: they are current, and nothing writes them while `self` is borrowed.
        unsafe { &*self.__omp_hold().on_host(range, false) }
    }

    /// The elements in `range`, to change on the host. Only they move, now and later.
    #[track_caller]
    pub fn write_range(&mut self, range: impl RangeBounds<usize>) -> &mut [T] {
        let range = Section::new(self.len, &range).window();
        // SAFETY: they are current, and nothing else uses them while `self` is borrowed.
        unsafe { &mut *self.__omp_hold_mut().on_host(range, true) }
    }

    /// The elements in `range`, as a view. This moves nothing.
    ///
    /// # Panics
    /// If the range is out of bounds.
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> &View<T> {
        let range = Section::new(self.len, &range).window();
        // SAFETY: the view borrows the buffer.
        unsafe { &*View::new(&self.storage, range) }
    }

    /// The same, for writing.
    #[track_caller]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> &mut View<T> {
        let range = Section::new(self.len, &range).window();
        // SAFETY: the view borrows the buffer exclusively.
        unsafe { &mut *View::new(&self.storage, range) }
    }

    /// Views of the elements before `middle`, and of the rest.
    ///
    /// # Panics
    /// If `middle` is greater than the length.
    #[track_caller]
    pub fn split_at(&self, middle: usize) -> (&View<T>, &View<T>) {
        self.slice(..).split_at(middle)
    }

    /// The same, for writing. One call may read one part and write the other.
    #[track_caller]
    pub fn split_at_mut(&mut self, middle: usize) -> (&mut View<T>, &mut View<T>) {
        self.slice_mut(..).split_at_mut(middle)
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

    /// Waits for the tasks that use the buffer, and says whether one has poisoned it.
    #[track_caller]
    pub fn wait(&self) -> Result<(), Error> {
        stored::wait(self.__omp_hold())
    }
}

impl<T, Loan> Drop for Buffer<T, Loan> {
    fn drop(&mut self) {
        if self.copies_back {
            copy_back(&self.storage);
        }
    }
}

impl<T: Value> From<Vec<T>> for Buffer<T> {
    fn from(elements: Vec<T>) -> Self {
        Self::new(elements.len(), |layout| Storage::owned(layout, Blob::from_vec(elements)))
    }
}

impl<T: Value> From<&[T]> for Buffer<T> {
    fn from(elements: &[T]) -> Self {
        elements.to_vec().into()
    }
}

impl<T: Value> FromIterator<T> for Buffer<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Vec::from_iter(elements).into()
    }
}

impl<T: Value> Default for Buffer<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

/// The copy is made on the host.
impl<T: Value> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        self.read().into()
    }
}

impl<T, Loan> fmt::Debug for Buffer<T, Loan> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Buffer").field("len", &self.len).finish_non_exhaustive()
    }
}
