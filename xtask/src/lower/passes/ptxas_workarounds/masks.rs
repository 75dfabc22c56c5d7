//! Keeps two groups of a warp's lanes from being given each other's mask.
//!
//! The lanes that reach a level-2 loop together take a vote, and the assembler treats its result as
//! the same for all lanes that later run side by side. But a lane that spins on a lock or an atomic
//! lets the others go ahead. Two groups, each with its own mask, can then be in the loop at once and
//! fall into step there. One group's lanes find that some of theirs are missing, and exit.

use omp_device::abi::symbols::RECORD_FAULT;

use super::exits::never;
use crate::llvm::{Builder, Module, Value};

/// Makes each such mask seem to depend on the lane, if any lane might spin. No optimisation may follow.
pub fn protect(module: &Module) {
    let is_recorder = |function: &Value| function.name().contains(RECORD_FAULT);
    let others = module.definitions().into_iter().filter(|function| !is_recorder(function));
    if !others.flat_map(Value::instructions).any(Value::is_atomic) {
        return;
    }
    for vote in module.calls_of("llvm.nvvm.vote.ballot.sync") {
        if vote.operand(0).calls_named("llvm.nvvm.activemask") {
            let (users, next) = (vote.users(), vote.next().expect("a call ends no block"));
            let builder = Builder::before(next);
            let mask = builder.select(never(module, &builder), vote.ty().zero(), vote);
            for user in users {
                let places = user.operands().enumerate().filter(|(_, operand)| *operand == vote);
                Vec::from_iter(places).into_iter().for_each(|(at, _)| user.set_operand(at, mask));
            }
        }
    }
}
