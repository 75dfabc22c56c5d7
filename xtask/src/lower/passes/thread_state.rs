//! What any function of a kernel may ask for: the launch's scratch and header, and the thread's context
//! and random numbers.
//!
//! In the entry the first three are in registers. A function that was not inlined finds them in shared memory.

use super::Unit;
use super::entry::Entry;
use super::shared::{self, coordinate};
use crate::llvm::{Builder, Module, Opcode, Type, Value};
use anyhow::Result;
use omp_device::abi::symbols::{CONTEXT, CONTROL, HEADER, SAVED_CONTEXT, SET_CONTEXT, STREAM};

/// Stops keeping the context, if nothing asks for it.
pub fn drop_unread_context(module: &Module) {
    if module.calls_of(CONTEXT).is_empty() {
        module.calls_of(SET_CONTEXT).into_iter().for_each(Value::erase);
        module.calls_of(SAVED_CONTEXT).into_iter().for_each(|call| call.replace(call.ty().zero()));
    }
}

/// The thread's own among a block's `cells`, which are of the type `cell`.
fn own_cell(module: &Module, builder: &Builder, cell: Type, cells: Value) -> Value {
    let [x, y, width] = ["tid.x", "tid.y", "ntid.x"].map(|name| coordinate(module, builder, name));
    let row = builder.binary(Opcode::LLVMMul, y, width);
    builder.offset(cell, cells, builder.binary(Opcode::LLVMAdd, row, x))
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
        let place = if is_private { storage } else { own_cell(module, &builder, word, storage) };
        if call.calls_named(SET_CONTEXT) {
            builder.store(call.operand(0), place);
            call.erase();
        } else {
            call.replace(builder.load(word, place));
        }
    }
    Ok(())
}

/// Answers the calls of `question` with a `value` that only the entry has, and that is the same in all
/// threads. Other functions get a copy with this `name`.
fn supply(
    module: &Module,
    entry: Entry,
    [question, name]: [&str; 2],
    value: impl Fn(&Builder) -> Value,
) {
    let (pointer, mut copy) = (module.context().pointer(), None);
    for call in module.calls_of(question) {
        let builder = Builder::before(call);
        if call.function() == entry.function {
            call.replace(value(&builder));
            continue;
        }
        let copy = *copy.get_or_insert_with(|| {
            // Every thread stores the same value before it can read it, so no barrier is needed.
            let (copy, start) =
                (shared::variable(module, name, pointer, 8), Builder::at_start(entry.function));
            start.store(value(&start), copy);
            copy
        });
        call.replace(builder.load(pointer, copy));
    }
}

/// Answers [`CONTROL`], [`HEADER`] and [`STREAM`], once inlining is over.
pub fn supply_control(&mut Unit { module, entry, kernel, machine, .. }: &mut Unit) -> Result<()> {
    supply(module, entry, [CONTROL, "control"], |builder| entry.control(builder));
    supply(module, entry, [HEADER, "header"], |_| entry.parameter());
    let (stream, mut streams) = (module.context().int(64).array(4), None);
    for call in module.calls_of(STREAM) {
        let new =
            || shared::variable(module, "streams", stream.array(kernel.max_threads().into()), 16);
        let builder = Builder::before(call);
        call.replace(builder.generic(own_cell(
            module,
            &builder,
            stream,
            *streams.get_or_insert_with(new),
        )));
    }
    machine.run(module, "always-inline,globaldce")
}
