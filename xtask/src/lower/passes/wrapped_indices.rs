//! Keeps the code generator from undoing the wrap of an index that was cut to a narrower type.
//!
//! Its pass `separate-const-offset-from-gep` moves a constant out of an index and into the access.
//! In `(x + 3) as i8 as isize` it does so if the wide sum cannot overflow, although the narrow one
//! can. It does not look through a `freeze`, which costs nothing.

use std::collections::HashSet;

use crate::llvm::{Builder, Module, Opcode, Value};

/// The truncations that `index` extends again, by way of the operations that the pass follows.
fn extended_truncations(index: Value) -> Vec<Value> {
    use Opcode::*;
    // An index that is narrower than an address is extended too.
    let mut pending = vec![(index, index.ty().int_bits() != Some(64))];
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    while let Some((value, is_extended)) = pending.pop() {
        if !value.is_instruction() || !seen.insert((value, is_extended)) {
            continue;
        }
        match value.opcode() {
            Some(LLVMTrunc) if is_extended => found.push(value),
            Some(LLVMSExt | LLVMZExt) => pending.push((value.operand(0), true)),
            Some(LLVMAdd | LLVMSub | LLVMOr | LLVMXor | LLVMTrunc) => {
                pending.extend(value.operands().map(|operand| (operand, is_extended)));
            }
            _ => {}
        }
    }
    found
}

/// Freezes what each such truncation reads. No optimisation may follow.
pub fn protect(module: &Module) {
    let offsets = module.instructions().filter(|it| it.opcode() == Some(Opcode::LLVMGetElementPtr));
    let indices = offsets.flat_map(|offset| offset.operands().skip(1));
    for truncation in Vec::from_iter(indices.flat_map(extended_truncations)) {
        let wide = truncation.operand(0);
        if wide.opcode() != Some(Opcode::LLVMFreeze) {
            truncation.set_operand(0, Builder::before(truncation).freeze(wide));
        }
    }
}
