//! Lets atomics work on a thread's own stack, where the GPU's instructions fault. No other thread
//! can see that memory, so plain loads and stores do the job.

use super::Unit;
use anyhow::Result;

use crate::llvm::{Block, Builder, Linkage, Machine, Module, Value, space};

/// An empty function that takes the operands of `atomic`, and gives its result.
fn shell(module: &Module, atomic: Value) -> Value {
    let operands: Vec<_> = atomic.operands().map(Value::ty).collect();
    let function = module.add_function("atomic", atomic.ty().function(&operands));
    function.set_linkage(Linkage::LLVMInternalLinkage);
    function.force_inline();
    function
}

fn leave_with(builder: &Builder, result: Value) {
    builder.leave(Some(result).filter(|result| !result.ty().is_void()));
}

/// Fills `block` with a copy of `atomic` that works on the parameters of `function`.
fn perform(atomic: Value, function: Value, block: Block) {
    let builder = Builder::at_end(block);
    let copy = builder.copy(atomic);
    for (index, parameter) in function.parameters().into_iter().enumerate() {
        copy.set_operand(index, parameter);
    }
    leave_with(&builder, copy);
}

/// A function that does what `atomic` does, with plain accesses.
fn plain(module: &Module, machine: &Machine, atomic: Value) -> Result<Value> {
    let function = shell(module, atomic);
    perform(atomic, function, Block::append(function));
    machine.run_on(function, "lower-atomic")?;
    Ok(function)
}

/// A function that calls `plain` if the address is on the stack, and otherwise performs `atomic`.
fn either(module: &Module, atomic: Value, address: usize, plain: Value) -> Value {
    let (context, function) = (module.context(), shell(module, atomic));
    let [start, own, other] = [(); 3].map(|()| Block::append(function));
    let parameters = function.parameters();
    let question = context.int(1).function(&[context.pointer()]);
    let question = module.declare("llvm.nvvm.isspacep.local", question);
    let builder = Builder::at_end(start);
    builder.branch(builder.call(question, &[parameters[address]]), own, other);
    let builder = Builder::at_end(own);
    leave_with(&builder, builder.call(plain, &parameters));
    perform(atomic, function, other);
    function
}

/// Adapts each atomic whose address is not known to be global or shared.
pub fn allow(&mut Unit { module, machine, .. }: &mut Unit) -> Result<()> {
    let mut changed = false;
    for atomic in module.instructions().filter(|each| each.is_atomic()).collect::<Vec<_>>() {
        let operands: Vec<_> = atomic.operands().collect();
        let Some(address) = operands.iter().position(|&each| Some(each) == atomic.address()) else {
            continue;
        };
        let function = match operands[address].ty().address_space() {
            space::GENERIC => either(module, atomic, address, plain(module, machine, atomic)?),
            space::LOCAL => plain(module, machine, atomic)?,
            _ => continue,
        };
        atomic.replace(Builder::before(atomic).call(function, &operands));
        changed = true;
    }
    if changed { machine.run(module, "always-inline,globaldce") } else { Ok(()) }
}
