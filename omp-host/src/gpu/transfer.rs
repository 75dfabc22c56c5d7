//! Copies between ordinary memory and a GPU.
//!
//! Only pinned memory moves at the bus's speed, and pinning the user's takes longer than copying
//! it. So several threads each copy through a small ring of pinned chunks: a channel.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{Condvar, Mutex};

use super::context::Context;
use super::streams::StreamPool;
use super::timeline::{self, GpuSpan};
use crate::base::bytes::Blob;
use crate::base::error::Result;
use crate::base::log::{self, Label};
use crate::driver::interface::{Event, EventKind, Stream};
use crate::record::profile;
use crate::record::trace::{Activity, Subject, Track};

const CHUNK: usize = 1 << 20;
const RING: usize = 4;
const MOST_CHANNELS: usize = 16;

/// A transfer gets a thread for each piece of this size.
const PIECE: usize = 8 * CHUNK;

/// A channel's stream and events, which outlast its memory.
#[derive(Clone, Copy)]
struct Parts {
    number: usize,
    stream: Stream,
    events: [Event; RING],
    /// 0 until it is needed.
    pinned: usize,
}

/// A GPU's copy channels.
pub(crate) struct Transfers {
    context: &'static Context,
    streams: &'static StreamPool,
    /// The idle channels, and how many there are in all.
    channels: Mutex<(Vec<Parts>, usize)>,
    returned: Condvar,
}

/// A stream and a ring of pinned chunks.
pub(crate) struct CopyChannel {
    pool: &'static Transfers,
    parts: Parts,
    /// How many chunks it has sent.
    turn: usize,
}

impl CopyChannel {
    pub fn stream(&self) -> Stream {
        self.parts.stream
    }

    pub fn track(&self) -> Track {
        Track::Copies(self.parts.number)
    }

    fn span(&self, activity: Activity, label: Label) -> Option<GpuSpan> {
        let subject = Subject { track: self.track(), activity, label };
        timeline::on_gpu(self.pool.streams, self.stream(), subject)
    }

    fn chunk(&self, turn: usize) -> (usize, Event) {
        (self.parts.pinned + turn % RING * CHUNK, self.parts.events[turn % RING])
    }

    fn wait_for(&self, event: Event) -> Result {
        self.pool.context.check(self.pool.context.driver.wait_until(event))
    }

    /// Waits for the channel's work.
    pub fn finish(&mut self) -> Result {
        self.pool
            .context
            .check(self.pool.context.driver.finish(self.stream()))
            .inspect(|()| self.turn = 0)
    }

    /// Starts an upload. `from` is no longer needed when this returns.
    ///
    /// # Safety
    /// Both ranges exist, and nothing else uses `to` until the channel has finished.
    pub unsafe fn send(
        &mut self,
        to: usize,
        from: *const u8,
        bytes: usize,
        label: Label,
    ) -> Result {
        let (gpu, stream) = (self.pool.context, self.stream());
        let _span = self.span(Activity::Upload(bytes), label);
        for offset in (0..bytes).step_by(CHUNK) {
            let (len, (chunk, event)) = (CHUNK.min(bytes - offset), self.chunk(self.turn));
            if self.turn >= RING {
                self.wait_for(event)?;
            }
            self.turn += 1;
            // SAFETY: both ranges exist, and the chunk's last copy has ended.
            unsafe {
                (chunk as *mut u8).copy_from_nonoverlapping(from.add(offset), len);
                gpu.check(gpu.driver.copy(to + offset, chunk, len, stream))?;
            }
            gpu.check(gpu.driver.record(event, stream))?;
        }
        Ok(())
    }

    /// Downloads, after the channel's earlier work.
    ///
    /// # Safety
    /// Both ranges exist, and nothing else uses them.
    pub unsafe fn fetch(&mut self, to: *mut u8, from: usize, bytes: usize, label: Label) -> Result {
        let (gpu, stream) = (self.pool.context, self.stream());
        let _span = self.span(Activity::Download(bytes), label);
        let count = bytes.div_ceil(CHUNK);
        let len = |turn: usize| CHUNK.min(bytes - turn * CHUNK);
        for turn in 0..count + RING {
            let (chunk, event) = self.chunk(turn);
            if let Some(earlier) = turn.checked_sub(RING) {
                self.wait_for(event)?;
                // SAFETY: `to` exists and is this call's alone, and the chunk has arrived.
                unsafe {
                    to.add(earlier * CHUNK)
                        .copy_from_nonoverlapping(chunk as *const u8, len(earlier));
                }
            }
            if turn < count {
                // SAFETY: `from` exists, and the stream orders the uses of the chunk.
                gpu.check(unsafe {
                    gpu.driver.copy(chunk, from + turn * CHUNK, len(turn), stream)
                })?;
                gpu.check(gpu.driver.record(event, stream))?;
            }
        }
        self.turn = 0;
        Ok(())
    }
}

impl Drop for CopyChannel {
    fn drop(&mut self) {
        if self.turn > 0 {
            let _ = self.finish();
        }
        self.pool.channels.lock().0.push(self.parts);
        self.pool.returned.notify_one();
    }
}

impl Transfers {
    pub fn new(streams: &'static StreamPool) -> Self {
        let (channels, returned) = Default::default();
        Self { context: streams.context, streams, channels, returned }
    }

    /// Frees the idle channels' pinned memory.
    pub fn release(&self) {
        for parts in self.channels.lock().0.iter_mut().filter(|parts| parts.pinned != 0) {
            // SAFETY: nothing uses an idle channel.
            unsafe { self.context.driver.free(std::mem::take(&mut parts.pinned), true) };
        }
    }

