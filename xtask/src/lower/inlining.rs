//! Decides what must be inlined, and inlines it.

use anyhow::Result;

use super::graph::{self, Graph};
use super::{arrays, origin, panics, primitives, shared, teams, thread_state};
use crate::llvm::{Machine, Module, Place, Value};

/// A function that never returns is inlined up to this size. The values of a panic's message then
/// need no place on the stack.
const SMALL_INSTRUCTIONS: usize = 100;

/// Bottom-up, so that each function is tidied before it is copied.
const PIPELINE: &str = "cgscc(devirt<2>(inline,function(sroa,early-cse,simplifycfg,\
                        instcombine<no-verify-fixpoint>))),globaldce";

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
    let graph = Graph::of(module);
    for function in module.definitions() {
        let is_failure =
            function.has("noreturn") && function.instructions().len() <= SMALL_INSTRUCTIONS;
        let is_wanted = is_failure || runtime.contains(&function);
        if is_wanted && !graph.is_on_cycle(function, |edge| edge.is_call()) {
            function.force_inline();
        }
    }
    for function in named(&[panics::RECORD]).into_iter().chain(teams::skeletons(module)) {
        function.forbid_inlining();
    }
}

/// Inlines what is marked, and what else LLVM finds worthwhile.
pub fn run(module: &Module, machine: &Machine) -> Result<()> {
    machine.run(module, PIPELINE)
}
