//! A thin layer over the C API of the LLVM that rustc ships.
//!
//! Handles are plain copies of LLVM's pointers. As in the C API, a handle is good until its object
//! is erased, and running passes or linking may erase anything. That is why this layer is private
//! to the tool and runs only in a child process, whose crash becomes an ordinary build error.

use std::ffi::{CStr, CString, c_char};

use llvm_sys::core::LLVMDisposeMessage;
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

/// Calls a function of the C API. The bindings only declare it, so it is looked up in the [`library`].
macro_rules! ffi {
    (@inferred $argument:expr) => { _ };
    ($name:ident($($argument:expr),* $(,)?)) => {{
        static SYMBOL: $crate::llvm::library::Symbol =
            $crate::llvm::library::Symbol::named(stringify!($name));
        let declared = || -> unsafe extern "C" fn($(ffi!(@inferred $argument)),*) -> _ { $name };
        // SAFETY: the bindings give the signature. Handles are live, as the module's documentation
        // requires, and every pointer to Rust data comes from a borrow that outlasts the call.
        unsafe { SYMBOL.typed_as(declared)($($argument),*) }
    }};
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
    // SAFETY: LLVM has given both, and the caller copies the bytes before it calls LLVM again.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start.cast(), len) } }
}

fn text(start: *const c_char, len: usize) -> String {
    String::from_utf8_lossy(bytes(start, len)).into_owned()
}

/// Copies a message of LLVM's.
fn message_text(message: *const c_char) -> String {
    // SAFETY: LLVM ends its messages with a zero byte, and this one is not yet freed.
    unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned()
}

/// Copies and frees it.
fn take_message(message: *mut c_char) -> String {
    let copy = message_text(message);
    ffi!(LLVMDisposeMessage(message));
    copy
}

/// The items of one of LLVM's linked lists. The caller may erase them as it goes.
fn list<T, U>(first: *mut T, next: fn(*mut T) -> *mut T, wrap: fn(*mut T) -> U) -> Vec<U> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    std::iter::successors(present(first), |&item| present(next(item))).map(wrap).collect()
}
