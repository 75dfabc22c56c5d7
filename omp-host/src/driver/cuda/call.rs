//! How calls to the driver are made and checked.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use cust_raw as sys;

use super::api;
use crate::driver::interface::{Failure, Outcome};

/// Calls a function of [`api`].
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::cuda::call::checked(stringify!($name), $crate::driver::cuda::api::$name($($argument),*))
    };
}

/// The same for a function whose first argument receives its result.
macro_rules! get {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::cuda::call::receive(|result| call!($name(result $(, $argument)*)))
    };
}

pub(super) use {call, get};

#[inline]
pub(super) fn checked(name: &str, code: u32) -> Outcome {
    if code == api::SUCCESS { Ok(()) } else { Err(failure(name, code)) }
}

/// # Safety
/// `call` writes its argument if it succeeds.
pub(super) unsafe fn receive<T>(call: impl FnOnce(*mut T) -> Outcome) -> Outcome<T> {
    let mut result = MaybeUninit::uninit();
    // SAFETY: the call has succeeded, so it has written its result.
    call(result.as_mut_ptr()).map(|()| unsafe { result.assume_init() })
}

#[cold]
fn failure(name: &str, code: u32) -> Failure {
    let mut words: *const c_char = c"an unknown error".as_ptr();
    let mut found = words;
    // SAFETY: the driver stores a pointer to a static string.
    let words = unsafe {
        if api::cuGetErrorString(code, &raw mut found) == api::SUCCESS {
            words = found;
        }
        CStr::from_ptr(words).to_string_lossy()
    };
    Failure { code, text: format!("{name} failed with error {code} ({words})") }
}

/// Keeps a context current. If the thread had another, that comes back afterwards.
pub(super) struct Bound(bool);

impl Bound {
    /// # Safety
    /// The context is alive.
    #[inline]
    pub unsafe fn new(context: sys::CUcontext) -> Outcome<Self> {
        // SAFETY: the context is alive, and these calls have no other condition.
        unsafe {
            match get!(cuCtxGetCurrent())? {
                current if current == context => Ok(Self(false)),
                current if current.is_null() => {
                    call!(cuCtxSetCurrent(context)).map(|()| Self(false))
                }
                _ => call!(cuCtxPushCurrent_v2(context)).map(|()| Self(true)),
            }
        }
    }
}

impl Drop for Bound {
    fn drop(&mut self) {
        if self.0 {
            // SAFETY: this pops what `new` pushed.
            let _ = unsafe { get!(cuCtxPopCurrent_v2()) };
        }
    }
}
