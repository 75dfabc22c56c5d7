//! A kernel without its type, so that the back ends are compiled once.

use std::alloc::Layout;
use std::mem::ManuallyDrop;

use omp_device::abi::{Header, Identity, Site, Slot};
use omp_device::machine::ON_GPU;
use omp_device::run::program::{Program, Share, identify};

use super::bytes::Blob;

/// The operations of a kernel's type.
#[derive(Clone, Copy)]
pub(crate) struct KernelVtable {
    pub identity: &'static Identity,
    pub site: &'static Site,
    pub layout: Layout,
    pub state: Layout,
    /// Runs a share of a kernel on this thread, and joins its results to a state.
    pub run: unsafe fn(*const u8, &Share, *mut u8),
    /// Runs a share, and stores its results in a state that need not be initialised.
    pub run_alone: unsafe fn(*const u8, &Share, *mut u8),
    /// Joins the second state to the first.
    pub combine: unsafe fn(*const u8, *mut u8, *const u8),
}

unsafe fn run<K: Program>(kernel: *const u8, share: &Share, state: *mut u8) {
    // SAFETY: the back end passes a `K` that it has filled, and a state of its own.
    unsafe {
        let part = (*kernel.cast::<K>()).run_on_host(share);
        combine::<K>(kernel, state, (&raw const *ManuallyDrop::new(part)).cast());
    }
}

unsafe fn run_alone<K: Program>(kernel: *const u8, share: &Share, state: *mut u8) {
    // SAFETY: the back end passes a `K` that it has filled, and room for a state.
    unsafe { state.cast::<K::State>().write((*kernel.cast::<K>()).run_on_host(share)) };
}

unsafe fn combine<K: Program>(kernel: *const u8, state: *mut u8, part: *const u8) {
    let state = state.cast::<K::State>();
    // SAFETY: the back end passes a `K` and two of its states, and gives up the second. The
    // first stays a state if the join panics.
    unsafe {
        let kernel = &*kernel.cast::<K>();
        *state = kernel.combine(state.replace(kernel.identity()), part.cast::<K::State>().read());
    }
}

fn run_nothing(_: *const u8, _: &Share, _: *mut u8) {}

fn combine_nothing(_: *const u8, _: *mut u8, _: *const u8) {}

impl KernelVtable {
    /// That of `K`. The compilation for the GPU never runs it, and is spared the host's code.
    pub fn of<K: Program>() -> Self {
        Self {
            identity: identify::<K>(),
            site: K::SITE,
            layout: Layout::new::<K>(),
            state: Layout::new::<K::State>(),
            run: if const { ON_GPU } { run_nothing } else { run::<K> },
            run_alone: if const { ON_GPU } { run_nothing } else { run_alone::<K> },
            combine: if const { ON_GPU } { combine_nothing } else { combine::<K> },
        }
    }
}

/// A kernel in memory.
#[derive(Clone, Copy)]
pub(crate) struct ErasedKernel {
    pub vtable: KernelVtable,
    pub start: *mut u8,
}

// SAFETY: threads share a kernel only to read it, and what it reads is `Sync`.
unsafe impl Send for ErasedKernel {}
// SAFETY: the same holds for a shared reference, which only copies the pointer.
unsafe impl Sync for ErasedKernel {}

impl ErasedKernel {
    pub fn header(self) -> *mut Header {
        self.start.cast()
    }

    pub fn slot(self, index: usize) -> *mut Slot {
        self.header().wrapping_add(1).cast::<Slot>().wrapping_add(index)
    }

    /// The kernel's bytes. One may be padding, or in a variant that an enum does not have now, and is
    /// then whatever the device will see there.
    ///
    /// # Safety
    /// The kernel is alive, and does not change while they are borrowed.
    pub unsafe fn bytes(&self) -> &[u8] {
        // SAFETY: the kernel has this size. For all that the compiler knows, the assembly writes
        // its bytes, so they count as initialised after it.
        unsafe {
            std::arch::asm!("/* {} */", in(reg) self.start, options(nostack, preserves_flags));
            std::slice::from_raw_parts(self.start, self.vtable.layout.size())
        }
    }

    /// The number of `size` of those bytes at `offset`.
    ///
    /// # Safety
    /// The kernel is alive.
    pub unsafe fn number_at(self, offset: usize, size: usize) -> u64 {
        let mut word = [0; 8];
        // SAFETY: the kernel is alive.
        word[..size].copy_from_slice(&unsafe { self.bytes() }[offset..][..size]);
        u64::from_le_bytes(word)
    }

    /// A copy of the kernel, which lasts as long as the blob.
    ///
    /// # Safety
    /// The kernel is alive.
    pub unsafe fn duplicate(self) -> (Self, Blob) {
        // SAFETY: the kernel is alive, and has this layout.
        let blob = unsafe { Blob::copy_of(self.start, self.vtable.layout) };
        (Self { start: blob.start(), ..self }, blob)
    }
}
