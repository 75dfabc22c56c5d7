//! Turns a stack that grows too deep into a panic; left alone, it would end the use of the device. Also says
//! how much stack the kernel is to have.

use anyhow::Result;
use omp_device::abi::symbols::{CHECK_STACK, LIMIT_STACK, MOVE_STACK, STACK_OVERFLOW};

use super::Unit;
use crate::llvm::{Builder, Module, Value};
use crate::lower::analysis::stack::Growth;
use crate::lower::analysis::{graph, names};

/// The address and the length of the name of `function`, for a message.
fn name_of(module: &Module, function: Value) -> [Value; 2] {
    let (context, path) = (module.context(), names::path_of(function));
    let path = names::without_arguments(&path);
    let text = context.bytes(path.as_bytes());
    let variable = module.add_variable("function_name", text.ty(), 0, Some(text));
    variable.make_immutable();
    [variable, context.int(64).constant(path.len() as u64)]
}

/// Checks the stack on the way into each function that may nest without a bound, and at each step of a loop
/// that was recursion.
fn add_checks(&Unit { module, machine, entry, .. }: &Unit, growth: &Growth) -> Result<()> {
    let (context, builder) = (module.context(), Builder::at_start(entry.function));
    let (void, pointer, long) = (context.void(), context.pointer(), context.int(64));
    builder
        .call(module.declare(LIMIT_STACK, void.function(&[long])), &[entry.stack_bytes(&builder)]);
    let check = module.declare(CHECK_STACK, void.function(&[pointer, pointer, long]));
    for &function in &growth.nesting {
        let ([name, len], builder) = (name_of(module, function), Builder::at_start(function));
        builder.call(check, &[builder.alloca(context.int(8)), name, len]);
    }
    for call in module.calls_of(MOVE_STACK) {
        let [name, len] = name_of(module, call.function());
        Builder::before(call).call(check, &[call.operand(0), name, len]);
    }
    // The optimiser found these to be pure, and they no longer are.
    for function in graph::with_callers([check]) {
        for holder in function.calls().into_iter().chain([function]) {
            ["memory", "willreturn"].into_iter().for_each(|name| holder.unmark(name));
        }
    }
    machine.link_text(module, include_str!("stack.ll"))
}

/// Adds the checks that a kernel needs, and drops their handler if it needs none.
pub fn guard(unit: &mut Unit) -> Result<()> {
    if let Some(growth) = Growth::of(unit.module, unit.entry.function) {
        unit.stack = growth.needs;
        add_checks(unit, &growth)?;
    }
    unit.module.release(&[STACK_OVERFLOW]);
    unit.machine.run(unit.module, "always-inline,globaldce")
}
