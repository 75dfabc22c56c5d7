//! How a chain holds the arrays that it runs over.

use std::mem::needs_drop;

use omp_device::chains::sources::{Cells, NO_SLOT, Taken};
use omp_device::machine::random::{self, Key};
use omp_device::views::shape::Whole;

use crate::api::array_types::storage_of;
use crate::api::region::Target;
use crate::arrays::mapped::Mapped;
use crate::arrays::usage::Use;

/// The holds of a chain.
pub trait Holds {
    /// Puts each one's use in its slot.
    fn list<'a>(&'a self, _uses: &mut [Use<'a>]) {}

    /// Notes that a GPU has run the chain.
    fn offloaded(&mut self) {}
}

impl Holds for () {}

impl<A: Holds, B: Holds> Holds for (A, B) {
    fn list<'a>(&'a self, uses: &mut [Use<'a>]) {
        self.0.list(uses);
        self.1.list(uses);
    }

    fn offloaded(&mut self) {
        self.0.offloaded();
        self.1.offloaded();
    }
}

/// A hold on the array in one slot.
pub struct Held<'a, T, const WRITTEN: bool> {
    pub(super) mapped: Mapped<'a, T, Whole, WRITTEN>,
    pub(super) name: &'static str,
    slot: usize,
}

impl<T, const WRITTEN: bool> Holds for Held<'_, T, WRITTEN> {
    fn list<'a>(&'a self, uses: &mut [Use<'a>]) {
        uses[self.slot] = self.mapped.usage(self.name);
    }
}

/// Where a chain starts: in host code, or inside a kernel.
pub trait Side<const SLOT: usize>: Copy {
    /// What it keeps of an array.
    type Hold<'a, T: 'a, const WRITTEN: bool>: Holds;

    /// Takes hold of `len` elements at `start`.
    ///
    /// # Safety
    /// They are borrowed for `'a`; exclusively, if `WRITTEN`.
    #[track_caller]
    unsafe fn hold<'a, T: 'a, const WRITTEN: bool>(
        self,
        start: *mut T,
        len: usize,
    ) -> (Cells<T, SLOT, WRITTEN>, Self::Hold<'a, T, WRITTEN>);

    /// Whether the elements will be copied to a GPU.
    fn is_offloaded(self) -> bool;

    /// Into how many runs a `fold` with accumulators of the type `T` is cut, at most; and their key.
    fn runs<T>(self) -> (usize, Option<Key>);
}

/// The source with this slot and name, in a chain that is a kernel.
#[derive(Clone, Copy)]
pub struct Source<const SLOT: usize> {
    pub(super) target: Target,
    name: &'static str,
}

impl<const SLOT: usize> Source<SLOT> {
    /// The source of this `name`, for a function that runs on `target`.
    pub fn new(target: Target, name: &'static str) -> Self {
        Self { target: target.for_chains(), name }
    }

    /// What the chain, and what the host, keeps of an array.
    #[track_caller]
    pub(super) fn keep<'a, T, const WRITTEN: bool>(
        self,
        mapped: Mapped<'a, T, Whole, WRITTEN>,
    ) -> (Cells<T, SLOT, WRITTEN>, Held<'a, T, WRITTEN>) {
        let start = match self.target.is_gpu() {
            true => std::ptr::null_mut(),
            false => mapped.on_host(0..mapped.len(), WRITTEN).cast(),
        };
        // SAFETY: the hold has the borrow, and gives the launch this slot.
        (unsafe { Cells::new(start, mapped.len()) }, Held { mapped, name: self.name, slot: SLOT })
    }
}

/// The key for the random numbers of a chain on `target`.
pub(super) fn key(target: Target) -> Key {
    match Key::next() {
        Key(0) if target.is_gpu() => Key(random::unseeded()),
        key => key,
    }
}

