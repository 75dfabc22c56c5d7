//! The NVPTX target: its optimiser and its code generator.

use std::ffi::{CStr, c_char};
use std::ptr::null_mut;
use std::sync::Once;

use anyhow::{Result, bail, ensure};
use llvm_sys::core::LLVMSetTarget;
use llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use llvm_sys::support::LLVMParseCommandLineOptions;
use llvm_sys::target::*;
use llvm_sys::target_machine::*;
use llvm_sys::transforms::pass_builder::*;

use super::module::take_buffer;
use super::{Module, Value, c_string, take_message};
use crate::arch::Arch;

const TRIPLE: &CStr = c"nvptx64-nvidia-cuda";

/// LLVM's command line.
const OPTIONS: [&CStr; 5] = [
    c"cargo-omp",
    // Otherwise each module with debug information is verified as it is read.
    c"-disable-auto-upgrade-debug-info",
    // A thread's arrays stay in registers only if the loops over them are unrolled in full.
    c"-unroll-threshold=1000",
    // The code generator cannot split all that the vectoriser makes, and from LLVM 23 on
    // `default<O3>` no longer heeds the pipeline's own switch.
    c"-vectorize-loops=false",
    // Straight-line strength reduction computes one address from another by the difference of
    // their indices. It takes that difference before the indices are sign-extended, where it may
    // wrap: as one bit, `!c` and `c` always differ by 1, though extended they differ by 1 or -1.
    // The merge in `sort_unstable` moves its two pointers in just that way.
    c"-opt-disable=slsr",
];

/// One thread's code generator for one architecture.
pub struct Machine(LLVMTargetMachineRef);

impl Machine {
    /// The code generator for `arch`.
    pub fn new(arch: Arch) -> Result<Self> {
        static REGISTER: Once = Once::new();
        REGISTER.call_once(|| {
            ffi!(LLVMInitializeNVPTXTargetInfo());
            ffi!(LLVMInitializeNVPTXTarget());
            ffi!(LLVMInitializeNVPTXTargetMC());
            ffi!(LLVMInitializeNVPTXAsmPrinter());
            let options = OPTIONS.map(CStr::as_ptr);
            ffi!(LLVMParseCommandLineOptions(options.len() as i32, options.as_ptr(), c"".as_ptr()));
        });
        let (mut target, mut error) = (null_mut(), null_mut());
        let failed = ffi!(LLVMGetTargetFromTriple(TRIPLE.as_ptr(), &mut target, &mut error));
        ensure!(failed == 0, "{}", take_message(error));
        let (processor, features) = (arch.to_string(), format!("+ptx{}", arch.ptx_version()));
        Ok(Self(ffi!(LLVMCreateTargetMachine(
            target,
            TRIPLE.as_ptr(),
            c_string(&processor).as_ptr(),
            c_string(&features).as_ptr(),
            LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive,
            LLVMRelocMode::LLVMRelocDefault,
            LLVMCodeModel::LLVMCodeModelDefault,
        ))))
    }

    /// Gives `module` this target's triple and data layout.
    pub fn adopt(&self, module: &Module) {
        let layout = ffi!(LLVMCreateTargetDataLayout(self.0));
        ffi!(LLVMSetTarget(module.0, TRIPLE.as_ptr()));
        ffi!(LLVMSetModuleDataLayout(module.0, layout));
        ffi!(LLVMDisposeTargetData(layout));
    }

    /// Runs a pipeline written as for `opt -passes`.
    pub fn run(&self, module: &Module, pipeline: &str) -> Result<()> {
        Self::run_for(self.0, module, pipeline)
    }

    /// The same, but the passes are not told that the target is a GPU.
    pub fn run_untargeted(module: &Module, pipeline: &str) -> Result<()> {
        Self::run_for(null_mut(), module, pipeline)
    }

    /// Runs a pipeline of function passes on `function` alone.
    pub fn run_on(&self, function: Value, pipeline: &str) -> Result<()> {
        Self::run_passes(pipeline, |passes, options| {
            ffi!(LLVMRunPassesOnFunction(function.0, passes, self.0, options))
        })
    }

    fn run_for(machine: LLVMTargetMachineRef, module: &Module, pipeline: &str) -> Result<()> {
        Self::run_passes(pipeline, |passes, options| {
            ffi!(LLVMRunPasses(module.0, passes, machine, options))
        })
    }

    fn run_passes(
        pipeline: &str,
        run: impl FnOnce(*const c_char, LLVMPassBuilderOptionsRef) -> LLVMErrorRef,
    ) -> Result<()> {
        let options = ffi!(LLVMCreatePassBuilderOptions());
        // Threads are a GPU's vector lanes.
        ffi!(LLVMPassBuilderOptionsSetLoopVectorization(options, 0));
        ffi!(LLVMPassBuilderOptionsSetLoopInterleaving(options, 0));
        ffi!(LLVMPassBuilderOptionsSetSLPVectorization(options, 0));
        let error = run(c_string(pipeline).as_ptr(), options);
        ffi!(LLVMDisposePassBuilderOptions(options));
        if !error.is_null() {
            let message = ffi!(LLVMGetErrorMessage(error));
            let copy = ffi!(CStr::from_ptr(message)).to_string_lossy().into_owned();
            ffi!(LLVMDisposeErrorMessage(message));
            bail!("LLVM cannot run `{pipeline}`: {copy}");
        }
        Ok(())
    }

    /// The PTX of `module`.
    pub fn emit(&self, module: &Module) -> Result<String> {
        let (kind, mut error, mut ptx) =
            (LLVMCodeGenFileType::LLVMAssemblyFile, null_mut(), null_mut());
        let failed =
            ffi!(LLVMTargetMachineEmitToMemoryBuffer(self.0, module.0, kind, &mut error, &mut ptx));
        ensure!(failed == 0, "{}", take_message(error));
        Ok(String::from_utf8(take_buffer(ptx))?)
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        ffi!(LLVMDisposeTargetMachine(self.0));
    }
}
