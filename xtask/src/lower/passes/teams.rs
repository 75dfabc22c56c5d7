//! Makes a team's serial part take effect once, although all of its lanes run it.
//!
//! The first lane alone performs each effect that leaves its stack, and each read whose result
//! could differ between lanes; the team meets before and after, and shares the result.

use super::shared::coordinate;
use super::{Unit, heap, inlining, thread_state};
use crate::lower::analysis::graph::{self, Graph};
use crate::lower::analysis::origin;
use anyhow::Result;
use omp_device::abi::{ImageHeader, Site, symbols};
use std::collections::HashSet;

use crate::llvm::{Block, Builder, Linkage, Module, Opcode, Predicate, Value};

/// Omp-device's functions that go before and after an effect.
const GUARDS: [&str; 2] = [symbols::ONCE_BEGIN, symbols::ONCE_END];

const CLOCK: &str = "llvm.nvvm.read.ptx.sreg.clock64";

/// The room that the second guard has for a result.
const RESULT_BYTES: u64 = 16;

fn marked(module: &Module, marker: &str) -> Vec<Value> {
    module.calls_of(marker).into_iter().map(Value::function).collect()
}

/// The address that `instruction` acts on, if only one lane may perform it.
fn target_of(module: &Module, instruction: Value) -> Option<Value> {
    if instruction.calls_named(CLOCK) {
        return Some(module.context().pointer().zero());
    }
    let address = instruction.address()?;
    if instruction.opcode() == Some(Opcode::LLVMLoad)
        && (instruction.is_plain_access() || module.size_of(instruction.ty()) > RESULT_BYTES)
    {
        return None;
    }
    // Each lane keeps the team's stream of random numbers for itself.
    let is_stream = origin::origins(address).iter().all(|it| it.calls_named(symbols::STREAM));
    (origin::is_local(address) != Some(true) && !is_stream).then_some(address)
}

/// Replaces `effect` by the call of a new function that performs it between the guards.
fn wrap(module: &Module, effect: Value, address: Value, surely_serial: bool) {
    let context = module.context();
    let [begin, end] = GUARDS.map(|name| module.function(name).expect("guards are roots"));
    let has_result = !effect.ty().is_void() && !effect.users().is_empty();
    let variable = |(_, operand): &(usize, Value)| !operand.is_constant();
    let (places, mut arguments): (Vec<_>, Vec<_>) =
        effect.operands().enumerate().filter(variable).unzip();
    arguments.push(Builder::before(effect).generic(address));

    let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
    let result_type = if has_result { effect.ty() } else { context.void() };
    let function = module.add_function("once", result_type.function(&types));
    function.set_linkage(Linkage::LLVMInternalLinkage);
    ["alwaysinline", "convergent", "nounwind"].into_iter().for_each(|name| function.mark(name));
    let (parameters, flag) =
        (function.parameters(), |set: bool| context.int(1).constant(set.into()));
    let [start, perform, after, share, done] = [(); 5].map(|()| Block::append(function));

    let builder = Builder::at_end(start);
    let result = builder.alloca(context.int(8).array(RESULT_BYTES));
    result.set_alignment(RESULT_BYTES as u32);
    let once = builder.call(begin, &[parameters[places.len()], flag(surely_serial)]);
    let lane = coordinate(module, &builder, "tid.x");
    let follows = builder.compare(Predicate::LLVMIntNE, lane, lane.ty().zero());
    builder.branch(builder.binary(Opcode::LLVMAnd, once, follows), after, perform);

    let builder = Builder::at_end(perform);
    let copy = builder.copy(effect);
    places
        .iter()
        .zip(parameters)
        .for_each(|(&place, parameter)| copy.set_operand(place, parameter));
    if has_result {
        builder.store(copy, result);
    }
    builder.jump(after);

    Builder::at_end(after).branch(once, share, done);
    let builder = Builder::at_end(share);
    builder.call(end, &[result, flag(has_result)]);
    builder.jump(done);
    let builder = Builder::at_end(done);
    builder.leave(has_result.then(|| builder.load(result_type, result)));

    let call = Builder::before(effect).call(function, &arguments);
    if has_result {
        effect.replace_uses(call);
    }
    effect.erase();
}

/// Guards the effects of the serial part and of all that it calls, and frees the skeletons.
fn guard(module: &Module) {
    let graph = Graph::of(module);
    let per_lane = marked(module, symbols::PER_LANE);
    let exempt: HashSet<_> =
        per_lane.iter().copied().chain(module.function(symbols::RECORD_FAULT)).collect();
    let serial =
        graph.reach(marked(module, symbols::TEAM_SERIAL), |edge| !exempt.contains(&edge.to));
    // A function whose address is taken can be called from anywhere.
    let is_indirect = |&symbol: &Value| graph::mentions(symbol).iter().any(|edge| !edge.is_call());
    let indirect = serial.symbols.iter().copied().filter(is_indirect);
    let parallel = graph.reach(per_lane.iter().copied().chain(indirect), |_| true);

    let mut changed = Vec::new();
    for &function in serial.symbols.iter().filter(|symbol| symbol.is_function()) {
        for instruction in function.instructions() {
            if let Some(address) = target_of(module, instruction) {
                wrap(module, instruction, address, !parallel.contains(function));
                changed.push(function);
            }
        }
    }
    for function in graph::with_callers(changed) {
        function.share_parameters();
        // Code from an optimised library claims to have no effects beyond its own.
        for holder in function.calls().into_iter().chain([function]) {
            ["memory", "nosync", "willreturn"].into_iter().for_each(|name| holder.unmark(name));
        }
    }
    let guards = GUARDS.into_iter().filter_map(|name| module.function(name));
    inlining::skeletons(module).into_iter().chain(guards).for_each(Value::force_inline);
    [symbols::TEAM_SERIAL, symbols::PER_LANE]
        .into_iter()
        .flat_map(|name| module.calls_of(name))
        .for_each(Value::erase);
}

/// Whether the lanes have a loop to share, and nothing could show the order of its iterations.
fn has_silent_loop(module: &Module) -> bool {
    let (loops, record) =
        (marked(module, symbols::PER_LANE), module.function(symbols::RECORD_FAULT));
    let reach = Graph::of(module).reach(loops.iter().copied(), |edge| Some(edge.to) != record);
    let mut code =
        reach.symbols.iter().filter(|it| it.is_function()).flat_map(|it| it.instructions());
    !loops.is_empty() && !code.any(Value::is_atomic)
}

/// Guards the serial part, if the kernel has teams, and inlines the guards.
pub fn run(unit: &mut Unit) -> Result<()> {
    let Unit { module, machine, kernel, .. } = *unit;
    if kernel.has(Site::TEAMS) {
        // The allocator's effects need guards too.
        heap::attach(unit)?;
        if kernel.has(Site::CHAIN) && unit.traits == 0 && has_silent_loop(module) {
            unit.traits |= ImageHeader::SPLITS;
        }
        guard(module);
        module.release(&GUARDS);
        inlining::inline_marked(module, machine)?;
        thread_state::drop_unread_context(module);
    }
    Ok(())
}
