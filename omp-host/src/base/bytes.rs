//! Aligned bytes whose type is known only at run time.

use std::alloc::{self, Layout};

/// An allocation on the host. It may hold padding, so it is only ever copied, never read.
pub(crate) struct Blob {
    start: *mut u8,
    layout: Layout,
}

// SAFETY: a blob owns its bytes, which are those of `Value`s.
unsafe impl Send for Blob {}
// SAFETY: users of the pointer order their own accesses.
unsafe impl Sync for Blob {}

impl Blob {
    pub fn new(layout: Layout, zeroed: bool) -> Self {
        // SAFETY: the size is not zero.
        let start = unsafe {
            match (layout.size(), zeroed) {
                (0, _) => std::ptr::without_provenance_mut(layout.align()),
                (_, true) => alloc::alloc_zeroed(layout),
                (_, false) => alloc::alloc(layout),
            }
        };
        if start.is_null() {
            alloc::handle_alloc_error(layout);
        }
        Self { start, layout }
    }

    /// # Safety
    /// `from` has that many bytes.
    pub unsafe fn copy_of(from: *const u8, layout: Layout) -> Self {
        let blob = Self::new(layout, false);
        // SAFETY: `from` has that many bytes, and the blob is new.
        unsafe { blob.start.copy_from_nonoverlapping(from, layout.size()) };
        blob
    }

    /// Takes over the memory of `vector`.
    pub fn from_vec<T: Copy>(vector: Vec<T>) -> Self {
        let layout = Layout::array::<T>(vector.capacity()).expect("a vector has a layout");
        Self { start: std::mem::ManuallyDrop::new(vector).as_mut_ptr().cast(), layout }
    }

    /// # Safety
    /// The blob has the layout of an array of `T`, of which `len` are initialised.
    pub unsafe fn into_vec<T: Copy>(self, len: usize) -> Vec<T> {
        let blob = std::mem::ManuallyDrop::new(self);
        let capacity = blob.layout.size().checked_div(size_of::<T>()).unwrap_or(len);
        // SAFETY: the memory came from the global allocator with this layout, and `len` elements
        // are initialised.
        unsafe { Vec::from_raw_parts(blob.start.cast(), len, capacity) }
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    pub fn start(&self) -> *mut u8 {
        self.start
    }
}

impl Drop for Blob {
    fn drop(&mut self) {
        if self.layout.size() > 0 {
            // SAFETY: it was allocated with this layout.
            unsafe { alloc::dealloc(self.start, self.layout) };
        }
    }
}
