//! Keeps the function that runs one iteration apart, until a kernel's variants go their own ways.

use anyhow::{Context, Result};
use omp_device::abi::{Variant, symbols};

use super::Unit;
use crate::llvm::{Linkage, Value};
use crate::lower::analysis::variables;

/// The name of that function.
pub const ITERATION: &str = "iteration";

/// An iteration whose variables take more than this gets no tiles. A thread would hold those of a whole tile
/// on its stack, which the driver reserves for every thread that could run.
const MOST_TILED_BYTES: u64 = 512;

/// What its marker says.
#[derive(Clone, Copy, Default)]
pub struct Iteration {
    /// The byte from which the kernel's value is final when the runtime chooses a variant.
    pub fixed_from: u64,
    /// The iterations in a tile.
    pub tile_size: u64,
}

/// Finds the function, names it, and keeps it from the optimiser's changes of parameters.
pub fn find_iteration(unit: &mut Unit) -> Result<()> {
    let Some(marker) = unit.module.calls_of(symbols::ITERATION).pop() else { return Ok(()) };
    let numbers = marker.operand(0).as_int().zip(marker.operand(1).as_int());
    let (fixed_from, tile_size) = numbers.context("an iteration's marker is not constant")?;
    unit.iteration = Iteration { fixed_from, tile_size };
    // A program may export a function of that name.
    unit.module.symbol(ITERATION).inspect(|other| other.set_name(""));
    marker.function().set_name(ITERATION);
    marker.function().set_linkage(Linkage::LLVMExternalLinkage);
    marker.erase();
    Ok(())
}

/// Whether the kernel of `unit`, whose variants have yet to part, is to have a tiled one.
pub fn has_tiles(&Unit { module, iteration, .. }: &Unit) -> bool {
    let is_small = |function| variables::bytes(module, function) <= MOST_TILED_BYTES;
    iteration.tile_size > 1 && module.function(ITERATION).is_some_and(is_small)
}

/// Tells the code which variant it is, and inlines the iteration wherever that one runs it.
pub fn settle(&mut Unit { module, machine, variant, .. }: &mut Unit) -> Result<()> {
    for call in module.calls_of(symbols::VARIANT) {
        call.replace(call.ty().constant(variant as u64));
    }
    for call in module.calls_of(symbols::TILE_MASK) {
        call.replace(if variant == Variant::Tiled { call.operand(0) } else { call.ty().zero() });
    }
    for call in [symbols::WITHIN, symbols::SAME_AS].map(|name| module.calls_of(name)).concat() {
        call.replace(call.operand(0));
    }
    module.calls_of(symbols::RARE_PATH).into_iter().for_each(Value::erase);
    let Some(iteration) = module.function(ITERATION) else { return Ok(()) };
    iteration.force_inline();
    module.release(&[ITERATION]);
    machine.run(module, "function(sccp,simplifycfg),always-inline,globaldce,function(sroa)")
}
