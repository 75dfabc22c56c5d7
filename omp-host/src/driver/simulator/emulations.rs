//! The kernels that the PTX step has compiled for the CPU.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use omp_device::abi::{Answer, Emulation};
use omp_device::symbol;

use super::block::{self, Crash};
use super::lane::{self, Code, Stacks};
use crate::base::erased_kernel::{ErasedKernel, KernelVtable};
use crate::driver::images;
use crate::driver::interface::{Flavour, Function, Geometry, Outcome};

/// Makes the linker define the section's bounds even if the program has no emulations.
#[used]
#[unsafe(link_section = symbol!(EMULATIONS))]
static mut NOTHING: [AtomicU64; 0] = [];

unsafe extern "C" {
    #[link_name = symbol!(EMULATIONS_START)]
    static START: u8;
    #[link_name = symbol!(EMULATIONS_STOP)]
    static STOP: u8;
}

fn all() -> &'static [Emulation] {
    std::hint::black_box(&raw const NOTHING);
    let (start, stop) = (&raw const START, &raw const STOP);
    let count = (stop.addr() - start.addr()) / size_of::<Emulation>();
    // SAFETY: the linker puts these symbols around the section, which holds only such records.
    unsafe { std::slice::from_raw_parts(std::hint::black_box(start).cast(), count) }
}

/// Whether the simulator runs the GPU's code, and not the host's.
pub fn runs_device_code() -> bool {
    !all().is_empty()
}

/// The kernel of this type. Its handle is its place in the section.
pub(super) fn load(
    vtable: &KernelVtable,
    Flavour { variant, proved, .. }: Flavour,
) -> Outcome<Function> {
    let image = images::find(vtable, variant)?.header;
    let handle = all().iter().position(|it| it.key == image.key && it.variant == variant);
    let handle = handle.expect("each kernel with PTX has an emulation");
    all()[handle].answer.store(lane::answer as Answer as *mut (), Relaxed);
    Ok(Function { handle, proved, ..Function::described_by(&image) })
}

/// Runs the blocks of a launch one after the other.
///
/// # Safety
/// [`load`] gave `function` for this kernel, which is filled, and what it names is alive.
pub(super) unsafe fn run(
    function: &Function,
    (kernel, on_device): (ErasedKernel, Option<usize>),
    geometry: Geometry,
) -> Result<(), Crash> {
    let parameter = on_device.map_or(kernel.start, |address| address as *mut u8);
    let code = Code { entry: all()[function.handle].entry, parameter, proved: function.proved };
    // SAFETY: the kernel is alive.
    let stack_bytes = function.whole_stack(unsafe { (*kernel.header()).stack_bytes });
    let mut stacks = Stacks::new(stack_bytes.unwrap_or(0));
    // SAFETY: the code is this kernel's, and each block runs once.
    (0..geometry.blocks)
        .try_for_each(|number| unsafe { block::run(code, geometry, number, &mut stacks) })
}
