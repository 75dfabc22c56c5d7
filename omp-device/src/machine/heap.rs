//! The allocator of a GPU's kernels; see [`Heap`].
//!
//! A block is cut from the heap's end once, and from then on goes back and forth between its users and
//! a list of free blocks of its size. Threads are spread over thousands of such lists, so they seldom
//! meet. Only when the heap is used up does a thread look through the others' lists.
//!
//! Every shared word is an atomic. So in a team's serial part, the PTX step makes each step happen
//! once, and all lanes get the same block.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::collective::flat_thread;
use super::{intrinsics, panic_stubs, thread_id};
use crate::abi::{GRAIN, Heap, MAX_HEAP_BYTES, SIZE_CLASSES};

/// The upper half of a list's head counts its changes, so that a stale head is never taken for the
/// present one. The lower half is one more than the grains before its first block, or 0.
const CHANGE: u64 = 1 << 32;

/// The smallest size of block that has room for `bytes`: its number, and its bytes.
#[inline(always)]
fn class_of(bytes: usize) -> (usize, usize) {
    let rest = bytes.wrapping_sub(1) / GRAIN;
    let shift = (rest | 2).ilog2().wrapping_sub(1) as usize;
    let top = rest >> shift;
    ((shift << 1).wrapping_add(top), (top.wrapping_add(1) << shift).wrapping_mul(GRAIN))
}

impl Heap {
    #[inline(always)]
    fn current() -> Self {
        // SAFETY: the header outlives the launch.
        unsafe { (*intrinsics::header()).heap }
    }

    #[inline(always)]
    fn word(&self, offset: usize) -> &AtomicU64 {
        // SAFETY: each caller names a word before the blocks.
        unsafe { AtomicU64::from_ptr(self.start.wrapping_add(offset) as *mut u64) }
    }

    /// The head of a list of this `class`: the caller's own, or the one so many `after` it.
    #[inline(always)]
    fn head(&self, class: usize, after: usize) -> &AtomicU64 {
        let own = match intrinsics::has_teams() {
            true => thread_id::team_num(),
            false => (intrinsics::block() as usize)
                .wrapping_mul(intrinsics::threads_x() as usize)
                .wrapping_add(flat_thread() as usize),
        };
        let list = own.wrapping_add(after) & self.lists.wrapping_sub(1);
        let number = (class % SIZE_CLASSES).wrapping_mul(self.lists) | list;
        self.word(Self::HEADS_AT.wrapping_add(number << 3))
    }

    /// The block that a head's lower half names. While it is free, it starts with the next one's name.
    #[inline(always)]
    fn block(&self, name: u32) -> *mut u32 {
        let offset = (name.wrapping_sub(1) as usize).wrapping_mul(GRAIN);
        self.start.wrapping_add(self.blocks_at()).wrapping_add(offset) as *mut u32
    }

    #[inline(always)]
    fn pop(&self, head: &AtomicU64) -> *mut u8 {
        let mut seen = head.load(Acquire);
        while seen as u32 != 0 {
            let block = self.block(seen as u32);
            // SAFETY: the block is in the heap. If another thread has taken it, the exchange fails.
            let next = unsafe { AtomicU32::from_ptr(block) }.load(Relaxed);
            let new = (seen & CHANGE.wrapping_neg()).wrapping_add(CHANGE) | u64::from(next);
            match head.compare_exchange(seen, new, Acquire, Acquire) {
                Ok(_) => return block.cast(),
                Err(now) => seen = now,
            }
        }
        std::ptr::null_mut()
    }

    /// A new block of `bytes`, or null.
    #[inline(always)]
    fn cut(&self, bytes: usize, align: usize) -> *mut u8 {
        let room = bytes.wrapping_add(align.saturating_sub(GRAIN));
        let offset = self.word(0).fetch_add(room as u64, Relaxed) as usize;
        if offset.wrapping_add(room) > self.bytes {
            return std::ptr::null_mut();
        }
        let start = self.start.wrapping_add(self.blocks_at()).wrapping_add(offset);
        (start.wrapping_add(align.wrapping_sub(1)) & align.wrapping_neg()) as *mut u8
    }
}

