//! `#[critical]`: one lock for each name, for the whole launch.

use std::mem::{ManuallyDrop, MaybeUninit};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};

use crate::abi::Control;
use crate::iterations::iteration::Iteration;
use crate::machine::intrinsics::{self, ON_GPU};
use crate::machine::lock::{acquire, release};
use crate::machine::{collective, team};
use crate::views::array::Array;
use crate::views::shape::Shape;

pub(super) fn on_host<R>(lock: &AtomicU32, section: impl FnOnce() -> R) -> R {
    struct Unlock<'a>(&'a AtomicU32);
    impl Drop for Unlock<'_> {
        fn drop(&mut self) {
            self.0.store(0, Release);
        }
    }
    while lock.swap(1, Acquire) != 0 {
        std::thread::yield_now();
    }
    let _unlock = Unlock(lock);
    section()
}

/// Tells the compiler that `section` is called once.
#[inline(always)]
pub fn section<R, F: FnOnce() -> R>(section: F) -> F {
    section
}

/// Runs `section` under the lock number `name`.
///
/// On a GPU the lanes of a warp that arrive together take the lock once, then take turns: far fewer
/// contend, and no lane waits for one that is not there.
#[inline(never)]
pub fn critical<R>(iteration: Iteration<'_>, name: usize, section: impl FnOnce() -> R) -> R {
    let lock = &iteration.control.locks[name];
    if !ON_GPU {
        return on_host(lock, section);
    }
    let (mask, lane) = (intrinsics::active_lanes(), intrinsics::lane());
    let leads = lane == mask.trailing_zeros();
    if leads {
        acquire(iteration.control, lock);
    }
    let (section, mut result) = (ManuallyDrop::new(section), MaybeUninit::uninit());
    let mut waiting = mask;
    while waiting != 0 {
        collective::meet(mask);
        if lane == waiting.trailing_zeros() {
            // SAFETY: each lane has one turn.
            result.write(unsafe { std::ptr::read(&*section) }());
        }
        waiting &= waiting.wrapping_sub(1);
    }
    collective::meet(mask);
    if leads {
        release(lock);
    }
    // SAFETY: this lane is in `mask`, so it had a turn.
    unsafe { result.assume_init() }
}

/// The same in a team's serial part, where the team holds the lock as one.
///
/// # Safety
/// The call is in a team's serial part.
#[inline(always)]
pub unsafe fn team_critical<R>(
    iteration: Iteration<'_>,
    name: usize,
    section: impl FnOnce() -> R,
) -> R {
    #[inline(never)]
    fn pass(control: &Control, lock: &AtomicU32, entering: bool) {
        intrinsics::per_lane();
        team::meet();
        if intrinsics::thread_x() == 0 {
            if entering { acquire(control, lock) } else { release(lock) }
        }
        team::meet();
    }
    let lock = &iteration.control.locks[name];
    if !ON_GPU {
        return on_host(lock, section);
    }
    pass(iteration.control, lock, true);
    let result = section();
    pass(iteration.control, lock, false);
    result
}

/// The view of `array` inside a critical section, which `_scope` keeps from leaving it.
///
/// # Safety
/// The caller holds the lock that guards the array, and makes no other view of it meanwhile.
#[inline(always)]
pub unsafe fn guarded<T, S: Shape>(array: Array<T, S>, _scope: &mut ()) -> S::Exclusive<'_, T> {
    // SAFETY: the lock keeps every other thread from the array, and this is the only view.
    unsafe { S::exclusive(array) }
}
