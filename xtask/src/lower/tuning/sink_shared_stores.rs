//! Moves stores to shared memory past the bounds checks that follow them.
//!
//! A thread waits for a load when it first uses the value. While filling a tile it would so wait
//! once for each element, because nothing else moves a store across a check. But if the check fails
//! the team ends, and its memory with it, so the stores can come last and the loads can overlap.

use crate::lower::analysis::origin::reads_constant_memory;
use omp_device::abi::symbols;
use std::collections::{HashMap, HashSet};

use crate::llvm::{Block, Builder, Module, Opcode, Value, space};

/// The values of waiting stores take registers.
const MOST_WAITING_BYTES: u64 = 128;

/// How many blocks a failure may take to record itself.
const MOST_FAILURE_BLOCKS: u32 = 4;

fn is_shared_store(instruction: Value) -> bool {
    instruction.opcode() == Some(Opcode::LLVMStore)
        && instruction.is_plain_access()
        && instruction.operand(1).ty().address_space() == space::SHARED
}

fn only_computes(instruction: Value) -> bool {
    match instruction.callee() {
        Some(callee) => callee.has_no_effects() || instruction.calls_named("llvm.assume"),
        None => instruction.address().is_none() && !instruction.is_atomic(),
    }
}

/// Whether the thread ends within `reach` blocks, and shows nothing of shared memory before that.
fn is_failure(block: Block, reach: u32) -> bool {
    let is_blind = |instruction: Value| {
        only_computes(instruction)
            || reads_constant_memory(instruction)
            || instruction.calls_named(symbols::RECORD_FAULT)
            || instruction.callee().is_some_and(|it| it.is_assembly() && it.assembly() == "exit;")
    };
    reach > 0
        && block.terminator().opcode() != Some(Opcode::LLVMRet)
        && block.instructions().into_iter().all(is_blind)
        && block.successors().into_iter().all(|next| is_failure(next, reach - 1))
}

/// The block that follows if the check that ends `block` passes, unless others lead there too.
fn after_check(block: Block) -> Option<Block> {
    let [a, b] = block.successors()[..] else { return None };
    let passed = match [a, b].map(|next| is_failure(next, MOST_FAILURE_BLOCKS)) {
        [false, true] => a,
        [true, false] => b,
        _ => return None,
    };
    passed.has_one_way_in().then_some(passed)
}

/// Stores that may still move, and the last load that they can follow.
#[derive(Default)]
struct Waiting {
    stores: Vec<Value>,
    bytes: u64,
    /// The load, and how many of the stores come before it.
    last_load: Option<(Value, usize)>,
}

impl Waiting {
    fn settle(&mut self) {
        let Self { stores, last_load, .. } = std::mem::take(self);
        let Some((load, count)) = last_load else { return };
        let builder = Builder::before(load.next().expect("a load is no terminator"));
        for &store in &stores[..count] {
            builder.copy(store);
            store.erase();
        }
    }
}

/// Sinks the stores in each run of blocks that only checks divide.
pub fn sink(module: &Module) {
    for function in module.definitions() {
        let next: HashMap<_, _> = (function.blocks().into_iter())
            .filter_map(|block| Some((block, after_check(block)?)))
            .collect();
        let continued: HashSet<_> = next.values().collect();
        for first in function.blocks().into_iter().filter(|block| !continued.contains(block)) {
            let mut waiting = Waiting::default();
            let run = std::iter::successors(Some(first), |block| next.get(block).copied());
            for instruction in Vec::from_iter(run.flat_map(Block::instructions)) {
                if is_shared_store(instruction) {
                    waiting.stores.push(instruction);
                    waiting.bytes += module.size_of(instruction.operand(0).ty());
                    if waiting.bytes >= MOST_WAITING_BYTES {
                        waiting.settle();
                    }
                } else if reads_constant_memory(instruction) {
                    waiting.last_load = Some((instruction, waiting.stores.len()));
                } else if !only_computes(instruction) {
                    waiting.settle();
                }
            }
            waiting.settle();
        }
    }
}
