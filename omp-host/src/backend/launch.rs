//! One launch, as a back end gets it.

use omp_device::abi::{Schedule, Site};
use omp_device::machine::ON_GPU;
use omp_device::machine::random::Key;
use omp_device::run::program::{Outline, Program};

use crate::arrays::erased_array::ErasedArray;
use crate::arrays::usage::Use;
use crate::base::erased_kernel::{ErasedKernel, KernelVtable};
use crate::base::error::Error;

/// The values of a loop's clauses.
#[derive(Clone, Copy)]
pub struct Clauses {
    /// `num_teams`.
    pub teams: Option<u64>,
    /// `num_threads`.
    pub threads: Option<u64>,
    /// `thread_limit`.
    pub thread_limit: Option<u64>,
    /// `schedule`.
    pub schedule: Option<Schedule>,
}

impl Clauses {
    /// Those of a loop without any.
    pub const NONE: Self = Self { teams: None, threads: None, thread_limit: None, schedule: None };
}

/// Everything that a back end needs to run a loop.
pub(crate) struct Launch<'a> {
    pub kernel: ErasedKernel,
    pub trips: u64,
    pub outline: Option<Outline>,
    pub clauses: Clauses,
    /// The value of its function's `stack` clause.
    pub stack_bytes: Option<u64>,
    pub uses: &'a [Use<'a>],
    /// The results, which start as those of no iterations.
    pub state: *mut u8,
}

// SAFETY: threads of a back end only read the launch, and `state` after they have been joined.
unsafe impl Sync for Launch<'_> {}

impl<'a> Launch<'a> {
    /// # Safety
    /// `uses` are those of the kernel's slots, in order.
    pub unsafe fn new<K: Program>(
        kernel: &'a mut K,
        clauses: Clauses,
        uses: &'a [Use<'a>],
        state: &'a mut K::State,
    ) -> Self {
        // The compilation for the GPU only has to name the kernel.
        let outline = if const { ON_GPU } { None } else { kernel.outline() };
        let kernel = ErasedKernel {
            vtable: KernelVtable::of::<K>(),
            start: std::ptr::from_mut(kernel).cast(),
        };
        // SAFETY: both are borrowed for `'a`.
        unsafe { Self::of_erased(kernel, outline, clauses, uses, std::ptr::from_mut(state).cast()) }
    }

    /// The part of [`Self::new`] that need not be compiled for each kernel.
    ///
    /// # Safety
    /// As there, and `kernel` and its `state` are borrowed for `'a`.
    unsafe fn of_erased(
        kernel: ErasedKernel,
        outline: Option<Outline>,
        clauses: Clauses,
        uses: &'a [Use<'a>],
        state: *mut u8,
    ) -> Self {
        // SAFETY: a program starts with its header.
        let header = unsafe { &mut *kernel.header() };
        let schedule = clauses.schedule.unwrap_or(Schedule::Auto);
        // A scalar reduction repeats bit for bit, so timing may not decide who adds what.
        header.schedule =
            if kernel.vtable.state.size() > 0 { schedule.repeatable() } else { schedule };
        Self { kernel, trips: header.end, outline, clauses, stack_bytes: None, uses, state }
    }

    /// The same, with a `key` for its random numbers.
    pub fn keyed(self, key: Key) -> Self {
        // SAFETY: the launch borrows its kernel.
        unsafe { (*self.kernel.header()).seed = key.0 };
        self
    }

    /// The same, with the next key. Only the user's loops take one each, since the back ends differ in
    /// the other kernels that they run.
    pub fn seeded(self) -> Self {
        let site = self.site();
        let loops = if site.has(Site::OWN_RESULT) { 0 } else { 1 + site.flags / Site::FUSED };
        self.keyed((0..loops).fold(Key(0), |_, _| Key::next()))
    }

    pub fn site(&self) -> &'static Site {
        self.kernel.vtable.site
    }

    /// Each array with its slot and use.
    pub fn arrays(
        &self,
    ) -> impl Iterator<Item = (usize, &'a Use<'a>, &'a ErasedArray<'a>)> + use<'a> {
        let slots = self.uses.iter().enumerate();
        slots.filter_map(|(slot, usage)| Some((slot, usage, usage.array?)))
    }

    /// Whether it has scalar results.
    pub fn has_results(&self) -> bool {
        self.kernel.vtable.state.size() > 0
    }

    /// Whether all its arrays are buffers' own.
    pub fn is_resident(&self) -> bool {
        self.arrays().all(|(_, _, array)| array.is_stored())
    }

    /// Notes that the buffers which it was to write did not get their values, because of `cause`.
    pub fn poison(&self, cause: &Error) {
        for (.., array) in self.arrays().filter(|(_, usage, it)| usage.written && it.is_stored()) {
            array.storage().poison(array.extent(), cause);
        }
    }

    /// Whether threads take iterations from a shared counter.
    pub fn is_on_demand(&self) -> bool {
        // SAFETY: the launch borrows its kernel.
        unsafe { (*self.kernel.header()).schedule }.is_on_demand()
    }
}
