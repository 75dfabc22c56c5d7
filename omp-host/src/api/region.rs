//! One call of a `#[target]` function that waits for its kernels, unless it is in a batch.

use omp_device::abi::Site;
use omp_device::machine::random::Key;
use omp_device::run::program::Program;

use crate::arrays::usage::Use;
use crate::backend::gpu::{Caller, GpuLaunch};
use crate::backend::launch::{Clauses, Launch};
use crate::backend::threads;
use crate::base::error::Result;
use crate::base::unwind::{self, or_raise};
use crate::gpu::Gpu;
use crate::gpu::devices::choose;
use crate::gpu::functions::KernelCode;
use crate::queue::batch::{self, Batch};
use crate::queue::kernels::Queue;

/// The device of a call. It answers what a launch that could be done without wants to know.
#[derive(Clone, Copy)]
pub struct Target {
    pub(crate) gpu: Option<&'static Gpu>,
    /// The value of the `stack` clause.
    stack_bytes: Option<u64>,
}

impl Target {
    pub(super) fn new(gpu: Option<&'static Gpu>) -> Self {
        Self { gpu, stack_bytes: None }
    }

    /// Takes the value of the `stack` clause.
    pub fn set_stack(&mut self, bytes: usize) {
        self.stack_bytes = Some(bytes as u64);
    }

    /// The launch of `kernel`, with the clauses of its loop and of its function.
    ///
    /// # Safety
    /// `uses` are those of the kernel's slots, in order.
    pub(super) unsafe fn prepare<'a, K: Program>(
        self,
        kernel: &'a mut K,
        clauses: Clauses,
        uses: &'a [Use<'a>],
        state: &'a mut K::State,
    ) -> Launch<'a> {
        // SAFETY: the caller promises the same.
        Launch {
            stack_bytes: self.stack_bytes,
            ..unsafe { Launch::new(kernel, clauses, uses, state) }
        }
    }

    /// Whether the arrays of `uses` surely fit on the device together. A collapsed nest needs that,
    /// while a single loop can run in parts.
    pub fn has_room(self, uses: &[Use<'_>]) -> bool {
        // A `Buffer` is never cut into parts.
        let slices = uses.iter().filter_map(|usage| usage.array).filter(|array| !array.is_stored());
        self.gpu.is_none_or(|gpu| {
            slices.map(|array| array.bytes()).sum::<usize>() <= gpu.context.info.memory_bytes / 2
        })
    }

    /// Whether it is a GPU.
    pub fn is_gpu(self) -> bool {
        self.gpu.is_some()
    }

    /// What its GPU knows of the code of `kernel`.
    #[track_caller]
    pub(super) fn code_of<K: Program>(self, mut kernel: K) -> Option<&'static KernelCode> {
        let mut state = kernel.identity();
        // SAFETY: the launch is never run.
        let launch = unsafe { Launch::new(&mut kernel, Clauses::NONE, &[], &mut state) };
        Some(or_raise(self.gpu?.code(&launch.kernel.vtable)))
    }

    /// The device on which chains run. A simulator that has only the host's code cannot run them.
    pub(super) fn for_chains(self) -> Self {
        Self { gpu: self.gpu.filter(|gpu| gpu.context.driver.runs_device_code()), ..self }
    }

    /// Whether it is sure that `kernel` will neither panic nor print. Then nothing can tell it from
    /// the loops that were fused into it.
    ///
    /// # Safety
    /// As for [`Region::launch`].
    pub unsafe fn cannot_fail<K: Program>(self, mut kernel: K, uses: &[Use<'_>]) -> bool {
        let mut state = kernel.identity();
        // SAFETY: `uses` are those of the kernel's slots, in order.
        let launch = unsafe { Launch::new(&mut kernel, Clauses::NONE, uses, &mut state) };
        self.gpu.is_some_and(|gpu| GpuLaunch::cannot_fail(gpu, &launch).unwrap_or(false))
    }
}

/// A call. Its function [waits](Self::wait) before it does anything that a failure should prevent.
pub struct Region {
    /// Its device.
    pub target: Target,
    /// The kernels that it has yet to wait for.
    queue: Option<Queue>,
}

