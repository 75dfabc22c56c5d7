//! Tells a kernel's code which of its addresses are on the thread's own stack.

use anyhow::Result;
use omp_device::abi::symbols::IS_LOCAL;

use super::Unit;
use crate::llvm::{Machine, Module, Opcode, Value};
use crate::lower::analysis::origin::is_local;

/// Answers [`IS_LOCAL`] where it can, and says whether it could anywhere.
fn fold(module: &Module) -> bool {
    let mut folded = false;
    for call in module.calls_of(IS_LOCAL) {
        if let Some(answer) = is_local(call.operand(0)) {
            call.replace(call.ty().constant(answer.into()));
            folded = true;
        }
    }
    folded
}

/// Answers it wherever it can, so far.
pub fn fold_all(module: &Module, machine: &Machine) -> Result<()> {
    // Each variable that moves to registers may uncover the origin of other pointers.
    while fold(module) {
        machine.run(module, "function(simplifycfg,sroa,instsimplify,simplifycfg,sroa)")?;
    }
    Ok(())
}

/// Removes what would keep variables in local memory for no reason: questions about their address,
/// and the volatile reads by which `libm` raises floating-point exceptions.
pub fn settle(&mut Unit { module, machine, .. }: &mut Unit) -> Result<()> {
    fold_all(module, machine)?;
    if let Some(question) = module.function(IS_LOCAL) {
        question.replace(module.declare("llvm.nvvm.isspacep.local", question.content_type()));
    }
    for function in module.definitions() {
        let start = function.blocks()[0].instructions().into_iter();
        let variables = start.filter(|first| first.opcode() == Some(Opcode::LLVMAlloca));
        let reads =
            variables.flat_map(Value::users).filter(|user| user.opcode() == Some(Opcode::LLVMLoad));
        reads.for_each(Value::clear_volatile);
    }
    Ok(())
}
