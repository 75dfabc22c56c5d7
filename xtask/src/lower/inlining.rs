//! Decides what must be inlined, and inlines it.

use anyhow::Result;

use super::graph::{self, Edge, Graph};
use super::{arrays, origin, panics, primitives, shared, teams, thread_state};
use crate::llvm::{Machine, Module, Place, Value};

/// A function that never returns is inlined up to this size. The values of a panic's message then
/// need no place on the stack.
const SMALL_INSTRUCTIONS: usize = 100;

/// Bottom-up, so that each function is tidied before it is copied.
const PIPELINE: &str = "cgscc(devirt<2>(inline,function(sroa,early-cse,simplifycfg,\
                        instcombine<no-verify-fixpoint>))),globaldce";

/// LLVM threads no jumps for a GPU. But until they are threaded, a `for` loop tests the `Option` from
/// `next` twice, and has no trip count to unroll by. Convergent calls are never copied.
const THREADING: &str = "function(jump-threading,simplifycfg,sroa)";

/// Forgets that a function's parameters are its thread's alone, since other lanes act on them.
pub fn share_parameters(function: Value) {
    let calls = function.calls();
    for index in 0..function.parameters().len() {
        for holder in calls.iter().chain([&function]) {
            holder.remove_attribute(Place::Parameter(index), "noalias");
        }
    }
}

/// Marks what has to be inlined, what must not be, and what no pass may duplicate.
pub fn plan(module: &Module) {
    let named = |names: &[&str]| -> Vec<_> {
        names.iter().filter_map(|name| module.function(name)).collect()
    };
    // An indirect call may lead to a barrier too. The optimiser clears the mark where it can.
    for function in module.definitions() {
        function.mark("convergent");
    }
    graph::with_callers(named(&primitives::COLLECTIVE)).into_iter().for_each(share_parameters);

    // These work best, or only, where the entry's variables can be seen.
    let markers = [arrays::MARKER, origin::IS_LOCAL, shared::DYNAMIC, thread_state::SET_CONTEXT];
    let runtime = graph::with_callers(named(&[&markers[..], &primitives::COLLECTIVE].concat()));
    let (graph, record) = (Graph::of(module), module.function(panics::RECORD));
    let recording = graph.reach(record, Edge::is_call);
    for function in module.definitions() {
        let is_failure =
            function.has("noreturn") && function.instructions().len() <= SMALL_INSTRUCTIONS;
        let is_wanted = is_failure || runtime.contains(&function) || recording.contains(function);
        let is_open = |edge: &Edge| edge.is_call() && Some(edge.from) != record;
        if is_wanted && !graph.is_on_cycle(function, is_open) {
            function.force_inline();
        }
    }
    panics::stubs(module).for_each(Value::force_inline);
    teams::skeletons(module).into_iter().for_each(Value::forbid_inlining);
    if let Some(record) = record {
        record.forbid_inlining();
        ["cold", "optsize", "minsize"].into_iter().for_each(|name| record.mark(name));
    }
}

/// Inlines what is marked, and what else LLVM finds worthwhile.
pub fn run(module: &Module, machine: &Machine) -> Result<()> {
    machine.run(module, PIPELINE)?;
    Machine::run_untargeted(module, THREADING)
}