impl Region {
    /// Chooses the device from the `if` and `device` clauses.
    #[track_caller]
    pub fn new(condition: bool, device: Option<usize>) -> Self {
        Self::on(Target::new(or_raise(choose(condition, device)).gpu))
    }

    /// One on a device that has been chosen.
    pub(super) fn on(target: Target) -> Self {
        Self { target, queue: None }
    }

    /// Starts `kernel`. If that has scalar results, this waits for it and returns them.
    ///
    /// # Safety
    /// `uses` come from the holds that the kernel's captures came from, in the order of the slots.
    #[track_caller]
    pub unsafe fn launch<K: Program>(
        &mut self,
        mut kernel: K,
        clauses: Clauses,
        uses: &[Use<'_>],
    ) -> K::State {
        let mut state = kernel.identity();
        // SAFETY: `uses` are those of the kernel's slots, in order.
        let launch = unsafe { self.target.prepare(&mut kernel, clauses, uses, &mut state) };
        or_raise(self.run(&launch.seeded()));
        state
    }

    /// The same for a kernel of a chain, whose random numbers have this `key`.
    ///
    /// # Safety
    /// As for [`Self::launch`].
    #[track_caller]
    pub(super) unsafe fn launch_keyed<K: Program>(
        &mut self,
        mut kernel: K,
        (clauses, key): (Clauses, Key),
        uses: &[Use<'_>],
    ) -> K::State {
        let mut state = kernel.identity();
        // SAFETY: `uses` are those of the kernel's slots, in order.
        let launch = unsafe { self.target.prepare(&mut kernel, clauses, uses, &mut state) };
        or_raise(self.run(&launch.keyed(key)));
        state
    }

    /// Waits for its kernels, but for those that a batch has taken on, and raises their failure.
    #[inline]
    #[track_caller]
    pub fn wait(&mut self) {
        if self.queue.is_some() {
            or_raise(self.finish());
        }
    }

    fn finish(&mut self) -> Result {
        self.queue.take().map_or(Ok(()), |mut queue| queue.finish())
    }

    fn run(&mut self, launch: &Launch<'_>) -> Result {
        if launch.trips == 0 {
            return if launch.has_results() { batch::settle().and(self.finish()) } else { Ok(()) };
        }
        batch::with(|batch| match batch {
            Some(batch) if self.queue.is_none() && launch.is_resident() => {
                run_in_batch(batch, self.target, launch)
            }
            batch => {
                batch.as_mut().map_or(Ok(()), |batch| batch.settle())?;
                self.run_by_itself(launch).or_else(|error| self.finish().and(Err(error)))
            }
        })
    }

    fn run_by_itself(&mut self, launch: &Launch<'_>) -> Result {
        let Some(gpu) = self.target.gpu else { return threads::run(launch) };
        let on_gpu = GpuLaunch::new(gpu, launch)?;
        let is_last = on_gpu.is_awaited() || launch.site().has(Site::ONLY_KERNEL);
        if is_last && self.queue.is_none() {
            return on_gpu.run();
        }
        on_gpu.join(self.queue.get_or_insert_with(|| Queue::new(gpu)), Caller::Region)?;
        if is_last { self.finish() } else { Ok(()) }
    }
}

/// A failure waits for the batch's next wait, on the host as on a GPU.
fn run_in_batch(batch: &mut Batch, Target { gpu, .. }: Target, launch: &Launch<'_>) -> Result {
    let started = batch.queue(gpu).and_then(|queue| match queue {
        Some(queue) => GpuLaunch::new(queue.gpu, launch)?.join(queue, Caller::Batch),
        None => threads::run(launch),
    });
    if let Err(error) = started {
        launch.poison(batch.fail(error));
    }
    if launch.has_results() { batch.settle() } else { Ok(()) }
}

/// Kernels are left only if host code between them has panicked. Their failure came first.
impl Drop for Region {
    #[inline]
    fn drop(&mut self) {
        if self.queue.is_some()
            && let Err(error) = self.finish()
        {
            unwind::raise_instead(error);
        }
    }
}
