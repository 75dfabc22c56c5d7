//! Stops counting a warp's lanes before each exchange, in a kernel that cannot panic. None can be missing.

use anyhow::Result;

use crate::llvm::{Block, Opcode, Value};
use crate::lower::link::panics;
use crate::lower::passes::Unit;

/// Whether `block` only ends the thread.
fn exits(block: Block) -> bool {
    let first = block.instructions()[0].callee();
    first.is_some_and(|it| it.is_assembly() && it.assembly() == "exit;")
}

/// Whether `condition` compares the lanes that are present with a constant.
fn counts_heads(condition: Value) -> bool {
    let is_roll_call = |it: Value| {
        it.calls_named("llvm.nvvm.vote.ballot.sync") && it.operand(1).as_int() == Some(1)
    };
    condition.opcode() == Some(Opcode::LLVMICmp)
        && is_roll_call(condition.operand(0))
        && condition.operand(1).is_constant()
}

/// Removes the branches that would end the other lanes.
pub fn remove(&mut Unit { module, machine, .. }: &mut Unit) -> Result<()> {
    if panics::can_fail(module) {
        return Ok(());
    }
    let mut is_changed = false;
    for block in module.definitions().into_iter().flat_map(Value::blocks) {
        let Some((condition, targets)) = block.fork().filter(|(it, _)| counts_heads(*it)) else {
            continue;
        };
        if let Some(side) = targets.into_iter().position(exits) {
            block.terminator().set_operand(0, condition.ty().constant(side as u64));
            is_changed = true;
        }
    }
    if is_changed { machine.run(module, "function(simplifycfg,adce)") } else { Ok(()) }
}
