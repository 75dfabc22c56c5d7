//! The kernels that one call has started.

use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::gpu::submission::Submission;

/// The kernels of one call, in order, and the failure that kept the next from starting.
#[derive(Default)]
pub(crate) struct Work {
    pub submissions: Vec<Arc<Submission>>,
    pub error: Option<Error>,
}

impl Work {
    /// The first failure, once all kernels have ended.
    pub fn wait(&self) -> Result {
        let outcomes = self.submissions.iter().map(|submission| submission.wait().map(drop));
        outcomes.fold(Ok(()), Result::and).and(self.error.clone().map_or(Ok(()), Err))
    }

    /// Whether [`Self::wait`] would return at once.
    pub fn has_ended(&self) -> bool {
        self.submissions.iter().all(|submission| submission.has_ended())
    }
}
