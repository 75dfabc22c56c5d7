//! `fast_math`: fused multiply-add, and approximate division and roots.

use llvm_sys::{LLVMFastMathAllowContract, LLVMFastMathAllowReciprocal, LLVMFastMathApproxFunc};

use super::graph::Graph;
use super::math;
use crate::llvm::Module;

/// NaNs, infinities, signed zeros and the order of sums keep their meaning.
const LIBERTIES: u32 =
    LLVMFastMathAllowContract | LLVMFastMathAllowReciprocal | LLVMFastMathApproxFunc;

/// Gives these liberties to all but the math library, whose algorithms count on each rounding.
pub fn allow(module: &Module) {
    let definitions = module.definitions();
    let table =
        definitions.iter().copied().filter(|function| function.name().starts_with(math::PREFIX));
    let library = Graph::of(module).reach(table, |_| true);
    let others = definitions.iter().filter(|&&function| !library.contains(function));
    for instruction in others.flat_map(|function| function.instructions()) {
        if let Some(flags) = instruction.float_flags() {
            instruction.set_float_flags(flags | LIBERTIES);
        }
    }
}
