//! Device memory. Freeing it would stall every stream, so blocks are kept for the next use.

use std::collections::VecDeque;
use std::sync::Arc;

use omp_device::abi::ARRAY_ALIGN;
use parking_lot::Mutex;

use super::context::Context;
use crate::driver::interface::Outcome;

/// The driver's own granularity; smaller blocks are powers of two.
const PAGE: usize = 2 << 20;
const SMALLEST: usize = 512;
const MOST_CACHED_BLOCKS: usize = 1024;

/// A block up to this size is aligned to its size. It spans only some of the L2 cache's slices, and
/// how evenly it does so sets the speed of atomics on it.
const MOST_ALIGNED: usize = 256 << 10;

fn alignment(bytes: usize) -> usize {
    if bytes <= MOST_ALIGNED { bytes } else { ARRAY_ALIGN }
}

/// Device memory that goes back to the cache when nothing uses it any more.
pub(crate) struct Block {
    pool: &'static MemoryPool,
    pub address: usize,
    /// What the driver gave.
    start: usize,
    bytes: usize,
    /// The blocks that it has pointers into.
    kept: Vec<Arc<Block>>,
}

impl Block {
    /// Keeps `other` for as long as this lasts.
    pub fn keep(&mut self, other: Option<Arc<Self>>) {
        self.kept.extend(other);
    }
}

/// Idle blocks as `(start, bytes)`, least recently used first.
#[derive(Default)]
struct Cache {
    idle: VecDeque<(usize, usize)>,
    bytes: usize,
}

impl Cache {
    fn remove(&mut self, index: usize) -> Option<(usize, usize)> {
        self.idle.remove(index).inspect(|(_, bytes)| self.bytes -= bytes)
    }
}

/// A GPU's idle blocks.
pub(crate) struct MemoryPool {
    context: &'static Context,
    cache: Mutex<Cache>,
}

impl MemoryPool {
    pub fn new(context: &'static Context) -> Self {
        Self { context, cache: Mutex::default() }
    }

    /// An idle block that fits `wanted` bytes, or else a new one.
    pub fn allocate(&'static self, wanted: usize) -> Outcome<Block> {
        let bytes = match wanted {
            ..PAGE => wanted.next_power_of_two().max(SMALLEST),
            _ => wanted.next_multiple_of(PAGE),
        };
        let cached = {
            let mut cache = self.cache.lock();
            let fits = |&(_, size): &(usize, usize)| (bytes..=bytes + bytes / 8).contains(&size);
            cache.idle.iter().rposition(fits).and_then(|index| cache.remove(index))
        };
        let padded = bytes + alignment(bytes) - ARRAY_ALIGN;
        let (start, bytes) = match cached {
            Some(block) => block,
            None => (self.context.driver.allocate(padded, false)?, bytes),
        };
        let address = start.next_multiple_of(alignment(bytes));
        Ok(Block { pool: self, address, start, bytes, kept: Vec::new() })
    }

    /// The size of the idle blocks.
    pub fn idle_bytes(&self) -> usize {
        self.cache.lock().bytes
    }

    /// Frees every idle block.
    pub fn trim(&self) {
        let idle = std::mem::take(&mut *self.cache.lock()).idle;
        for (address, _) in idle {
            // SAFETY: nothing uses an idle block.
            unsafe { self.context.driver.free(address, false) };
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let most_bytes = self.pool.context.info.memory_bytes / 4;
        let mut cache = self.pool.cache.lock();
        cache.idle.push_back((self.start, self.bytes));
        cache.bytes += self.bytes;
        let mut evicted = Vec::new();
        if self.bytes > most_bytes {
            let newest = cache.idle.len() - 1;
            evicted.extend(cache.remove(newest));
        }
        while cache.bytes > most_bytes || cache.idle.len() > MOST_CACHED_BLOCKS {
            evicted.extend(cache.remove(0));
        }
        drop(cache);
        for (address, _) in evicted {
            // SAFETY: nothing uses an idle block.
            unsafe { self.pool.context.driver.free(address, false) };
        }
    }
}
