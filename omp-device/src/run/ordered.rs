//! Joins the values of a GPU's threads in the threads' order, so the join need not commute.
//!
//! The values may own memory. Each is a `MaybeUninit`, which after a join only the first thread has.
//! A block is whole warps.

use std::mem::{MaybeUninit, needs_drop};

use super::results::is_last_block;
use crate::abi::{Control, RESULT_BYTES};
use crate::machine::collective::{self, WARP, flat_thread};
use crate::machine::intrinsics;

/// The most warps in a block.
const WARPS: usize = 8;

/// Joins the values of a warp's first `count` lanes, into lane 0.
///
/// # Safety
/// The whole warp makes this call, and those lanes have values.
#[inline(always)]
pub(crate) unsafe fn join_lanes<T>(
    value: &mut MaybeUninit<T>,
    count: u32,
    join: &impl Fn(T, T) -> T,
) {
    let (lane, mut distance) = (intrinsics::lane(), 1);
    while distance < count {
        // A join may have panicked in another lane, or written what its value owns.
        if needs_drop::<T>() {
            collective::meet(!0)
        } else {
            collective::meet_quietly(!0)
        };
        // SAFETY: the whole warp is here. Each value is read by one join, which moves it.
        unsafe {
            let later = collective::shuffle_bytes(!0, value, lane ^ distance);
            if lane & (distance << 1).wrapping_sub(1) == 0 && lane | distance < count {
                value.write(join(value.assume_init_read(), later.assume_init()));
            }
        }
        distance <<= 1;
    }
}

/// Joins the values that the first lanes of a block's warps have, into its first thread.
///
/// # Safety
/// The whole block makes this call.
#[inline(always)]
pub(crate) unsafe fn join_warps<T>(value: &mut MaybeUninit<T>, join: &impl Fn(T, T) -> T) {
    // The runtime refuses to launch a kernel whose values are larger.
    let cells = intrinsics::block_memory(
        const { if size_of::<T>() > RESULT_BYTES { 0 } else { WARPS * size_of::<T>() } },
        const { align_of::<T>() },
    )
    .cast::<T>();
    let (thread, threads) =
        (flat_thread(), intrinsics::threads_x().wrapping_mul(intrinsics::threads_y()));
    // SAFETY: each warp has a cell, and barriers separate each write from the read.
    unsafe {
        collective::meet_block();
        if intrinsics::lane() == 0 {
            cells.add((thread / WARP) as usize).write(value.assume_init_read());
        }
        collective::meet_block();
        if thread < WARP {
            if thread < threads / WARP {
                value.write(cells.add(thread as usize).read());
            }
            join_lanes(value, threads / WARP, join);
        }
    }
}

/// Joins the values that the first lanes of all warps have. The last block to finish gives the host
/// what `finish` makes of the result.
///
/// # Safety
/// Every thread of the grid makes this call, and the grid's partial results fit the scratch.
#[inline(always)]
pub(crate) unsafe fn report<T>(
    control: *mut Control,
    mut value: MaybeUninit<T>,
    (empty, join, finish): (impl Fn() -> T, impl Fn(T, T) -> T, impl Fn(T) -> T),
) {
    let (partials, thread) = (control.wrapping_add(1).cast::<T>(), flat_thread());
    let (blocks, threads) =
        (intrinsics::blocks(), intrinsics::threads_x().wrapping_mul(intrinsics::threads_y()));
    let mut gathered = blocks == 1;
    // SAFETY: the last block reads each block's value once, after that has been written.
    unsafe {
        loop {
            join_warps(&mut value, &join);
            if gathered {
                break;
            }
            if thread == 0 {
                partials.add(intrinsics::block() as usize).write(value.assume_init_read());
            }
            if !is_last_block(control) {
                return;
            }
            let each = blocks.div_ceil(threads.max(1));
            let own =
                thread.wrapping_mul(each)..thread.wrapping_add(1).wrapping_mul(each).min(blocks);
            value.write(
                own.fold(empty(), |all, block| join(all, partials.add(block as usize).read())),
            );
            join_lanes(&mut value, WARP, &join);
            gathered = true;
        }
        if thread == 0 {
            (*control).next.store(0, std::sync::atomic::Ordering::Relaxed);
            ((*control).report as *mut T).write(finish(value.assume_init_read()));
        }
    }
}
