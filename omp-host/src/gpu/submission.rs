//! Work on one stream that the host has not waited for.
//!
//! An event for each kernel would cost as much as its launch. So a submission is a run of kernels
//! with one event at its end. It stays *open* for more until something has to wait for it.
//!
//! If one kernel fails, the later ones must not run. So they take turns with two scratches, and each
//! looks at the other's fault on entry. One that is skipped leaves a fault one higher, and the last
//! fault tells which kernel failed. Kernels look only once one before them could have failed.

use std::alloc::Layout;
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use omp_device::abi::Site;
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::Gpu;
use super::memory::Block;
use super::scratch::Scratch;
use super::streams::{PooledEvent, PooledStream};
use super::waits::{Waits, Watch};
use crate::base::bytes::Blob;
use crate::base::erased_kernel::ErasedKernel;
use crate::base::error::{Error, Result};
use crate::driver::interface::{Call, EventKind, Function, Geometry};

/// Waking from sleep takes tens of microseconds, which shows beside anything shorter than this.
const SPIN: Duration = Duration::from_millis(4);

/// A block is held again unless it is among so many of the latest.
const RECENT_BLOCKS: usize = 32;

pub(crate) type Blocks = SmallVec<[Arc<Block>; 4]>;

/// Kernels, or other CUDA code, that may still be running.
pub(crate) struct Submission {
    pub gpu: &'static Gpu,
    /// The number of the queue that it belongs to, or 0.
    pub queue: u64,
    running: Mutex<Option<Running>>,
    /// The last kernel's results.
    ending: OnceLock<std::result::Result<Blob, Failed>>,
}

struct Failed {
    /// The first kernel that did not end well; `None` if that was in an earlier submission.
    kernel: Option<u32>,
    error: Error,
}

/// What a submission keeps alive until it has ended.
struct Running {
    /// `None` while it is open.
    end: Option<Result<Arc<PooledEvent>>>,
    kernels: Option<Kernels>,
    waits: Waits,
    blocks: Blocks,
    stream: Arc<PooledStream>,
}

/// A kernel, as far as it takes to read its outcome.
#[derive(Clone, Copy)]
pub(crate) struct Launched {
    pub site: &'static Site,
    pub results: Layout,
    /// Whether it takes its iterations from the scratch's counter.
    pub is_counted: bool,
    pub can_fail: bool,
}

/// A submission's kernels.
pub(crate) struct Kernels {
    /// It has two, if there are to be more kernels than one.
    scratch: SmallVec<[Arc<Scratch>; 2]>,
    sites: SmallVec<[&'static Site; 2]>,
    /// The last. It can fail if any before it can.
    last: Launched,
    /// The last few, if the driver has not got them yet.
    held: Vec<Call>,
    /// Why the driver would not take the held ones.
    refusal: Option<Error>,
}

/// When the driver gets a kernel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Timing {
    Now,
    /// With the next ones.
    Later,
    /// Now, as the last of those that are held.
    WithTheHeld,
}

impl Kernels {
    /// The `first`, which has been started with `scratch`. Others can follow if there is a `spare`.
    pub fn new(first: Launched, scratch: Scratch, spare: Option<Scratch>) -> Self {
        let scratch = std::iter::once(scratch).chain(spare).map(Arc::new).collect();
        let sites = SmallVec::from_elem(first.site, 1);
        Self { scratch, sites, last: first, held: Vec::new(), refusal: None }
    }

    /// Gives the held ones to the driver. Those that it refuses no longer count.
    fn release(&mut self, gpu: &'static Gpu, stream: &PooledStream) {
        // SAFETY: the submission keeps what its kernels name until the stream is past them.
        if let Err((started, error)) = unsafe { gpu.graphs.launch(&self.held, stream.stream) } {
            self.sites.truncate(self.sites.len() - (self.held.len() - started));
            self.refusal = Some(error);
        }
        self.held.clear();
    }

