//! Turns code that was compiled for a CPU into code that NVPTX accepts.

use super::math::{self, Exists};
use super::{
    assembly, atomics, backtraces, blake3, cpu_features, formulas, neon, panics, profiling,
    sort_scratch,
};
use crate::lower::analysis::names;
use anyhow::Result;

use crate::llvm::{Convention, Linkage, Machine, Module, Opcode, Value};

/// Lists of what a CPU's linker must keep; each would drag in all of std.
const KEPT_LISTS: [&str; 4] =
    ["llvm.used", "llvm.compiler.used", "llvm.global_ctors", "llvm.global_dtors"];

const CPU_TEXT_ATTRIBUTES: [&str; 5] =
    ["target-cpu", "target-features", "tune-cpu", "probe-stack", "frame-pointer"];

const CPU_ATTRIBUTES: [&str; 6] =
    ["uwtable", "nonlazybind", "ssp", "sspstrong", "sspreq", "optnone"];

/// Hints that mean nothing to a GPU.
const IGNORED_INTRINSICS: [&str; 4] =
    ["llvm.x86.sse2.pause", "llvm.aarch64.isb", "llvm.aarch64.hint", "llvm.prefetch.p0"];

/// Readies `module` for linking, without touching its functions' bodies.
pub fn adopt(module: &Module, machine: &Machine) {
    machine.adopt(module);
    module.clear_assembly();
    cpu_features::freeze_caches(module);
    KEPT_LISTS.into_iter().filter_map(|name| module.symbol(name)).for_each(Value::erase);
}

fn translate_instruction(module: &Module, instruction: Value) {
    use Opcode::*;
    match instruction.opcode() {
        Some(LLVMCall | LLVMCallBr) => {
            instruction.set_convention(Convention::LLVMCCallConv);
            if let Some(callee) = instruction.callee().filter(|callee| callee.is_assembly()) {
                assembly::translate(module, instruction, callee);
            }
        }
        Some(LLVMLoad | LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMFence) => {
            atomics::scope_to_device(instruction);
        }
        Some(opcode) => math::replace_operation(module, instruction, opcode),
        None => {}
    }
}

/// Removes unwinding, and replaces what only a CPU can do. What has no replacement stays, to be
/// refused if a kernel reaches it.
pub fn translate(module: &Module, machine: &Machine, exists: Exists) -> Result<()> {
    for alias in module.aliases() {
        alias.replace_uses(alias.operand(0));
        alias.set_linkage(Linkage::LLVMInternalLinkage);
    }
    for function in module.functions() {
        let path = names::path_of(function);
        if let Some(stub) =
            panics::stub_for(names::without_arguments(&path)).or(backtraces::stub_for(&path))
        {
            module.redirect(function, stub);
        } else if IGNORED_INTRINSICS.contains(&path.as_str()) {
            function.calls().into_iter().for_each(Value::erase);
        } else if let Some(operation) = path.strip_prefix("llvm.aarch64.neon.") {
            neon::replace(module, function, operation);
        } else if let Some(portable) = blake3::counterpart(function) {
            module.redirect(function, &portable);
        } else {
            math::replace_function(module, function, &path, exists);
        }
    }
    math::replace_dispatch(module);
    profiling::strip(module);
    machine.run(module, "globaldce,function(lower-invoke,simplifycfg,sroa)")?;
    formulas::replace(module);
    sort_scratch::keep_off_the_stack(module);
    cpu_features::answer(module);
    for function in module.functions().into_iter().filter(|function| !function.is_intrinsic()) {
        CPU_TEXT_ATTRIBUTES.into_iter().for_each(|key| function.remove_text_attribute(key));
        CPU_ATTRIBUTES.into_iter().for_each(|name| function.unmark(name));
        function.set_convention(Convention::LLVMCCallConv);
        function.mark("nounwind");
        if !function.is_declaration() {
            function.clear_personality();
        }
    }
    module.instructions().for_each(|instruction| translate_instruction(module, instruction));
    Ok(())
}
