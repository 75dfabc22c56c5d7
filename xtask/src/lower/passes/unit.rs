//! What a pass works on.

use omp_device::abi::{ImageHeader, Node, StackNeeds, Variant, symbols};

use super::entry::Entry;
use super::variants::Iteration;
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
    /// The stack that it needs, once its checks are in place.
    pub stack: StackNeeds,
    /// Whether it reaches `omp::println!`.
    pub prints: bool,
    /// Its [`ImageHeader::traits`], so far.
    pub traits: u32,
    /// What is known of the function that runs an iteration, once that is found.
    pub iteration: Iteration,
    /// Which form of the kernel this is.
    pub variant: Variant,
    /// Once this has become the proved variant, the checked one, and the conditions for this.
    pub checked: Option<(Module, Vec<Node>)>,
}

impl<'a> Unit<'a> {
    /// A kernel that no pass has seen.
    pub fn new(
        module: &'a Module,
        entry: Entry,
        kernel: &'a KernelInfo,
        arch: Arch,
        machine: &'a Machine,
    ) -> Self {
        let (team_bytes, stack, iteration, checked) = Default::default();
        let (variant, prints) = (Variant::Checked, module.function(symbols::PRINT).is_some());
        Self {
            module,
            entry,
            kernel,
            arch,
            machine,
            team_bytes,
            stack,
            prints,
            traits: module.function(symbols::DRAW).map_or(0, |_| ImageHeader::DRAWS),
            iteration,
            variant,
            checked,
        }
    }
}
