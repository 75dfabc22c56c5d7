//! Runs an element-wise loop over ordinary slices in chunks, each on a channel of its own.
//!
//! One channel's upload then overlaps another's kernel and a third's download, and the slices need
//! not fit on the GPU.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use omp_device::abi::{ARRAY_ALIGN, MAX_PARAMETER_BYTES, Site};
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::gpu::GpuLaunch;
use crate::arrays::erased_array::ErasedArray;
use crate::arrays::usage::Use;
use crate::base::bytes::Blob;
use crate::base::error::Result;
use crate::base::log::{self, Label};
use crate::base::unwind::catch_in_kernel;
use crate::gpu::transfer::CopyChannel;
use crate::gpu::waits::Waits;
use crate::record::profile;

/// About how much of all its arrays a chunk has.
const CHUNK_BYTES: usize = 12 << 20;

/// Smaller loops would not keep the channels busy.
const LEAST_BYTES: usize = 4 * CHUNK_BYTES;

/// Chunks start at multiples of this, which keeps their tiles whole.
const GRAIN: u64 = 1024;

/// How a loop can be cut.
pub(super) struct Chunks<'a> {
    on: &'a GpuLaunch<'a>,
    /// The size of the arrays that go in chunks.
    bytes: usize,
    /// The iterations in a chunk.
    step: u64,
}

/// The slot of an array that goes in chunks, and its address on the host.
type Streamed = (usize, usize);

/// Whether the array goes in chunks. Others are mapped whole.
fn is_streamed(usage: &Use<'_>, array: &ErasedArray<'_>) -> bool {
    let part = |trips| usage.reached(trips).map(|range| range.len());
    array.untouched().is_some()
        && matches!((part(Some(0..1)), part(None)), (Some(one), Some(all)) if one * 64 < all)
}

impl<'a> Chunks<'a> {
    /// The chunks of a launch that can have them, and is large enough.
    pub fn of(on: &'a GpuLaunch<'a>) -> Option<Self> {
        let launch = on.launch;
        let vtable = launch.kernel.vtable;
        let large = |(_, _, array): (_, _, &ErasedArray<'_>)| {
            array.bytes() > CHUNK_BYTES && array.untouched().is_some()
        };
        if !vtable.site.has(Site::DIVISIBLE)
            || on.allocates()
            || on.plan.is_some()
            || vtable.layout.size() > MAX_PARAMETER_BYTES
            || !launch.arrays().any(large)
        {
            return None;
        }
        let streamed = launch.arrays().filter(|(_, usage, array)| is_streamed(usage, array));
        let bytes: usize =
            streamed.map(|(_, usage, array)| usage.need(array, vtable.site, None).used.len()).sum();
        let step = launch
            .trips
            .div_ceil(bytes.div_ceil(CHUNK_BYTES).max(1) as u64)
            .next_multiple_of(GRAIN);
        (bytes >= LEAST_BYTES).then_some(Self { on, bytes, step })
    }

    /// Whether the arrays would not fit whole.
    pub fn are_needed(&self) -> bool {
        let gpu = self.on.gpu;
        let room = gpu.context.driver.memory().map(|(free, _)| free / 8 * 7);
        room.is_ok_and(|room| self.bytes > room + gpu.memory.idle_bytes())
    }

    /// Runs the launch, and waits for it.
    pub fn run(&self) -> Result {
        let Self { on: on @ &GpuLaunch { gpu, launch, .. }, bytes, step } = *self;
        let (vtable, count) = (launch.kernel.vtable, launch.trips.div_ceil(step) as usize);
        // This is settled first, because mapping one use of an array touches it for the others.
        let streamed = launch.arrays().filter(|(_, usage, array)| is_streamed(usage, array));
        let streamed: Vec<Streamed> = streamed
            .filter_map(|(slot, _, array)| Some((slot, array.untouched()? as usize)))
            .collect();
        let whole = |slot| streamed.iter().all(|&(other, _)| other != slot);
        let mut waits = Waits::default();
        let _mapping = on.map(&mut waits, whole)?;
        waits.on_host()?;
        for &(slot, _) in &streamed {
            let label = Label::at_site(vtable.site, launch.uses[slot].name);
            profile::moved(label, !launch.uses[slot].written);
            log::info(format_args!(
                "{label}: goes through GPU {} in {count} chunks",
                gpu.context.number
            ));
        }
        // The channels together may take half of the memory that is left.
        let free = gpu.context.check(gpu.context.driver.memory())?.0 + gpu.memory.idle_bytes();
        let channels = count.min(free / 2 / bytes.div_ceil(count)).max(1);
        let results = Mutex::new(Vec::new());
        gpu.transfers.on_channels(channels, |channel, next| {
            loop {
                let chunk = next.fetch_add(1, Relaxed);
                if chunk >= count {
                    return Ok(());
                }
                let first = chunk as u64 * step;
                let state =
                    self.run_one(&streamed, channel, first..launch.trips.min(first + step))?;
                results.lock().push((chunk, state));
            }
        })?;
        on.claim_overwritten(whole);
        let mut results = results.into_inner();
        results.sort_unstable_by_key(|(chunk, _)| *chunk);
        catch_in_kernel(vtable.site, || {
            for (_, state) in &results {
                // SAFETY: both are states of this kernel.
                unsafe { (vtable.combine)(launch.kernel.start, launch.state, state.start()) };
            }
        })
    }

    fn run_one(
        &self,
        streamed: &[Streamed],
        channel: &mut CopyChannel,
        trips: Range<u64>,
    ) -> Result<Blob> {
        let GpuLaunch { gpu, launch, .. } = *self.on;
        let site = launch.site();
        let mut parts = SmallVec::<[_; 4]>::new();
        // SAFETY: the chunk has its own copy of the kernel. Chunks write disjoint parts of the
        // arrays, which the launch borrows, and the channel finishes before their blocks are dropped.
        unsafe {
            let (kernel, _memory) = launch.kernel.duplicate();
            ((*kernel.header()).first, (*kernel.header()).end) = (trips.start, trips.end);
            for (slot, usage, array) in launch.arrays() {
                let Some(&(_, host)) = streamed.iter().find(|(own, _)| *own == slot) else {
                    continue;
                };
                let need = usage.need(array, site, Some(trips.clone()));
                let block = gpu.allocate(need.used.len() + ARRAY_ALIGN, need.label)?;
                let device = block.address + need.used.start % ARRAY_ALIGN;
                (*kernel.slot(slot)).base = device.wrapping_sub(need.used.start) as *mut u8;
                parts.push(((host + need.used.start) as *mut u8, device, need, block));
            }
            let mut uploads = parts.iter().filter(|(_, _, need, _)| !need.overwritten);
            let started = uploads
                .try_for_each(|(host, device, need, _)| {
                    channel.send(*device, *host, need.used.len(), need.label)
                })
                .and_then(|()| self.on.shape(kernel))
                .and_then(|shape| {
                    self.on.enqueue(kernel, shape, channel.stream(), channel.track())
                });
            channel.finish()?;
            let (scratch, _) = started?;
            let state = Blob::copy_of(scratch.conclude(site, false)?, kernel.vtable.state);
            for (host, device, need, _) in parts.iter().filter(|(_, _, need, _)| need.written) {
                channel.fetch(*host, *device, need.used.len(), need.label)?;
            }
            Ok(state)
        }
    }
}
