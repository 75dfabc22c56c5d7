//! Asks LLVM to unroll the small loops whose step is not a constant, as a team's often is not.
//!
//! Such a loop needs a division to count its rounds, so LLVM would leave it, and a thread would wait for
//! each load in turn.

use super::reader::Reader;
use crate::llvm::{Block, Module};

/// The most instructions in such a loop.
const MOST_INSTRUCTIONS: usize = 48;

/// How many rounds become one.
const COUNT: u64 = 8;

/// The blocks that end the rounds of such loops, of those that `reader` has bounded.
pub fn find(reader: &Reader<'_>) -> Vec<Block> {
    let flow = reader.flow;
    let is_wanted = |&header: &Block| {
        let Some(&Some((rounds, _))) = reader.loops.get(&header) else { return false };
        let body = flow.body(header);
        reader.list.value(reader.list.get(rounds).operands[1]).is_none()
            && body.iter().all(|&block| block == header || flow.latches(block).is_empty())
            && body.iter().map(|block| block.instructions().len()).sum::<usize>()
                <= MOST_INSTRUCTIONS
    };
    flow.order.iter().copied().filter(is_wanted).flat_map(|header| flow.latches(header)).collect()
}

/// Marks those loops.
pub fn ask(module: &Module, latches: &[Block]) {
    let context = module.context();
    let count =
        context.node(&[context.string("llvm.loop.unroll.count"), context.int(32).constant(COUNT)]);
    for latch in latches {
        latch.terminator().set_metadata("llvm.loop", Some(context.loop_with(count)));
    }
}
