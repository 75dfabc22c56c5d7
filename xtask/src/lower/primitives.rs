//! The operations that omp-device's `gpu` module declares.

use anyhow::Result;

use super::kernel::Kernel;
use super::{arrays, origin, shared, teams, thread_state};
use crate::arch::Arch;
use crate::llvm::{Machine, Module, Place};

const ARCH: &str = "__omp_arch";

/// The operations that depend on the kernel, and that its passes supply.
pub const LATE: [&str; 12] = [
    ARCH,
    arrays::MARKER,
    origin::IS_LOCAL,
    shared::BLOCK,
    shared::TEAM,
    shared::DYNAMIC,
    teams::SERIAL,
    teams::PER_LANE,
    thread_state::CONTROL,
    thread_state::CONTEXT,
    thread_state::SAVED_CONTEXT,
    thread_state::SET_CONTEXT,
];

/// The operations in which a thread depends on others being at the same place.
pub const COLLECTIVE: [&str; 5] =
    ["__omp_barrier", "__omp_sync_warp", "__omp_ballot", "__omp_shuffle", "__omp_active_lanes"];

/// Links what `module` uses of `source`, which is IR in its text form.
pub fn link_text(module: &Module, machine: &Machine, source: &str) -> Result<()> {
    let library = module.context().parse(source)?;
    machine.adopt(&library);
    module.link(library)
}

/// Supplies the operations that are the same in every kernel.
pub fn link(module: &Module, machine: &Machine) -> Result<()> {
    link_text(module, machine, include_str!("ir/primitives.ll"))?;
    link_text(module, machine, include_str!("ir/sse.ll"))
}

/// Answers the questions whose answer is a constant in `kernel`.
pub fn fold_constants(module: &Module, kernel: &Kernel, arch: Arch) {
    let one_row = !kernel.has_rows();
    let constants = [
        (ARCH, Some(arch.number())),
        ("__omp_threads_x", kernel.threads()),
        ("__omp_threads_y", one_row.then_some(1)),
        ("__omp_thread_y", one_row.then_some(0)),
    ];
    for (name, value) in constants {
        let Some(value) = value else { continue };
        for call in module.calls_of(name) {
            call.replace(call.ty().constant(value.into()));
        }
    }
}

/// Tells the optimiser how little the [`LATE`] operations do, so that they are not in its way.
pub fn describe(module: &Module) {
    const NO_MEMORY: u64 = 0;
    for name in [arrays::MARKER, origin::IS_LOCAL, thread_state::CONTROL] {
        let Some(function) = module.function(name) else { continue };
        function.add_attribute(Place::Whole, "memory", NO_MEMORY);
        ["willreturn", "nosync", "speculatable"].into_iter().for_each(|name| function.mark(name));
    }
}
