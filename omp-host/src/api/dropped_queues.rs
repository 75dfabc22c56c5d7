//! Lets a task go on in the queue of a dropped one, which makes its launch as cheap as a batch's.
//!
//! It does so only if it uses what that task's last kernel writes. Then it would have had to wait for
//! that kernel anyway, and would have been stopped by any failure in the queue.

use std::cell::RefCell;

use crate::backend::launch::Launch;
use crate::gpu::Gpu;
use crate::queue::kernels::Queue;

/// How many chains a thread can interleave.
const MOST_CHAINS: usize = 8;

thread_local! {
    /// The queues of the tasks that the thread has dropped, the latest last.
    #[expect(clippy::vec_box, reason = "a queue is large, and moves for each task")]
    static CHAINS: RefCell<Vec<Box<Queue>>> = const { RefCell::new(Vec::new()) };
}

/// Keeps the `queue` of a task that has been dropped.
pub(super) fn keep(queue: Box<Queue>) {
    let _ = CHAINS.try_with(|chains| {
        let mut chains = chains.borrow_mut();
        if chains.len() == MOST_CHAINS {
            chains.remove(0);
        }
        chains.push(queue);
    });
}

/// The queue that `launch` continues on `gpu`, if there is one.
pub(super) fn take(gpu: &Gpu, launch: &Launch<'_>) -> Option<Box<Queue>> {
    let is_continued = |queue: &Queue| {
        let last = queue.last().filter(|last| !last.submission.is_concluded());
        let mut buffers = launch.arrays().filter(|(.., array)| array.is_stored());
        std::ptr::eq(queue.gpu, gpu)
            && last.is_some_and(|last| {
                buffers.any(|(.., array)| array.storage().is_written_by(last, array.extent()))
            })
    };
    let take = |chains: &RefCell<Vec<Box<Queue>>>| {
        let mut chains = chains.borrow_mut();
        let at = chains.iter().rposition(|queue| is_continued(queue))?;
        Some(chains.remove(at))
    };
    CHAINS.try_with(take).ok().flatten()
}
