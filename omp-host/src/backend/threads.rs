//! The host back end.
//!
//! A loop is cut into a fixed number of jobs, whose results are joined in order, so a reduction
//! repeats bit for bit however the jobs are run. They run on the calling thread if the loop has so
//! far been cheaper than waking the pool.

use std::alloc::Layout;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::{Duration, Instant};

use omp_device::abi::{Control, MAX_THREADS, Site};
use omp_device::machine::thread_id::Context;
use omp_device::run::program::Share;
use rayon::prelude::*;

use super::launch::{Clauses, Launch};
use super::thread_pool;
use crate::base::bytes::Blob;
use crate::base::erased_kernel::ErasedKernel;
use crate::base::error::Result;
use crate::base::settings::{Settings, settings};
use crate::base::unwind::catch_in_kernel;
use crate::gpu::timeline;

const JOBS_PER_THREAD: u64 = 8;

/// A loop of teams, a chain of long tasks, or a loop this long gets more jobs, so that its threads end closer together.
const LONG_LOOP: u64 = 1 << 18;
const JOBS_PER_THREAD_IF_LONG: u64 = 32;

/// About what it costs to wake the pool and wait for it.
const WAKING: Duration = Duration::from_micros(40);

/// The most memory for private copies of reduced arrays.
const PRIVATE_BYTES: usize = 1 << 30;

