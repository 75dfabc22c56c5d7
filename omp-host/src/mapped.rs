//! A function's hold on an array: host code sees a slice, and kernels a slot.

use std::alloc::Layout;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, RangeBounds};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Acquire, Release};

use omp_device::Value;
use omp_device::capture::Span;
use omp_device::memory::{Section, Shape, Single, Whole};

use crate::buffer::copy_back;
use crate::error::Result;
use crate::launch::Use;
use crate::raise::or_raise;
use crate::storage::Storage;

enum Backing<'a> {
    /// Ordinary memory, which gets a storage only when a GPU needs it.
    Slice(*mut u8, OnceLock<Box<Storage>>),
    Stored(&'a Storage),
    /// An array that an enclosing hold has.
    Held(&'a Array<'a>),
}

/// An array without its type.
pub(crate) struct Array<'a> {
    pub len: usize,
    pub element: Layout,
    backing: Backing<'a>,
    /// What the host may do without asking the storage again: nothing, read, or write.
    access: AtomicU8,
    host: std::sync::atomic::AtomicPtr<u8>,
}

// SAFETY: the pointer stands for the reference that `Mapped` has a marker of.
unsafe impl Send for Array<'_> {}
// SAFETY: as above.
unsafe impl Sync for Array<'_> {}

impl<'a> Array<'a> {
    fn new<T>(len: usize, backing: Backing<'a>) -> Self {
        let (access, host) = Default::default();
        Self { len, element: Layout::new::<T>(), backing, access, host }
    }

    fn root(&self) -> &Array<'a> {
        match self.backing {
            Backing::Held(root) => root,
            _ => self,
        }
    }

    pub fn bytes(&self) -> usize {
        self.len * self.element.size()
    }

    /// Whether it is a buffer's.
    pub fn is_stored(&self) -> bool {
        matches!(self.backing, Backing::Stored(_))
    }

    /// Its address, if it is ordinary memory that no GPU has seen.
    pub fn untouched(&self) -> Option<*mut u8> {
        match &self.backing {
            Backing::Slice(start, storage) if storage.get().is_none() => Some(*start),
            _ => None,
        }
    }

    /// Its storage, through which the caller may change what is current.
    pub fn storage(&self) -> &Storage {
        self.access.store(0, Release);
        match &self.backing {
            Backing::Slice(start, storage) => storage.get_or_init(|| {
                let layout = Layout::from_size_align(self.bytes(), self.element.align());
                // SAFETY: the hold has the borrow, and a task that takes the storage has it too.
                Box::new(unsafe { Storage::borrowed(layout.expect("a slice's layout"), *start) })
            }),
            Backing::Stored(storage) => storage,
            Backing::Held(root) => root.storage(),
        }
    }

    /// Makes all of it current on the host.
    #[inline]
    fn on_host(&self, written: bool) -> Result<*mut u8> {
        let wanted = 1 + u8::from(written);
        if let Some(start) = self.untouched() {
            return Ok(start);
        }
        if self.access.load(Acquire) < wanted {
            self.host.store(self.storage().on_host(0..self.bytes(), written)?, Release);
            self.access.store(wanted, Release);
        }
        Ok(self.host.load(Acquire))
    }
}

/// A borrowed array of shape `S`. When it is dropped, ordinary memory gets what GPUs wrote.
pub struct Mapped<'a, T, S, const MUTABLE: bool> {
    array: Array<'a>,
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
    /// The storage holds such an array, and is borrowed exclusively if `MUTABLE`.
    pub(crate) unsafe fn stored(storage: &'a Storage, shape: S) -> Self {
        Self::new(Backing::Stored(storage), shape)
    }

    fn new(backing: Backing<'a>, shape: S) -> Self {
        Self { array: Array::new::<T>(shape.length(), backing), shape, marker: PhantomData }
    }

    pub(crate) fn reborrow(&self) -> Mapped<'_, T, S, false> {
        Mapped::new(Backing::Held(self.array.root()), self.shape)
    }

    /// The length, which moves nothing.
    pub fn len(&self) -> usize {
        self.array.len
    }

    /// Whether the length is 0.
    pub fn is_empty(&self) -> bool {
        self.array.len == 0
    }

    /// The address of the elements, which are now current on the host.
    #[inline]
    #[track_caller]
    pub(crate) fn start(&self, written: bool) -> *mut T {
        or_raise(self.array.root().on_host(written)).cast()
    }

    /// What the kernel keeps of the array.
    ///
    /// # Safety
    /// The launch gets this hold's [`usage`](Self::usage) in that slot.
    pub unsafe fn capture<const SLOT: usize>(&self) -> Span<T, S, SLOT, MUTABLE>
    where
        T: Value,
    {
        // SAFETY: the caller's promise.
        unsafe { Span::new(self.shape) }
    }

    /// What the launch needs to know of the array.
    pub fn usage(&self, name: &'static str) -> Use<'_> {
        Use::of(self.array.root(), name, self.shape.window(), MUTABLE)
    }
}

impl<T, S: Shape> Mapped<'_, T, S, true> {
    pub(crate) fn reborrow_mut(&mut self) -> Mapped<'_, T, S, true> {
        Mapped::new(Backing::Held(self.array.root()), self.shape)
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
    pub fn section(mut self, bounds: impl RangeBounds<usize>) -> Mapped<'a, T, Section, MUTABLE> {
        let shape = Section::new(self.len(), bounds);
        let nothing = Backing::Slice(std::ptr::null_mut(), OnceLock::new());
        Mapped::new(std::mem::replace(&mut self.array.backing, nothing), shape)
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
        unsafe { std::slice::from_raw_parts(self.start(false), self.len()) }
    }
}

impl<T> DerefMut for Mapped<'_, T, Whole, true> {
    #[inline]
    #[track_caller]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the elements are current, and no task uses them.
        unsafe { std::slice::from_raw_parts_mut(self.start(true), self.len()) }
    }
}

// Macros such as `assert_eq!` and `println!` may hide a parameter's name from `#[target]`.
impl<T: fmt::Debug, const MUTABLE: bool> fmt::Debug for Mapped<'_, T, Whole, MUTABLE> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}
