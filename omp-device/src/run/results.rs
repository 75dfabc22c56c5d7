//! Joins the scalar results of all of a GPU's threads.

use std::sync::atomic::Ordering::Relaxed;

use crate::abi::Control;
use crate::machine::collective::{self, flat_thread};
use crate::machine::intrinsics;
use crate::sharing::scalar_reduction::Folds;

/// Whether every other block has got here, in which case what their first threads wrote can be read.
///
/// # Safety
/// Every thread of the grid makes this call once.
#[inline(always)]
pub(crate) unsafe fn is_last_block(control: *mut Control) -> bool {
    let is_last = intrinsics::block_memory(4, 4).cast::<u32>();
    // SAFETY: the scratch outlives the launch, and a barrier separates the write from the reads.
    unsafe {
        if flat_thread() == 0 {
            intrinsics::fence();
            let others = intrinsics::blocks().wrapping_sub(1);
            let last = (*control).arrived.fetch_add(1, Relaxed) == others;
            if last {
                (*control).arrived.store(0, Relaxed);
                intrinsics::fence();
            }
            is_last.write(last.into());
        }
        collective::meet_block();
        is_last.read() != 0
    }
}

/// Joins all threads' results in a fixed order. The last block to finish writes them to the host.
///
/// # Safety
/// Every thread of the grid makes this call, and the grid's partial results fit the scratch.
#[inline(always)]
pub(crate) unsafe fn report_result<R: Folds>(
    control: *mut Control,
    folds: &R,
    mut state: R::State,
) {
    let combine = |a, b| folds.combine(a, b);
    let partials = control.wrapping_add(1).cast::<R::State>();
    let (thread, blocks) = (flat_thread(), intrinsics::blocks());
    let mut gathered = blocks == 1;
    // SAFETY: fences and the counter order each block's write before the last block's reads.
    unsafe {
        loop {
            state = collective::reduce_block(state, false, &combine);
            if gathered {
                break;
            }
            if thread == 0 {
                partials.add(intrinsics::block() as usize).write(state);
            }
            if !is_last_block(control) {
                return;
            }
            state = folds.identity();
            let mut block = thread;
            while block < blocks {
                state = combine(state, partials.add(block as usize).read());
                block = block
                    .wrapping_add(intrinsics::threads_x().wrapping_mul(intrinsics::threads_y()));
            }
            gathered = true;
        }
        if thread == 0 {
            ((*control).report as *mut R::State).write(state);
        }
    }
}
