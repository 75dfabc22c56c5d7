//! Defines the driver's functions as calls into `libcuda.so.1`, which is loaded when first needed.
//!
//! `script.rs` adds `bindings`, their `KNOWN` result codes, and a call of `forward!`. The linker may
//! be past the standard library when it gets here, so the functions may need no symbol of that.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

use bindings::*;

const RTLD_LAZY: c_int = 1;
const NOT_FOUND: u32 = 500;
const UNKNOWN: u32 = 999;

extern "C" {
    fn dlopen(file: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

/// The driver's function `name`, which ends in a zero byte; or null.
#[inline(never)]
fn find(name: &str, found: &AtomicPtr<c_void>) -> *mut c_void {
    let mut function = found.load(Ordering::Acquire);
    if function.is_null() {
        // SAFETY: both names end in zero, and the driver's initialisers have no conditions.
        function = unsafe {
            let library = dlopen(c"libcuda.so.1".as_ptr(), RTLD_LAZY);
            if library.is_null() {
                library
            } else {
                dlsym(library, name.as_ptr().cast())
            }
        };
        found.store(function, Ordering::Release);
    }
    function
}

/// The caller reads `code` as an enum, so one that is newer would be undefined behaviour.
#[inline(never)]
fn known(code: u32) -> u32 {
    if KNOWN.iter().any(|&known| known == code) {
        code
    } else {
        UNKNOWN
    }
}

macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),* $(,)?))*) => {$(
        #[no_mangle]
        unsafe extern "C" fn $name($($argument: $type),*) -> u32 {
            type Function = Option<unsafe extern "C" fn($($type),*) -> u32>;
            static FOUND: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
            let address = find(concat!(stringify!($name), "\0"), &FOUND);
            // SAFETY: this is the function's signature, and the caller keeps its contract.
            match std::mem::transmute::<_, Function>(address) {
                Some(function) => known(function($($argument),*)),
                None => NOT_FOUND,
            }
        }
    )*};
}
