//! The spin lock behind `#[critical]` and 128-bit atomics on a GPU.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::intrinsics;
use crate::abi::Control;

/// Takes `lock` on a GPU. If a thread has failed, perhaps while holding it, this one exits too.
#[inline(always)]
pub(crate) fn acquire(control: &Control, lock: &AtomicU32) {
    while lock.swap(1, Relaxed) != 0 {
        while lock.load(Relaxed) != 0 {
            if control.fault.load(Relaxed) != 0 {
                intrinsics::exit();
            }
        }
    }
    intrinsics::fence();
}

/// Gives `lock` back on a GPU.
#[inline(always)]
pub(crate) fn release(lock: &AtomicU32) {
    intrinsics::fence();
    lock.store(0, Relaxed);
}
