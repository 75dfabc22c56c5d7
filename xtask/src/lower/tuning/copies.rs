//! Splits the copy of a small element into loads and stores. Only those can be marked read-only,
//! batched and widened.

use super::long_copies::unroll;
use crate::llvm::{Module, Value};
use crate::lower::analysis::origin;
use omp_device::abi::symbols;

/// A larger copy would need too many registers.
const MOST_WORDS: u64 = 16;

fn is_in_array(pointer: Value) -> bool {
    origin::origins(pointer).iter().all(|origin| origin.calls_named(symbols::ARRAY))
}

/// The size and the number of the words that `copy` moves, if it should be split.
fn words_of(copy: Value) -> Option<(u64, u64)> {
    let is_volatile = copy.operand(3).as_int()? != 0;
    let bytes = copy.operand(2).as_int()?;
    let alignment = copy.argument_alignment(0).min(copy.argument_alignment(1));
    let size = [8, 4].into_iter().find(|&size| size <= alignment && bytes % size == 0)?;
    let is_mapped = is_in_array(copy.operand(0)) || is_in_array(copy.operand(1));
    (is_mapped && !is_volatile && bytes / size <= MOST_WORDS).then_some((size, bytes / size))
}

/// Splits the copies into and out of mapped arrays, whose elements hold no pointers.
pub fn split(module: &Module) {
    for copy in module.calls_of("llvm.memcpy.p0.p0.i64") {
        if let Some((size, count)) = words_of(copy) {
            unroll(module, copy, size, count);
        }
    }
}
