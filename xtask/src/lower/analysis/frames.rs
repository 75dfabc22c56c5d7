//! Estimates of a function's frame. Only the driver's assembler knows which registers it saves and spills.

use crate::llvm::{Module, Opcode, Value};

/// The registers that a function usually saves, at most.
const SAVED_BYTES: u64 = 192;

/// The least and the most that is allowed for saved registers, by the function's length.
const REGISTER_BYTES: [u64; 2] = [64, 512];

/// A byte of spills is allowed for so many instructions.
const INSTRUCTIONS_PER_SPILLED_BYTE: u64 = 4;

fn variable_bytes(module: &Module, function: Value) -> u64 {
    let variables =
        function.instructions().into_iter().filter(|it| it.opcode() == Some(Opcode::LLVMAlloca));
    variables.map(|it| module.size_of(it.allocated_type()) + u64::from(it.alignment())).sum()
}

/// What the frame of `function` is likely to take.
pub fn usual_bytes(module: &Module, function: Value) -> u64 {
    variable_bytes(module, function) + SAVED_BYTES
}

/// What it is very unlikely to exceed.
pub fn generous_bytes(module: &Module, function: Value) -> u64 {
    let ([least, most], length) = (REGISTER_BYTES, function.instructions().len() as u64);
    // A function that never returns has nothing to restore.
    let saved = if function.has("noreturn") { least } else { (least + length).min(most) };
    variable_bytes(module, function) + saved + length / INSTRUCTIONS_PER_SPILLED_BYTE
}
