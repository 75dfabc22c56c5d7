//! Writes random programs, each of which must give the same bits on a device as in a serial run.
//!
//! `differential.rs` runs a few of them, and `scripts/generate` packs any number for a GPU.

mod batches;
mod effects;
mod function;
mod grammar;
mod kernels;
mod statements;

use std::ops::Range;

/// The source of the statics `FUNCTIONS` and `BATCHES`, with an item for each of these seeds. It
/// needs the names in `elements.rs` and `twins.rs`.
pub fn source(functions: Range<u64>, batches: Range<u64>) -> String {
    let functions = String::from_iter(functions.map(|seed| function::twins(seed) + ",\n"));
    let batches = String::from_iter(batches.map(|seed| batches::batch(seed) + ",\n"));
    format!(
        "pub static FUNCTIONS: &[Twins] = &[\n{functions}];\n\
         pub static BATCHES: &[Batch] = &[\n{batches}];\n"
    )
}
