//! An array without its type.

use std::alloc::Layout;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64};
use std::sync::{Arc, OnceLock};

use super::coherence::Storage;
use crate::base::error::Result;
use crate::queue::batch;

/// So many looks of the host move just what they ask for. After that it is walking through the
/// array, and gets a page around each, which doubles every time.
const EXACT_LOOKS: u32 = 4;
const FIRST_PAGE_BYTES: usize = 4096;

pub(super) enum Backing<'a> {
    /// Ordinary memory, which gets a storage only when a GPU needs it.
    Slice(*mut u8, OnceLock<Box<Storage>>),
    /// A storage, from this byte on.
    Stored(&'a Storage, usize),
    /// The same, of a `Resident`.
    Resident(Arc<Storage>, usize),
    /// An array that an enclosing hold has.
    Held(&'a ErasedArray<'a>),
}

/// The elements whose indices agree above some bit, and whether the host may write them. As a word,
/// it is those upper bits, then the number of lower bits in seven, and then the permission in one.
#[derive(Clone, Copy)]
struct Page(u64);

impl Page {
    const NONE: Self = Self(0);

    /// The number of lower bits of the page that has every element.
    const ALL: u32 = 63;

    /// The page of `index`, where `bits` are at least 8.
    fn around(index: usize, bits: u32, is_written: bool) -> Self {
        Self((index as u64 >> bits) << 8 | u64::from(bits) << 1 | u64::from(is_written))
    }

    #[inline]
    fn allows(self, elements: &Range<usize>, is_written: bool) -> bool {
        let (number, bits) = (self.0 >> 8, self.0 >> 1 & 63);
        let has = |index: usize| index as u64 >> bits == number;
        bits != 0
            && (self.0 & 1 != 0 || !is_written)
            && has(elements.start)
            && has(elements.end.saturating_sub(1))
    }
}

/// An array without its type.
pub(crate) struct ErasedArray<'a> {
    pub len: usize,
    pub element: Layout,
    pub(super) backing: Backing<'a>,
    /// What the host may use without asking the storage again.
    page: AtomicU64,
    /// How often it has asked since the last launch.
    looks: AtomicU32,
    host: AtomicPtr<u8>,
}

// SAFETY: the pointer stands for the reference that `Mapped` has a marker of.
unsafe impl Send for ErasedArray<'_> {}
// SAFETY: a shared array changes only atomics and its storage, which has a lock.
unsafe impl Sync for ErasedArray<'_> {}

impl<'a> ErasedArray<'a> {
    pub(super) fn new<T>(len: usize, backing: Backing<'a>) -> Self {
        let (page, looks, host) = Default::default();
        Self { len, element: Layout::new::<T>(), backing, page, looks, host }
    }

    pub fn root(&self) -> &ErasedArray<'a> {
        match self.backing {
            Backing::Held(root) => root,
            _ => self,
        }
    }

    pub fn bytes(&self) -> usize {
        self.len * self.element.size()
    }

    /// Where `elements` lie in its storage.
    pub fn bytes_of(&self, elements: Range<usize>) -> Range<usize> {
        let offset = match self.root().backing {
            Backing::Stored(_, offset) | Backing::Resident(_, offset) => offset,
            _ => 0,
        };
        offset + elements.start * self.element.size()..offset + elements.end * self.element.size()
    }

    /// Where all of it lies there.
    pub fn extent(&self) -> Range<usize> {
        self.bytes_of(0..self.len)
    }

    /// Whether it is a buffer's, or resident.
    pub fn is_stored(&self) -> bool {
        matches!(self.backing, Backing::Stored(..) | Backing::Resident(..))
    }

    /// The field that has its address, in a GPU's copy of it.
    #[inline(always)]
    pub fn address_field(&self) -> *mut *mut u8 {
        self.host.as_ptr()
    }

    /// Its address, if it is ordinary memory that no GPU has seen.
    #[inline]
    pub fn untouched(&self) -> Option<*mut u8> {
        match &self.backing {
            Backing::Slice(start, storage) if storage.get().is_none() => Some(*start),
            _ => None,
        }
    }

    /// Its storage, through which the caller may change what is current.
    pub fn storage(&self) -> &Storage {
        self.page.store(Page::NONE.0, Release);
        self.looks.store(0, Relaxed);
        self.undisturbed_storage()
    }

    fn undisturbed_storage(&self) -> &Storage {
        match &self.backing {
            Backing::Slice(start, storage) => storage.get_or_init(|| {
                let layout = Layout::from_size_align(self.bytes(), self.element.align());
                // SAFETY: the hold has the borrow, and a task that takes the storage has it too.
                Box::new(unsafe { Storage::borrowed(layout.expect("a slice's layout"), *start) })
            }),
            Backing::Stored(storage, _) => storage,
            Backing::Resident(storage, _) => storage,
            Backing::Held(root) => root.storage(),
        }
    }

    /// Makes `elements` current on the host, and gives the address of element 0 there.
    #[inline]
    pub(super) fn on_host(&self, elements: Range<usize>, is_written: bool) -> Result<*mut u8> {
        match self.untouched() {
            Some(start) => Ok(start),
            None if Page(self.page.load(Acquire)).allows(&elements, is_written) => {
                Ok(self.host.load(Relaxed))
            }
            None => self.fetch(elements, is_written),
        }
    }

    fn fetch(&self, mut elements: Range<usize>, is_written: bool) -> Result<*mut u8> {
        batch::settle()?;
        // All of a slice comes back in the end, and one page takes no longer than one element.
        let is_small = !self.is_stored() && self.bytes() <= FIRST_PAGE_BYTES;
        let first_bits = (FIRST_PAGE_BYTES / self.element.size().max(1)).max(256).ilog2();
        let bits = match self.looks.fetch_add(1, Relaxed).checked_sub(EXACT_LOOKS) {
            _ if elements.len() == self.len || is_small => Some(Page::ALL),
            late => late.map(|late| first_bits.saturating_add(late).min(Page::ALL)),
        };
        let page = bits.map(|bits| {
            let last = elements.end.saturating_sub(1).max(elements.start);
            let end = (last | ((1 << bits) - 1)).saturating_add(1).min(self.len);
            elements = elements.start >> bits << bits..end;
            Page::around(last, bits, is_written)
        });
        let start = self.undisturbed_storage().on_host(self.bytes_of(elements), is_written)?;
        let start = start.wrapping_add(self.extent().start);
        self.host.store(start, Relaxed);
        page.inspect(|page| self.page.store(page.0, Release));
        Ok(start)
    }
}
