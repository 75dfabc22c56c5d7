//! A GPU's submissions that may still be running.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::submission::Submission;

/// With this many running, a new one waits for the oldest. That bounds every pool.
const MOST_SUBMISSIONS: usize = 256;

/// The submissions, the oldest first.
#[derive(Default)]
pub(crate) struct InFlight(Mutex<VecDeque<Arc<Submission>>>);

impl InFlight {
    pub(super) fn add(&self, submission: Arc<Submission>) {
        self.0.lock().push_back(submission);
    }

    /// Gives back what the oldest submissions hold if they have ended, and leaves room for another.
    pub fn throttle(&self) {
        loop {
            let (oldest, is_full) = {
                let mut all = self.0.lock();
                while all.pop_front_if(|submission| submission.is_concluded()).is_some() {}
                // Asking about an open one would close it.
                let closed =
                    all.iter().find(|it| !it.is_concluded() && it.length_if_open().is_none());
                (closed.cloned(), all.len() >= MOST_SUBMISSIONS)
            };
            match oldest {
                Some(oldest) if oldest.has_ended() => {}
                _ if is_full => {
                    self.reap_all();
                    let oldest = self.0.lock().iter().nth_back(MOST_SUBMISSIONS - 1).cloned();
                    oldest.inspect(|oldest| _ = oldest.wait());
                }
                _ => return,
            }
        }
    }

    /// Gives back what every submission that has ended holds.
    pub fn reap_all(&self) {
        let all = self.0.lock().clone();
        all.iter().for_each(|submission| _ = submission.has_ended());
        self.0.lock().retain(|submission| !submission.is_concluded());
    }

    pub fn wait_for_all(&self) {
        let all = self.0.lock().clone();
        all.iter().for_each(|submission| submission.sleep());
    }
}
