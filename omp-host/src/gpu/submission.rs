//! Work that the host has not waited for, and the order among such work.

use std::alloc::Layout;
use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use omp_device::abi::{PRODUCERS, Site};
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::context::Context;
use super::memory::Block;
use super::scratch::Scratch;
use super::streams::{PooledEvent, PooledStream, StreamPool};
use crate::base::bytes::Blob;
use crate::base::error::{Error, ErrorKind, Result};
use crate::driver::interface::{EventKind, Stream};

/// With this many running, a launch waits for the oldest. That bounds every pool.
const MOST_SUBMISSIONS: usize = 256;

/// Waking from sleep takes tens of microseconds, which shows beside anything shorter than this.
const SPIN: Duration = Duration::from_millis(4);

/// A kernel, or other CUDA code, that may still be running.
pub(crate) struct Submission {
    /// The number of its GPU.
    pub gpu: usize,
    running: Mutex<Option<Running>>,
    outcome: OnceLock<Result<Blob>>,
}

/// What a submission keeps alive until it has ended.
struct Running {
    end: Arc<PooledEvent>,
    kernel: Option<Launched>,
    waits: Waits,
    _blocks: Blocks,
    _stream: Arc<PooledStream>,
}

pub(crate) type Blocks = SmallVec<[Arc<Block>; 4]>;

/// How to read a kernel's outcome.
pub(crate) struct Launched {
    pub scratch: Arc<Scratch>,
    pub site: &'static Site,
    pub state: Layout,
    pub counted: bool,
}

/// The submissions that a new one must follow.
#[derive(Default)]
pub(crate) struct Waits {
    marks: SmallVec<[Arc<PooledEvent>; 2]>,
    /// Those whose output it uses.
    producers: SmallVec<[Arc<Submission>; 2]>,
    /// Their scratch, in which a kernel can see that they failed.
    pub watched: SmallVec<[Arc<Scratch>; PRODUCERS]>,
}

impl Waits {
    /// Takes on the wait for `submission`, or leaves it to the host.
    pub fn add(&mut self, submission: &Arc<Submission>, produces: bool) -> bool {
        let Some(running) = &*submission.running.lock() else { return false };
        if produces && !self.producers.iter().any(|known| Arc::ptr_eq(known, submission)) {
            // Other CUDA code has no scratch, and fails only if its own producers do.
            let scratch = match &running.kernel {
                Some(kernel) => std::slice::from_ref(&kernel.scratch),
                None => &running.waits.watched,
            };
            if self.watched.len() + scratch.len() > PRODUCERS {
                return false;
            }
            self.watched.extend(scratch.iter().cloned());
            self.producers.push(submission.clone());
        }
        if !self.marks.iter().any(|known| Arc::ptr_eq(known, &running.end)) {
            self.marks.push(running.end.clone());
        }
        true
    }

    /// Waits for them on the host, and fails if a producer did.
    pub fn on_host(&self) -> Result {
        for mark in &self.marks {
            mark.wait()?;
        }
        self.producers.iter().try_for_each(|submission| {
            submission.wait().map(drop).map_err(|error| error.as_poison())
        })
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
}

impl Submission {
    /// The kernel's results or its failure, if the host has seen it end.
    pub fn outcome(&self) -> Option<Result<&Blob>> {
        self.outcome.get().map(|outcome| outcome.as_ref().map_err(Clone::clone))
    }

    fn end(&self) -> Option<Arc<PooledEvent>> {
        self.running.lock().as_ref().map(|running| running.end.clone())
    }

    /// Asks the driver whether it has ended.
    pub fn has_ended(&self) -> bool {
        let Some(end) = self.end() else { return true };
        match end.has_happened() {
            Ok(false) => return false,
            ended => self.conclude(ended.map(drop)),
        }
        true
    }

    /// Blocks until it has ended, without spinning.
    pub fn sleep(&self) {
        if let Some(end) = self.end() {
            self.conclude(end.wait());
        }
    }

    pub fn wait(&self) -> Result<&Blob> {
        let began = Instant::now();
        while !self.has_ended() {
            if began.elapsed() < SPIN { std::thread::yield_now() } else { self.sleep() }
        }
        self.outcome().expect("a submission that has ended has an outcome")
    }

    fn conclude(&self, ended: Result) {
        let mut slot = self.running.lock();
        let Some(running) = slot.take() else { return };
        let own = ended.and_then(|()| match &running.kernel {
            // SAFETY: the launch has ended, only this call has taken it, and its results have
            // this layout.
            Some(Launched { scratch, site, state, counted }) => unsafe {
                Ok(Blob::copy_of(scratch.conclude(site, *counted)?, *state))
            },
            None => Ok(Blob::new(Layout::new::<()>(), false)),
        });
        let _ = self.outcome.set(match running.kernel {
            Some(_) => own.map_err(|error| running.waits.blame(error)),
            None => running.waits.on_host().and(own),
        });
    }
}

/// A GPU's submissions that may still be running.
pub(crate) struct Submissions {
    streams: &'static StreamPool,
    /// The oldest first.
    running: Mutex<VecDeque<Arc<Submission>>>,
}

impl Submissions {
    pub fn new(streams: &'static StreamPool) -> Self {
        Self { streams, running: Mutex::default() }
    }

    /// The submission of all that has been put on `stream`.
    pub fn submit(
        &self,
        stream: Arc<PooledStream>,
        kernel: Option<Launched>,
        waits: Waits,
        blocks: Blocks,
    ) -> Result<Arc<Submission>> {
        let end = self.streams.mark(stream.stream, EventKind::Slept).inspect_err(|_| {
            // The work must end before what it uses is given back.
            let _ = self.streams.context.driver.finish(stream.stream);
        })?;
        let running = Running { end: end.into(), kernel, waits, _blocks: blocks, _stream: stream };
        let running = Mutex::new(Some(running));
        let submission = Arc::new(Submission {
            gpu: self.streams.context.number,
            running,
            outcome: OnceLock::new(),
        });
        self.running.lock().push_back(submission.clone());
        Ok(submission)
    }

    /// Gives back what the oldest submissions hold if they have ended, and leaves room for another.
    pub fn throttle(&self) {
        loop {
            let (oldest, full) = {
                let mut submissions = self.running.lock();
                while submissions
                    .pop_front_if(|submission| submission.outcome.get().is_some())
                    .is_some()
                {}
                (submissions.front().cloned(), submissions.len() >= MOST_SUBMISSIONS)
            };
            match oldest {
                Some(oldest) if oldest.has_ended() => {}
                Some(oldest) if full => {
                    self.reap_all();
                    if self.running.lock().len() >= MOST_SUBMISSIONS {
                        let _ = oldest.wait();
                    }
                }
                _ => return,
            }
        }
    }

    /// Gives back what every submission that has ended holds.
    pub fn reap_all(&self) {
        let submissions = self.running.lock().clone();
        submissions.iter().for_each(|submission| _ = submission.has_ended());
        self.running.lock().retain(|submission| submission.outcome.get().is_none());
    }

    pub fn wait_for_all(&self) {
        let submissions = self.running.lock().clone();
        submissions.iter().for_each(|submission| submission.sleep());
    }
}