/// The nanoseconds that an iteration at `site` last took, as an `f32`; 0 if unknown.
fn cost_of(site: &'static Site) -> &'static AtomicU32 {
    static COSTS: [AtomicU32; 1021] = [const { AtomicU32::new(0) }; 1021];
    &COSTS[std::ptr::from_ref(site).addr() / size_of::<Site>() % COSTS.len()]
}

/// How a loop is cut into jobs.
struct Plan {
    context: Context,
    logical: bool,
    teams_loop: bool,
    /// Iterations, or logical workers.
    units: u64,
    jobs: u64,
}

impl Plan {
    fn new(launch: &Launch<'_>, settings: &Settings, private_bytes: usize) -> Self {
        let Clauses { teams, threads, thread_limit, schedule } = launch.clauses;
        let pool = thread_pool::size();
        let teams_loop = launch.site().has(Site::TEAMS);
        let default = if teams_loop { 1 } else { pool };
        let threads_each = threads
            .unwrap_or(default.min(thread_limit.or(settings.thread_limit).unwrap_or(default)))
            .min(thread_limit.unwrap_or(u64::MAX))
            .min(MAX_THREADS.into());
        let logical = teams.is_some() || schedule.is_some() || (threads.is_some() && !teams_loop);
        let has_long_tasks = launch.site().has(Site::CHAIN) && !launch.site().has(Site::SHORT);
        let most_jobs = match PRIVATE_BYTES.checked_div(private_bytes) {
            Some(copies) => pool.min(copies.max(1) as u64),
            None if teams_loop || has_long_tasks || launch.trips >= LONG_LOOP => {
                pool * JOBS_PER_THREAD_IF_LONG
            }
            None => pool * JOBS_PER_THREAD,
        };
        let default = if teams_loop { most_jobs.min(launch.trips) } else { 1 };
        let teams = teams.unwrap_or(default.min(settings.teams.unwrap_or(default)));
        let teams = teams.min(i32::MAX as u64);
        let workers = if teams_loop { teams } else { teams * threads_each };
        let units = if logical { workers.min(launch.trips) } else { launch.trips };
        let context = Context {
            level: 1,
            threads: threads_each as usize,
            teams: teams as usize,
            ..Context::HOST
        };
        Self { context, logical, teams_loop, units, jobs: most_jobs.min(units) }
    }

    /// The work of consecutive jobs.
    fn share(&self, jobs: Range<u64>) -> Share {
        let (size, extra) = (self.units / self.jobs, self.units % self.jobs);
        let edge = |job: u64| job * size + job.min(extra);
        let mut context = self.context;
        if self.teams_loop {
            context.team = jobs.start as usize % context.teams;
        } else {
            context.thread = jobs.start as usize % context.threads;
        }
        Share { range: edge(jobs.start)..edge(jobs.end), context, logical: self.logical }
    }
}

/// Runs a launch that has iterations.
pub(crate) fn run(launch: &Launch<'_>) -> Result {
    let (kernel, site) = (launch.kernel, launch.site());
    let mut private_bytes = 0;
    for (slot, usage, array) in launch.arrays() {
        let base = usage.on_host(array, site)?;
        // SAFETY: the kernel has this slot.
        unsafe { (*kernel.slot(slot)).base = base };
        private_bytes += usage.reduction.map_or(0, |_| usage.need(array, site, None).used.len());
    }
    let mut control = Control::default();
    // SAFETY: the launch borrows its kernel, which is not run after this function returns.
    unsafe { (*kernel.header()).control = &raw mut control };
    let plan = Plan::new(launch, settings()?, private_bytes);
    let _span = timeline::on_host(site, launch.trips);
    // SAFETY: the kernel is filled, and each job is run once.
    unsafe {
        let done = run_cheap_jobs(launch, &plan)?;
        if done < plan.jobs { run_in_parallel(launch, &plan, done) } else { Ok(()) }
    }
}

fn record_cost(launch: &Launch<'_>, plan: &Plan, jobs: u64, took: Duration) {
    let iterations = launch.trips as f32 * jobs as f32 / plan.jobs as f32;
    cost_of(launch.site()).store((took.as_nanos().max(1) as f32 / iterations).to_bits(), Relaxed);
}

/// Runs jobs on this thread for as long as the loop looks cheap, and returns how many.
///
/// # Safety
/// The kernel is filled, and no job has run.
unsafe fn run_cheap_jobs(launch: &Launch<'_>, plan: &Plan) -> Result<u64> {
    let ErasedKernel { vtable, start } = launch.kernel;
    let cost = f32::from_bits(cost_of(vtable.site).load(Relaxed));
    // An unknown loop is tried here only if one job is a small part of it.
    let cheap = match cost {
        0.0 => plan.jobs >= JOBS_PER_THREAD && plan.units > plan.jobs && !launch.is_on_demand(),
        _ => cost * (launch.trips as f32) < WAKING.as_nanos() as f32,
    };
    if !cheap && plan.jobs > 1 {
        return Ok(0);
    }
    let (began, mut done) = (Instant::now(), 0);
    let mut took = Duration::ZERO;
    catch_in_kernel(vtable.site, || {
        while done < plan.jobs && took < WAKING {
            let until = (done * 8).clamp(1, plan.jobs);
            let step = if vtable.state.size() == 0 { until - done } else { 1 };
            while done < until {
                // SAFETY: the kernel is filled, and these jobs have not run.
                unsafe { (vtable.run)(start, &plan.share(done..done + step), launch.state) };
                done += step;
            }
            took = began.elapsed();
        }
    })?;
    record_cost(launch, plan, done, took);
    Ok(done)
}

/// A job's scalar results and its private copies of reduced arrays.
struct Results {
    state: Blob,
    copies: Vec<Blob>,
}

/// # Safety
/// The kernel is filled, and the jobs from `first` have not run.
unsafe fn run_in_parallel(launch: &Launch<'_>, plan: &Plan, first: u64) -> Result {
    let vtable = launch.kernel.vtable;
    let failed = AtomicBool::new(false);
    let job = |job: usize| {
        if failed.load(Relaxed) {
            return Ok(None);
        }
        let (job, began) = (job as u64, Instant::now());
        // SAFETY: the kernel is filled, and each job is taken once.
        let results = unsafe { run_job(launch, &plan.share(job..job + 1)) };
        failed.fetch_or(results.is_err(), Relaxed);
        if job == first {
            record_cost(launch, plan, 1, began.elapsed());
        }
        results.map(Some)
    };
    let jobs = first as usize..plan.jobs as usize;
    let results: Vec<_> =
        thread_pool::install(|| jobs.into_par_iter().with_max_len(1).map(job).collect());
    let results = results.into_iter().collect::<Result<Vec<_>>>()?;
    catch_in_kernel(vtable.site, || {
        for Results { state, copies } in results.into_iter().flatten() {
            let reduced =
                launch.arrays().filter_map(|(slot, u, a)| Some((slot, u, a, u.reduction?)));
            // SAFETY: all jobs have ended, and each copy has the elements of its array's window.
            unsafe {
                (vtable.combine)(launch.kernel.start, launch.state, state.start());
                for ((slot, usage, array, reduction), copy) in reduced.zip(copies) {
                    let offset = usage.window.start * array.element.size();
                    let window = (*launch.kernel.slot(slot)).base.add(offset);
                    (reduction.merge)(window, copy.start(), usage.window.len());
                }
            }
        }
    })
}

/// # Safety
/// The kernel is filled, and the share runs only once.
unsafe fn run_job(launch: &Launch<'_>, share: &Share) -> Result<Results> {
    let vtable = launch.kernel.vtable;
    // SAFETY: the kernel is filled, and the share runs once. The job changes only its own copy of
    // the kernel.
    unsafe {
        let (kernel, _memory) = launch.kernel.duplicate();
        let mut copies = Vec::new();
        for (slot, usage, array) in launch.arrays() {
            let Some(reduction) = usage.reduction else { continue };
            let size = array.element.size();
            let layout = Layout::from_size_align(usage.window.len() * size, array.element.align());
            let copy = Blob::new(layout.expect("part of an array has a layout"), false);
            (reduction.clear)(copy.start(), usage.window.len());
            (*kernel.slot(slot)).base = copy.start().wrapping_sub(usage.window.start * size);
            copies.push(copy);
        }
        let state = Blob::new(vtable.state, false);
        catch_in_kernel(vtable.site, || (vtable.run_alone)(kernel.start, share, state.start()))?;
        Ok(Results { state, copies })
    }
}