#[inline(never)]
#[unsafe(export_name = symbol!(ALLOCATE))]
extern "C" fn allocate(bytes: usize, align: usize) -> *mut u8 {
    let (heap, (class, room)) = (Heap::current(), class_of(bytes.min(MAX_HEAP_BYTES << 1)));
    let mut after = 0;
    while room <= heap.bytes && after < heap.lists {
        let mut block = heap.pop(heap.head(class, after));
        // A block that is not aligned enough is given up.
        if block.addr() & align.wrapping_sub(1) != 0 {
            block = std::ptr::null_mut();
        }
        if block.is_null() && after == 0 {
            block = heap.cut(room, align);
        }
        if !block.is_null() {
            return block;
        }
        // SAFETY: the scratch outlives the launch.
        if unsafe { (*intrinsics::control()).fault.load(Relaxed) } != 0 {
            break;
        }
        after = after.wrapping_add(1);
    }
    panic_stubs::heap_full(bytes, heap.bytes)
}

/// The words of a block, which need not be initialised.
type Grain = std::mem::MaybeUninit<u128>;

#[inline(never)]
#[unsafe(export_name = symbol!(ALLOCATE_ZEROED))]
extern "C" fn allocate_zeroed(bytes: usize, align: usize) -> *mut u8 {
    let block = allocate(bytes, align);
    for grain in 0..bytes.div_ceil(GRAIN) {
        // SAFETY: the block is new, and has whole grains. Volatile keeps the stores wide.
        unsafe { block.cast::<Grain>().add(grain).write_volatile(Grain::zeroed()) };
    }
    block
}

/// The name of `block`, unless it is a copy of the host's memory. The host frees those afterwards.
#[inline(always)]
fn name_of(heap: &Heap, block: *mut u8) -> Option<u32> {
    let offset = block.addr().wrapping_sub(heap.block(1).addr());
    (offset < heap.bytes).then_some(((offset / GRAIN) as u32).wrapping_add(1))
}

#[inline(never)]
#[unsafe(export_name = symbol!(FREE))]
unsafe extern "C" fn free(block: *mut u8, bytes: usize, _align: usize) {
    let heap = Heap::current();
    let Some(name) = name_of(&heap, block) else { return };
    let head = heap.head(class_of(bytes).0, 0);
    let mut seen = head.load(Relaxed);
    loop {
        // SAFETY: the block is the caller's until the exchange succeeds.
        unsafe { AtomicU32::from_ptr(block.cast()) }.store(seen as u32, Relaxed);
        let new = (seen & CHANGE.wrapping_neg()).wrapping_add(CHANGE) | u64::from(name);
        match head.compare_exchange(seen, new, Release, Relaxed) {
            Ok(_) => return,
            Err(now) => seen = now,
        }
    }
}

#[inline(never)]
#[unsafe(export_name = symbol!(REALLOCATE))]
unsafe extern "C" fn reallocate(
    old: *mut u8,
    bytes: usize,
    align: usize,
    wanted: usize,
) -> *mut u8 {
    let is_own = name_of(&Heap::current(), old).is_some();
    if is_own && class_of(bytes).0 == class_of(wanted).0 {
        return old;
    }
    let (new, kept) = (allocate(wanted, align), bytes.min(wanted));
    // SAFETY: both have that many bytes, and the heap's blocks have whole grains.
    unsafe {
        if is_own {
            for grain in 0..kept.div_ceil(GRAIN) {
                new.cast::<Grain>().add(grain).write_volatile(*old.cast::<Grain>().add(grain));
            }
        } else {
            new.copy_from_nonoverlapping(old, kept);
        }
        free(old, bytes, align);
    }
    new
}

/// The keys of a `HashMap` that a kernel makes. The host's come from the operating system.
#[unsafe(export_name = symbol!(HASH_KEYS))]
fn hash_keys() -> std::hash::RandomState {
    // SAFETY: the type is two integers, which may have any value.
    unsafe { std::mem::transmute([0x243f_6a88_85a3_08d3_u64, 0x1319_8a2e_0370_7344]) }
}
