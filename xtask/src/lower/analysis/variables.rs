//! A function's variables: when they are alive, and how much room they take.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::graph::closure;
use crate::llvm::{Block, Module, Opcode, Value};

/// The calls that start or end the life of `variable`.
pub fn markers(variable: Value, which: &str) -> Vec<Value> {
    let is_marker = |it: Value| {
        it.name().strip_prefix("llvm.lifetime.").is_some_and(|it| it.starts_with(which))
    };
    Vec::from_iter(variable.users().into_iter().filter(|it| it.callee().is_some_and(is_marker)))
}

/// The blocks of `function` at whose start `variable` may be alive, and those in which it ever is.
pub fn life(function: Value, variable: Value) -> [HashSet<Block>; 2] {
    let (starts, all) = (markers(variable, "start"), markers(variable, ""));
    if starts.is_empty() {
        return [(); 2].map(|()| HashSet::from_iter(function.blocks()));
    }
    let marked = HashSet::<Block>::from_iter(all.iter().map(|it| it.block()));
    let onwards = |block: Block| {
        let last = marked
            .contains(&block)
            .then(|| block.instructions().into_iter().rfind(|it| all.contains(it)));
        if last.flatten().is_none_or(|it| starts.contains(&it)) {
            block.successors()
        } else {
            Vec::new()
        }
    };
    let entered = closure(starts.iter().flat_map(|it| onwards(it.block())), onwards);
    let touched = &entered | &marked;
    [entered, touched]
}

/// The room for the variables of `function`. As in LLVM, each takes the place of a larger one if it can,
/// which here means that they are never alive in the same block. A parameter that is passed whole has a
/// copy on each side.
pub fn bytes(module: &Module, function: Value) -> u64 {
    let size = |it: Value| module.size_of(it.allocated_type()) + u64::from(it.alignment());
    let mut variables = function.instructions();
    variables.retain(|it| it.opcode() == Some(Opcode::LLVMAlloca));
    variables.sort_by_key(|&it| Reverse(size(it)));
    let mut places = Vec::<(u64, HashSet<Block>)>::new();
    for variable in variables {
        let [_, touched] = life(function, variable);
        match places.iter_mut().find(|(_, taken)| taken.is_disjoint(&touched)) {
            Some((_, taken)) => taken.extend(touched),
            None => places.push((size(variable), touched)),
        }
    }
    let passed = (0..function.parameters().len()).filter_map(|at| function.by_value(at));
    places.iter().map(|it| it.0).chain(passed.map(|ty| 2 * module.size_of(ty))).sum()
}
