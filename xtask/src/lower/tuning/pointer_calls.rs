//! Removes the calls through pointers that no function of the kernel could answer.
//!
//! A call of a trait object's method keeps such a call for objects that the kernel has made itself.
//! Most kernels make none, and the call would hide from the optimiser what the method can touch.

use crate::llvm::{Builder, Module};
use crate::lower::analysis::graph::{calls_pointer, has_address_taken};

/// Marks the place of each such call as one that is never reached.
pub fn prune(module: &Module) {
    let (context, mut answers) = (module.context(), module.functions());
    answers.retain(|&function| has_address_taken(function));
    for call in Vec::from_iter(module.instructions().filter(|&it| calls_pointer(it))) {
        if answers.iter().all(|function| function.content_type() != call.called_type()) {
            let assume = module.declare("llvm.assume", context.void().function(&[context.int(1)]));
            Builder::before(call).call(assume, &[context.int(1).zero()]);
            if !call.ty().is_void() {
                call.replace_uses(call.ty().undefined());
            }
            call.erase();
        }
    }
}
