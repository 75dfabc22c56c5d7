//! The threads that run loops on the host.

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::base::fork::Origin;
use crate::base::settings::settings;

/// The pool that OMP_NUM_THREADS sizes, unless rayon's own or the caller's will do. A forked child
/// has none of its parent's threads, so it gets a new one.
fn own_pool() -> Option<&'static ThreadPool> {
    static POOL: Mutex<Option<(Origin, Option<&ThreadPool>)>> = Mutex::new(None);
    if rayon::current_thread_index().is_some() {
        return None;
    }
    let start = |threads: u64| {
        let pool = ThreadPoolBuilder::new().num_threads(threads as usize).build();
        &*Box::leak(Box::new(pool.expect("cannot start the host's threads")))
    };
    let (mut known, asked) = (POOL.lock(), settings().ok()?.host_threads);
    let pool = match *known {
        Some((origin, pool)) if !origin.is_inherited() => return pool,
        Some(_) => Some(start(asked.unwrap_or(0))),
        None => asked.map(start),
    };
    *known = Some((Origin::here(), pool));
    pool
}

/// Runs `work`, whose parallel iterators then use the right threads.
pub(crate) fn install<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    match own_pool() {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// How many threads those are.
pub(crate) fn size() -> u64 {
    own_pool().map_or_else(rayon::current_num_threads, ThreadPool::current_num_threads) as u64
}
