//! How errors reach the caller, as a panic or an `Err`, and how a kernel's panic becomes an error.

use std::any::Any;
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use omp_device::abi::Site;

use super::error::{Error, Result};

const UNWINDS: bool = cfg!(panic = "unwind");

thread_local! {
    /// Whether a `fallible` function is on the stack.
    static FALLIBLE: Cell<bool> = const { Cell::new(false) };
    /// The kernel whose code this thread is running, if its panics are to become errors.
    static KERNEL: Cell<Option<&'static Site>> = const { Cell::new(None) };
    /// The kernel that a panic has just left.
    static UNWOUND: Cell<Option<&'static Site>> = const { Cell::new(None) };
    /// That panic, as the hook saw it. Unlike the others, this has a destructor, and so may be
    /// gone when another thread-local's destructor runs a region.
    static REPORTED: Cell<Option<Error>> = const { Cell::new(None) };
    /// A kernel's failure that came before the panic that is under way.
    static EARLIER: Cell<Option<Error>> = const { Cell::new(None) };
}

fn replace_reported(error: Option<Error>) -> Option<Error> {
    REPORTED.try_with(|reported| reported.replace(error)).ok().flatten()
}

/// The error for a panic with `payload`, which has left the kernel at `site`.
fn error_of(site: &Site, payload: &(dyn Any + Send)) -> Error {
    let known = replace_reported(None).or(payload.downcast_ref::<Error>().cloned());
    // If the program has replaced the hook, the loop's place has to do.
    let place = (site.file, site.line, site.column);
    known.unwrap_or_else(|| Error::panic(site, place, text_of(payload)))
}

/// Unwinds to the nearest `fallible` function, or else panics.
#[cold]
#[track_caller]
pub(crate) fn raise(error: Error) -> ! {
    if UNWINDS && FALLIBLE.get() {
        panic::resume_unwind(Box::new(error));
    }
    panic!("{error}")
}

/// Raises `error` from a destructor. During a panic, the nearest `fallible` function returns it
/// instead; without one, it is printed.
pub(crate) fn raise_instead(error: Error) {
    if !std::thread::panicking() {
        raise(error);
    }
    if !FALLIBLE.get() || EARLIER.try_with(|earlier| earlier.set(Some(error.clone()))).is_err() {
        eprintln!("omp: before that panic, {error}");
    }
}

/// The value; an error is raised as a panic.
#[track_caller]
pub fn or_raise<T>(result: Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => raise(error),
    }
}

/// Runs the body of a `fallible` function.
pub fn fallible<T>(body: impl FnOnce() -> T) -> Result<T> {
    let outer = FALLIBLE.replace(true);
    UNWOUND.set(None);
    replace_reported(None);
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    FALLIBLE.set(outer);
    let earlier = EARLIER.try_with(Cell::take).ok().flatten();
    outcome.map_err(|payload| match (payload.downcast::<Error>(), UNWOUND.take()) {
        _ if let Some(error) = earlier => error,
        (Ok(error), _) => *error,
        (Err(payload), Some(site)) => error_of(site, &*payload),
        (Err(payload), None) => panic::resume_unwind(payload),
    })
}

/// While it lives, this thread's panics count as those of a kernel, and are not printed.
pub struct InKernel(Option<&'static Site>);

impl InKernel {
    /// Starts to record panics as those of the kernel at `site`.
    pub fn enter(site: &'static Site) -> Self {
        static HOOK: Once = Once::new();
        // A panicking thread may not change the hook.
        if UNWINDS && !HOOK.is_completed() && !std::thread::panicking() {
            HOOK.call_once(install_hook);
        }
        Self(KERNEL.replace(Some(site)))
    }

    /// Ends that. Only a panic drops the guard without this call.
    pub fn leave(self) {
        KERNEL.set(ManuallyDrop::new(self).0);
    }
}

impl Drop for InKernel {
    fn drop(&mut self) {
        UNWOUND.set(KERNEL.replace(self.0));
    }
}

/// A hook is the only way to learn where a panic happened.
fn install_hook() {
    let earlier = panic::take_hook();
    panic::set_hook(Box::new(move |info| match (KERNEL.get(), info.location()) {
        (Some(site), Some(at)) => {
            let place = (at.file(), at.line(), at.column());
            replace_reported(Some(Error::panic(site, place, text_of(info.payload()))));
        }
        _ => earlier(info),
    }));
}

fn text_of(payload: &dyn Any) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic without a message")
}

/// Runs part of the kernel at `site` on this thread.
pub(crate) fn catch_in_kernel(site: &'static Site, part: impl FnOnce()) -> Result {
    let guard = InKernel::enter(site);
    let outcome = panic::catch_unwind(AssertUnwindSafe(part));
    guard.leave();
    outcome.map_err(|payload| error_of(site, &*payload))
}
