//! Stands in for the assembly and C of the `blake3` crate.
//!
//! That crate knows at compile time that the host has SSE2 or NEON, so it never takes its portable
//! path. Its functions for each instruction set compute the same, and `blake3.ll` has them once.

use crate::llvm::Value;

/// The IR of the counterparts.
pub const SOURCE: &str = include_str!("blake3.ll");

/// Each operation, and its number of parameters.
const OPERATIONS: [(&str, usize); 4] =
    [("compress_in_place", 5), ("compress_xof", 6), ("xof_many", 7), ("hash_many", 10)];

const INSTRUCTION_SETS: [&str; 5] = ["sse2", "sse41", "avx2", "avx512", "neon"];

/// The name in [`SOURCE`] of what stands in for `function`, if that is one of those.
pub fn counterpart(function: Value) -> Option<String> {
    let name = function.name();
    let (operation, set) = name.strip_prefix("blake3_")?.rsplit_once('_')?;
    let is_known = OPERATIONS.contains(&(operation, function.parameters().len()))
        && INSTRUCTION_SETS.contains(&set);
    (is_known && function.is_declaration()).then(|| format!("blake3.{operation}"))
}
