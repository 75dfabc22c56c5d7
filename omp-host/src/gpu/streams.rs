//! Pooled streams and events.

use std::sync::OnceLock;

use parking_lot::Mutex;

use super::Gpu;
use super::driver::{Driver, Event, EventKind, Outcome, Stream};
use crate::error::Result;

/// The driver deals its eight hardware queues to streams in turn. Made together, the first streams
/// get one each.
const FIRST_STREAMS: usize = 8;
const MOST_STREAMS: usize = 32;

pub(super) struct Pool {
    /// Each stream, and how many regions have it.
    streams: Mutex<Vec<(Stream, usize)>>,
    /// A stream that never has work.
    idle: OnceLock<Result<Stream>>,
    /// The idle events of each kind.
    events: [Mutex<Vec<Event>>; 3],
}

impl Pool {
    pub fn new(driver: &dyn Driver) -> Outcome<Self> {
        let streams = (0..FIRST_STREAMS).map(|_| Ok((driver.new_stream()?, 0)));
        Ok(Self {
            streams: Mutex::new(streams.collect::<Outcome<_>>()?),
            idle: OnceLock::new(),
            events: Default::default(),
        })
    }
}

/// A region's stream. It is shared only when more regions run than there are streams.
pub(crate) struct Lease {
    gpu: &'static Gpu,
    pub number: usize,
    pub stream: Stream,
}

/// A point in a stream.
pub(crate) struct Mark {
    gpu: &'static Gpu,
    pub event: Event,
    kind: EventKind,
}

impl Gpu {
    pub fn lease(&'static self) -> Result<Lease> {
        let mut streams = self.streams.streams.lock();
        let mut number = (0..streams.len()).min_by_key(|&number| streams[number].1).unwrap_or(0);
        if streams[number].1 > 0 && streams.len() < MOST_STREAMS {
            number = streams.len();
            streams.push((self.check(self.driver.new_stream())?, 0));
        }
        streams[number].1 += 1;
        Ok(Lease { gpu: self, number, stream: streams[number].0 })
    }

    /// A timed mark that has only just been reached.
    pub fn mark_now(&'static self) -> Result<Mark> {
        let idle = self.streams.idle.get_or_init(|| self.check(self.driver.new_stream()));
        let mark = self.mark(idle.clone()?, EventKind::Timed)?;
        mark.wait().map(|()| mark)
    }

    /// The point that `stream` reaches when all its present work is done.
    pub fn mark(&'static self, stream: Stream, kind: EventKind) -> Result<Mark> {
        let idle = self.streams.events[kind as usize].lock().pop();
        let event = idle.map_or_else(|| self.check(self.driver.new_event(kind)), Ok)?;
        let mark = Mark { gpu: self, event, kind };
        self.check(self.driver.record(event, stream))?;
        Ok(mark)
    }
}

impl Mark {
    pub fn wait(&self) -> Result {
        self.gpu.check(self.gpu.driver.wait_until(self.event))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.gpu.streams.streams.lock()[self.number].1 -= 1;
    }
}

impl Drop for Mark {
    fn drop(&mut self) {
        self.gpu.streams.events[self.kind as usize].lock().push(self.event);
    }
}
