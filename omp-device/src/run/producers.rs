//! Stops a launch whose input another launch has failed to write.

use std::sync::atomic::Ordering::Relaxed;

use crate::abi::{Control, FaultRecord, Header, Report};
use crate::machine::collective::flat_thread;
use crate::machine::intrinsics;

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
        if intrinsics::block() == 0 && flat_thread() == 0 {
            // SAFETY: the scratch outlives the launch, and no other thread of it runs.
            unsafe {
                (*header.control).fault.store(1, Relaxed);
                (*((*header.control).report as *mut Report)).fault.kind =
                    FaultRecord::PRODUCER_FAILED;
            }
        }
        intrinsics::exit();
    }
}
