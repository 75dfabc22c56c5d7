//! Where the calling code runs.

use std::cell::Cell;

use super::intrinsics::{self, ON_GPU};

/// What the queries answer on one host thread.
#[derive(Clone, Copy)]
pub struct Context {
    /// See [`level`].
    pub level: usize,
    /// See [`thread_num`].
    pub thread: usize,
    /// See [`num_threads`].
    pub threads: usize,
    /// See [`team_num`].
    pub team: usize,
    /// See [`num_teams`].
    pub teams: usize,
    /// See [`is_initial_device`].
    pub initial: bool,
}

impl Context {
    /// Outside every kernel.
    pub const HOST: Self =
        Self { level: 0, thread: 0, threads: 1, team: 0, teams: 1, initial: true };

    /// Makes this the thread's context until the guard is dropped.
    #[inline]
    pub fn enter(self) -> Restore {
        Restore(CONTEXT.replace(self))
    }

    #[inline]
    pub(crate) fn current() -> Self {
        CONTEXT.get()
    }

    #[inline]
    pub(crate) fn set(self) {
        CONTEXT.set(self);
    }

    /// Changes only the thread's number.
    #[inline]
    pub(crate) fn set_thread(thread: usize) {
        // SAFETY: the cell is this thread's, and nothing borrows its contents.
        CONTEXT.with(|context| unsafe { (*context.as_ptr()).thread = thread });
    }
}

thread_local! {
    static CONTEXT: Cell<Context> = const { Cell::new(Context::HOST) };
}

/// Puts the earlier context back.
pub struct Restore(Context);

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        self.0.set();
    }
}

/// Sets a GPU thread's level, number and count.
#[inline(always)]
pub(crate) fn set_on_gpu(level: u32, thread: u32, threads: u32) {
    intrinsics::set_context(level << 22 | threads << 11 | thread);
}

/// How many parallel loops enclose the caller: 0 in host code and in a team's serial part, 1 in a
/// parallel loop, 2 in a nested one even when that runs serially.
#[inline]
pub fn level() -> usize {
    if ON_GPU { intrinsics::context() as usize >> 22 } else { Context::current().level }
}

/// The caller's number among the threads that share the innermost parallel loop in its team.
#[inline]
pub fn thread_num() -> usize {
    if ON_GPU { intrinsics::context() as usize & 0x7ff } else { Context::current().thread }
}

/// How many threads share the innermost parallel loop in the caller's team; 1 outside any.
#[inline]
pub fn num_threads() -> usize {
    if ON_GPU { intrinsics::context() as usize >> 11 & 0x7ff } else { Context::current().threads }
}

/// The number of the caller's team; 0 in host code.
#[inline]
pub fn team_num() -> usize {
    if ON_GPU {
        (intrinsics::block() as usize)
            .wrapping_mul(intrinsics::threads_y() as usize)
            .wrapping_add(intrinsics::thread_y() as usize)
    } else {
        Context::current().team
    }
}

/// How many teams run the kernel; 1 in host code.
#[inline]
pub fn num_teams() -> usize {
    if ON_GPU {
        (intrinsics::blocks() as usize).wrapping_mul(intrinsics::threads_y() as usize)
    } else {
        Context::current().teams
    }
}

/// Whether the caller runs on the host.
#[inline]
pub fn is_initial_device() -> bool {
    !ON_GPU && Context::current().initial
}

/// The number of GPUs, if the caller runs on one.
#[inline]
pub fn devices_seen_from_gpu() -> Option<usize> {
    // SAFETY: the scratch outlives the launch.
    ON_GPU.then(|| unsafe { (*intrinsics::control()).devices })
}