    /// # Safety
    /// They have ended, and this is called once.
    unsafe fn conclude(&self) -> std::result::Result<Blob, Failed> {
        let count = self.sites.len();
        // SAFETY: nothing uses the scratch any more, and it has the last kernel's results.
        unsafe {
            let unfinished = self.scratch.iter().map(|scratch| scratch.take_unfinished());
            let kernel = count.saturating_sub(unfinished.fold(1, u32::max) as usize);
            if let Some(other) = self.scratch.get(1 - kernel % 2) {
                let _ = other.conclude(self.sites[kernel], self.last.is_counted);
            }
            let own = self.scratch[kernel % 2].conclude(self.sites[kernel], self.last.is_counted);
            match (own, self.refusal.clone()) {
                (Err(error), _) => Err(Failed { kernel: Some(kernel as u32), error }),
                (_, Some(error)) => Err(Failed { kernel: Some(count as u32), error }),
                (Ok(results), None) => Ok(Blob::copy_of(results, self.last.results)),
            }
        }
    }
}

impl Running {
    fn release(&mut self, gpu: &'static Gpu) {
        if let Some(kernels) = self.kernels.as_mut().filter(|kernels| !kernels.held.is_empty()) {
            kernels.release(gpu, &self.stream);
        }
    }

    /// Its end, after which it takes no more kernels.
    fn close(&mut self, gpu: &'static Gpu) -> Result<Arc<PooledEvent>> {
        self.release(gpu);
        let stream = self.stream.stream;
        let mark = || {
            // Without an event, the work must end now, before what it uses is given back.
            let end = gpu.streams.mark(stream, EventKind::Slept);
            end.map(Arc::new).inspect_err(|_| _ = gpu.context.driver.finish(stream))
        };
        self.end.get_or_insert_with(mark).clone()
    }
}

impl Submission {
    /// The open submission of what has been put on `stream` after `waits`, and uses `blocks`.
    pub fn new(
        gpu: &'static Gpu,
        stream: Arc<PooledStream>,
        mut kernels: Option<Kernels>,
        waits: Waits,
        blocks: Blocks,
    ) -> Arc<Self> {
        if let Some(kernels) = &mut kernels {
            kernels.last.can_fail |= !waits.watched.is_empty();
        }
        let queue = waits.queue;
        let running = Mutex::new(Some(Running { end: None, kernels, waits, blocks, stream }));
        let submission = Arc::new(Self { gpu, queue, running, ending: OnceLock::new() });
        gpu.in_flight.add(submission.clone());
        submission
    }

    /// Adds a kernel that uses `blocks`, and gives its number; or `None`, if no more can be added.
    ///
    /// # Safety
    /// The kernel is filled but for its scratch and its producers, fits in the parameters, and
    /// need wait for nothing else. The one before it has no results and no counter, and does not print.
    pub unsafe fn append(
        &self,
        (function, geometry, kernel): (&Function, Geometry, ErasedKernel),
        launched: Launched,
        blocks: &Blocks,
        timing: Timing,
    ) -> Option<Result<u32>> {
        let mut running = self.running.lock();
        let running = running.as_mut().filter(|running| running.end.is_none())?;
        if timing == Timing::Now {
            running.release(self.gpu);
        }
        let kernels = running.kernels.as_mut().filter(|kernels| kernels.refusal.is_none())?;
        let number = kernels.sites.len();
        let [own, previous] = [number, number + 1].map(|turn| kernels.scratch.get(turn % 2));
        // SAFETY: nothing else uses the kernel, and the submission keeps what it names.
        unsafe {
            let header = &mut *kernel.header();
            header.control = own?.control();
            if kernels.last.can_fail {
                header.producers[0] = previous?.control();
            }
            if timing == Timing::Now {
                let (context, stream) = (self.gpu.context, running.stream.stream);
                let started = context.driver.launch(function, (kernel, None), geometry, stream);
                if let Err(error) = context.check(started) {
                    return Some(Err(error));
                }
            } else {
                kernels.held.push(Call::new(*function, geometry, kernel));
            }
        }
        kernels.sites.push(launched.site);
        kernels.last = Launched { can_fail: kernels.last.can_fail | launched.can_fail, ..launched };
        for block in blocks {
            let mut recent = running.blocks.iter().rev().take(RECENT_BLOCKS);
            if !recent.any(|known| Arc::ptr_eq(known, block)) {
                running.blocks.push(block.clone());
            }
        }
        if timing == Timing::WithTheHeld {
            running.release(self.gpu);
        }
        Some(Ok(number as u32))
    }

    /// Closes it, and gives its end unless the host has seen that.
    pub fn close(&self) -> Option<Result<Arc<PooledEvent>>> {
        self.running.lock().as_mut().map(|running| running.close(self.gpu))
    }