impl<const SLOT: usize> Side<SLOT> for Source<SLOT> {
    type Hold<'a, T: 'a, const WRITTEN: bool> = Held<'a, T, WRITTEN>;

    unsafe fn hold<'a, T: 'a, const WRITTEN: bool>(
        self,
        start: *mut T,
        len: usize,
    ) -> (Cells<T, SLOT, WRITTEN>, Held<'a, T, WRITTEN>) {
        // SAFETY: they are borrowed, and a storage that is found has them.
        self.keep(unsafe {
            match if WRITTEN { None } else { storage_of(start, len) } {
                Some(stored) => Mapped::resident(stored, Whole(len)),
                None => Mapped::over(start, Whole(len)),
            }
        })
    }

    fn is_offloaded(self) -> bool {
        self.target.is_gpu()
    }

    fn runs<T>(self) -> (usize, Option<Key>) {
        let is_light = size_of::<T>() <= 64 && !needs_drop::<T>();
        let runs = match self.target.gpu {
            Some(gpu) => gpu.context.info.resident_threads() / if is_light { 1 } else { 16 },
            None => 8 * crate::backend::thread_pool::size(),
        };
        (runs as usize, Some(key(self.target)))
    }
}

/// A source of a chain inside a kernel.
#[derive(Clone, Copy)]
pub struct Inside;

impl Side<NO_SLOT> for Inside {
    type Hold<'a, T: 'a, const WRITTEN: bool> = ();

    #[inline(always)]
    unsafe fn hold<'a, T: 'a, const WRITTEN: bool>(
        self,
        start: *mut T,
        len: usize,
    ) -> (Cells<T, NO_SLOT, WRITTEN>, ()) {
        // SAFETY: they are borrowed.
        (unsafe { Cells::new(start, len) }, ())
    }

    #[inline(always)]
    fn is_offloaded(self) -> bool {
        false
    }

    #[inline(always)]
    fn runs<T>(self) -> (usize, Option<Key>) {
        (1, None)
    }
}

/// A vector whose elements a chain takes. It drops those that are left.
pub struct Owned<T, H> {
    hold: H,
    slot: usize,
    /// Its length is 0.
    vector: Vec<T>,
    /// If the elements have destructors, which of them have been taken.
    marks: Vec<bool>,
}

impl<T, H> Owned<T, H> {
    /// The chain's source, and what keeps its elements.
    #[inline(always)]
    #[track_caller]
    pub(super) fn new<'a, const SLOT: usize, S>(
        mut vector: Vec<T>,
        side: S,
    ) -> (Taken<T, SLOT>, Self)
    where
        T: 'a,
        S: Side<SLOT, Hold<'a, T, false> = H>,
    {
        let (start, len) = (vector.as_mut_ptr(), vector.len());
        let mut marks = if const { needs_drop::<T>() } { vec![false; len] } else { Vec::new() };
        let marked = if side.is_offloaded() { std::ptr::null_mut() } else { marks.as_mut_ptr() };
        // SAFETY: from here on, the elements belong to the chain or to the result, which has their memory.
        unsafe {
            vector.set_len(0);
            let (taken, hold) =
                (Taken::new(Cells::new(start, len), marked), side.hold::<T, false>(start, len).1);
            (taken, Self { hold, slot: SLOT, vector, marks })
        }
    }
}

impl<T, H: Holds> Holds for Owned<T, H> {
    fn list<'a>(&'a self, uses: &mut [Use<'a>]) {
        self.hold.list(uses);
        uses[self.slot].is_taken = true;
    }

    fn offloaded(&mut self) {
        self.marks.clear();
    }
}

impl<T, H> Drop for Owned<T, H> {
    #[inline]
    fn drop(&mut self) {
        for (at, _) in self.marks.iter().enumerate().filter(|(_, is_taken)| !**is_taken) {
            // SAFETY: the element is still there.
            unsafe { self.vector.as_mut_ptr().add(at).drop_in_place() };
        }
    }
}
