//! Estimates of a function's frame. Only the driver's assembler knows which registers it saves and spills.

use std::collections::HashMap;

use super::control_flow::Flow;
use crate::llvm::{Module, Opcode, Value};

/// The registers that a function usually saves, at most.
const SAVED_BYTES: u64 = 192;

/// The least and the most that is allowed for saved registers, by the function's length.
const REGISTER_BYTES: [u64; 2] = [64, 512];

/// At least a byte of spills is allowed for so many instructions.
const INSTRUCTIONS_PER_SPILLED_BYTE: u64 = 4;

/// The size of the variables of `function`. A parameter that is passed whole has a copy on each side.
pub fn variable_bytes(module: &Module, function: Value) -> u64 {
    let variables =
        function.instructions().into_iter().filter(|it| it.opcode() == Some(Opcode::LLVMAlloca));
    let passed = (0..function.parameters().len()).filter_map(|at| function.by_value(at));
    let own = variables.map(|it| module.size_of(it.allocated_type()) + u64::from(it.alignment()));
    own.chain(passed.map(|ty| 2 * module.size_of(ty))).sum()
}

/// The most that the values of `function` take at once, if each lives from its first mention to its last.
fn live_bytes(module: &Module, function: Value) -> u64 {
    let (instructions, mut lives) = (Flow::of(function).instructions(), HashMap::new());
    for (at, &instruction) in instructions.iter().enumerate() {
        let mentioned = instruction.operands().chain([instruction]);
        for value in mentioned.filter(|it| it.is_instruction() && !it.ty().is_void()) {
            lives.entry(value).or_insert([at; 2])[1] = at;
        }
    }
    let mut changes = vec![0; instructions.len()];
    for (value, [first, last]) in lives {
        let bytes = module.size_of(value.ty()).max(4) as i64;
        changes[first] += bytes;
        changes[last] -= bytes;
    }
    let live = changes.into_iter().scan(0, |live, change| {
        *live += change;
        Some(*live as u64)
    });
    live.max().unwrap_or(0)
}

/// What the frame of `function` is likely to take.
pub fn usual_bytes(module: &Module, function: Value) -> u64 {
    variable_bytes(module, function) + live_bytes(module, function).max(SAVED_BYTES)
}

/// What it is very unlikely to exceed.
pub fn generous_bytes(module: &Module, function: Value) -> u64 {
    let ([least, most], length) = (REGISTER_BYTES, function.instructions().len() as u64);
    // A function that never returns has nothing to restore.
    let saved = if function.has("noreturn") { least } else { (least + length).min(most) };
    let spilled =
        (length / INSTRUCTIONS_PER_SPILLED_BYTE).max(live_bytes(module, function) * 5 / 4);
    variable_bytes(module, function) + saved + spilled
}
