//! Tells LLVM how far to unroll two kinds of small loop.
//!
//! One whose step is not a constant, as a team's often is not, needs a division to count its rounds. LLVM
//! would leave it, and a thread would wait for each load in turn.
//!
//! One of unknown length inside another, as over a filter's window, is usually short. The assembler would
//! unroll again what LLVM has unrolled, and choosing among the copies would cost more than they save.

use super::reader::Reader;
use crate::llvm::{Block, Module};

/// The most instructions in such a loop.
const MOST_INSTRUCTIONS: usize = 48;

/// How many rounds become one, in a loop of each kind.
const WITH_STEP: u64 = 8;
const NESTED: u64 = 4;

/// The blocks that end the rounds of such loops, of those that `reader` has bounded, each with that number.
pub fn find(reader: &Reader<'_>) -> Vec<(Block, u64)> {
    let (flow, list) = (reader.flow, &reader.list);
    let count = |header: Block| {
        let (rounds, _) = (*reader.loops.get(&header)?)?;
        let (body, operands) = (flow.body(header), list.get(rounds).operands);
        let is_small = body.iter().all(|&block| block == header || flow.latches(block).is_empty())
            && body.iter().map(|block| block.instructions().len()).sum::<usize>()
                <= MOST_INSTRUCTIONS;
        let encloses = |&outer: &Block| outer != header && flow.body(outer).contains(&header);
        // A length that depends on an outer counter becomes known if that loop is unrolled.
        let is_open = |bound| list.value(bound).is_none() && list.is_uniform(bound);
        match is_small.then(|| list.value(operands[1]))? {
            None => Some(WITH_STEP),
            Some(_) => {
                (is_open(operands[2]) && reader.loops.keys().any(encloses)).then_some(NESTED)
            }
        }
    };
    let loops = flow.order.iter().filter_map(|&header| Some((header, count(header)?)));
    loops
        .flat_map(|(header, count)| flow.latches(header).into_iter().map(move |it| (it, count)))
        .collect()
}

/// Marks those loops.
pub fn ask(module: &Module, latches: &[(Block, u64)]) {
    let context = module.context();
    for &(latch, count) in latches {
        let count = context
            .node(&[context.string("llvm.loop.unroll.count"), context.int(32).constant(count)]);
        latch.terminator().set_metadata("llvm.loop", Some(context.loop_with(count)));
    }
}
