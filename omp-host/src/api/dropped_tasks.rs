//! Tasks that were dropped: their failures go to `taskwait`, or else to stderr at exit.

use std::sync::OnceLock;
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::backend::work::Work;
use crate::base::error::Error;
use crate::base::fork::Origin;
use crate::base::unwind::{or_raise, raise};
use crate::queue::batch;

/// How long an exiting process waits to learn how its tasks end.
const EXIT_PATIENCE: Duration = Duration::from_secs(5);

struct Orphans {
    running: Vec<(ThreadId, Work)>,
    /// How many were left of those when they were last sorted out.
    left: usize,
    /// Each thread's first failure, and how many it has had.
    failed: Vec<(ThreadId, Error, usize)>,
}

static ORPHANS: Mutex<Orphans> =
    Mutex::new(Orphans { running: Vec::new(), left: 0, failed: Vec::new() });

/// The process that reports them when it exits.
static REPORTER: OnceLock<Origin> = OnceLock::new();

impl Orphans {
    /// Moves the work that `ended` accepts to `failed`, or forgets it.
    fn sort_out(&mut self, ended: impl Fn(&Work) -> bool) {
        for (thread, work) in self.running.extract_if(.., |(_, work)| ended(work)) {
            let Err(error) = work.wait() else { continue };
            match self.failed.iter_mut().find(|(owner, ..)| *owner == thread) {
                Some((_, _, count)) => *count += 1,
                None => self.failed.push((thread, error, 1)),
            }
        }
        self.left = self.running.len();
    }
}

pub(crate) fn adopt(work: Work) {
    if work.tickets.is_empty() && work.error.is_none() {
        return;
    }
    REPORTER.get_or_init(|| {
        // SAFETY: the handler is a plain function. It comes after the driver's, so it runs before.
        unsafe { libc::atexit(report_at_exit) };
        Origin::here()
    });
    let mut orphans = ORPHANS.lock();
    orphans.running.push((thread::current().id(), work));
    // Thousands may be running, so not every task can look at all of them.
    if orphans.running.len() > 2 * orphans.left {
        orphans.sort_out(|work| work.tickets.iter().all(|it| it.submission.is_concluded()));
    }
}

/// Waits for the tasks that this thread has dropped.
///
/// # Panics
/// With the first of their failures.
#[track_caller]
pub fn taskwait() {
    or_raise(batch::settle());
    let thread = thread::current().id();
    let (running, failed) = {
        let mut orphans = ORPHANS.lock();
        let running: Vec<_> = orphans.running.extract_if(.., |(id, _)| *id == thread).collect();
        (running, orphans.failed.extract_if(.., |(id, ..)| *id == thread).next())
    };
    let later: Vec<Error> = running.iter().filter_map(|(_, work)| work.wait().err()).collect();
    let count = later.len() + failed.as_ref().map_or(0, |(.., count)| *count);
    if let Some(first) = failed.map(|(_, error, _)| error).or(later.into_iter().next()) {
        raise(summary(first, count));
    }
}

fn summary(first: Error, count: usize) -> Error {
    match count {
        1 => first,
        _ => Error::new(first.kind().clone(), format!("{first} ({count} tasks failed in all)")),
    }
}

extern "C" fn report_at_exit() {
    if REPORTER.get().is_some_and(|origin| origin.is_inherited()) {
        return;
    }
    let deadline = Instant::now() + EXIT_PATIENCE;
    let Some(mut orphans) = ORPHANS.try_lock_until(deadline) else { return };
    orphans.sort_out(Work::has_ended);
    while !orphans.running.is_empty() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(1));
        orphans.sort_out(Work::has_ended);
    }
    for (_, error, count) in orphans.failed.drain(..) {
        eprintln!("omp: a task that nothing waited for failed: {}", summary(error, count));
    }
    if !orphans.running.is_empty() {
        eprintln!("omp: exiting while {} dropped tasks still run", orphans.running.len());
    }
}
