//! Tells the assembler how to trade registers against resident blocks.
//!
//! Left alone, it takes as few registers as let the most blocks share a multiprocessor, and gives up
//! where that would spill. Two kinds of kernel are better off with another choice.

use crate::lower::analysis::origin::reads_constant_memory;
use crate::lower::passes::Unit;
use anyhow::Result;
use omp_device::abi::{self, Site};

use crate::llvm::{Block, Opcode, Place, Value, space};

/// The assembler expands these into code with a slow path.
fn hides_branch(instruction: Value) -> bool {
    use Opcode::{LLVMFDiv, LLVMSDiv, LLVMSRem, LLVMUDiv, LLVMURem};
    matches!(instruction.opcode(), Some(LLVMFDiv | LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem))
        || instruction.callee().is_some_and(|callee| callee.name().starts_with("llvm.sqrt."))
}

/// Whether `block` is a whole loop without branches that has several loads from arrays. The assembler
/// unrolls such a loop, but starts its loads together only if it may spend registers on them. One that fills shared
/// memory does not count, since the kernel spends its time elsewhere.
fn streams(block: Block) -> bool {
    let fills = |it: Value| {
        it.opcode() == Some(Opcode::LLVMStore)
            && it.address().is_some_and(|to| to.ty().address_space() == space::SHARED)
    };
    block.successors().contains(&block)
        && !block.instructions().into_iter().any(fills)
        && block.instructions().into_iter().filter(|&it| reads_constant_memory(it)).count() > 1
        && !block.instructions().into_iter().any(hides_branch)
}

/// Sets the fewest blocks of `kernel` that must fit on a multiprocessor, where that helps.
pub fn budget(&mut Unit { entry, kernel, .. }: &mut Unit) -> Result<()> {
    let blocks = if kernel.has(Site::WAITS) {
        abi::WAITING_BLOCKS
    } else if kernel.has(Site::TEAMS) && entry.function.blocks().into_iter().any(streams) {
        // This is no limit, so it causes no spill.
        1
    } else {
        return Ok(());
    };
    entry.function.add_text_attribute(Place::Whole, "nvvm.minctasm", &blocks.to_string());
    Ok(())
}
