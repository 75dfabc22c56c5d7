//! Narrows atomics from the whole machine to the device, and keeps their ordering.

use crate::llvm::{Builder, Opcode, Ordering, Value};

/// Adapts `instruction`, if it is atomic.
pub fn scope_to_device(instruction: Value) {
    use Ordering::*;
    if !instruction.is_atomic() {
        return;
    }
    let device = instruction.context().sync_scope("device");
    if instruction.opcode() == Some(Opcode::LLVMFence) {
        // `compiler_fence` orders a thread against its signal handlers, and a GPU thread has none.
        if instruction.sync_scope() == instruction.context().sync_scope("singlethread") {
            return instruction.erase();
        }
        return instruction.set_sync_scope(device);
    }
    // NVPTX drops the ordering of `atomicrmw`, so fences carry it.
    let orderings = instruction.orderings();
    let is = |ordering| orderings.contains(&ordering);
    let is_sequential = is(LLVMAtomicOrderingSequentiallyConsistent);
    let is_both = is_sequential || is(LLVMAtomicOrderingAcquireRelease);
    if is_both || is(LLVMAtomicOrderingRelease) {
        let ordering = if is_sequential {
            LLVMAtomicOrderingSequentiallyConsistent
        } else {
            LLVMAtomicOrderingAcquireRelease
        };
        Builder::before(instruction).fence(ordering, device);
    }
    if let Some(next) = instruction.next().filter(|_| is_both || is(LLVMAtomicOrderingAcquire)) {
        Builder::before(next).fence(LLVMAtomicOrderingAcquireRelease, device);
    }
    instruction.set_ordering(LLVMAtomicOrderingMonotonic);
    instruction.set_sync_scope(device);
}
