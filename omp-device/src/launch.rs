//! What every GPU launch does before its first iteration and after its last.

use std::sync::atomic::Ordering::Relaxed;

use crate::abi::{Control, FaultRecord, Header, Report};
use crate::fold::Folds;
use crate::gpu;
use crate::group::{self, flat_thread};

/// Ends the thread if the launch's input was never produced: it might not even be initialised.
///
/// # Safety
/// The runtime has filled the header.
#[inline(always)]
pub(crate) unsafe fn stop_if_a_producer_failed(header: &Header) {
    if header.producer_count == 0 {
        return;
    }
    let [a, b, c, d] = header.producers;
    let failed = |producer: *const Control| {
        // SAFETY: the runtime keeps each producer's scratch until this launch has ended.
        !producer.is_null() && unsafe { (*producer).fault.load(Relaxed) } != 0
    };
    if failed(a) || failed(b) || failed(c) || failed(d) {
        if gpu::block() == 0 && flat_thread() == 0 {
            // SAFETY: the scratch outlives the launch, and no other thread of it runs.
            unsafe {
                (*header.control).fault.store(1, Relaxed);
                (*((*header.control).report as *mut Report)).fault.kind =
                    FaultRecord::PRODUCER_FAILED;
            }
        }
        gpu::exit();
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
    let (thread, blocks) = (flat_thread(), gpu::blocks());
    let is_last = gpu::block_memory(4, 4).cast::<u32>();
    let mut gathered = blocks == 1;
    // SAFETY: fences and the counter order each block's write before the last block's reads.
    unsafe {
        loop {
            state = group::reduce_block(state, &combine);
            if gathered {
                break;
            }
            if thread == 0 {
                partials.add(gpu::block() as usize).write(state);
                gpu::fence();
                let last = (*control).arrived.fetch_add(1, Relaxed) == blocks.wrapping_sub(1);
                if last {
                    (*control).arrived.store(0, Relaxed);
                    gpu::fence();
                }
                is_last.write(last.into());
            }
            group::meet_block();
            if is_last.read() == 0 {
                return;
            }
            state = folds.identity();
            let mut block = thread;
            while block < blocks {
                state = combine(state, partials.add(block as usize).read());
                block = block.wrapping_add(gpu::threads_x().wrapping_mul(gpu::threads_y()));
            }
            gathered = true;
        }
        if thread == 0 {
            ((*control).report as *mut R::State).write(state);
        }
    }
}
