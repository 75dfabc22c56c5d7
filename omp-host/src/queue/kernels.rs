//! Kernels that run in order, until one fails.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use omp_device::abi::{MAX_PARAMETER_BYTES, Site};

use super::rhythm::Rhythm;
use super::watchdog;
use crate::base::erased_kernel::ErasedKernel;
use crate::base::error::Result;
use crate::driver::interface::{Function, Geometry};
use crate::gpu::Gpu;
use crate::gpu::memory::Block;
use crate::gpu::scratch::Scratch;
use crate::gpu::streams::PooledStream;
use crate::gpu::submission::{Blocks, Kernels, Launched, Submission, Ticket, Timing};
use crate::gpu::timeline;
use crate::gpu::waits::Waits;
use crate::record::profile;

/// A submission is closed at about this many kernels, and at most two such run. That bounds what a
/// long loop holds.
const MOST_KERNELS: u32 = 4096;

/// The driver has this much stack for each thread, so such a kernel's launch allocates nothing.
const READY_STACK_BYTES: usize = 1024;

/// A launch whose kernel is filled, but for its scratch and its producers.
pub(crate) struct Entry<'a> {
    pub function: &'a Function,
    pub geometry: Geometry,
    pub kernel: ErasedKernel,
    pub is_counted: bool,
    /// Whether more launches are likely to follow it at once.
    pub has_followers: bool,
    /// What it must follow, from [`Queue::waits`].
    pub waits: Waits,
    pub blocks: Blocks,
}

impl Entry<'_> {
    /// Whether it needs nothing of its own, so that it can follow others in their submission.
    fn can_join(&self) -> bool {
        let Function { prints, stack, local_bytes, .. } = *self.function;
        self.waits.is_empty()
            && !prints
            && stack.margin == 0
            && local_bytes <= READY_STACK_BYTES
            && self.kernel.vtable.layout.size() <= MAX_PARAMETER_BYTES
    }

    /// Whether its scratch is then fit for another kernel. A timed one is always alone.
    fn leaves_scratch_clean(&self) -> bool {
        !self.is_counted
            && !self.function.prints
            && self.kernel.vtable.state.size() == 0
            && !timeline::is_on()
    }
}

/// The last kernel of a queue.
struct Tail {
    ticket: Ticket,
    site: &'static Site,
    /// Whether another may join its submission.
    takes_more: bool,
    is_watched: bool,
}

/// The kernels of one region, of one batch, or of a chain of tasks.
pub(crate) struct Queue {
    pub gpu: &'static Gpu,
    number: u64,
    /// Its submissions hold it, so it goes back once they have all ended.
    stream: Weak<PooledStream>,
    tail: Option<Tail>,
    /// The last submission that was closed for its length.
    full: Option<Arc<Submission>>,
    rhythm: Rhythm,
}

impl Queue {
    pub fn new(gpu: &'static Gpu) -> Self {
        static QUEUES: AtomicU64 = AtomicU64::new(1);
        let (number, rhythm) = (QUEUES.fetch_add(1, Relaxed), Rhythm::default());
        Self { gpu, number, stream: Weak::new(), tail: None, full: None, rhythm }
    }

    /// What the next launch must follow, so far.
    pub fn waits(&self) -> Waits {
        Waits::in_queue(self.number)
    }

    /// Its last kernel, unless [`Self::finish`] has seen that succeed.
    pub fn last(&self) -> Option<&Ticket> {
        self.tail.as_ref().map(|tail| &tail.ticket)
    }

