//! How many blocks and threads a launch gets, and what goes into their shared memory.

use omp_device::abi::{PARTIAL_BYTES, RESULT_BYTES, Site};

use super::grid::{self, Cut};
use super::launch::{Clauses, Launch};
use crate::base::erased_kernel::ErasedKernel;
use crate::base::error::{Error, Result};
use crate::base::settings::settings;
use crate::driver::interface::{Function, Geometry};
use crate::gpu::context::Context;
use crate::gpu::heap;

const WARP: u64 = 32;
pub(super) const THREADS: u64 = 256;
const MOST_BLOCKS: u64 = i32::MAX as u64;

/// With this many iterations, teams of one warp fill a GPU.
const MANY_TEAMS: u64 = 4096;

/// More private copies of a reduced array are made only while all of them stay this small.
const CHEAP_SHARED_BYTES: usize = 32 << 10;

/// Whether it is settled that each team of `launch` is one warp, if it has no variables of its own.
pub(super) fn has_warp_teams(launch: &Launch<'_>) -> Result<bool> {
    let (site, Clauses { threads, thread_limit, .. }) = (launch.site(), launch.clauses);
    Ok(site.has(Site::TEAMS)
        && site.threads == 0
        && launch.trips >= MANY_TEAMS
        && threads.or(thread_limit).or(settings()?.thread_limit).is_none()
        && launch.arrays().all(|(_, usage, _)| usage.reduction.is_none()))
}

/// Shapes a launch of the iterations that `kernel` names, and tells it what it needs to know of that.
///
/// # Safety
/// `kernel` is the launch's own or a copy, and nothing else uses it.
pub(super) unsafe fn shape(
    context: &Context,
    launch: &Launch<'_>,
    function: &Function,
    cut: Option<Cut>,
    kernel: ErasedKernel,
) -> Result<Geometry> {
    let (site, settings) = (launch.site(), settings()?);
    let Clauses { teams, threads, thread_limit, .. } = launch.clauses;
    let state_bytes = kernel.vtable.state.size();
    check_sizes(context, site, function, state_bytes)?;

    let Copies { shared_bytes, .. } =
        private_copies(context, launch, function, |slot, offset, copies| {
            // SAFETY: nothing else uses the kernel, which has this slot.
            let slot = unsafe { &mut *kernel.slot(slot) };
            (slot.private_offset, slot.private_copies) = (offset as u32, copies as u32);
        });
    // SAFETY: nothing else uses the kernel.
    let header = unsafe { &mut *kernel.header() };
    let trips = header.end - header.first;
    let mut units = trips;
    if let Some((cut, outline)) = cut.zip(launch.outline.as_ref()) {
        header.grid =
            grid::of(outline, cut, header.first..header.end).expect("all of the loop fits");
        units = (header.grid.end - header.grid.first).into();
    }
    let is_teams = site.has(Site::TEAMS);
    let preferred = match is_teams {
        true if function.has_warp_teams || trips >= MANY_TEAMS && shared_bytes == 0 => WARP,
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
    let threads = if site.has(Site::CHAIN) { threads.next_multiple_of(WARP) } else { threads };
    let packed = is_teams && threads == WARP && function.team_bytes == 0;
    let rows = match packed && teams.or(settings.teams).is_none() && trips >= MANY_TEAMS {
        true => THREADS.min(function.max_threads) / WARP,
        false => 1,
    };

    let mut blocks = units;
    if !site.has(Site::OWN_RESULT) {
        blocks = units.div_ceil(if is_teams { rows } else { threads });
        // Each block then has a cost of its own, which it should pay only once.
        if state_bytes > 0 || shared_bytes > function.team_bytes || launch.is_on_demand() {
            let size = (threads * rows) as u32;
            let resident = context.driver.resident_blocks(function, size, shared_bytes as u32);
            blocks = blocks.min(context.check(resident)?.max(1) * context.info.multiprocessors);
        }
        if header.heap.start != 0 {
            let sharing = if is_teams { rows } else { threads };
            blocks = blocks.min(heap::most_blocks(&header.heap, sharing, &context.info));
        }
        let most = PARTIAL_BYTES.checked_div(state_bytes).map_or(MOST_BLOCKS, |most| most as u64);
        blocks = teams.unwrap_or(blocks.min(settings.teams.unwrap_or(blocks))).min(most);
    }

    Ok(Geometry {
        blocks: blocks as u32,
        threads: threads as u32,
        rows: rows as u32,
        shared_bytes: shared_bytes as u32,
    })
}

fn check_sizes(context: &Context, site: &Site, function: &Function, state_bytes: usize) -> Result {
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

/// The blocks' copies of a launch's reduced arrays.
pub(super) struct Copies {
    /// Their size, with that of a team's own variables.
    shared_bytes: usize,
    /// Whether every reduced array has some.
    pub are_all: bool,
}

/// Gives each reduced array that fits its copies in shared memory, after the team's own variables.
/// `place` gets its slot, the offset and the number of copies.
pub(super) fn private_copies(
    context: &Context,
    launch: &Launch<'_>,
    function: &Function,
    mut place: impl FnMut(usize, usize, usize),
) -> Copies {
    let reduced = || launch.arrays().filter(|(_, usage, _)| usage.reduction.is_some());
    let worthwhile = || {
        // Clearing and merging a copy longer than the loop would cost more than it saves.
        let short = reduced().filter(|(_, usage, _)| usage.window.len() as u64 <= launch.trips);
        short.map(|(slot, usage, array)| (slot, usage.window.len() * array.element.size()))
    };
    let (mut used, mut placed) = (function.team_bytes, 0);
    if let Some(times) = CHEAP_SHARED_BYTES.checked_div(worthwhile().map(|(_, bytes)| bytes).sum())
    {
        let copies = 1 << times.clamp(1, (THREADS / WARP) as usize).ilog2();
        for (slot, bytes) in worthwhile() {
            let offset = used.next_multiple_of(16);
            if offset + copies * bytes <= context.info.shared_bytes - function.fixed_bytes {
                place(slot, offset, copies);
                (used, placed) = (offset + copies * bytes, placed + 1);
            }
        }
    }
    Copies { shared_bytes: used, are_all: placed == reduced().count() }
}
