//! Traces pointers back to where they came from, and so learns which memory they are in.

use omp_device::abi::symbols;
use std::collections::HashSet;

use crate::llvm::{Module, Opcode, Value};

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
    let is_elsewhere = |origin: &Value| origin.is_constant() || origin.calls_named(symbols::ARRAY);
    origins.iter().all(is_elsewhere).then_some(false)
}

/// Whether `instruction` loads from memory that the kernel does not write.
pub fn reads_constant_memory(instruction: Value) -> bool {
    instruction.is_plain_access() && instruction.metadata("invariant.load").is_some()
}

/// What `pointer` is a constant offset from, and that offset.
pub fn constant_offset(module: &Module, mut pointer: Value) -> Option<(Value, u64)> {
    let mut offset = 0i64;
    while pointer.opcode() == Some(Opcode::LLVMGetElementPtr) {
        let [base, index] = pointer.operands().collect::<Vec<_>>()[..] else { return None };
        let size = module.size_of(pointer.element_type()) as i64;
        (pointer, offset) = (base, offset.checked_add(index.as_signed()?.checked_mul(size)?)?);
    }
    Some((pointer, offset.try_into().ok()?))
}
