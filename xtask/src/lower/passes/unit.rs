//! What a pass works on.

use super::entry::Entry;
use crate::arch::Arch;
use crate::llvm::{Machine, Module};
use crate::lower::analysis::kernel::KernelInfo;

/// One kernel on its way through the passes.
pub struct Unit<'a> {
    /// Its code, and no other kernel's.
    pub module: &'a Module,
    /// The function in it that the driver launches.
    pub entry: Entry,
    /// What the source says of it.
    pub kernel: &'a KernelInfo,
    /// The GPU that it is for.
    pub arch: Arch,
    /// LLVM's target for that GPU.
    pub machine: &'a Machine,
    /// The shared memory that a team needs, once that is laid out.
    pub team_bytes: u32,
    /// How far its stack can grow between two checks, once those are in place; 0 if it needs none.
    pub frame_bytes: u32,
}
