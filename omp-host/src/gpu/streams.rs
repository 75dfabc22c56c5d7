//! Pooled streams and events.

use std::sync::OnceLock;

use parking_lot::Mutex;

use super::context::Context;
use crate::base::error::Result;
use crate::driver::interface::{Event, EventKind, Outcome, Stream};

/// The driver deals its eight hardware queues to streams in turn. Made together, the first streams
/// get one each.
const FIRST_STREAMS: usize = 8;
const MOST_STREAMS: usize = 32;

/// A GPU's streams and events.
pub(crate) struct StreamPool {
    pub context: &'static Context,
    /// Each stream, and how many regions have it.
    streams: Mutex<Vec<(Stream, usize)>>,
    /// A stream that never has work.
    idle: OnceLock<Result<Stream>>,
    /// The idle events of each kind.
    events: [Mutex<Vec<Event>>; 3],
}

/// A region's stream. It is shared only when more regions run than there are streams.
pub(crate) struct PooledStream {
    pool: &'static StreamPool,
    pub number: usize,
    pub stream: Stream,
}

/// A point in a stream.
pub(crate) struct PooledEvent {
    pool: &'static StreamPool,
    pub event: Event,
    kind: EventKind,
}

impl StreamPool {
    pub fn new(context: &'static Context) -> Outcome<Self> {
        let streams = (0..FIRST_STREAMS).map(|_| Ok((context.driver.new_stream()?, 0)));
        Ok(Self {
            context,
            streams: Mutex::new(streams.collect::<Outcome<_>>()?),
            idle: OnceLock::new(),
            events: Default::default(),
        })
    }

    /// The stream that the fewest regions have.
    pub fn lease(&'static self) -> Result<PooledStream> {
        let mut streams = self.streams.lock();
        let least_used = || (0..streams.len()).min_by_key(|&number| streams[number].1);
        let mut number = streams.iter().position(|it| it.1 == 0).or_else(least_used).unwrap_or(0);
        if streams[number].1 > 0 && streams.len() < MOST_STREAMS {
            number = streams.len();
            streams.push((self.context.check(self.context.driver.new_stream())?, 0));
        }
        streams[number].1 += 1;
        Ok(PooledStream { pool: self, number, stream: streams[number].0 })
    }

    /// A timed event that has only just been reached.
    pub fn mark_now(&'static self) -> Result<PooledEvent> {
        let idle = self.idle.get_or_init(|| self.context.check(self.context.driver.new_stream()));
        let point = self.mark(idle.clone()?, EventKind::Timed)?;
        point.wait().map(|()| point)
    }

    /// The point that `stream` reaches when all its present work is done.
    pub fn mark(&'static self, stream: Stream, kind: EventKind) -> Result<PooledEvent> {
        let idle = self.events[kind as usize].lock().pop();
        let event =
            idle.map_or_else(|| self.context.check(self.context.driver.new_event(kind)), Ok)?;
        let point = PooledEvent { pool: self, event, kind };
        self.context.check(self.context.driver.record(event, stream))?;
        Ok(point)
    }
}

impl PooledEvent {
    /// Asks the driver whether the stream has got there.
    pub fn has_happened(&self) -> Result<bool> {
        self.pool.context.check(self.pool.context.driver.has_happened(self.event))
    }

    pub fn wait(&self) -> Result {
        self.pool.context.check(self.pool.context.driver.wait_until(self.event))
    }
}

impl Drop for PooledStream {
    fn drop(&mut self) {
        self.pool.streams.lock()[self.number].1 -= 1;
    }
}

impl Drop for PooledEvent {
    fn drop(&mut self) {
        self.pool.events[self.kind as usize].lock().push(self.event);
    }
}
