//! A target, which is NVPTX but for emulation: its optimiser and its code generator.

use std::ffi::{CStr, CString, c_char};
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
use super::{Module, Value, c_string, message_text, take_message};
use crate::arch::Arch;

const GPU_TRIPLE: &str = "nvptx64-nvidia-cuda";

/// LLVM's command line.
const OPTIONS: [&CStr; 6] = [
    c"cargo-omp",
    // Otherwise each module with debug information is verified as it is read.
    c"-disable-auto-upgrade-debug-info",
    // A thread's arrays stay in registers only if the loops over them are unrolled in full.
    c"-unroll-threshold=1000",
    // Otherwise the rounds that unrolling leaves over would wait for their loads one by one.
    c"-unroll-remainder",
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
pub struct Machine(LLVMTargetMachineRef, CString);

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
        let (processor, features) = (arch.to_string(), format!("+ptx{}", arch.ptx_version()));
        let level = LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive;
        Self::create([GPU_TRIPLE, &processor, &features], level, LLVMRelocMode::LLVMRelocDefault)
    }

    /// The code generator for the target `triple`, with the features of this machine's CPU if it is one.
    pub fn for_cpu(triple: &str) -> Result<Self> {
        macro_rules! register {
            ($($function:ident)*) => {{ $(ffi!($function());)* }};
        }
        static REGISTER: Once = Once::new();
        REGISTER.call_once(|| match triple.starts_with("x86_64") {
            true => register!(
                LLVMInitializeX86TargetInfo LLVMInitializeX86Target
                LLVMInitializeX86TargetMC LLVMInitializeX86AsmPrinter
            ),
            false => register!(
                LLVMInitializeAArch64TargetInfo LLVMInitializeAArch64Target
                LLVMInitializeAArch64TargetMC LLVMInitializeAArch64AsmPrinter
            ),
        });
        let level = LLVMCodeGenOptLevel::LLVMCodeGenLevelLess;
        // `fast_math` fuses multiply and add only where the CPU has the instruction.
        let is_native = triple.starts_with(std::env::consts::ARCH);
        let features = is_native.then(|| take_message(ffi!(LLVMGetHostCPUFeatures())));
        let features = features.unwrap_or_default();
        Self::create([triple, "", &features], level, LLVMRelocMode::LLVMRelocPIC)
    }

    fn create(
        names: [&str; 3],
        level: LLVMCodeGenOptLevel,
        relocation: LLVMRelocMode,
    ) -> Result<Self> {
        let [triple, processor, features] = names.map(c_string);
        let (mut target, mut error) = (null_mut(), null_mut());
        let failed = ffi!(LLVMGetTargetFromTriple(triple.as_ptr(), &mut target, &mut error));
        ensure!(failed == 0, "{}", take_message(error));
        let machine = ffi!(LLVMCreateTargetMachine(
            target,
            triple.as_ptr(),
            processor.as_ptr(),
            features.as_ptr(),
            level,
            relocation,
            LLVMCodeModel::LLVMCodeModelDefault,
        ));
        Ok(Self(machine, triple))
    }

    /// Gives `module` this target's triple and data layout.
    pub fn adopt(&self, module: &Module) {
        let layout = ffi!(LLVMCreateTargetDataLayout(self.0));
        ffi!(LLVMSetTarget(module.0, self.1.as_ptr()));
        ffi!(LLVMSetModuleDataLayout(module.0, layout));
        ffi!(LLVMDisposeTargetData(layout));
    }

    /// Links what `module` uses of `source`, which is IR in its text form.
    pub fn link_text(&self, module: &Module, source: &str) -> Result<()> {
        let library = module.context().parse(source)?;
        self.adopt(&library);
        module.link(library)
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
            let copy = message_text(message);
            ffi!(LLVMDisposeErrorMessage(message));
            bail!("LLVM cannot run `{pipeline}`: {copy}");
        }
        Ok(())
    }

    /// The PTX of `module`.
    pub fn emit(&self, module: &Module) -> Result<String> {
        Ok(String::from_utf8(self.generate(module, LLVMCodeGenFileType::LLVMAssemblyFile)?)?)
    }

    /// `module` as an object file for the CPU.
    pub fn emit_object(&self, module: &Module) -> Result<Vec<u8>> {
        self.generate(module, LLVMCodeGenFileType::LLVMObjectFile)
    }

    fn generate(&self, module: &Module, kind: LLVMCodeGenFileType) -> Result<Vec<u8>> {
        let (mut error, mut code) = (null_mut(), null_mut());
        let failed = ffi!(LLVMTargetMachineEmitToMemoryBuffer(
            self.0, module.0, kind, &mut error, &mut code
        ));
        ensure!(failed == 0, "{}", take_message(error));
        Ok(take_buffer(code))
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        ffi!(LLVMDisposeTargetMachine(self.0));
    }
}
