//! Removes the calls through pointers that no function of the kernel could answer.
//!
//! A call of a trait object's method keeps such a call for objects that the kernel has made itself.
//! Most kernels make none, and the call would hide from the optimiser what the method can touch.

use crate::llvm::{Builder, Module};
use crate::lower::analysis::graph::pointer_calls_with_answers;

/// Marks the place of each such call as one that is never reached.
pub fn prune(module: &Module) {
    let never = module.context().int(1).zero();
    for (call, _) in pointer_calls_with_answers(module).into_iter().filter(|it| it.1.is_empty()) {
        module.call(&Builder::before(call), "llvm.assume", None, &[never]);
        call.discard();
    }
}
