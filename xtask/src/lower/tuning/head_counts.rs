//! Stops counting threads where they meet, in a kernel that cannot panic. None can be missing.

use anyhow::Result;

use crate::llvm::{Block, Builder, Module, Opcode, Value};
use crate::lower::link::panics;
use crate::lower::passes::Unit;

const BARRIER: &str = "llvm.nvvm.barrier.cta.sync.aligned.all";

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

/// Makes a plain barrier of `call`, if it is one whose count is only compared with the size of the block.
fn stop_counting(module: &Module, call: Value) -> bool {
    let is_barrier = |it: Value| it.is_assembly() && it.assembly().starts_with("bar.red.popc");
    let is_test = |it: &Value| it.opcode() == Some(Opcode::LLVMICmp);
    if !call.callee().is_some_and(is_barrier) || !call.users().iter().all(is_test) {
        return false;
    }
    for test in call.users() {
        let at = usize::from(test.operand(1) == call);
        test.set_operand(at, test.operand(1 - at));
    }
    module.call(&Builder::before(call), BARRIER, None, &[call.ty().zero()]);
    call.erase();
    true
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
    for instruction in Vec::from_iter(module.instructions()) {
        is_changed |= stop_counting(module, instruction);
    }
    if is_changed { machine.run(module, "function(instsimplify,simplifycfg,adce)") } else { Ok(()) }
}
