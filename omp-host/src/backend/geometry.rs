//! How many blocks and threads a launch gets, and what goes into their shared memory.

use omp_device::abi::{PARTIAL_BYTES, RESULT_BYTES, Site};

use super::gpu::GpuLaunch;
use super::launch::Clauses;
use crate::base::erased_kernel::ErasedKernel;
use crate::base::error::{Error, Result};
use crate::base::settings::settings;
use crate::driver::interface::Geometry;

const WARP: u64 = 32;
const THREADS: u64 = 256;
const MOST_BLOCKS: u64 = i32::MAX as u64;

/// With this many iterations, teams of one warp fill a GPU.
const MANY_TEAMS: u64 = 4096;

/// More private copies of a reduced array are made only while all of them stay this small.
const CHEAP_SHARED_BYTES: usize = 32 << 10;

/// Shapes a launch of `trips` iterations, and tells `kernel` what it needs to know of that.
///
/// # Safety
/// `kernel` is the launch's own or a copy, and nothing else uses it.
pub(super) unsafe fn shape(
    on: &GpuLaunch<'_>,
    kernel: ErasedKernel,
    trips: u64,
) -> Result<Geometry> {
    let (context, launch, function) = (on.gpu.context, on.launch, &on.function);
    let (site, settings) = (launch.site(), settings()?);
    let Clauses { teams, threads, thread_limit, schedule } = launch.clauses;
    let state_bytes = kernel.vtable.state.size();
    check_sizes(on, state_bytes)?;

    let filling = context.info.multiprocessors * THREADS;
    let free = teams.is_none() && threads.is_none() && schedule.is_none();
    let tiles = launch.tiling.filter(|_| free).map(|tiling| match trips == launch.trips {
        true => (tiling.count, tiling.lead),
        false => (trips / tiling.size + 2, tiling.lead),
    });
    let tiles = tiles.filter(|&(count, _)| count >= filling);
    let units = tiles.map_or(trips, |(count, _)| count);

    // SAFETY: nothing else uses the kernel.
    let shared_bytes = unsafe { place_private_copies(on, kernel, trips) };
    let is_teams = site.has(Site::TEAMS);
    let preferred = match is_teams {
        true if trips >= MANY_TEAMS && shared_bytes == 0 => WARP,
        _ if shared_bytes > CHEAP_SHARED_BYTES / 2 => function.max_threads,
        true => THREADS,
        false => {
            let blocks = teams.unwrap_or(context.info.multiprocessors);
            units.div_ceil(blocks).min(THREADS).next_power_of_two().max(WARP)
        }
    };
    let threads = match site.threads {
        0 => threads
            .unwrap_or(preferred.min(thread_limit.or(settings.thread_limit).unwrap_or(preferred))),
        fixed => fixed.into(),
    };
    let threads = threads.min(thread_limit.unwrap_or(threads)).min(function.max_threads);
    let packed = is_teams && threads == WARP && function.team_bytes == 0;
    let rows = match packed && teams.or(settings.teams).is_none() && trips >= MANY_TEAMS {
        true => THREADS.min(function.max_threads) / WARP,
        false => 1,
    };

    let mut blocks = units.div_ceil(if is_teams { rows } else { threads });
    if !site.has(Site::OWN_RESULT) {
        // Each block then has a cost of its own, which it should pay only once.
        if state_bytes > 0 || shared_bytes > function.team_bytes || launch.is_on_demand() {
            let size = (threads * rows) as u32;
            let resident = context.driver.resident_blocks(function, size, shared_bytes as u32);
            blocks = blocks.min(context.check(resident)?.max(1) * context.info.multiprocessors);
        }
        let most = PARTIAL_BYTES.checked_div(state_bytes).map_or(MOST_BLOCKS, |most| most as u64);
        blocks = teams.unwrap_or(blocks.min(settings.teams.unwrap_or(blocks))).min(most);
    }

    // SAFETY: nothing else uses the kernel.
    let header = unsafe { &mut *kernel.header() };
    (header.tiled, header.lead) = tiles.map_or((false, 0), |(_, lead)| (true, lead));
    header.stack_bytes = crate::gpu::stack::for_recursion(settings.stack_bytes, &context.info);
    Ok(Geometry {
        blocks: blocks as u32,
        threads: threads as u32,
        rows: rows as u32,
        shared_bytes: shared_bytes as u32,
    })
}

fn check_sizes(on: &GpuLaunch<'_>, state_bytes: usize) -> Result {
    let (context, site, function) = (on.gpu.context, on.launch.site(), &on.function);
    let (needed, room) = (function.team_bytes, context.info.shared_bytes - function.fixed_bytes);
    if needed > room {
        let number = context.number;
        return Err(Error::limit(
            site,
            format_args!(
                "needs {needed} bytes of `#[shared]` memory, but a team on GPU {number} can have {room}"
            ),
        ));
    }
    if state_bytes > RESULT_BYTES {
        return Err(Error::limit(
            site,
            format_args!(
                "has {state_bytes} bytes of scalar results, but a GPU can return {RESULT_BYTES}; reduce an array element by element"
            ),
        ));
    }
    Ok(())
}

/// Gives each reduced array that fits its copies in shared memory, after the team's own
/// variables, and returns the size of it all.
///
/// # Safety
/// As for [`shape`].
unsafe fn place_private_copies(on: &GpuLaunch<'_>, kernel: ErasedKernel, trips: u64) -> usize {
    let (context, launch, function) = (on.gpu.context, on.launch, &on.function);
    let reduced = || {
        let arrays = launch.arrays().filter(|(_, usage, _)| usage.reduction.is_some());
        // Clearing and merging a copy longer than the loop would cost more than it saves.
        let worthwhile = arrays.filter(|(_, usage, _)| usage.window.len() as u64 <= trips);
        worthwhile.map(|(slot, usage, array)| (slot, usage.window.len() * array.element.size()))
    };
    let one_each: usize = reduced().map(|(_, bytes)| bytes).sum();
    let Some(times) = CHEAP_SHARED_BYTES.checked_div(one_each) else {
        return function.team_bytes;
    };
    let copies = 1 << times.clamp(1, (THREADS / WARP) as usize).ilog2();
    let room = context.info.shared_bytes - function.fixed_bytes;
    reduced().fold(function.team_bytes, |used, (slot, bytes)| {
        let offset = used.next_multiple_of(16);
        if offset + copies * bytes > room {
            return used;
        }
        // SAFETY: nothing else uses the kernel, which has this slot.
        let slot = unsafe { &mut *kernel.slot(slot) };
        (slot.private_offset, slot.private_copies) = (offset as u32, copies as u32);
        offset + copies * bytes
    })
}
