//! Runs an element-wise loop over ordinary slices in chunks, each on a lane of its own.
//!
//! One lane's upload then overlaps another's kernel and a third's download, and the slices need
//! not fit on the GPU.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use omp_device::abi::{ARRAY_ALIGN, MAX_PARAMETER_BYTES, Site};
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::Gpu;
use super::driver::Function;
use super::flight::Waits;
use super::transfer::{Lane, on_lanes};
use crate::blob::Blob;
use crate::error::Result;
use crate::launch::{Launch, Use};
use crate::mapped::Array;
use crate::raise::catch_in_kernel;
use crate::trace::{self, Label};

/// About how much of all its arrays a chunk has.
const CHUNK_BYTES: usize = 12 << 20;

/// Smaller loops would not keep the lanes busy.
const LEAST_BYTES: usize = 4 * CHUNK_BYTES;

/// Chunks start at multiples of this, which keeps their tiles whole.
const GRAIN: u64 = 1024;

/// How a loop can be cut.
#[derive(Clone, Copy)]
pub(super) struct Division {
    /// The size of the arrays that go in chunks.
    bytes: usize,
    /// The iterations in a chunk.
    step: u64,
}

/// The slot of an array that goes in chunks, and its address on the host.
type Streamed = (usize, usize);

/// Whether the array goes in chunks. Others are mapped whole.
fn is_streamed(usage: &Use<'_>, array: &Array<'_>) -> bool {
    let part = |trips| usage.reached(trips).map(|range| range.len());
    array.untouched().is_some()
        && matches!((part(Some(0..1)), part(None)), (Some(one), Some(all)) if one * 64 < all)
}

impl Division {
    pub fn of(launch: &Launch<'_>) -> Option<Self> {
        let kind = launch.kernel.kind;
        let large = |(_, _, array): (_, _, &Array<'_>)| {
            array.bytes() > CHUNK_BYTES && array.untouched().is_some()
        };
        if !kind.site.has(Site::DIVISIBLE)
            || kind.layout.size() > MAX_PARAMETER_BYTES
            || !launch.arrays().any(large)
        {
            return None;
        }
        let streamed = launch.arrays().filter(|(_, usage, array)| is_streamed(usage, array));
        let bytes: usize =
            streamed.map(|(_, usage, array)| usage.need(array, kind.site, None).used.len()).sum();
        let step = launch
            .trips
            .div_ceil(bytes.div_ceil(CHUNK_BYTES).max(1) as u64)
            .next_multiple_of(GRAIN);
        (bytes >= LEAST_BYTES).then_some(Self { bytes, step })
    }

    /// Whether the arrays would not fit whole.
    pub fn is_needed(&self, gpu: &Gpu) -> bool {
        gpu.driver.memory().is_ok_and(|(free, _)| self.bytes > free / 8 * 7 + gpu.idle_bytes())
    }
}

impl Gpu {
    pub(super) fn run_in_chunks(
        &'static self,
        launch: &Launch<'_>,
        function: &Function,
        Division { bytes, step }: Division,
    ) -> Result {
        let (kind, count) = (launch.kernel.kind, launch.trips.div_ceil(step) as usize);
        // This is settled first, because mapping one use of an array touches it for the others.
        let streamed = launch.arrays().filter(|(_, usage, array)| is_streamed(usage, array));
        let streamed: Vec<Streamed> = streamed
            .filter_map(|(slot, _, array)| Some((slot, array.untouched()? as usize)))
            .collect();
        let whole = |slot| streamed.iter().all(|&(other, _)| other != slot);
        let mut waits = Waits::default();
        let _blocks = self.map(launch, &mut waits, whole)?;
        waits.on_host()?;
        for &(slot, _) in &streamed {
            let label = Label::at_site(kind.site, launch.uses[slot].name);
            trace::info(format_args!(
                "{label}: goes through GPU {} in {count} chunks",
                self.number
            ));
        }
        // The lanes together may take half of the memory that is left.
        let free = self.check(self.driver.memory())?.0 + self.idle_bytes();
        let lanes = count.min(free / 2 / bytes.div_ceil(count)).max(1);
        let results = Mutex::new(Vec::new());
        on_lanes(self, lanes, |lane, next| {
            loop {
                let chunk = next.fetch_add(1, Relaxed);
                if chunk >= count {
                    return Ok(());
                }
                let first = chunk as u64 * step;
                let state = self.run_chunk(
                    (launch, function),
                    &streamed,
                    lane,
                    first..launch.trips.min(first + step),
                )?;
                results.lock().push((chunk, state));
            }
        })?;
        self.claim_overwritten(launch, whole);
        let mut results = results.into_inner();
        results.sort_unstable_by_key(|(chunk, _)| *chunk);
        catch_in_kernel(kind.site, || {
            for (_, state) in &results {
                // SAFETY: both are states of this kernel.
                unsafe { (kind.combine)(launch.kernel.start, launch.state, state.start()) };
            }
        })
    }

    fn run_chunk(
        &'static self,
        (launch, function): (&Launch<'_>, &Function),
        streamed: &[Streamed],
        lane: &mut Lane,
        trips: Range<u64>,
    ) -> Result<Blob> {
        let site = launch.site();
        let mut parts = SmallVec::<[_; 4]>::new();
        // SAFETY: the chunk has its own copy of the kernel. Chunks write disjoint parts of the
        // arrays, which the launch borrows, and the lane finishes before their blocks are dropped.
        unsafe {
            let (kernel, _memory) = launch.kernel.duplicate();
            ((*kernel.header()).first, (*kernel.header()).end) = (trips.start, trips.end);
            for (slot, usage, array) in launch.arrays() {
                let Some(&(_, host)) = streamed.iter().find(|(own, _)| *own == slot) else {
                    continue;
                };
                let need = usage.need(array, site, Some(trips.clone()));
                let block = self.allocate(need.used.len() + ARRAY_ALIGN, need.label)?;
                let device = block.address + need.used.start % ARRAY_ALIGN;
                (*kernel.slot(slot)).base = device.wrapping_sub(need.used.start) as *mut u8;
                parts.push(((host + need.used.start) as *mut u8, device, need, block));
            }
            let mut uploads = parts.iter().filter(|(_, _, need, _)| !need.overwritten);
            let started = uploads
                .try_for_each(|(host, device, need, _)| {
                    lane.send(*device, *host, need.used.len(), need.label)
                })
                .and_then(|()| {
                    self.enqueue(launch, function, kernel, (lane.stream(), lane.track()))
                });
            lane.finish()?;
            let (scratch, _) = started?;
            let state = Blob::copy_of(scratch.conclude(site, false)?, kernel.kind.state);
            for (host, device, need, _) in parts.iter().filter(|(_, _, need, _)| need.written) {
                lane.fetch(*host, *device, need.used.len(), need.label)?;
            }
            Ok(state)
        }
    }
}
