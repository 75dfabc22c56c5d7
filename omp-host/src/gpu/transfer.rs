//! Copies between ordinary memory and a GPU.
//!
//! Only pinned memory moves at the bus's speed, and pinning the user's takes longer than copying
//! it. So several threads each copy through a small ring of pinned chunks: a lane.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{Condvar, Mutex};

use super::Gpu;
use super::driver::{Event, EventKind, Stream};
use crate::error::Result;
use crate::storage::Fill;
use crate::trace::{self, Label, Track};

const CHUNK: usize = 1 << 20;
const RING: usize = 4;
const MOST_LANES: usize = 16;

/// A transfer gets a thread for each piece of this size.
const PIECE: usize = 8 * CHUNK;

/// A lane's stream and events, which outlast its memory.
#[derive(Clone, Copy)]
struct Parts {
    number: usize,
    stream: Stream,
    events: [Event; RING],
    /// 0 until it is needed.
    pinned: usize,
}

#[derive(Default)]
pub(super) struct Pool {
    /// The idle lanes, and how many there are in all.
    lanes: Mutex<(Vec<Parts>, usize)>,
    returned: Condvar,
}

impl Pool {
    pub fn release(&self, gpu: &Gpu) {
        for parts in self.lanes.lock().0.iter_mut().filter(|parts| parts.pinned != 0) {
            // SAFETY: nothing uses an idle lane.
            unsafe { gpu.driver.free(std::mem::take(&mut parts.pinned), true) };
        }
    }
}

/// A stream and a ring of pinned chunks.
pub(super) struct Lane {
    gpu: &'static Gpu,
    parts: Parts,
    /// How many chunks it has sent.
    turn: usize,
}

impl Lane {
    pub fn stream(&self) -> Stream {
        self.parts.stream
    }

    pub fn track(&self) -> Track {
        Track::Lane(self.parts.number)
    }

    fn chunk(&self, turn: usize) -> (usize, Event) {
        (self.parts.pinned + turn % RING * CHUNK, self.parts.events[turn % RING])
    }

    fn wait_for(&self, event: Event) -> Result {
        self.gpu.check(self.gpu.driver.wait_until(event))
    }

    /// Waits for the lane's work.
    pub fn finish(&mut self) -> Result {
        self.gpu.check(self.gpu.driver.finish(self.stream())).inspect(|()| self.turn = 0)
    }

    /// Starts an upload. `from` is no longer needed when this returns.
    ///
    /// # Safety
    /// Both ranges exist, and nothing else uses `to` until the lane has finished.
    pub unsafe fn send(
        &mut self,
        to: usize,
        from: *const u8,
        bytes: usize,
        label: Label,
    ) -> Result {
        let (gpu, stream) = (self.gpu, self.stream());
        let _span = trace::on_gpu(gpu, stream, self.track(), "upload", label);
        for offset in (0..bytes).step_by(CHUNK) {
            let (len, (chunk, event)) = (CHUNK.min(bytes - offset), self.chunk(self.turn));
            if self.turn >= RING {
                self.wait_for(event)?;
            }
            self.turn += 1;
            // SAFETY: the caller's promise, and the chunk's last copy has ended.
            unsafe {
                (chunk as *mut u8).copy_from_nonoverlapping(from.add(offset), len);
                gpu.check(gpu.driver.copy(to + offset, chunk, len, stream))?;
            }
            gpu.check(gpu.driver.record(event, stream))?;
        }
        Ok(())
    }

