//! The kernels that one call has started.

use smallvec::SmallVec;

use crate::base::error::{Error, Result};
use crate::gpu::submission::Ticket;

/// The kernels of one call, in order, and the failure that kept the next from starting.
#[derive(Default)]
pub(crate) struct Work {
    pub tickets: SmallVec<[Ticket; 1]>,
    pub error: Option<Error>,
}

impl Work {
    /// Adds the call's next kernel.
    pub fn add(&mut self, ticket: &Ticket) {
        match self.tickets.last_mut() {
            Some(last) if std::sync::Arc::ptr_eq(&last.submission, &ticket.submission) => {
                last.kernels.end = ticket.kernels.end;
            }
            _ => self.tickets.push(ticket.clone()),
        }
    }

    /// The first failure, once all kernels have ended.
    pub fn wait(&self) -> Result {
        let outcomes = self.tickets.iter().map(Ticket::wait);
        outcomes.fold(Ok(()), Result::and).and(self.error.clone().map_or(Ok(()), Err))
    }

    /// Whether [`Self::wait`] would return at once.
    pub fn has_ended(&self) -> bool {
        self.tickets.iter().all(|ticket| ticket.submission.has_ended())
    }
}
