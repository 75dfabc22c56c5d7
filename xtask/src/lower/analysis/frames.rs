//! Estimates of a function's frame. Only the driver's assembler knows which registers it saves and spills.

use std::collections::HashMap;

use super::control_flow::Flow;
use super::{names, variables};
use crate::llvm::{Module, Value};

/// The registers that a function usually saves, at most.
const SAVED_BYTES: u64 = 192;

/// The least and the most that is allowed for saved registers, by the function's length.
const REGISTER_BYTES: [u64; 2] = [64, 512];

/// At least a byte of spills is allowed for so many instructions.
const INSTRUCTIONS_PER_SPILLED_BYTE: u64 = 4;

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

/// Whether the function at `path` is one of the standard library's that format. ptxas spills little there.
fn is_light(path: &str) -> bool {
    names::is_written_in_std(path) && (names::formats(path) || path.starts_with("core::num::"))
}

/// The estimates for one function, in bytes.
#[derive(Clone, Copy)]
pub struct Frame {
    /// What its variables take.
    pub variables: u64,
    /// What all of it is likely to take.
    pub usual: u64,
    /// What it is very unlikely to exceed.
    pub generous: u64,
}

/// The frame of each function in a module.
pub type Frames = HashMap<Value, Frame>;

impl Frame {
    /// That of `function`.
    pub fn of(module: &Module, function: Value) -> Self {
        let (variables, live) = (variables::bytes(module, function), live_bytes(module, function));
        let ([least, most], length) = (REGISTER_BYTES, function.instructions().len() as u64);
        // A function that never returns has nothing to restore.
        let saved = if function.has("noreturn") { least } else { (least + length).min(most) };
        let spilled = (length / INSTRUCTIONS_PER_SPILLED_BYTE).max(live * 5 / 4);
        let usual = variables + live.max(SAVED_BYTES);
        let mut generous = variables + saved + spilled;
        if is_light(&names::path_of(function)) {
            generous = generous.min(usual);
        }
        Self { variables, usual, generous }
    }
}