    /// Downloads, after the lane's earlier work.
    ///
    /// # Safety
    /// Both ranges exist, and nothing else uses them.
    pub unsafe fn fetch(&mut self, to: *mut u8, from: usize, bytes: usize, label: Label) -> Result {
        let (gpu, stream) = (self.gpu, self.stream());
        let _span = trace::on_gpu(gpu, stream, self.track(), "download", label);
        let count = bytes.div_ceil(CHUNK);
        let len = |turn: usize| CHUNK.min(bytes - turn * CHUNK);
        for turn in 0..count + RING {
            let (chunk, event) = self.chunk(turn);
            if let Some(earlier) = turn.checked_sub(RING) {
                self.wait_for(event)?;
                // SAFETY: the caller's promise, and the chunk has arrived.
                unsafe {
                    to.add(earlier * CHUNK)
                        .copy_from_nonoverlapping(chunk as *const u8, len(earlier));
                }
            }
            if turn < count {
                // SAFETY: the caller's promise, and the stream orders the uses of the chunk.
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

impl Drop for Lane {
    fn drop(&mut self) {
        if self.turn > 0 {
            let _ = self.finish();
        }
        self.gpu.lanes.lanes.lock().0.push(self.parts);
        self.gpu.lanes.returned.notify_one();
    }
}

/// Calls `work` on up to `most` threads with a lane each. Each takes numbers from the counter that
/// it gets, which jumps beyond all work when one of them fails.
pub(super) fn on_lanes(
    gpu: &'static Gpu,
    most: usize,
    work: impl Fn(&mut Lane, &AtomicUsize) -> Result + Sync,
) -> Result {
    static CORES: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    let next = AtomicUsize::new(0);
    let run = || {
        let outcome = gpu.lane().and_then(|mut lane| {
            let worked = work(&mut lane, &next);
            worked.and(lane.finish())
        });
        outcome.inspect_err(|_| _ = next.fetch_max(usize::MAX / 2, Relaxed))
    };
    if most <= 1 {
        return run();
    }
    std::thread::scope(|scope| {
        // If a thread cannot start, the others do its share.
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, run).ok();
        let helpers: Vec<_> = (1..most.min(MOST_LANES).min(*CORES)).filter_map(spawn).collect();
        let own = run();
        let joined = helpers.into_iter().map(|helper| helper.join());
        joined
            .map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .fold(own, Result::and)
    })
}

/// Calls `copy` with the offset and length of each piece of `bytes`.
fn in_pieces(
    gpu: &'static Gpu,
    bytes: usize,
    copy: impl Fn(&mut Lane, usize, usize) -> Result + Sync,
) -> Result {
    let pieces = bytes.div_ceil(PIECE);
    on_lanes(gpu, pieces, |lane, next| {
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        let mut offsets = taken.take_while(|&piece| piece < pieces).map(|piece| piece * PIECE);
        offsets.try_for_each(|offset| copy(lane, offset, PIECE.min(bytes - offset)))
    })
}

impl Gpu {
    fn lane(&'static self) -> Result<Lane> {
        // A lane's pinned memory is written before the driver is called.
        self.check(self.driver.require_context())?;
        let mut lanes = self.lanes.lanes.lock();
        let full =
            |(idle, count): &mut (Vec<Parts>, usize)| idle.is_empty() && *count >= MOST_LANES;
        self.lanes.returned.wait_while(&mut lanes, full);
        let parts = match lanes.0.pop() {
            Some(parts) => parts,
            None => {
                let stream = self.check(self.driver.new_stream())?;
                let mut events = [Event(0); RING];
                for event in &mut events {
                    *event = self.check(self.driver.new_event(EventKind::Spun))?;
                }
                lanes.1 += 1;
                Parts { number: lanes.1 - 1, stream, events, pinned: 0 }
            }
        };
        drop(lanes);
        let mut lane = Lane { gpu: self, parts, turn: 0 };
        if parts.pinned == 0 {
            lane.parts.pinned = self.check(self.driver.allocate(RING * CHUNK, true))?;
        }
        Ok(lane)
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
        trace::info(format_args!("{label}: upload {bytes} bytes to GPU {}", self.number));
        let from = from as usize;
        // SAFETY: the caller's promise, and pieces are disjoint.
        in_pieces(self, bytes, |lane, offset, len| unsafe {
            lane.send(to + offset, (from + offset) as *const u8, len, label)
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
        trace::info(format_args!("{label}: download {bytes} bytes from GPU {}", self.number));
        let to = to as usize;
        // SAFETY: the caller's promise, and pieces are disjoint.
        in_pieces(self, bytes, |lane, offset, len| unsafe {
            lane.fetch((to + offset) as *mut u8, from + offset, len, label)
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
        trace::info(format_args!("{label}: fill {bytes} bytes on GPU {}", self.number));
        on_lanes(self, 1, |lane, _| {
            let stream = lane.stream();
            let _span = trace::on_gpu(self, stream, lane.track(), "fill", label);
            // SAFETY: the caller's promise. Each copy doubles the part that is filled.
            unsafe {
                let Fill::Pattern(element, size) = fill else {
                    return self.check(self.driver.zero(to, bytes, stream));
                };
                lane.send(to, element.start(), *size, label)?;
                let filled = std::iter::successors(Some(*size), |done| Some(done * 2));
                filled.take_while(|&done| done < bytes).try_for_each(|done| {
                    self.check(self.driver.copy(to + done, to, done.min(bytes - done), stream))
                })
            }
        })
    }
}