    /// Calls `work` on up to `most` threads with a channel each. Each takes numbers from the counter that
    /// it gets, which jumps beyond all work when one of them fails.
    pub fn on_channels(
        &'static self,
        most: usize,
        work: impl Fn(&mut CopyChannel, &AtomicUsize) -> Result + Sync,
    ) -> Result {
        static CORES: std::sync::LazyLock<usize> = std::sync::LazyLock::new(|| {
            std::thread::available_parallelism().map_or(1, usize::from)
        });
        let next = AtomicUsize::new(0);
        let run = || {
            let outcome = self.channel().and_then(|mut channel| {
                let worked = work(&mut channel, &next);
                worked.and(channel.finish())
            });
            outcome.inspect_err(|_| _ = next.fetch_max(usize::MAX / 2, Relaxed))
        };
        if most <= 1 {
            return run();
        }
        std::thread::scope(|scope| {
            // If a thread cannot start, the others do its share.
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, run).ok();
            let helpers: Vec<_> =
                (1..most.min(MOST_CHANNELS).min(*CORES)).filter_map(spawn).collect();
            let own = run();
            let joined = helpers.into_iter().map(|helper| helper.join());
            joined
                .map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .fold(own, Result::and)
        })
    }

    /// Calls `copy` with the offset and length of each piece of `bytes`.
    fn in_pieces(
        &'static self,
        bytes: usize,
        copy: impl Fn(&mut CopyChannel, usize, usize) -> Result + Sync,
    ) -> Result {
        let pieces = bytes.div_ceil(PIECE);
        self.on_channels(pieces, |channel, next| {
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            let mut offsets = taken.take_while(|&piece| piece < pieces).map(|piece| piece * PIECE);
            offsets.try_for_each(|offset| copy(channel, offset, PIECE.min(bytes - offset)))
        })
    }

    fn channel(&'static self) -> Result<CopyChannel> {
        // A channel's pinned memory is written before the driver is called.
        self.context.check(self.context.driver.require_context())?;
        let mut channels = self.channels.lock();
        let full =
            |(idle, count): &mut (Vec<Parts>, usize)| idle.is_empty() && *count >= MOST_CHANNELS;
        self.returned.wait_while(&mut channels, full);
        let parts = match channels.0.pop() {
            Some(parts) => parts,
            None => {
                let stream = self.context.check(self.context.driver.new_stream())?;
                let mut events = [Event(0); RING];
                for event in &mut events {
                    *event = self.context.check(self.context.driver.new_event(EventKind::Spun))?;
                }
                channels.1 += 1;
                Parts { number: channels.1 - 1, stream, events, pinned: 0 }
            }
        };
        drop(channels);
        let mut channel = CopyChannel { pool: self, parts, turn: 0 };
        if parts.pinned == 0 {
            channel.parts.pinned =
                self.context.check(self.context.driver.allocate(RING * CHUNK, true))?;
        }
        Ok(channel)
    }

    /// # Safety
    /// Both ranges exist, and nothing else uses `to`.
    pub unsafe fn upload(
        &'static self,
        to: usize,
        from: *const u8,
        bytes: usize,
        label: Label,
    ) -> Result {
        log::info(format_args!("{label}: upload {bytes} bytes to GPU {}", self.context.number));
        profile::moved(label, true);
        let from = from as usize;
        // SAFETY: both ranges exist, nothing else uses `to`, and pieces are disjoint.
        self.in_pieces(bytes, |channel, offset, len| unsafe {
            channel.send(to + offset, (from + offset) as *const u8, len, label)
        })
    }

    /// # Safety
    /// Both ranges exist, and nothing else uses `to` or writes `from`.
    pub unsafe fn download(
        &'static self,
        to: *mut u8,
        from: usize,
        bytes: usize,
        label: Label,
    ) -> Result {
        log::info(format_args!("{label}: download {bytes} bytes from GPU {}", self.context.number));
        profile::moved(label, false);
        let to = to as usize;
        // SAFETY: both ranges exist, nothing else uses `to` or writes `from`, and pieces are
        // disjoint.
        self.in_pieces(bytes, |channel, offset, len| unsafe {
            channel.fetch((to + offset) as *mut u8, from + offset, len, label)
        })
    }

    /// # Safety
    /// The range exists, is whole elements, and nothing else uses it.
    pub unsafe fn fill(
        &'static self,
        to: usize,
        bytes: usize,
        fill: &Fill,
        label: Label,
    ) -> Result {
        log::info(format_args!("{label}: fill {bytes} bytes on GPU {}", self.context.number));
        self.on_channels(1, |channel, _| {
            let stream = channel.stream();
            let _span = channel.span(Activity::Fill, label);
            // SAFETY: the range exists and is this call's alone. Each copy doubles the part that is
            // filled.
            unsafe {
                let Fill::Pattern(element, size) = fill else {
                    return self.context.check(self.context.driver.zero(to, bytes, stream));
                };
                channel.send(to, element.start(), *size, label)?;
                let filled = std::iter::successors(Some(*size), |done| Some(done * 2));
                filled.take_while(|&done| done < bytes).try_for_each(|done| {
                    self.context.check(self.context.driver.copy(
                        to + done,
                        to,
                        done.min(bytes - done),
                        stream,
                    ))
                })
            }
        })
    }
}

/// What an array holds until it is written.
pub(crate) enum Fill {
    Zero,
    /// One element and its size.
    Pattern(Blob, usize),
}
