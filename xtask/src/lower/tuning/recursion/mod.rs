//! Turns recursion into a loop that keeps its frames in a block of the thread's stack.
//!
//! A warp's lanes come together only within one call, so lanes that take different ways down a tree run
//! one after the other. In the loop they meet at every step, whatever their depth. A frame there holds
//! only what is needed after its call, where a real one saves every register that its function uses.

mod frames;
mod merge;
mod steps;

use anyhow::Result;
use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;

use crate::llvm::{Module, Opcode, Value};
use crate::lower::analysis::graph::has_address_taken;
use crate::lower::passes::Unit;

/// Nothing here changes the blocks, since the lanes meet only while all steps end in the same one.
const TIDYING: &str = "sroa<preserve-cfg>,early-cse<memssa>,loop-mssa(licm),adce";

/// The assembler takes too long over a loop of more instructions.
const MOST_INSTRUCTIONS: usize = 6000;

/// Each set of functions that call each other, or one that calls itself.
fn cycles(module: &Module) -> Vec<Vec<Value>> {
    let mut graph = DiGraph::<Value, ()>::new();
    let nodes = module.definitions().into_iter().map(|it| (it, graph.add_node(it)));
    let nodes = std::collections::HashMap::<_, _>::from_iter(nodes);
    for function in module.definitions() {
        for call in function.calls() {
            graph.add_edge(nodes[&call.function()], nodes[&function], ());
        }
    }
    let mut cycles = tarjan_scc(&graph);
    cycles.retain(|cycle| cycle.len() > 1 || graph.contains_edge(cycle[0], cycle[0]));
    Vec::from_iter(
        cycles.into_iter().map(|cycle| Vec::from_iter(cycle.iter().map(|&it| graph[it]))),
    )
}

/// Whether `function` needs real calls: it waits for other lanes, which the loop could hold back, or
/// has a variable that is not one of a fixed frame.
fn needs_calls(function: Value) -> bool {
    let start = function.blocks()[0];
    let hinders = |it: Value| match it.callee() {
        Some(callee) => {
            callee.is_intrinsic() && callee.has("convergent") && !callee.has("noreturn")
        }
        None if it.opcode() == Some(Opcode::LLVMAlloca) => {
            it.block() != start || it.operand(0).as_int() != Some(1)
        }
        None => false,
    };
    (0..function.parameters().len()).any(|at| function.by_value(at).is_some())
        || function.instructions().into_iter().any(hinders)
}

/// Does that wherever it can be done.
pub fn remove(&mut Unit { module, machine, .. }: &mut Unit) -> Result<()> {
    let mut cycles = cycles(module);
    cycles.retain(|cycle| !cycle.iter().any(|&function| needs_calls(function)));
    // The way to a panic needs no speed, and no block for its frames.
    cycles.retain(|cycle| !cycle.iter().all(|function| function.has("noreturn")));
    cycles.retain(|cycle| {
        cycle.iter().map(|it| it.instructions().len()).sum::<usize>() <= MOST_INSTRUCTIONS
    });
    let (mut single, mut mutual): (Vec<_>, Vec<_>) =
        cycles.into_iter().partition(|it| it.len() == 1);
    mutual.retain(|cycle| !cycle.iter().any(|&function| has_address_taken(function)));
    single.extend(mutual.iter().map(|cycle| vec![merge::into_one(module, cycle)]));
    single.iter().for_each(|cycle| cycle[0].forbid_inlining());
    // Inlining may delete functions, so only their names are sure to last.
    let names = Vec::from_iter(single.iter().map(|cycle| cycle[0].name()));
    if !mutual.is_empty() {
        machine.run(module, "always-inline,globaldce")?;
    }
    for function in names.iter().filter_map(|name| module.function(name)) {
        steps::make_loop(module, machine, function)?;
        machine.run_on(function, TIDYING)?;
    }
    Ok(())
}
