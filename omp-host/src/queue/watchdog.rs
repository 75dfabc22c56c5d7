//! A thread that closes the submissions to which nothing has been added for a millisecond. So
//! launches that were held start even if their thread has turned to something else.

use std::sync::{Arc, LazyLock, Weak};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::gpu::submission::Submission;

const TICK: Duration = Duration::from_millis(1);

/// It sleeps after so many ticks with nothing to watch. Waking it would slow a short rush.
const PATIENCE: usize = 100;

/// The submissions that it has yet to hear of.
static NEW: Mutex<Vec<Weak<Submission>>> = Mutex::new(Vec::new());
static ARRIVED: Condvar = Condvar::new();

/// Has `submission` watched, unless the thread cannot start.
pub(super) fn watch(submission: &Arc<Submission>) -> bool {
    static RUNS: LazyLock<bool> =
        LazyLock::new(|| std::thread::Builder::new().name("omp-queues".into()).spawn(run).is_ok());
    if *RUNS {
        NEW.lock().push(Arc::downgrade(submission));
        ARRIVED.notify_one();
    }
    *RUNS
}

fn run() {
    // Each with its length at the last tick.
    let (mut watched, mut idle) = (Vec::<(Weak<Submission>, usize)>::new(), 0);
    loop {
        std::thread::sleep(TICK);
        let mut new = NEW.lock();
        idle = if watched.is_empty() && new.is_empty() { idle + 1 } else { 0 };
        ARRIVED.wait_while(&mut new, |new| idle > PATIENCE && new.is_empty());
        watched.extend(new.drain(..).map(|submission| (submission, 0)));
        drop(new);
        watched.retain_mut(|(submission, before)| {
            let Some(submission) = submission.upgrade() else { return false };
            let Some(length) = submission.length_if_open() else { return false };
            let is_stale = std::mem::replace(before, length) == length && length > 0;
            if is_stale {
                submission.close();
            }
            !is_stale
        });
    }
}
