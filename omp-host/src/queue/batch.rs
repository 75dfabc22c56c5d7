//! The state of the batch that a thread is in.

use std::cell::Cell;
use std::mem::ManuallyDrop;

use super::kernels::Queue;
use crate::base::error::{Error, Result};
use crate::gpu::Gpu;
use crate::gpu::submission::Ticket;

/// The calls of a batch that the thread has not waited for.
#[derive(Default)]
pub(crate) struct Batch {
    queue: Option<Queue>,
    /// The first failure, from when it is known until it is raised.
    failure: Option<Error>,
}

thread_local! {
    /// It has no destructor, so that another thread-local's can run a region.
    static CURRENT: Cell<Option<ManuallyDrop<Box<Batch>>>> = const { Cell::new(None) };
}

/// Runs `work` with the thread's batch, which it may change. The thread is meanwhile in none.
#[inline]
pub(crate) fn with<R>(work: impl FnOnce(&mut Option<Box<Batch>>) -> R) -> R {
    struct Taken(Option<Box<Batch>>);
    impl Drop for Taken {
        fn drop(&mut self) {
            CURRENT.set(self.0.take().map(ManuallyDrop::new));
        }
    }
    work(&mut Taken(CURRENT.take().map(ManuallyDrop::into_inner)).0)
}

/// Waits for the calls of the thread's batch, if it is in one, and takes their first failure.
#[inline]
pub(crate) fn settle() -> Result {
    with(|batch| batch.as_mut().map_or(Ok(()), |batch| batch.settle()))
}

impl Batch {
    fn drain(&mut self) {
        if let Some(Err(error)) = self.queue.take().map(|mut queue| queue.finish()) {
            self.failure.get_or_insert(error);
        }
    }

    /// Waits for its calls, and takes their first failure. Calls after that run again.
    pub fn settle(&mut self) -> Result {
        self.drain();
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Notes that a call has failed, and gives the first failure.
    pub fn fail(&mut self, error: Error) -> &Error {
        self.drain();
        self.failure.get_or_insert(error)
    }

    /// Readies it for a launch on `gpu`, or on the host. Calls on another device end first.
    fn turn_to(&mut self, gpu: Option<&'static Gpu>) -> Result {
        let number = |gpu: &Gpu| gpu.context.number;
        if self.queue.as_ref().map(|queue| number(queue.gpu)) != gpu.map(number) {
            self.drain();
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// The queue for the next call on `gpu`; `None` for the host.
    pub fn queue(&mut self, gpu: Option<&'static Gpu>) -> Result<Option<&mut Queue>> {
        self.turn_to(gpu)?;
        Ok(gpu.map(|gpu| self.queue.get_or_insert_with(|| Queue::new(gpu))))
    }

    /// The kernel that a task on `gpu` must follow.
    pub fn last(&mut self, gpu: Option<&'static Gpu>) -> Result<Option<Ticket>> {
        self.turn_to(gpu).map_err(|error| error.as_poison())?;
        Ok(self.queue.as_ref().and_then(Queue::last).cloned())
    }
}
