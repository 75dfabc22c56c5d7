//! Calls that do not wait for each other, and functions that give their failure as a value.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::base::error::Error;
use crate::base::unwind::{self, or_raise};
use crate::queue::batch::{settle, with};

/// Runs `calls`, in which a `#[target]` function whose arrays are all [`Buffer`](super::buffer::Buffer)s
/// or views returns once its kernels are queued. Sequences of kernels that repeat start as CUDA graphs.
///
/// The calls take effect in order. The thread waits for them at a scalar result, at any look at data,
/// and when this returns.
///
/// # Panics
/// With the first failure, at the next of those waits. The kernels queued after the one that failed do
/// not run. What it and they were to write is poisoned.
#[track_caller]
pub fn batch<T>(calls: impl FnOnce() -> T) -> T {
    let is_outermost = with(|batch| batch.is_none() && batch.replace(Box::default()).is_none());
    let outcome = catch_unwind(AssertUnwindSafe(calls));
    let settled = settle();
    if is_outermost {
        with(Option::take);
    }
    // A kernel's failure came before any panic of the closure.
    or_raise(settled);
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

/// The same as [`batch`], but a failure of a kernel or of the runtime ends `calls` and is returned.
#[track_caller]
pub fn try_batch<T>(calls: impl FnOnce() -> T) -> Result<T, Error> {
    or_raise(settle());
    unwind::fallible(|| batch(calls))
}

/// Runs the body of a `fallible` function. It has to know its outcome, so no batch takes its kernels.
#[track_caller]
pub fn fallible<T>(body: impl FnOnce() -> T) -> Result<T, Error> {
    or_raise(settle());
    with(|_| unwind::fallible(body))
}

/// The same for a function whose own result is a `Result`.
#[track_caller]
pub fn fallible_result<T, E: From<Error>>(body: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    fallible(body)?
}
