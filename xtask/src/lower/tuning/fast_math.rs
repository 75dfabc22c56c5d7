//! `fast_math`: fused multiply-add, and approximate division and roots.

use crate::lower::analysis::graph::Graph;
use crate::lower::passes::Unit;
use anyhow::Result;
use llvm_sys::{LLVMFastMathAllowContract, LLVMFastMathAllowReciprocal, LLVMFastMathApproxFunc};
use omp_device::abi::{Site, symbols};

use crate::llvm::{Builder, Module, Opcode, Value};

/// NaNs, infinities, signed zeros and the order of sums keep their meaning.
const LIBERTIES: u32 =
    LLVMFastMathAllowContract | LLVMFastMathAllowReciprocal | LLVMFastMathApproxFunc;

/// Gives these liberties to all but the math library, whose algorithms count on each rounding.
pub fn allow(&mut Unit { module, kernel, .. }: &mut Unit) -> Result<()> {
    if !kernel.has(Site::FAST_MATH) {
        return Ok(());
    }
    let definitions = module.definitions();
    let table =
        definitions.iter().copied().filter(|function| function.name().starts_with(symbols::MATH));
    let library = Graph::of(module).reach(table, |_| true);
    let others = definitions.iter().filter(|&&function| !library.contains(function));
    for instruction in others.flat_map(|function| function.instructions()) {
        if let Some(flags) = instruction.float_flags() {
            instruction.set_float_flags(flags | LIBERTIES);
        }
    }
    Ok(())
}

fn has_liberties(operation: Value) -> bool {
    operation.float_flags().is_some_and(|flags| flags & LIBERTIES == LIBERTIES)
}

/// Turns `a / b.sqrt()` into a product with the GPU's reciprocal root, which is one instruction.
pub fn fuse_reciprocal_roots(module: &Module) {
    let forms = [
        ("llvm.sqrt.f32", "llvm.nvvm.rsqrt.approx.ftz.f"),
        ("llvm.sqrt.f64", "llvm.nvvm.rsqrt.approx.d"),
    ];
    for (sqrt, rsqrt) in forms {
        for root in module.calls_of(sqrt).into_iter().filter(|&root| has_liberties(root)) {
            let divides_by_it = |user: &Value| {
                user.opcode() == Some(Opcode::LLVMFDiv)
                    && user.operand(0) != root
                    && has_liberties(*user)
            };
            for quotient in root.users().into_iter().filter(divides_by_it) {
                let builder = Builder::before(quotient);
                let reciprocal =
                    builder.call(module.declare(rsqrt, root.called_type()), &[root.operand(0)]);
                let product = builder.binary(Opcode::LLVMFMul, quotient.operand(0), reciprocal);
                product.set_float_flags(LIBERTIES);
                quotient.replace(product);
            }
        }
    }
}
