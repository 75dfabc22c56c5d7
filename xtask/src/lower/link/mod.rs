//! Collects the code that kernels reach, and translates it from the CPU's dialect of the IR.

mod atomics;
mod dispatch;
pub mod gather;
pub mod heap;
pub mod libraries;
mod math;
pub mod panics;
mod profiling;
pub mod retarget;
pub mod survey;