    /// Adds a launch. If that begins a submission, `start` is to put it on the stream, and to give
    /// what it then holds. After a failure, the error is a poison.
    ///
    /// # Safety
    /// Nothing else uses the kernel, and the entry's blocks hold its arrays.
    pub unsafe fn push(
        &mut self,
        entry: Entry<'_>,
        start: impl FnOnce(&mut Waits, &PooledStream) -> Result<(Scratch, Option<Block>)>,
    ) -> Result<Ticket> {
        let (site, results) = (entry.kernel.vtable.site, entry.kernel.vtable.state);
        let (is_counted, can_fail) = (entry.is_counted, !entry.function.is_infallible);
        let launched = Launched { site, results, is_counted, can_fail };
        let is_full = self.last().is_some_and(|last| last.kernels.end >= MOST_KERNELS)
            && self.rhythm.is_between_windows();
        let timing = self.rhythm.next(entry.function.handle);
        let takes_more = entry.leaves_scratch_clean();

        let open =
            self.tail.as_mut().filter(|tail| tail.takes_more && !is_full && entry.can_join());
        let joined =
            open.and_then(|Tail { ticket: Ticket { submission, .. }, is_watched, .. }| {
                *is_watched = *is_watched || timing != Timing::Now && watchdog::watch(submission);
                let timing = if *is_watched { timing } else { Timing::Now };
                let call = (entry.function, entry.geometry, entry.kernel);
                // SAFETY: the kernel can join, and the one before it has left its scratch clean.
                unsafe { submission.append(call, launched, &entry.blocks, timing) }
            });
        let tail = match (joined, &mut self.tail) {
            (Some(number), Some(tail)) => {
                tail.ticket.kernels = number.map(|number| number..number + 1)?;
                (tail.site, tail.takes_more) = (site, takes_more);
                tail
            }
            _ => {
                let takes_more = takes_more && (entry.has_followers || self.rhythm.is_rushing());
                let submission = self.open(entry, launched, takes_more, is_full, start)?;
                let ticket = Ticket { submission, kernels: 0..1 };
                self.tail.insert(Tail { ticket, site, takes_more, is_watched: false })
            }
        };
        self.rhythm.rest();
        Ok(tail.ticket.clone())
    }

    /// Closes the last submission, and begins another with `entry`.
    fn open(
        &mut self,
        Entry { mut waits, mut blocks, .. }: Entry<'_>,
        launched: Launched,
        takes_more: bool,
        was_full: bool,
        start: impl FnOnce(&mut Waits, &PooledStream) -> Result<(Scratch, Option<Block>)>,
    ) -> Result<Arc<Submission>> {
        let (gpu, stream) = (self.gpu, self.stream.upgrade());
        if let Some(Tail { ticket, .. }) = &self.tail {
            if !waits.add_previous(ticket) {
                ticket.wait().map_err(|error| error.as_poison())?;
            }
            if was_full && let Some(earlier) = self.full.replace(ticket.submission.clone()) {
                // A failure of that will stop this one too.
                let _ = earlier.wait();
            }
        }
        gpu.in_flight.throttle();
        let stream = stream.map_or_else(|| gpu.streams.lease().map(Arc::new), Ok)?;
        self.stream = Arc::downgrade(&stream);
        let (scratch, parameter) = start(&mut waits, &stream)?;
        blocks.extend(parameter.map(Arc::new));
        let spare = takes_more.then(|| gpu.scratch(stream.stream, false).ok()).flatten();
        let kernels = Kernels::new(launched, scratch, spare);
        Ok(Submission::new(gpu, stream, Some(kernels), waits, blocks))
    }

    /// Notes that no launch may come for long. Unless they have come in a rush, the last submission
    /// is closed, so that a wait for it is not also one for what comes later.
    pub fn pause(&mut self) {
        if let Some(Tail { ticket: Ticket { submission, .. }, takes_more, is_watched, .. }) =
            &mut self.tail
        {
            *is_watched = *takes_more
                && self.rhythm.is_rushing()
                && (*is_watched || watchdog::watch(submission));
            if !*is_watched {
                submission.close();
            }
        }
    }

    /// Waits for its kernels. After a failure, it takes no more.
    pub fn finish(&mut self) -> Result {
        if let Some(Tail { ticket, site, .. }) = &self.tail {
            profile::awaited(site);
            ticket.submission.finish()?;
            (self.tail, self.full, self.rhythm) = Default::default();
        }
        Ok(())
    }
}
