//! One call of a `#[target]` function.

use std::sync::Arc;

use omp_device::run::program::Program;
use omp_device::value::Value;
use omp_device::views::shape::Whole;

use super::task::{Pending, Task};
use crate::arrays::mapped::Mapped;
use crate::arrays::usage::Use;
use crate::backend::gpu::GpuLaunch;
use crate::backend::launch::{Clauses, Launch};
use crate::backend::threads;
use crate::base::error::{ErrorKind, Result};
use crate::base::unwind::or_raise;
use crate::gpu::Gpu;
use crate::gpu::devices::choose;
use crate::gpu::streams::PooledStream;
use crate::gpu::submission::Submission;

fn has_room(gpu: Option<&Gpu>, uses: &[Use<'_>]) -> bool {
    // A `Buffer` is never cut into parts.
    let slices = uses.iter().filter_map(|usage| usage.array).filter(|array| !array.is_stored());
    gpu.is_none_or(|gpu| {
        slices.map(|array| array.bytes()).sum::<usize>() <= gpu.context.info.memory_bytes / 2
    })
}

/// A call that waits for each of its kernels.
pub struct Region(pub(crate) Option<&'static Gpu>);

impl Region {
    /// Chooses the device from the `if` and `device` clauses.
    #[track_caller]
    pub fn new(condition: bool, device: Option<usize>) -> Self {
        Self(or_raise(choose(condition, device)).gpu)
    }

    /// Whether the arrays of `uses` surely fit on the device together. A collapsed nest needs that,
    /// while a single loop can run in parts.
    pub fn has_room(&self, uses: &[Use<'_>]) -> bool {
        has_room(self.0, uses)
    }

    /// Runs `kernel`, and returns its scalar results.
    ///
    /// # Safety
    /// `uses` come from the holds that the kernel's captures came from, in the order of the slots.
    #[track_caller]
    pub unsafe fn launch<K: Program>(
        &self,
        mut kernel: K,
        clauses: Clauses,
        uses: &[Use<'_>],
    ) -> K::State {
        let mut state = kernel.identity();
        // SAFETY: `uses` are those of the kernel's slots, in order.
        or_raise(self.run(&unsafe { Launch::new(&mut kernel, clauses, uses, &mut state) }));
        state
    }

    fn run(&self, launch: &Launch<'_>) -> Result {
        match self.0 {
            _ if launch.trips == 0 => Ok(()),
            Some(gpu) => GpuLaunch::new(gpu, launch)?.run(),
            None => threads::run(launch),
        }
    }
}

/// A call of a `nowait` function. It keeps its failures for the task.
pub struct Deferred {
    gpu: Option<&'static Gpu>,
    stream: Option<Arc<PooledStream>>,
    pending: Pending,
    /// Whether a kernel has run, or would have but for another task's failure.
    has_begun: bool,
}

/// The scalar results of a kernel that may still be running.
pub struct Promise<S> {
    /// The results, unless a submission succeeds.
    state: S,
    submission: Option<Arc<Submission>>,
}

impl<S: Value> Promise<S> {
    /// Waits for the results. If the kernel failed, its task says so.
    pub fn get(self) -> S {
        match self.submission.as_deref().map(Submission::wait) {
            // SAFETY: the submission is that of a kernel with this state.
            Some(Ok(result)) => unsafe { result.start().cast::<S>().read() },
            _ => self.state,
        }
    }
}

impl Deferred {
    /// Chooses the device from the `if` and `device` clauses.
    pub fn new(condition: bool, device: Option<usize>) -> Self {
        let mut pending = Pending::default();
        let chosen = choose(condition, device).map_err(|error| pending.work.error = Some(error));
        let gpu = chosen.ok().and_then(|device| device.gpu);
        Self { gpu, stream: None, pending, has_begun: false }
    }

    /// Whether the arrays of `uses` surely fit on the device together. A collapsed nest needs that,
    /// while a single loop can run in parts.
    pub fn has_room(&self, uses: &[Use<'_>]) -> bool {
        has_room(self.gpu, uses)
    }

    /// Starts `kernel`.
    ///
    /// # Safety
    /// `uses` come from the holds that the kernel's captures came from, in the order of the slots.
    pub unsafe fn launch<K: Program>(
        &mut self,
        mut kernel: K,
        clauses: Clauses,
        uses: &[Use<'_>],
    ) -> Promise<K::State> {
        let mut state = kernel.identity();
        // SAFETY: `uses` are those of the kernel's slots, in order.
        let submission =
            self.start(&unsafe { Launch::new(&mut kernel, clauses, uses, &mut state) });
        Promise { state, submission }
    }

    fn start(&mut self, launch: &Launch<'_>) -> Option<Arc<Submission>> {
        let work = &mut self.pending.work;
        let started = match (&work.error, self.gpu) {
            (Some(error), _) => Err(error.clone()),
            _ if launch.trips == 0 => Ok(None),
            (None, Some(gpu)) => GpuLaunch::new(gpu, launch)
                .and_then(|launch| launch.start(&mut self.stream, work.submissions.last())),
            (None, None) => threads::run(launch).map(|()| None),
        };
        self.has_begun |= match &started {
            Ok(_) => launch.trips > 0,
            Err(error) => matches!(error.kind(), ErrorKind::Panic { .. } | ErrorKind::Poisoned),
        };
        match started {
            Ok(submission) => {
                work.submissions.extend(submission.clone());
                submission
            }
            Err(error) => {
                for (_, usage, array) in launch.arrays() {
                    if self.has_begun && usage.written && array.is_stored() {
                        array.storage().poison(&error);
                    }
                }
                work.error = Some(error);
                None
            }
        }
    }

    /// Leaves the copy back into a parameter to the task.
    ///
    /// # Safety
    /// The task's type borrows the parameter, and `hold` is not used again.
    pub unsafe fn lend<T>(&mut self, hold: &mut Mapped<'_, T, Whole, true>) {
        self.pending.loans.extend(hold.take_storage());
    }

    /// The task, whose value `finish` makes when the kernels have ended.
    pub fn into_task<T, Loans>(
        self,
        finish: impl FnOnce(Result) -> T + Send + 'static,
    ) -> Task<T, Loans> {
        Task::new(self.pending, Box::new(finish))
    }
}
