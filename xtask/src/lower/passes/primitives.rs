//! The operations of omp-device's `machine/intrinsics.rs` that need no pass of their own.

use anyhow::Result;
use omp_device::abi::{ImageHeader, Site, symbols};

use super::Unit;
use crate::llvm::{Module, Place, Value};

/// Answers the questions whose answer is a constant in `kernel`.
pub fn fold_constants(&mut Unit { module, kernel, arch, traits, .. }: &mut Unit) -> Result<()> {
    let one_row = !kernel.has_rows();
    let constants = [
        (symbols::ARCH, Some(arch.number())),
        (symbols::HAS_COPIES, Some(kernel.copy_plan.has_copies.into())),
        (symbols::HAS_TEAMS, Some(kernel.has(Site::TEAMS).into())),
        (symbols::DRAWS, Some((traits & ImageHeader::DRAWS != 0).into())),
        (symbols::FORMATS_PANICS, Some(kernel.formats.into())),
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
    if let Some(formatter) = module.function(symbols::WITH_VALUES).filter(|_| kernel.formats) {
        module.redirect(formatter, symbols::FORMAT_PANIC);
        module.release(&[symbols::FORMAT_PANIC]);
    }
    describe(module);
    super::heap::describe(module);
    Ok(())
}

/// Tells the optimiser how little the operations that later passes supply do, so that they are not in its way.
fn describe(module: &Module) {
    use symbols::{ARRAY, CONTROL, HEADER, IS_LOCAL, SAME_AS, STREAM, TILE_MASK, VARIANT, WITHIN};
    const NO_MEMORY: u64 = 0;
    /// It may read and write only memory that no instruction can reach.
    const OWN_MEMORY: u64 = 3 << 2;
    for function in
        [symbols::RARE_PATH, symbols::MULTIPLE_OF].into_iter().filter_map(|it| module.function(it))
    {
        function.add_attribute(Place::Whole, "memory", OWN_MEMORY);
        ["willreturn", "nosync"].into_iter().for_each(|name| function.mark(name));
    }
    for name in [ARRAY, IS_LOCAL, CONTROL, HEADER, STREAM, VARIANT, TILE_MASK, WITHIN, SAME_AS] {
        let Some(function) = module.function(name) else { continue };
        function.add_attribute(Place::Whole, "memory", NO_MEMORY);
        ["willreturn", "nosync", "speculatable"].into_iter().for_each(|name| function.mark(name));
    }
}

/// Replaces each marker of an array by the address that it passes on, and removes those of pitches.
pub fn remove_array_markers(module: &Module) {
    module.calls_of(symbols::MULTIPLE_OF).into_iter().for_each(Value::erase);
    for marker in module.calls_of(symbols::ARRAY) {
        marker.replace(marker.operand(0));
    }
}
