//! `#[teams]`: a team of GPU threads for each iteration.
//!
//! The *serial part* is the loop's body outside its `#[parallel]` loops. It must seem to run once.
//! If one lane ran it, that lane would have to send its variables to the others before each inner
//! loop. So every lane runs it, and all compute the same values in their own registers.
//!
//! That is harmless for arithmetic and for each lane's own stack, but not for a store or an atomic
//! that others can see. The PTX step's pass `teams` turns each of those into:
//!
//! 1. `once_begin`: the team meets, so that no lane still has to read the old value.
//! 2. The first lane alone performs the effect.
//! 3. `once_end`: the team meets again, and the first lane hands its result to the others.
//!
//! All lanes thus keep seeing the same values, take the same branches and reach the same barriers.
//!
//! A team of 32 is a warp, several to a block. A team of any other size is a block.

use super::collective::{self, WARP};
use super::{intrinsics, thread_id};

/// Runs `part` as a team's serial part.
#[inline(always)]
pub(crate) fn serial(part: impl FnOnce()) {
    #[inline(never)]
    fn marked(part: impl FnOnce()) {
        intrinsics::team_serial();
        part();
    }
    thread_id::set_on_gpu(0, 0, 1);
    marked(part);
}

/// Waits for the team.
#[inline(always)]
pub(crate) fn meet() {
    if intrinsics::threads_x() == WARP { collective::meet(!0) } else { collective::meet_block() }
}

/// The first lane's `value`.
///
/// # Safety
/// The whole team makes this call.
#[inline(always)]
pub(crate) unsafe fn broadcast<T: Copy>(value: T) -> T {
    // SAFETY: the whole team is here, and barriers separate the write from the reads.
    unsafe {
        if intrinsics::threads_x() == WARP {
            collective::meet_quietly(!0);
            return collective::shuffle(!0, value, 0);
        }
        let cell = collective::exchange::<T>();
        collective::meet_block();
        if intrinsics::thread_x() == 0 {
            cell.write(value);
        }
        collective::meet_block();
        cell.read()
    }
}

/// Waits for the team, combines its values, and gives every lane the result.
///
/// # Safety
/// The whole team makes this call, and has neither broadcast nor reduced since it last met.
#[inline(always)]
pub(crate) unsafe fn reduce<T: Copy>(value: T, combine: &impl Fn(T, T) -> T) -> T {
    // SAFETY: the whole team is here, and is either one warp or the whole block. Nothing reads the
    // cell while it is written, and a barrier separates that from the reads.
    unsafe {
        if intrinsics::threads_x() == WARP {
            collective::meet(!0);
            return broadcast(collective::reduce_lanes(!0, WARP, value, combine));
        }
        let (value, cell) =
            (collective::reduce_block(value, true, combine), collective::exchange::<T>());
        if intrinsics::thread_x() == 0 {
            cell.write(value);
        }
        collective::meet_block();
        cell.read()
    }
}

/// Whether an effect on `address` must happen once, in which case the team has now met. In code
/// that inner loops also call, `surely_serial` is false and the level decides.
#[cfg(omp_device)]
#[unsafe(export_name = symbol!(ONCE_BEGIN))]
extern "C" fn once_begin(address: *const u8, surely_serial: bool) -> bool {
    let once = (surely_serial || thread_id::level() == 0) && !intrinsics::is_local(address);
    if once {
        meet();
    }
    once
}

/// Shows the team the effect, and the first lane's `result` if it has one.
#[cfg(omp_device)]
#[unsafe(export_name = symbol!(ONCE_END))]
unsafe extern "C" fn once_end(result: *mut std::mem::MaybeUninit<[u64; 2]>, has_result: bool) {
    meet();
    if has_result {
        // SAFETY: the PTX step passes a stack slot of this type, in every lane.
        unsafe { *result = broadcast(*result) };
    }
}
