//! An array without its type.

use std::alloc::Layout;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::coherence::Storage;
use crate::base::error::Result;

pub(super) enum Backing<'a> {
    /// Ordinary memory, which gets a storage only when a GPU needs it.
    Slice(*mut u8, OnceLock<Box<Storage>>),
    Stored(&'a Storage),
    /// An array that an enclosing hold has.
    Held(&'a ErasedArray<'a>),
}

/// An array without its type.
pub(crate) struct ErasedArray<'a> {
    pub len: usize,
    pub element: Layout,
    pub(super) backing: Backing<'a>,
    /// What the host may do without asking the storage again: nothing, read, or write.
    access: AtomicU8,
    host: std::sync::atomic::AtomicPtr<u8>,
}

// SAFETY: the pointer stands for the reference that `Mapped` has a marker of.
unsafe impl Send for ErasedArray<'_> {}
// SAFETY: a shared array changes only atomics and its storage, which has a lock.
unsafe impl Sync for ErasedArray<'_> {}

impl<'a> ErasedArray<'a> {
    pub(super) fn new<T>(len: usize, backing: Backing<'a>) -> Self {
        let (access, host) = Default::default();
        Self { len, element: Layout::new::<T>(), backing, access, host }
    }

    pub(super) fn root(&self) -> &ErasedArray<'a> {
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
    pub(super) fn on_host(&self, written: bool) -> Result<*mut u8> {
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