    /// How many kernels it has, if it is open. One that is in use just now has any number.
    pub fn length_if_open(&self) -> Option<usize> {
        let Some(running) = self.running.try_lock() else { return Some(0) };
        let open = running.as_ref().filter(|running| running.end.is_none())?;
        Some(open.kernels.as_ref()?.sites.len())
    }

    /// Closes it, and gives its end and where to see whether one of its first `count` kernels has
    /// failed; or `None`, if only the host can tell.
    pub(super) fn precede(&self, count: u32) -> Option<(Arc<PooledEvent>, SmallVec<[Watch; 1]>)> {
        let mut running = self.running.lock();
        let running = running.as_mut()?;
        let end = running.close(self.gpu).ok()?;
        let watched = match &running.kernels {
            // Other CUDA code has no scratch, and fails only if its own producers do.
            None => running.waits.watched.iter().cloned().collect(),
            Some(Kernels { refusal: Some(_), .. }) => return None,
            Some(Kernels { scratch, sites, last, .. }) => {
                let tolerance = (sites.len() as u32 - count).try_into().ok()?;
                let scratch = &scratch[(sites.len() - 1) % 2];
                last.can_fail
                    .then(|| Watch { scratch: scratch.clone(), tolerance })
                    .into_iter()
                    .collect()
            }
        };
        Some((end, watched))
    }

    /// Whether the host has seen it end.
    pub fn is_concluded(&self) -> bool {
        self.ending.get().is_some()
    }

    /// Asks the driver whether it has ended.
    pub fn has_ended(&self) -> bool {
        match self.close().map(|end| end?.has_happened()) {
            Some(Ok(false)) => return false,
            Some(ended) => self.conclude(ended.map(drop)),
            None => {}
        }
        true
    }

    /// Blocks until it has ended, without spinning.
    pub fn sleep(&self) {
        if let Some(end) = self.close() {
            self.conclude(end.and_then(|end| end.wait()));
        }
    }

    /// Waits for it, and gives its last kernel's results, or the first failure of its queue.
    pub fn wait(&self) -> Result<&Blob> {
        self.ending().as_ref().map_err(|failed| failed.error.clone())
    }

    /// The same for the thread that adds its kernels, which needs no event.
    pub fn finish(&self) -> Result<&Blob> {
        let stream = self.running.lock().as_mut().filter(|it| it.end.is_none()).map(|open| {
            open.release(self.gpu);
            open.stream.stream
        });
        if let Some(stream) = stream {
            self.conclude(self.gpu.context.check(self.gpu.context.driver.finish(stream)));
        }
        self.wait()
    }

    fn ending(&self) -> &std::result::Result<Blob, Failed> {
        self.ending.get().unwrap_or_else(|| {
            let began = Instant::now();
            while !self.has_ended() {
                if began.elapsed() < SPIN { std::thread::yield_now() } else { self.sleep() }
            }
            self.ending.get().expect("a submission that has ended has an ending")
        })
    }

    fn conclude(&self, ended: Result) {
        let mut slot = self.running.lock();
        let Some(Running { kernels, waits, .. }) = &*slot else { return };
        let at_start = |error| Failed { kernel: Some(0), error };
        let earlier = waits.previous.as_ref().and_then(|previous| previous.wait().err());
        let own = ended.map_err(at_start).and_then(|()| match kernels {
            // SAFETY: they have ended, and no other call will find them in the slot.
            Some(kernels) => unsafe { kernels.conclude() },
            None => {
                waits.on_host().map(|()| Blob::new(Layout::new::<()>(), false)).map_err(at_start)
            }
        });
        let _ = self.ending.set(match earlier {
            Some(error) => Err(Failed { kernel: None, error }),
            None => own.map_err(|failed| Failed { error: waits.blame(failed.error), ..failed }),
        });
        *slot = None;
    }
}

/// Some consecutive kernels of a submission.
#[derive(Clone)]
pub(crate) struct Ticket {
    pub submission: Arc<Submission>,
    pub kernels: Range<u32>,
}

impl Ticket {
    /// Waits for them. If an earlier failure has stopped them, the error is a poison.
    pub fn wait(&self) -> Result {
        match self.submission.ending() {
            Err(Failed { kernel, error }) if *kernel < Some(self.kernels.start) => {
                Err(error.as_poison())
            }
            Err(Failed { kernel, error }) if *kernel < Some(self.kernels.end) => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// Whether both end with the same kernel.
    pub fn ends_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.submission, &other.submission) && self.kernels.end == other.kernels.end
    }
}
