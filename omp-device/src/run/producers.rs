//! Stops a launch if one that it depends on has failed.

use std::sync::atomic::Ordering::Relaxed;

use crate::abi::{FaultRecord, Header, Report};
use crate::machine::collective::flat_thread;
use crate::machine::intrinsics;

/// How many of the launches that this one needs have not ended well, from the one that failed on.
///
/// # Safety
/// The runtime has filled the header.
#[inline(always)]
pub unsafe fn unfinished_producers(header: &Header) -> u32 {
    let unfinished = |at: usize| {
        // SAFETY: the producer has ended, and its scratch stays as it is until this launch has.
        // Unlike an atomic load, a plain one is served by the multiprocessor's own cache.
        let fault = unsafe { header.producers[at].as_ref().map_or(0, |it| *it.fault.as_ptr()) };
        fault.saturating_sub(header.tolerances[at].into())
    };
    match header.producers {
        [first, ..] if first.is_null() => 0,
        [_, second, ..] if second.is_null() => unfinished(0),
        _ => unfinished(0).max(unfinished(1)).max(unfinished(2)).max(unfinished(3)),
    }
}

/// Notes that the launch does not run, because so many of its `producers` are unfinished.
///
/// # Safety
/// The runtime has filled the header, and no other thread uses the scratch.
#[inline(always)]
pub unsafe fn note_skipped(header: &Header, producers: u32) {
    // SAFETY: the scratch outlives the launch, and is this thread's alone.
    unsafe {
        let (control, unfinished) = (&*header.control, producers.wrapping_add(1));
        let report = control.report as *mut Report;
        // Launches of a queue take turns with their scratch, so it may have the failure itself.
        if control.fault.load(Relaxed) == 0 {
            (*report).fault.kind = FaultRecord::PRODUCER_FAILED;
        }
        control.fault.store(unfinished, Relaxed);
        (*report).unfinished = unfinished;
    }
}

/// Ends the thread if the launch's input was never produced: it might not even be initialised.
///
/// # Safety
/// The runtime has filled the header.
#[inline(always)]
pub(crate) unsafe fn stop_if_a_producer_failed(header: &Header) {
    // SAFETY: the header is filled. All threads find the same, so none of them runs an iteration.
    unsafe {
        let producers = unfinished_producers(header);
        if producers != 0 {
            if intrinsics::block() == 0 && flat_thread() == 0 {
                note_skipped(header, producers);
            }
            intrinsics::exit();
        }
    }
}
