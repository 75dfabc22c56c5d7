//! The operations of omp-device's `machine/intrinsics.rs` that need no pass of their own.

use anyhow::Result;
use omp_device::abi::symbols;

use super::Unit;
use crate::llvm::{Module, Place};

/// Answers the questions whose answer is a constant in `kernel`.
pub fn fold_constants(&mut Unit { module, kernel, arch, .. }: &mut Unit) -> Result<()> {
    let one_row = !kernel.has_rows();
    let constants = [
        (symbols::ARCH, Some(arch.number())),
        (symbols::THREADS_X, kernel.threads()),
        (symbols::THREADS_Y, one_row.then_some(1)),
        (symbols::THREAD_Y, one_row.then_some(0)),
    ];
    for (name, value) in constants {
        let Some(value) = value else { continue };
        for call in module.calls_of(name) {
            call.replace(call.ty().constant(value.into()));
        }
    }
    describe(module);
    Ok(())
}

/// Tells the optimiser how little the operations that later passes supply do, so that they are not in its way.
fn describe(module: &Module) {
    const NO_MEMORY: u64 = 0;
    for name in [symbols::ARRAY, symbols::IS_LOCAL, symbols::CONTROL] {
        let Some(function) = module.function(name) else { continue };
        function.add_attribute(Place::Whole, "memory", NO_MEMORY);
        ["willreturn", "nosync", "speculatable"].into_iter().for_each(|name| function.mark(name));
    }
}

/// Replaces each marker of an array by the address that it passes on.
pub fn remove_array_markers(module: &Module) {
    for marker in module.calls_of(symbols::ARRAY) {
        marker.replace(marker.operand(0));
    }
}
