//! Work that the host has not waited for, and the order among such work.

use std::alloc::Layout;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use omp_device::abi::{PRODUCERS, Site};
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::Gpu;
use super::driver::{EventKind, Stream};
use super::memory::Block;
use super::scratch::Scratch;
use super::streams::{Lease, Mark};
use crate::blob::Blob;
use crate::error::{Error, ErrorKind, Result};

/// With this many in flight, a launch waits for the oldest. That bounds every pool.
const MOST_FLIGHTS: usize = 256;

/// Waking from sleep takes tens of microseconds, which shows beside anything shorter than this.
const SPIN: Duration = Duration::from_millis(4);

/// A kernel, or other CUDA code, that may still be running.
pub(crate) struct Flight {
    pub gpu: &'static Gpu,
    running: Mutex<Option<Running>>,
    outcome: OnceLock<Result<Blob>>,
}

/// What a flight keeps alive until it has ended.
struct Running {
    end: Arc<Mark>,
    kernel: Option<Launched>,
    waits: Waits,
    _blocks: Blocks,
    _stream: Arc<Lease>,
}

pub(crate) type Blocks = SmallVec<[Arc<Block>; 4]>;

/// How to read a kernel's outcome.
pub(crate) struct Launched {
    pub(super) scratch: Arc<Scratch>,
    pub(super) site: &'static Site,
    pub(super) state: Layout,
    pub(super) counted: bool,
}

/// The flights that a new one must follow.
#[derive(Default)]
pub(crate) struct Waits {
    marks: SmallVec<[Arc<Mark>; 2]>,
    /// Those whose output it uses.
    producers: SmallVec<[Arc<Flight>; 2]>,
    /// Their scratch, in which a kernel can see that they failed.
    pub(super) watched: SmallVec<[Arc<Scratch>; PRODUCERS]>,
}

impl Waits {
    /// Takes on the wait for `flight`, or leaves it to the host.
    pub fn add(&mut self, flight: &Arc<Flight>, produces: bool) -> bool {
        let Some(running) = &*flight.running.lock() else { return false };
        if produces && !self.producers.iter().any(|known| Arc::ptr_eq(known, flight)) {
            // Other CUDA code has no scratch, and fails only if its own producers do.
            let scratch = match &running.kernel {
                Some(kernel) => std::slice::from_ref(&kernel.scratch),
                None => &running.waits.watched,
            };
            if self.watched.len() + scratch.len() > PRODUCERS {
                return false;
            }
            self.watched.extend(scratch.iter().cloned());
            self.producers.push(flight.clone());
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
        self.producers
            .iter()
            .try_for_each(|flight| flight.wait().map(drop).map_err(|error| error.as_poison()))
    }

    /// `error`, or if it only says that a producer failed, that producer's failure.
    pub(super) fn blame(&self, error: Error) -> Error {
        match error.kind() {
            ErrorKind::Poisoned => self.on_host().err().unwrap_or(error),
            _ => error,
        }
    }

    /// Makes the later work of `stream` wait.
    pub fn impose(&mut self, gpu: &Gpu, stream: Stream) -> Result {
        self.marks.drain(..).try_for_each(|mark| gpu.check(gpu.driver.follow(stream, mark.event)))
    }
}

impl Flight {
    /// The kernel's results or its failure, if the host has seen it end.
    pub fn outcome(&self) -> Option<Result<&Blob>> {
        self.outcome.get().map(|outcome| outcome.as_ref().map_err(Clone::clone))
    }

    fn end(&self) -> Option<Arc<Mark>> {
        self.running.lock().as_ref().map(|running| running.end.clone())
    }

    /// Asks the driver whether it has ended.
    pub fn has_ended(&self) -> bool {
        let Some(end) = self.end() else { return true };
        match self.gpu.check(self.gpu.driver.has_happened(end.event)) {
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
        self.outcome().expect("a flight that has ended has an outcome")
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

impl Gpu {
    /// The flight of all that has been put on `stream`.
    pub fn take_off(
        &'static self,
        stream: Arc<Lease>,
        kernel: Option<Launched>,
        waits: Waits,
        blocks: Blocks,
    ) -> Result<Arc<Flight>> {
        let end = self.mark(stream.stream, EventKind::Slept).inspect_err(|_| {
            // The work must end before what it uses is given back.
            let _ = self.driver.finish(stream.stream);
        })?;
        let running = Running { end: end.into(), kernel, waits, _blocks: blocks, _stream: stream };
        let running = Mutex::new(Some(running));
        let flight = Arc::new(Flight { gpu: self, running, outcome: OnceLock::new() });
        self.flights.lock().push_back(flight.clone());
        Ok(flight)
    }

    /// Gives back what the oldest flights hold if they have ended, and leaves room for another.
    pub fn make_way(&self) {
        loop {
            let (oldest, full) = {
                let mut flights = self.flights.lock();
                while flights.pop_front_if(|flight| flight.outcome.get().is_some()).is_some() {}
                (flights.front().cloned(), flights.len() >= MOST_FLIGHTS)
            };
            match oldest {
                Some(oldest) if oldest.has_ended() => {}
                Some(oldest) if full => {
                    self.reap_all();
                    if self.flights.lock().len() >= MOST_FLIGHTS {
                        let _ = oldest.wait();
                    }
                }
                _ => return,
            }
        }
    }

    /// Gives back what every flight that has ended holds.
    pub(super) fn reap_all(&self) {
        let flights = self.flights.lock().clone();
        flights.iter().for_each(|flight| _ = flight.has_ended());
        self.flights.lock().retain(|flight| flight.outcome.get().is_none());
    }

    pub(super) fn wait_for_all(&self) {
        let flights = self.flights.lock().clone();
        flights.iter().for_each(|flight| flight.sleep());
    }
}
