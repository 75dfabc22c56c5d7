//! A thin layer over the C API of the LLVM that rustc ships.
//!
//! Handles are plain copies of LLVM's pointers. As in the C API, a handle is good until its object
//! is erased, and running passes or linking may erase anything. That is why this layer is private
//! to the tool and runs only in a child process, whose crash becomes an ordinary build error.

use std::ffi::{CStr, CString, c_char};

// Defines the API's symbols, as calls into the library that it finds at run time.
use aya_rustc_llvm_proxy as _;
pub use llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMCallConv as Convention, LLVMIntPredicate as Predicate,
    LLVMLinkage as Linkage,
};

pub use self::attributes::Place;
pub use self::builder::{Block, Builder};
pub use self::debug::Frame;
pub use self::debug_type::{DebugType, Kind};
pub use self::library::load;
pub use self::machine::Machine;
pub use self::module::{Context, Module};
pub use self::opcode::Opcode;
pub use self::types::Type;
pub use self::value::Value;

/// Calls a function of the C API.
macro_rules! ffi {
    ($call:expr) => {
        // SAFETY: handles are live, as the module's documentation requires, and every pointer to
        // Rust data comes from a borrow that outlasts the call.
        unsafe { $call }
    };
}

mod attributes;
mod builder;
mod debug;
mod debug_type;
mod integers;
mod library;
mod machine;
mod module;
mod opcode;
pub mod space;
mod types;
mod value;

fn c_string(text: &str) -> CString {
    CString::new(text).expect("names and pipelines have no zero byte")
}

/// The `len` bytes at `start`, which LLVM owns.
fn bytes<'a>(start: *const c_char, len: usize) -> &'a [u8] {
    if start.is_null() { &[] } else { ffi!(std::slice::from_raw_parts(start.cast(), len)) }
}

fn text(start: *const c_char, len: usize) -> String {
    String::from_utf8_lossy(bytes(start, len)).into_owned()
}

/// Copies and frees a message of LLVM's.
fn take_message(message: *mut c_char) -> String {
    let copy = ffi!(CStr::from_ptr(message)).to_string_lossy().into_owned();
    ffi!(llvm_sys::core::LLVMDisposeMessage(message));
    copy
}

/// The items of one of LLVM's linked lists. The caller may erase them as it goes.
fn list<T, U>(
    first: *mut T,
    next: unsafe extern "C" fn(*mut T) -> *mut T,
    wrap: fn(*mut T) -> U,
) -> Vec<U> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    std::iter::successors(present(first), |&item| present(ffi!(next(item)))).map(wrap).collect()
}
