//! Collects the code that kernels reach, and translates it from the CPU's dialect of the IR.

mod assembly;
mod atomics;
mod backtraces;
mod blake3;
pub mod cpu_features;
mod dispatch;
mod formulas;
pub mod gather;
mod hash_keys;
pub mod heap;
pub mod libraries;
mod math;
mod neon;
pub mod panics;
mod profiling;
pub mod retarget;
mod sort_scratch;
pub mod survey;
