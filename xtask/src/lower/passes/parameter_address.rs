//! Lets a kernel compare the address of its parameter, or take it as a number.
//!
//! The code generator moves the uses of the parameter into its own address space if it sees only
//! reads. It overlooks those two, and then crashes on them. A `select` makes it take a generic address.

use anyhow::Result;

use super::Unit;
use crate::llvm::{Builder, Opcode, Value};
use crate::lower::analysis::graph;

/// Puts a `select` between the parameter and each such use.
pub fn expose(unit: &mut Unit) -> Result<()> {
    use Opcode::{LLVMAddrSpaceCast, LLVMGetElementPtr, LLVMICmp, LLVMPtrToInt};
    let is_derived =
        |it: &Value| matches!(it.opcode(), Some(LLVMGetElementPtr | LLVMAddrSpaceCast));
    let inside =
        graph::closure([unit.entry.parameter()], |it| it.users().into_iter().filter(is_derived));
    let always = unit.module.context().int(1).constant(1);
    for user in unit.entry.function.instructions() {
        if matches!(user.opcode(), Some(LLVMICmp | LLVMPtrToInt)) {
            for (index, address) in user.operands().enumerate().filter(|it| inside.contains(&it.1))
            {
                user.set_operand(index, Builder::before(user).select(always, address, address));
            }
        }
    }
    Ok(())
}
