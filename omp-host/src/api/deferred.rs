//! One call of a `nowait` function.

use omp_device::run::program::Program;
use omp_device::value::Value;
use omp_device::views::shape::Whole;

use super::dropped_queues;
use super::region::Target;
use super::task::{Pending, Task};
use crate::arrays::mapped::Mapped;
use crate::arrays::usage::Use;
use crate::backend::gpu::{Caller, GpuLaunch};
use crate::backend::launch::{Clauses, Launch};
use crate::backend::threads;
use crate::base::error::{ErrorKind, Result};
use crate::gpu::devices::choose;
use crate::gpu::submission::Ticket;
use crate::queue::batch;
use crate::queue::kernels::Queue;

/// A call that keeps its failures for the task.
pub struct Deferred {
    /// Its device.
    pub target: Target,
    pending: Pending,
    /// Whether a kernel has run, or would have but for another task's failure.
    has_begun: bool,
}

/// The scalar results of a kernel that may still be running.
pub struct Promise<S> {
    /// The results, unless the kernel succeeds on a GPU.
    state: S,
    ticket: Option<Ticket>,
}

impl<S: Value> Promise<S> {
    /// Waits for the results. If the kernel failed, its task says so.
    pub fn get(self) -> S {
        match self.ticket.as_ref().map(|ticket| ticket.submission.wait()) {
            // SAFETY: a kernel with results is its submission's last, and this one has this state.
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
        let target = Target::new(chosen.ok().and_then(|device| device.gpu));
        Self { target, pending, has_begun: false }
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
        let launch = unsafe { self.target.prepare(&mut kernel, clauses, uses, &mut state) };
        let ticket = self.start(&launch.seeded());
        Promise { state, ticket: ticket.filter(|_| size_of::<K::State>() > 0) }
    }

    fn start(&mut self, launch: &Launch<'_>) -> Option<Ticket> {
        let started = match &self.pending.work.error {
            Some(error) => Err(error.clone()),
            None if launch.trips == 0 => Ok(None),
            None => batch::with(|batch| {
                let earlier =
                    batch.as_mut().map_or(Ok(None), |batch| batch.last(self.target.gpu))?;
                self.start_after(earlier.as_ref(), launch)
            }),
        };
        self.has_begun |= match &started {
            Ok(_) => launch.trips > 0,
            Err(error) => matches!(error.kind(), ErrorKind::Panic { .. } | ErrorKind::Poisoned),
        };
        match started {
            Ok(ticket) => ticket.inspect(|ticket| self.pending.work.add(ticket)),
            Err(error) => {
                if self.has_begun {
                    launch.poison(&error);
                }
                self.pending.work.error = Some(error);
                None
            }
        }
    }

    fn start_after(
        &mut self,
        earlier: Option<&Ticket>,
        launch: &Launch<'_>,
    ) -> Result<Option<Ticket>> {
        let Some(gpu) = self.target.gpu else { return threads::run(launch).map(|()| None) };
        let on_gpu = GpuLaunch::new(gpu, launch)?;
        let queue = || dropped_queues::take(gpu, launch).unwrap_or_else(|| Queue::new(gpu).into());
        on_gpu.start(self.pending.queue.get_or_insert_with(queue), Caller::Task(earlier))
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
        mut self,
        finish: impl FnOnce(Result) -> T + Send + 'static,
    ) -> Task<T, Loans> {
        self.pending.queue.iter_mut().for_each(|queue| queue.pause());
        Task::new(self.pending, Box::new(finish))
    }
}
