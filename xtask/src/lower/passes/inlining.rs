//! Decides what must be inlined, and inlines it.

use super::variants::ITERATION;
use super::{Unit, thread_state};
use crate::lower::analysis::graph::{self, Edge, Graph};
use crate::lower::link::panics;
use anyhow::Result;
use omp_device::abi::{Site, symbols};

use crate::llvm::{Machine, Module, Opcode, Value};

/// A function that never returns is inlined up to this size. The values of a panic's message then
/// need no place on the stack.
const SMALL_INSTRUCTIONS: usize = 100;

/// A variable of this size is kept out of a recursive function, whose every level would hold it.
const LARGE_BYTES: u64 = 256;

/// A function that handles so many vectors of so many lanes stays a call. A GPU takes them lane by lane, so
/// each is far more code than LLVM reckons.
const MANY_VECTORS: usize = 8;
const MANY_LANES: u32 = 16;

/// Bottom-up, so that each function is tidied before it is copied.
const PIPELINE: &str = "cgscc(devirt<2>(inline,function(sroa,early-cse,simplifycfg,\
                        instcombine<no-verify-fixpoint>))),globaldce";

/// LLVM threads no jumps for a GPU. But until they are threaded, a `for` loop tests the `Option` from
/// `next` twice, and has no trip count to unroll by. Convergent calls are never copied.
const THREADING: &str = "function(jump-threading,simplifycfg,sroa)";

/// The operations in which a thread depends on others being at the same place.
const COLLECTIVE: [&str; 5] = [
    symbols::BARRIER,
    symbols::SYNC_WARP,
    symbols::BALLOT,
    symbols::SHUFFLE,
    symbols::ACTIVE_LANES,
];

/// The functions that must keep their bounds until a team's guards are in place.
pub fn skeletons(module: &Module) -> Vec<Value> {
    let markers = [symbols::TEAM_SERIAL, symbols::PER_LANE].map(|name| module.calls_of(name));
    markers.into_iter().flatten().map(Value::function).collect()
}

/// The functions that have a large variable, and that a recursive function calls.
fn large_under_recursion(module: &Module, graph: &Graph) -> Vec<Value> {
    let is_large = |it: &Value| {
        it.opcode() == Some(Opcode::LLVMAlloca)
            && module.size_of(it.allocated_type()) >= LARGE_BYTES
    };
    let mut large = module.definitions();
    large.retain(|it| !it.has("alwaysinline") && it.instructions().iter().any(is_large));
    let recurses = |function: Value| graph.is_on_cycle(function, Edge::is_call);
    large.retain(|&it| graph::with_callers([it]).into_iter().any(recurses));
    large
}

fn has_many_long_vectors(function: &Value) -> bool {
    let is_long = |it: &&Value| it.ty().lanes().is_some_and(|lanes| lanes >= MANY_LANES);
    !function.has("alwaysinline")
        && function.instructions().iter().filter(is_long).count() >= MANY_VECTORS
}

/// Marks what has to be inlined, what must not be, and what no pass may duplicate.
fn plan(module: &Module) {
    let named = |names: &[&str]| -> Vec<_> {
        names.iter().filter_map(|name| module.function(name)).collect()
    };
    // An indirect call may lead to a barrier too. The optimiser clears the mark where it can.
    for function in module.definitions() {
        function.mark("convergent");
    }
    graph::with_callers(named(&COLLECTIVE)).into_iter().for_each(Value::share_parameters);

    // These work best, or only, where the entry's variables can be seen.
    let markers =
        [symbols::ARRAY, symbols::IS_LOCAL, symbols::DYNAMIC_MEMORY, symbols::SET_CONTEXT];
    let runtime = graph::with_callers(named(&[&markers[..], &COLLECTIVE].concat()));
    let (graph, record) = (Graph::of(module), module.function(symbols::RECORD_FAULT));
    let reporters = panics::reporters(module);
    let recording = graph.reach(record, |edge| edge.is_call() && !reporters.contains(&edge.to));
    large_under_recursion(module, &graph).into_iter().for_each(Value::forbid_inlining);
    module.definitions().into_iter().filter(has_many_long_vectors).for_each(Value::forbid_inlining);
    for function in module.definitions() {
        let is_failure =
            function.has("noreturn") && function.instructions().len() <= SMALL_INSTRUCTIONS;
        let is_wanted = is_failure || runtime.contains(&function) || recording.contains(function);
        let is_open = |edge: &Edge| edge.is_call() && !reporters.contains(&edge.from);
        if is_wanted && !reporters.contains(&function) && !graph.is_on_cycle(function, is_open) {
            function.force_inline();
        }
    }
    panics::stubs(module).for_each(Value::force_inline);
    let apart = skeletons(module).into_iter().chain(module.function(ITERATION));
    apart.for_each(Value::forbid_inlining);
    if let Some(record) = record {
        record.forbid_inlining();
        ["cold", "optsize", "minsize"].into_iter().for_each(|name| record.mark(name));
    }
}

/// Inlines what is marked, and what else LLVM finds worthwhile.
pub fn inline_marked(module: &Module, machine: &Machine) -> Result<()> {
    machine.run(module, PIPELINE)?;
    Machine::run_untargeted(module, THREADING)
}

/// Inlines a kernel's code as far as the later passes need.
pub fn run(&mut Unit { module, machine, kernel, .. }: &mut Unit) -> Result<()> {
    // A team's guards, which come later, may ask for the context.
    if !kernel.has(Site::TEAMS) {
        thread_state::drop_unread_context(module);
    }
    plan(module);
    inline_marked(module, machine)?;
    panics::trust_reporters(module);
    Ok(())
}
