//! What any function of a kernel may ask for: the launch's scratch, and the thread's context.
//!
//! In the entry both are in registers. A function that was not inlined finds them in shared memory.

use super::Unit;
use super::shared::{self, coordinate};
use crate::llvm::{Builder, Module, Opcode, Value};
use anyhow::Result;
use omp_device::abi::symbols::{CONTEXT, CONTROL, SAVED_CONTEXT, SET_CONTEXT};

/// Stops keeping the context, if nothing asks for it.
pub fn drop_unread_context(module: &Module) {
    if module.calls_of(CONTEXT).is_empty() {
        module.calls_of(SET_CONTEXT).into_iter().for_each(Value::erase);
        module.calls_of(SAVED_CONTEXT).into_iter().for_each(|call| call.replace(call.ty().zero()));
    }
}

/// Gives the context a place.
pub fn store_context(&mut Unit { module, entry, kernel, .. }: &mut Unit) -> Result<()> {
    let calls = [CONTEXT, SAVED_CONTEXT, SET_CONTEXT].map(|name| module.calls_of(name)).concat();
    let word = module.context().int(32);
    let is_private = calls.iter().all(|call| call.function() == entry.function);
    let storage = if is_private {
        Builder::at_start(entry.function).alloca(word)
    } else {
        shared::variable(module, "contexts", word.array(kernel.max_threads().into()), 4)
    };
    for call in calls {
        let builder = Builder::before(call);
        let place = if is_private {
            storage
        } else {
            let [x, y, width] =
                ["tid.x", "tid.y", "ntid.x"].map(|name| coordinate(module, &builder, name));
            let row = builder.binary(Opcode::LLVMMul, y, width);
            builder.offset(word, storage, builder.binary(Opcode::LLVMAdd, row, x))
        };
        if call.calls_named(SET_CONTEXT) {
            builder.store(call.operand(0), place);
            call.erase();
        } else {
            call.replace(builder.load(word, place));
        }
    }
    Ok(())
}

/// Answers [`CONTROL`], once inlining is over.
pub fn supply_control(&mut Unit { module, entry, machine, .. }: &mut Unit) -> Result<()> {
    let (pointer, mut copy) = (module.context().pointer(), None);
    for call in module.calls_of(CONTROL) {
        let builder = Builder::before(call);
        if call.function() == entry.function {
            call.replace(entry.control(&builder));
            continue;
        }
        let copy = *copy.get_or_insert_with(|| {
            // Every thread stores the same value before it can read it, so no barrier is needed.
            let (copy, start) = (
                shared::variable(module, "control", pointer, 8),
                Builder::at_start(entry.function),
            );
            start.store(entry.control(&start), copy);
            copy
        });
        call.replace(builder.load(pointer, copy));
    }
    machine.run(module, "always-inline,globaldce")
}
