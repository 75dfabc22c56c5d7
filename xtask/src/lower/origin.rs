//! Traces pointers back to where they came from, and so learns which memory they are in.

use std::collections::HashSet;

use anyhow::Result;

use super::arrays;
use crate::llvm::{Machine, Module, Opcode, Value};

/// Asks whether an address is on the thread's own stack.
pub const IS_LOCAL: &str = "__omp_is_local";

/// The values that `pointer` may be an offset from.
pub fn origins(pointer: Value) -> Vec<Value> {
    let (mut origins, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![pointer]);
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        match value.opcode() {
            Some(Opcode::LLVMGetElementPtr | Opcode::LLVMAddrSpaceCast | Opcode::LLVMFreeze) => {
                pending.push(value.operand(0));
            }
            Some(Opcode::LLVMSelect) => pending.extend(value.operands().skip(1)),
            Some(Opcode::LLVMPHI) => pending.extend(value.operands()),
            _ if value.is_undefined() => {}
            _ => origins.push(value),
        }
    }
    origins
}

/// Whether `pointer` is on the thread's own stack, if that is certain.
pub fn is_local(pointer: Value) -> Option<bool> {
    let origins = origins(pointer);
    if origins.iter().all(|origin| origin.opcode() == Some(Opcode::LLVMAlloca)) {
        return Some(true);
    }
    let is_elsewhere = |origin: &Value| origin.is_constant() || origin.calls_named(arrays::MARKER);
    origins.iter().all(is_elsewhere).then_some(false)
}

/// Answers [`IS_LOCAL`] where it can, and says whether it could anywhere.
fn fold(module: &Module) -> bool {
    let mut folded = false;
    for call in module.calls_of(IS_LOCAL) {
        if let Some(answer) = is_local(call.operand(0)) {
            call.replace(call.ty().constant(answer.into()));
            folded = true;
        }
    }
    folded
}

/// Removes what would keep variables in local memory for no reason: questions about their address,
/// and the volatile reads by which `libm` raises floating-point exceptions.
pub fn settle(module: &Module, machine: &Machine) -> Result<()> {
    // Each variable that moves to registers may uncover the origin of other pointers.
    while fold(module) {
        machine.run(module, "function(simplifycfg,sroa,instsimplify,simplifycfg,sroa)")?;
    }
    if let Some(question) = module.function(IS_LOCAL) {
        question.replace(module.declare("llvm.nvvm.isspacep.local", question.content_type()));
    }
    for function in module.definitions() {
        let start = function.blocks()[0].instructions().into_iter();
        let variables = start.filter(|first| first.opcode() == Some(Opcode::LLVMAlloca));
        let reads =
            variables.flat_map(Value::users).filter(|user| user.opcode() == Some(Opcode::LLVMLoad));
        reads.for_each(Value::clear_volatile);
    }
    Ok(())
}
