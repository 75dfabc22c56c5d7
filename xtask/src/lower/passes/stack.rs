//! Turns a stack that grows too deep into a panic; left alone, it would end the use of the device.

use super::Unit;
use crate::lower::analysis::graph::{self, Graph};
use omp_device::abi::symbols::{CHECK_STACK, LIMIT_STACK, STACK_OVERFLOW};
use std::cell::LazyCell;

use anyhow::Result;

use crate::llvm::{Builder, Module, Opcode, Value};

/// Room for the registers that a frame saves and spills, which only the driver's assembler knows.
const REGISTER_BYTES: u64 = 2048;

/// The functions whose depth the assembler cannot bound: recursive ones, and those called through
/// pointers.
fn unbounded(module: &Module) -> Vec<Value> {
    let graph = Graph::of(module);
    let is_pointer = |callee: Value| !callee.is_function() && !callee.is_assembly();
    let calls_pointers =
        LazyCell::new(|| module.instructions().filter_map(Value::callee).any(is_pointer));
    let is_unbounded = |&function: &Value| {
        graph::mentions(function).iter().any(|edge| !edge.is_call()) && *calls_pointers
            || graph.is_on_cycle(function, |edge| edge.is_call())
    };
    module.definitions().into_iter().filter(is_unbounded).collect()
}

/// Checks the stack on the way into each such function. Returns a bound on how far it can grow
/// between two checks, or 0 if none is needed.
fn add_checks(&Unit { module, machine, entry, .. }: &Unit) -> Result<u32> {
    let functions = unbounded(module);
    if functions.is_empty() {
        return Ok(0);
    }
    let variables = module.instructions().filter(|each| each.opcode() == Some(Opcode::LLVMAlloca));
    let room = |variable: Value| {
        module.size_of(variable.allocated_type()) + u64::from(variable.alignment())
    };
    let frame_bytes = variables.map(room).sum::<u64>() + REGISTER_BYTES;

    let (context, builder) = (module.context(), Builder::at_start(entry.function));
    let limit = module.declare(LIMIT_STACK, context.void().function(&[context.int(64)]));
    builder.call(limit, &[entry.stack_bytes(&builder)]);
    let check = module.declare(CHECK_STACK, context.void().function(&[]));
    for &function in &functions {
        Builder::at_start(function).call(check, &[]);
    }
    // The optimiser found these to be pure, and they no longer are.
    for function in graph::with_callers(functions) {
        for holder in function.calls().into_iter().chain([function]) {
            ["memory", "willreturn"].into_iter().for_each(|name| holder.unmark(name));
        }
    }
    machine.link_text(module, include_str!("stack.ll"))?;
    Ok(frame_bytes.try_into().unwrap_or(u32::MAX))
}

/// Adds the checks that a kernel needs, and drops their handler if it needs none.
pub fn guard(unit: &mut Unit) -> Result<()> {
    unit.frame_bytes = add_checks(unit)?;
    unit.module.release(&[STACK_OVERFLOW]);
    unit.machine.run(unit.module, "always-inline,globaldce")
}
