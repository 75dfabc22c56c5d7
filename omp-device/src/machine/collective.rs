//! Threads of a GPU acting together: barriers, shuffles and reductions.
//!
//! A thread that panics exits. Every meeting counts heads, and the others exit too if one is
//! missing, so none goes on with a value that was never written.

use std::mem::MaybeUninit;

use super::intrinsics;

pub(crate) const WARP: u32 = 32;

/// The mask of a warp's first `count` lanes.
#[inline(always)]
pub(crate) fn first_lanes(count: u32) -> u32 {
    if count >= WARP { !0 } else { !(!0u32).wrapping_shl(count) }
}

/// Waits for the lanes in `mask`, and orders their memory accesses.
#[inline(always)]
pub(crate) fn meet(mask: u32) {
    intrinsics::sync_warp(mask);
    if intrinsics::ballot(mask, true) & mask != mask {
        intrinsics::exit();
    }
}

/// Waits for the whole block.
#[inline(always)]
pub(crate) fn meet_block() {
    if intrinsics::barrier() != intrinsics::threads_x().wrapping_mul(intrinsics::threads_y()) {
        intrinsics::exit();
    }
}

/// A value padded to whole words.
#[repr(C, align(4))]
struct Words<T>(MaybeUninit<T>);

/// Lane `lane`'s `value`.
///
/// # Safety
/// Every lane of `mask` makes this call, and `lane` is one of them.
#[inline(always)]
pub(crate) unsafe fn shuffle<T: Copy>(mask: u32, value: T, lane: u32) -> T {
    // SAFETY: the caller answers for the lanes, and these are the bytes of the other's `T`.
    unsafe { shuffle_bytes(mask, &MaybeUninit::new(value), lane).assume_init() }
}

/// The bytes of lane `lane`'s `value`.
///
/// # Safety
/// As for [`shuffle`].
#[inline(always)]
pub(crate) unsafe fn shuffle_bytes<T>(
    mask: u32,
    value: &MaybeUninit<T>,
    lane: u32,
) -> MaybeUninit<T> {
    // SAFETY: a `MaybeUninit` owns nothing.
    let from = Words(unsafe { std::ptr::read(value) });
    let mut to = Words(MaybeUninit::<T>::uninit());
    let (source, target) = ((&raw const from).cast::<u32>(), (&raw mut to).cast::<u32>());
    let mut word = 0;
    while word < size_of::<Words<T>>() / 4 {
        // SAFETY: both are aligned, and this many words long.
        unsafe { intrinsics::shuffle(mask, source.add(word), target.add(word), lane) };
        word = word.wrapping_add(1);
    }
    to.0
}

/// Combines the values of a warp's first `count` lanes in a fixed order, into lane 0.
///
/// # Safety
/// The lanes of `mask` make this call together, and they include the first `count`.
#[inline(always)]
pub(crate) unsafe fn reduce_lanes<T: Copy>(
    mask: u32,
    count: u32,
    mut value: T,
    combine: &impl Fn(T, T) -> T,
) -> T {
    let lane = intrinsics::lane();
    let mut distance = WARP / 2;
    while distance > 0 {
        let partner = lane ^ distance;
        let present = partner < count && lane < count;
        // SAFETY: the source is in `mask`. A user's `combine` may have panicked in that lane, so
        // heads are counted first.
        let other = unsafe {
            meet_quietly(mask);
            shuffle(mask, value, if present { partner } else { lane })
        };
        // Only these lanes matter, and a user's `combine` must not see a value twice.
        if present && lane < distance {
            value = combine(value, other);
        }
        distance /= 2;
    }
    value
}

/// Like [`meet`], without ordering memory.
#[inline(always)]
pub(crate) fn meet_quietly(mask: u32) {
    if intrinsics::ballot(mask, true) & mask != mask {
        intrinsics::exit();
    }
}

/// Combines the values of a block of one row in a fixed order, into its thread 0. No other
/// thread is then still reading the [`exchange`].
///
/// # Safety
/// Every thread of the block makes this call. If it `has_met`, it has not used the exchange since.
#[inline(always)]
pub(crate) unsafe fn reduce_block<T: Copy>(
    value: T,
    has_met: bool,
    combine: &impl Fn(T, T) -> T,
) -> T {
    let threads = intrinsics::threads_x().wrapping_mul(intrinsics::threads_y());
    let thread = flat_thread();
    let warp = thread / WARP;
    let lanes = threads.wrapping_sub(warp.wrapping_mul(WARP)).min(WARP);
    // SAFETY: the whole warp is here.
    let mut value = unsafe { reduce_lanes(first_lanes(lanes), lanes, value, combine) };
    if threads <= WARP {
        return value;
    }
    let warps = threads.div_ceil(WARP);
    let cells = exchange::<T>();
    // SAFETY: `cells` has `room` cells; barriers separate each write from the reads of it.
    unsafe {
        let room = const { exchange_cells::<T>() } as u32;
        let mut start = 1;
        while start < warps {
            if start > 1 || !has_met {
                meet_block();
            }
            if thread.is_multiple_of(WARP) && warp.wrapping_sub(start) < room {
                cells.add(warp.wrapping_sub(start) as usize).write(value);
            }
            meet_block();
            let filled = warps.wrapping_sub(start).min(room);
            if warp == 0 {
                if thread.wrapping_sub(1) < filled {
                    value = cells.add(thread.wrapping_sub(1) as usize).read();
                }
                intrinsics::sync_warp(!0);
                value = reduce_lanes(!0, filled.wrapping_add(1), value, combine);
            }
            start = start.wrapping_add(room);
        }
    }
    value
}

/// How many values of `T` warps exchange at once.
const fn exchange_cells<T>() -> usize {
    if size_of::<T>() <= 64 { WARP as usize - 1 } else { 1 }
}

/// Shared memory through which warps pass values of `T`.
#[inline(always)]
pub(crate) fn exchange<T>() -> *mut T {
    intrinsics::block_memory(
        const { exchange_cells::<T>() * size_of::<T>() },
        const { align_of::<T>() },
    )
    .cast()
}

/// The thread's number in its block.
#[inline(always)]
pub(crate) fn flat_thread() -> u32 {
    intrinsics::thread_y()
        .wrapping_mul(intrinsics::threads_x())
        .wrapping_add(intrinsics::thread_x())
}
