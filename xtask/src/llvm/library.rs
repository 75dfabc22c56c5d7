//! Loads LLVM, finds its functions, and reads the results that the bindings cannot hold.
//!
//! The bindings return kinds and opcodes as Rust enums of one LLVM's values, so a newer LLVM's
//! would be undefined behaviour. The functions here return plain numbers.

use std::ffi::{c_uint, c_void};
use std::path::PathBuf;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use anyhow::{Context, Result, ensure};
use libloading::Library;
use llvm_sys::core::LLVMGetVersion;
use llvm_sys::prelude::*;

use crate::toolchain::LLVM_VARIABLE;

/// The oldest LLVM that has all that the passes use.
const OLDEST: u32 = 22;

/// The newest LLVM that the tests are lowered with.
const NEWEST_TESTED: u32 = 23;

static LIBRARY: OnceLock<Library> = OnceLock::new();

/// Loads the library, and fails unless it can be used. Gives a warning
/// if it is newer than any that was tested.
pub fn load() -> Result<Option<String>> {
    const REMEDY: &str = "use a toolchain from rustup (`rustup toolchain install stable`)";
    let path = PathBuf::from(std::env::var_os(LLVM_VARIABLE).context("no libLLVM is named")?);
    let named = format!("this Rust toolchain's libLLVM, {},", path.display());
    // SAFETY: LLVM's initialisers have no conditions.
    let library = unsafe { Library::new(&path) }
        .with_context(|| format!("{named} cannot be loaded; {REMEDY}"))?;
    // SAFETY: the symbol is not used.
    let has_target = unsafe { library.get::<*const ()>("LLVMInitializeNVPTXTarget") }.is_ok();
    ensure!(has_target, "{named} cannot write PTX; {REMEDY}");
    LIBRARY.get_or_init(|| library);

    let [mut major, mut minor, mut patch] = [0; 3];
    ffi!(LLVMGetVersion(&mut major, &mut minor, &mut patch));
    ensure!(
        major >= OLDEST,
        "this Rust toolchain has LLVM {major}, and the PTX step needs {OLDEST} or later; {REMEDY}"
    );
    Ok((major > NEWEST_TESTED).then(|| {
        format!(
            "this Rust toolchain has LLVM {major}, and cargo-omp is tested only up to LLVM \
             {NEWEST_TESTED}; update cargo-omp, or compare the results with those under \
             OMP_TARGET_OFFLOAD=disabled"
        )
    }))
}

/// A function of the library, which is looked up when it is first called.
pub(super) struct Symbol(&'static str, AtomicPtr<c_void>);

impl Symbol {
    pub const fn named(name: &'static str) -> Self {
        Self(name, AtomicPtr::new(null_mut()))
    }

    #[inline(never)]
    fn address(&self) -> *mut c_void {
        let Self(name, found) = self;
        if found.load(Relaxed).is_null() {
            let library = LIBRARY.get().expect("LLVM is loaded first");
            // SAFETY: a raw pointer may be any symbol's address.
            let address = unsafe { library.get::<*mut c_void>(*name) };
            found.store(*address.unwrap_or_else(|_| panic!("this LLVM lacks `{name}`")), Relaxed);
        }
        found.load(Relaxed)
    }

    /// The function, with the type that `_declared` returns. That is never called, so the linker does not
    /// see what it names.
    ///
    /// # Safety
    ///
    /// `F` must be a pointer to a function of its signature.
    pub unsafe fn typed_as<F>(&self, _declared: impl FnOnce() -> F) -> F {
        // SAFETY: the caller promises that `F` is such an address.
        unsafe { std::mem::transmute_copy(&self.address()) }
    }
}

macro_rules! numbers {
    ($($name:ident $symbol:ident $handle:ty;)*) => {$(
        pub(super) fn $name(handle: $handle) -> c_uint {
            unsafe extern "C" {
                // In C, an enum is an integer.
                fn $symbol(handle: $handle) -> c_uint;
            }
            ffi!($symbol(handle))
        }
    )*};
}

numbers! {
    instruction_opcode LLVMGetInstructionOpcode LLVMValueRef;
    constant_opcode LLVMGetConstOpcode LLVMValueRef;
    type_kind LLVMGetTypeKind LLVMTypeRef;
    metadata_kind LLVMGetMetadataKind LLVMMetadataRef;
}
