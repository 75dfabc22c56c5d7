//! The result of a `nowait` function.

use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use super::{dropped_queues, dropped_tasks};
use crate::arrays::coherence::Storage;
use crate::backend::work::Work;
use crate::base::error::Result;
use crate::base::unwind::{fallible, or_raise};
use crate::queue::batch;
use crate::queue::kernels::Queue;

/// Work, and the borrowed slices that are to get its results.
#[derive(Default)]
pub(crate) struct Pending {
    pub work: Work,
    pub queue: Option<Box<Queue>>,
    #[allow(clippy::vec_box, reason = "the storages come boxed")]
    pub loans: Vec<Box<Storage>>,
}

impl Pending {
    fn complete(&mut self) -> Result {
        self.queue = None;
        let outcome = std::mem::take(&mut self.work).wait();
        self.loans.drain(..).map(|loan| loan.flush()).fold(outcome, Result::and)
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        if !self.loans.is_empty() {
            self.work.error = self.complete().err();
        }
        self.queue.take().into_iter().for_each(dropped_queues::keep);
        dropped_tasks::adopt(std::mem::take(&mut self.work));
    }
}

/// A region that may still be running. [`wait`](Self::wait) or `.await` gives its result.
///
/// `Loans` names the slices that it borrows; a task that got only buffers is a `Task<T>`, which is
/// `Send + 'static`. Dropping a task completes any copy back into those slices, and otherwise does
/// not block: [`taskwait`](super::dropped_tasks::taskwait) then waits for it and raises its failure.
pub struct Task<T, Loans = ()> {
    pending: Pending,
    finish: Option<Box<dyn FnOnce(Result) -> T + Send>>,
    /// A thread that sleeps in the driver on behalf of an executor.
    sleeper: Option<blocking::Task<()>>,
    loans: PhantomData<fn() -> Loans>,
}

impl<T, Loans> Task<T, Loans> {
    pub(crate) fn new(pending: Pending, finish: Box<dyn FnOnce(Result) -> T + Send>) -> Self {
        Self { pending, finish: Some(finish), sleeper: None, loans: PhantomData }
    }

    /// Waits for the region and its copies, and returns its result.
    ///
    /// # Panics
    /// If the region failed, unless it is `fallible`; or in a batch, if one of its calls did.
    pub fn wait(mut self) -> T {
        or_raise(batch::settle());
        self.conclude()
    }

    /// Whether the region's kernels have ended.
    pub fn is_finished(&self) -> bool {
        self.pending.work.has_ended()
    }

    fn conclude(&mut self) -> T {
        self.finish.take().expect("a task gives its result once")(self.pending.complete())
    }
}

impl<T, Loans> Future for Task<T, Loans> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<T> {
        let this = &mut *self;
        if !this.is_finished() {
            let sleeper = this.sleeper.get_or_insert_with(|| {
                let tickets = this.pending.work.tickets.clone();
                blocking::unblock(move || tickets.iter().for_each(|it| it.submission.sleep()))
            });
            ready!(Pin::new(sleeper).poll(context));
        }
        Poll::Ready(this.conclude())
    }
}

/// Keeps the borrows alive until the task is dropped, since that is when it copies back.
impl<T, Loans> Drop for Task<T, Loans> {
    fn drop(&mut self) {}
}

impl<T, Loans> std::fmt::Debug for Task<T, Loans> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Task").finish_non_exhaustive()
    }
}

/// Runs the body of a function that is both `fallible` and `nowait`.
pub fn fallible_task<T, Loans>(
    body: impl FnOnce() -> Task<Result<T>, Loans>,
) -> Task<Result<T>, Loans> {
    fallible(body).unwrap_or_else(|error| {
        let mut pending = Pending::default();
        pending.work.error = Some(error.clone());
        Task::new(pending, Box::new(|_| Err(error)))
    })
}
