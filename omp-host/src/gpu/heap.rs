//! The heap of a launch that allocates.

use omp_device::abi::{GRAIN, Heap, MAX_HEAP_BYTES, Site};

use super::Gpu;
use super::memory::Block;
use super::transfer::Fill;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::log::Label;
use crate::base::settings::settings;
use crate::driver::interface::GpuInfo;

/// The size where OMP_HEAPSIZE is not set, unless that is more than an eighth of the GPU's memory.
const USUAL_BYTES: usize = 1 << 30;

/// A launch gets no more threads than can each have this much, unless that would leave a
/// multiprocessor without a block.
const BYTES_PER_THREAD: usize = 8 << 10;

/// So many of the threads that a GPU holds share each list of free blocks, at most.
const THREADS_PER_LIST: u64 = 16;

fn size(info: &GpuInfo) -> Result<usize> {
    let usual = USUAL_BYTES.min(info.memory_bytes / 8);
    Ok(settings()?.heap_bytes.map_or(usual, |asked| MAX_HEAP_BYTES.min(asked as usize)) / GRAIN
        * GRAIN)
}

/// The most blocks of so many `threads` that a launch with this `heap` should have.
pub(crate) fn most_blocks(heap: &Heap, threads: u64, info: &GpuInfo) -> u64 {
    ((heap.bytes / BYTES_PER_THREAD) as u64 / threads).max(info.multiprocessors)
}

/// An empty heap for a launch of about so many `threads`, and the memory that has it.
pub(crate) fn provide(gpu: &'static Gpu, site: &Site, threads: u64) -> Result<(Heap, Block)> {
    let (info, label) =
        (&gpu.context.info, Label::at_site(site, "the heap, which OMP_HEAPSIZE sizes"));
    let lists = threads.min(info.resident_threads() / THREADS_PER_LIST).next_power_of_two();
    let heap = Heap { start: 0, lists: lists as usize, bytes: size(info)? };
    let block = gpu.allocate(heap.blocks_at() + heap.bytes, label)?;
    // SAFETY: the block is new, and that long.
    unsafe { gpu.transfers.fill(block.address, heap.blocks_at(), &Fill::Zero, label)? };
    Ok((Heap { start: block.address, ..heap }, block))
}

/// The error of the kernel at `site`, which has asked a heap of `total` bytes for `requested` more.
pub(super) fn exhausted(site: &Site, requested: usize, total: usize) -> Error {
    let Site { function, file, line, .. } = site;
    let message = format!(
        "a kernel of `{function}` at {file}:{line} ran out of heap: it needed {requested} bytes more, \
         and all of its iterations share {total}; OMP_HEAPSIZE sets a larger heap"
    );
    Error::new(ErrorKind::OutOfMemory { requested, free: 0, total }, message)
}
