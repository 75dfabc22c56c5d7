//! Device memory. Freeing it would stall every stream, so blocks are kept for the next use.

use std::collections::VecDeque;

use omp_device::abi::ARRAY_ALIGN;

use super::Gpu;
use super::driver::{Failure, Outcome};
use crate::error::{Error, ErrorKind, Result};
use crate::trace::Label;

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
    pub gpu: &'static Gpu,
    pub address: usize,
    /// What the driver gave.
    start: usize,
    bytes: usize,
}

/// Idle blocks as `(start, bytes)`, least recently used first.
#[derive(Default)]
pub(super) struct Cache {
    idle: VecDeque<(usize, usize)>,
    bytes: usize,
}

impl Cache {
    fn remove(&mut self, index: usize) -> Option<(usize, usize)> {
        self.idle.remove(index).inspect(|(_, bytes)| self.bytes -= bytes)
    }
}

impl Gpu {
    pub fn allocate(&'static self, wanted: usize, label: Label) -> Result<Block> {
        let bytes = match wanted {
            ..PAGE => wanted.next_power_of_two().max(SMALLEST),
            _ => wanted.next_multiple_of(PAGE),
        };
        let cached = {
            let mut cache = self.memory.lock();
            let fits = |&(_, size): &(usize, usize)| (bytes..=bytes + bytes / 8).contains(&size);
            cache.idle.iter().rposition(fits).and_then(|index| cache.remove(index))
        };
        let padded = bytes + alignment(bytes) - ARRAY_ALIGN;
        let (start, bytes) = match cached {
            Some(block) => block,
            None => match self.with_room(wanted, || self.driver.allocate(padded, false)) {
                Ok(start) => (start, bytes),
                Err(error) => {
                    return Err(Error::new(error.kind().clone(), format!("{label}: {error}")));
                }
            },
        };
        Ok(Block { gpu: self, address: start.next_multiple_of(alignment(bytes)), start, bytes })
    }

    /// Makes a call that needs `requested` bytes of device memory, or an unknown amount if 0. If
    /// there is too little, the cache and then the running tasks give theirs back first.
    pub(super) fn with_room<T>(
        &self,
        requested: usize,
        call: impl Fn() -> Outcome<T>,
    ) -> Result<T> {
        let mut remedies = [Self::reap_all, Self::wait_for_all].into_iter();
        loop {
            match call() {
                Err(Failure { code: Failure::OUT_OF_MEMORY, .. }) => {}
                outcome => return self.check(outcome),
            }
            let Some(remedy) = remedies.next().filter(|_| requested <= self.facts.memory_bytes)
            else {
                break;
            };
            remedy(self);
            self.trim();
        }
        let (free, total) = self.check(self.driver.memory())?;
        let need = match requested {
            0 => "a kernel's code and stack do not fit".into(),
            _ => format!("{requested} bytes are needed"),
        };
        let message =
            format!("GPU {} is out of memory: {need}, and {free} of {total} are free", self.number);
        Err(Error::new(ErrorKind::OutOfMemory { requested, free, total }, message))
    }

    /// The size of the idle blocks.
    pub(super) fn idle_bytes(&self) -> usize {
        self.memory.lock().bytes
    }

    /// Frees every idle block.
    pub(super) fn trim(&self) {
        let idle = std::mem::take(&mut *self.memory.lock()).idle;
        for (address, _) in idle {
            // SAFETY: nothing uses an idle block.
            unsafe { self.driver.free(address, false) };
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let most_bytes = self.gpu.facts.memory_bytes / 4;
        let mut cache = self.gpu.memory.lock();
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
            unsafe { self.gpu.driver.free(address, false) };
        }
    }
}
