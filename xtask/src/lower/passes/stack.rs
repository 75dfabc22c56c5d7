//! Turns a stack that grows too deep into a panic; left alone, it would end the use of the device. Also says
//! how much stack the kernel is to have.

use anyhow::Result;
use omp_device::abi::StackNeeds;
use omp_device::abi::symbols::{
    CHECK_FRAMES, CHECK_STACK, LIMIT_STACK, RESERVE_FRAMES, STACK_OVERFLOW, USE_FRAMES,
};

use super::Unit;
use crate::llvm::{Builder, Module, Opcode, Value};
use crate::lower::analysis::stack::{BLOCK_HEADER_BYTES, Check, Growth};
use crate::lower::analysis::{graph, names};

/// What a message says of an overflow: the address and the length of the name of `function`, and the `part`
/// of the stack.
fn culprit(module: &Module, function: Value, part: usize) -> [Value; 3] {
    let (context, path) = (module.context(), names::path_of(function));
    let path = names::without_arguments(&path);
    let text = context.bytes(path.as_bytes());
    let variable = module.add_variable("function_name", text.ty(), 0, Some(text));
    variable.make_immutable();
    let [len, part] = [path.len(), part].map(|it| context.int(64).constant(it as u64));
    [variable, len, part]
}

/// Gives the loops that were recursion their block, and checks each of their steps. Gives its address.
///
/// The stack's end moves only here, once. Where a function moves it, ptxas may fail to move it back.
fn guard_loops(module: &Module, builder: &Builder, bytes: Value) -> Value {
    let bytes = builder.binary(Opcode::LLVMAdd, bytes, bytes.ty().constant(BLOCK_HEADER_BYTES));
    let block = builder.alloca_bytes(bytes);
    block.set_alignment(BLOCK_HEADER_BYTES as u32);
    module.call(builder, RESERVE_FRAMES, None, &[block, bytes]);
    // A call may now use this variable, so it cannot take the entry's place.
    block
        .function()
        .instructions()
        .into_iter()
        .filter(|it| it.is_call())
        .for_each(Value::clear_tail);
    let steps = module.calls_of(USE_FRAMES);
    let nested = steps.iter().flat_map(|it| it.function().calls());
    let outer =
        graph::with_callers(nested.chain(graph::pointer_calls(module)).map(Value::function));
    for step in steps {
        if step.operand(1).as_int() != Some(0) {
            let [name, len, part] = culprit(module, step.function(), StackNeeds::LOOPS);
            let arguments = [step.operand(0), name, len, part];
            module.call(&Builder::before(step), CHECK_FRAMES, None, &arguments);
        }
        // Only another loop inside this one would ask how much is in use.
        if !outer.contains(&step.function()) {
            step.erase();
        }
    }
    block
}

/// Checks the stack wherever it may grow without a bound.
fn add_checks(&Unit { module, machine, entry, .. }: &Unit, growth: &Growth) -> Result<()> {
    let (context, builder) = (module.context(), Builder::at_start(entry.function));
    let [loops, bytes] =
        [StackNeeds::LOOPS, StackNeeds::CALLS].map(|part| entry.stack_bytes(&builder, part));
    let block = growth.has_loops.then(|| guard_loops(module, &builder, loops));
    let stack_end =
        |at: &Builder| module.call(at, "llvm.stacksave.p0", Some(context.pointer()), &[]);
    if !growth.checks.is_empty() {
        let end = block.unwrap_or_else(|| stack_end(&builder));
        let bytes = growth.only_for_messages.map_or(bytes, |it| bytes.ty().constant(it));
        module.call(&builder, LIMIT_STACK, None, &[end, bytes]);
    }
    for &Check { function, grace } in &growth.checks {
        let [name, len, part] = culprit(module, function, StackNeeds::CALLS);
        let builder = Builder::at_start(function);
        let arguments = [stack_end(&builder), context.int(64).constant(grace), name, len, part];
        module.call(&builder, CHECK_STACK, None, &arguments);
    }
    let checks = [CHECK_STACK, CHECK_FRAMES].into_iter().filter_map(|name| module.function(name));
    // The optimiser found these to be pure, and they no longer are.
    for function in graph::with_callers(checks) {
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
