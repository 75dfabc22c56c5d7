//! `#[teams]`: a team of GPU threads for each iteration.
//!
//! Every lane of a team runs the serial part, so that all have its variables in registers. For that
//! to take effect once, the PTX step wraps each store and atomic that leaves the lane's own stack in
//! `__omp_once_begin` and `__omp_once_end`, and lets only the first lane perform it.
//!
//! A team of 32 is a warp, several to a block. A team of any other size is a block.

use std::ops::{Deref, DerefMut};

use crate::Value;
use crate::gpu;
use crate::group::{self, WARP};
use crate::query;

/// Runs `part` as a team's serial part.
#[inline(always)]
pub(crate) fn serial(part: impl FnOnce()) {
    #[inline(never)]
    fn marked(part: impl FnOnce()) {
        gpu::team_serial();
        part();
    }
    query::set_on_gpu(0, 0, 1);
    marked(part);
}

/// Waits for the team.
#[inline(always)]
pub(crate) fn meet() {
    if gpu::threads_x() == WARP { group::meet(!0) } else { group::meet_block() }
}

/// The first lane's `value`.
///
/// # Safety
/// The whole team makes this call.
#[inline(always)]
pub(crate) unsafe fn broadcast<T: Copy>(value: T) -> T {
    // SAFETY: the caller's promise; barriers separate the write from the reads.
    unsafe {
        if gpu::threads_x() == WARP {
            group::meet_quietly(!0);
            return group::shuffle(!0, value, 0);
        }
        let cell = group::exchange::<T>();
        group::meet_block();
        if gpu::thread_x() == 0 {
            cell.write(value);
        }
        group::meet_block();
        cell.read()
    }
}

/// Combines the team's values, and gives every lane the result.
///
/// # Safety
/// The whole team makes this call.
#[inline(always)]
pub(crate) unsafe fn reduce<T: Copy>(value: T, combine: &impl Fn(T, T) -> T) -> T {
    // SAFETY: the caller's promise.
    unsafe {
        broadcast(match gpu::threads_x() {
            WARP => group::reduce_lanes(!0, WARP, value, combine),
            _ => group::reduce_block(value, combine),
        })
    }
}

/// Whether an effect on `address` must happen once, in which case the team has now met. In code
/// that inner loops also call, `surely_serial` is false and the level decides.
#[cfg(omp_device)]
#[unsafe(no_mangle)]
extern "C" fn __omp_once_begin(address: *const u8, surely_serial: bool) -> bool {
    let once = (surely_serial || query::level() == 0) && !gpu::is_local(address);
    if once {
        meet();
    }
    once
}

/// Shows the team the effect, and the first lane's `result` if it has one.
#[cfg(omp_device)]
#[unsafe(no_mangle)]
unsafe extern "C" fn __omp_once_end(
    result: *mut std::mem::MaybeUninit<[u64; 2]>,
    has_result: bool,
) {
    meet();
    if has_result {
        // SAFETY: the PTX step passes a stack slot of this type, in every lane.
        unsafe { *result = broadcast(*result) };
    }
}

/// A `#[shared]` variable. `ID` tells those of one kernel apart.
pub struct Shared<T, const ID: usize> {
    #[cfg(omp_device)]
    value: *mut T,
    #[cfg(not(omp_device))]
    value: T,
}

#[cfg(not(omp_device))]
impl<T: Value, const ID: usize> Shared<T, ID> {
    /// The variable `build(element)`.
    ///
    /// # Safety
    /// `build` only repeats `element` in arrays, and the call is in a team's serial part.
    #[inline(always)]
    pub unsafe fn new<E: Value>(element: E, build: impl FnOnce(E) -> T) -> Self {
        Self { value: build(element) }
    }

    #[inline(always)]
    fn address(&self) -> *const T {
        &self.value
    }

    #[inline(always)]
    fn address_mut(&mut self) -> *mut T {
        &mut self.value
    }
}

#[cfg(omp_device)]
impl<T: Value, const ID: usize> Shared<T, ID> {
    /// The variable `build(element)`, which the team fills together.
    ///
    /// # Safety
    /// `build` only repeats `element` in arrays, and the call is in a team's serial part.
    #[inline(never)]
    pub unsafe fn new<E: Value>(element: E, _build: impl FnOnce(E) -> T) -> Self {
        gpu::per_lane();
        let value =
            gpu::team_memory(const { size_of::<T>() }, const { align_of::<T>() }).cast::<T>();
        meet();
        let mut index = gpu::thread_x() as usize;
        while index < size_of::<T>() / size_of::<E>().max(1) {
            // SAFETY: a `T` is that many `E`s, and each lane has its own.
            unsafe { value.cast::<E>().add(index).write(element) };
            index = index.wrapping_add(gpu::threads_x() as usize);
        }
        meet();
        Self { value }
    }

    #[inline(always)]
    fn address(&self) -> *const T {
        self.value
    }

    #[inline(always)]
    fn address_mut(&mut self) -> *mut T {
        self.value
    }
}

impl<T: Value, const ID: usize> Deref for Shared<T, ID> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the variable is initialised, and this handle is its only owner.
        unsafe { &*self.address() }
    }
}

impl<T: Value, const ID: usize> DerefMut for Shared<T, ID> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the variable is initialised, and this handle is its only owner.
        unsafe { &mut *self.address_mut() }
    }
}
