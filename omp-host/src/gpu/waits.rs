//! The work that a launch must follow.

use std::sync::Arc;

use omp_device::abi::{Header, PRODUCERS};
use smallvec::SmallVec;

use super::context::Context;
use super::scratch::Scratch;
use super::streams::PooledEvent;
use super::submission::{Submission, Ticket};
use crate::base::error::{Error, ErrorKind, Result};
use crate::driver::interface::Stream;

/// Where a kernel can see that a producer has failed; see [`Header::tolerances`].
#[derive(Clone)]
pub(super) struct Watch {
    pub scratch: Arc<Scratch>,
    pub tolerance: u16,
}

/// What a launch must follow. It keeps that work's scratch as it is.
#[derive(Default)]
pub(crate) struct Waits {
    /// The number of the launch's queue, or 0. That queue's kernels are in order anyway.
    pub(super) queue: u64,
    /// The submission before the launch's, in that queue.
    pub(super) previous: Option<Arc<Submission>>,
    marks: SmallVec<[Arc<PooledEvent>; 2]>,
    /// The kernels of other queues that it needs to have succeeded, if they can fail.
    producers: SmallVec<[Ticket; 1]>,
    pub(super) watched: SmallVec<[Watch; 2]>,
}

impl Waits {
    /// None so far, for a launch in the `queue` with this number.
    pub fn in_queue(queue: u64) -> Self {
        Self { queue, ..Self::default() }
    }

    /// Whether the launch need follow only its own queue.
    pub fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }

    /// Takes on the wait for `ticket`, which is on the launch's GPU, or leaves it to the host.
    pub fn add(&mut self, ticket: &Ticket, produces: bool) -> bool {
        if self.queue != 0 && ticket.submission.queue == self.queue {
            return true;
        }
        let Some((end, watched)) = ticket.submission.precede(ticket.kernels.end) else {
            return false;
        };
        let is_known = self.producers.iter().any(|known| known.ends_with(ticket));
        if produces && !is_known && !watched.is_empty() {
            if !self.watch(watched) {
                return false;
            }
            self.producers.push(ticket.clone());
        }
        if !self.marks.iter().any(|known| Arc::ptr_eq(known, &end)) {
            self.marks.push(end);
        }
        true
    }

    /// The same for the `last` kernel of the launch's own queue.
    pub fn add_previous(&mut self, last: &Ticket) -> bool {
        let found = last.submission.precede(last.kernels.end);
        let is_taken = found.is_some_and(|(_, watched)| self.watch(watched));
        self.previous = is_taken.then(|| last.submission.clone());
        is_taken
    }

    fn watch(&mut self, watched: SmallVec<[Watch; 1]>) -> bool {
        let fits = self.watched.len() + watched.len() <= PRODUCERS;
        self.watched.extend(watched.into_iter().filter(|_| fits));
        fits
    }

    /// Waits for them on the host, and fails if a producer did.
    pub fn on_host(&self) -> Result {
        self.marks.iter().try_for_each(|mark| mark.wait())?;
        self.producers.iter().try_for_each(Ticket::wait).map_err(|error| error.as_poison())
    }

    /// `error`, or if it only says that a producer failed, that producer's failure.
    pub fn blame(&self, error: Error) -> Error {
        match error.kind() {
            ErrorKind::Poisoned => self.on_host().err().unwrap_or(error),
            _ => error,
        }
    }

    /// Makes the later work of `stream` wait.
    pub fn impose(&mut self, context: &Context, stream: Stream) -> Result {
        self.marks
            .drain(..)
            .try_for_each(|mark| context.check(context.driver.follow(stream, mark.event)))
    }

    /// Tells the kernel with this `header` where to look for failures.
    pub fn inform(&self, header: &mut Header) {
        for (at, Watch { scratch, tolerance }) in self.watched.iter().enumerate() {
            (header.producers[at], header.tolerances[at]) = (scratch.control(), *tolerance);
        }
    }
}
