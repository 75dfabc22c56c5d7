//! A kernel: a loop's space, captures, reductions and body in one value, and how each back end
//! runs it.

use std::marker::PhantomData;
use std::mem::offset_of;

use super::producers::stop_if_a_producer_failed;
use super::program::{Outline, Program, Share};
use super::results::report_result;
use super::tiles::{Tiled, Tiles, Untiled};
use crate::abi::{Header, MAX_DEPTH, Schedule, Site, Slot, Variant};
use crate::iterations::index_math::Term;
use crate::iterations::iteration::{Iteration, IterationEnd, Position};
use crate::iterations::nest::{Loops, Nest};
use crate::iterations::space::{Item, Space};
use crate::machine::intrinsics;
use crate::machine::random::{Key, Resume};
use crate::machine::thread_id::{self, Context};
use crate::sharing::scalar_reduction::Folds;
use crate::value::Copyable;
use crate::value::sealed::trusted;
use crate::views::capture::Capture;

/// The type that the macro makes for each loop.
///
/// # Safety
/// The site's flags are true of the loop.
pub unsafe trait LoopSite: 'static {
    /// What it knows of the loop.
    const SITE: &'static Site;
}

/// The closure that runs one iteration of the loops `L`, with the captures `V` and the reductions `R`.
pub trait Body<L: Loops, V, R: Folds>:
    for<'k> Fn(Iteration<'k>, L::Counters, Item<'k, L>, &'k V, &mut R::State) -> IterationEnd + Copyable
{
}

impl<L: Loops, V, R: Folds, F> Body<L, V, R> for F where
    F: for<'k> Fn(Iteration<'k>, L::Counters, Item<'k, L>, &'k V, &mut R::State) -> IterationEnd
        + Copyable
{
}

/// A loop, ready to run: its site, its number of slots, its loops, captures, reductions, tiles and body.
#[repr(C)]
pub struct Kernel<D, const N: usize, L, V, R, Q, F> {
    pub(super) header: Header,
    slots: [Slot; N],
    /// How far into its tile the innermost loop's first iteration falls.
    pub(super) lead: u64,
    pub(super) nest: Nest<L>,
    pub(super) captures: V,
    folds: R,
    pub(super) tiles: Q,
    body: F,
    site: PhantomData<D>,
}

impl<D, const N: usize, L: Copy, V: Copy, R: Copy, Q: Copy, F: Copy> Clone
    for Kernel<D, N, L, V, R, Q, F>
{
    fn clone(&self) -> Self {
        *self
    }
}

impl<D, const N: usize, L: Copy, V: Copy, R: Copy, Q: Copy, F: Copy> Copy
    for Kernel<D, N, L, V, R, Q, F>
{
}

impl<D, const N: usize, L: Loops, V, R: Folds, F> Kernel<D, N, L, V, R, Untiled, F> {
    /// Puts the parts of a loop together.
    #[inline(always)]
    pub fn new(_: (D, [(); N]), nest: Nest<L>, captures: V, folds: R, body: F) -> Self
    where
        F: Body<L, V, R>,
    {
        let (header, slots) = (Header { end: nest.trips(), ..Header::BLANK }, [Slot::BLANK; N]);
        let (lead, tiles, site) = (0, Untiled, PhantomData);
        Self { header, slots, lead, nest, captures, folds, tiles, body, site }
    }

    /// Lets a GPU's threads take the iterations in tiles; see [`Tiled`].
    #[inline(always)]
    pub fn tiled<P: Fn(&V) -> [Term; PITCHES], const PITCHES: usize>(
        self,
        pitches: P,
    ) -> Kernel<D, N, L, V, R, Tiled<P>, F> {
        let Self { header, slots, lead, nest, captures, folds, body, site, .. } = self;
        Kernel { header, slots, lead, nest, captures, folds, tiles: Tiled(pitches), body, site }
    }
}

impl<D, const N: usize, L, V, R, Q, F> Kernel<D, N, L, V, R, Q, F>
where
    D: LoopSite,
    L: Loops,
    V: Capture,
    R: Folds,
    Q: Tiles<V>,
    F: Body<L, V, R>,
{
    /// # Safety
    /// The runtime has filled the header.
    #[inline(always)]
    unsafe fn launch(&self, team_threads: u64) -> Iteration<'_> {
        // SAFETY: the scratch outlives the launch.
        let control = unsafe { &*self.header.control };
        Iteration {
            slots: &self.slots,
            control,
            position: [0; MAX_DEPTH],
            number: 0,
            last: false,
            team_threads,
            brand: PhantomData,
        }
    }

    /// Runs `iteration`, which `loops` has at the position `at`.
    ///
    /// # Safety
    /// The iteration exists, and runs only once.
    #[inline(always)]
    unsafe fn iterate<'k>(
        &'k self,
        iteration: Iteration<'k>,
        loops: &L,
        at: Position,
        state: &mut R::State,
    ) {
        // SAFETY: the iteration exists, and its items are made only here.
        let items = unsafe { loops.items(at, iteration) };
        (self.body)(iteration, loops.counters(at), items, &self.captures, state);
    }

    /// Runs the iteration at `at`. With tiles, its last part counts from the start of the first tile.
    ///
    /// The PTX step keeps this function apart until it has found what can be proved of its checks.
    ///
    /// # Safety
    /// The runtime has filled the header. The iteration exists, and runs only once.
    #[inline(never)]
    pub(super) unsafe fn iterate_on_gpu(&self, at: Position, state: &mut R::State) {
        intrinsics::iteration(
            const { offset_of!(Self, lead) },
            const { Self::TILE[0] * Self::TILE[1] },
        );
        let mask = intrinsics::tile_mask(const { Self::TILE[1] as u64 - 1 });
        let (lead, extents, mut aligned) = (self.lead & mask, self.nest.0.extents(), self.nest.0);
        *aligned.inner() = self.nest.inner().aligned(mask);
        let at = L::gather(
            #[inline(always)]
            |depth| {
                let start = if depth == L::DEPTH - 1 { lead } else { 0 };
                // SAFETY: the iteration exists.
                unsafe { intrinsics::within(at[depth], start, start.wrapping_add(extents[depth])) }
            },
        );
        let mut position = at;
        position[L::DEPTH - 1] = at[L::DEPTH - 1].wrapping_sub(lead);
        // SAFETY: the header is filled, and `aligned` has this iteration at `at`.
        unsafe {
            let iteration = self.nest.place(self.launch(0), position);
            Key(self.header.seed).begin(iteration.number);
            self.iterate(iteration, &aligned, at, state);
        }
    }

    /// The host's inner loop. Out of line, `self` is known not to change, so it stays in registers.
    ///
    /// # Safety
    /// The iterations exist, and run only once.
    #[inline(never)]
    unsafe fn run_range(
        &self,
        team_threads: u64,
        first: u64,
        end: u64,
        mut state: R::State,
    ) -> R::State {
        // SAFETY: the header is filled, and the walk visits each of these iterations once.
        unsafe {
            let launch = self.launch(team_threads);
            self.nest.walk(
                first,
                end,
                #[inline(always)]
                |position| {
                    self.iterate(
                        self.nest.place(launch, position),
                        &self.nest.0,
                        position,
                        &mut state,
                    );
                },
            );
        }
        state
    }

    /// Runs the iterations that the schedule gives to the GPU's `worker`, of so many.
    ///
    /// # Safety
    /// Each worker makes this call once, in a variant without tiles.
    #[inline(always)]
    unsafe fn work<'k>(&'k self, launch: Iteration<'k>, worker: (u64, u64), state: &mut R::State) {
        let Header { first, end, schedule, .. } = self.header;
        if const { D::SITE.has(Site::SCHEDULED) } {
            schedule.deal(
                end.wrapping_sub(first),
                worker,
                Some(&launch.control.next),
                |start, stop| {
                    self.nest.walk(
                        first.wrapping_add(start),
                        first.wrapping_add(stop),
                        |position| {
                            // SAFETY: the schedule deals each iteration once.
                            unsafe { self.iterate_on_gpu(position, state) }
                        },
                    );
                },
            );
            return;
        }
        let mut flat = first.wrapping_add(worker.0);
        while flat < end {
            let position = self.nest.position(flat);
            // SAFETY: workers differ modulo their number.
            unsafe { self.iterate_on_gpu(position, state) };
            flat = flat.wrapping_add(worker.1);
        }
    }
}

// SAFETY: `Kernel` is `repr(C)`, and starts with its header and its slots.
unsafe impl<D, const N: usize, L, V, R, Q, F> Program for Kernel<D, N, L, V, R, Q, F>
where
    D: LoopSite,
    L: Loops,
    V: Capture,
    R: Folds,
    Q: Tiles<V>,
    F: Body<L, V, R>,
{
    const SITE: &'static Site = D::SITE;
    type State = R::State;

    fn identity(&self) -> R::State {
        self.folds.identity()
    }

    fn combine(&self, a: R::State, b: R::State) -> R::State {
        self.folds.combine(a, b)
    }

    fn outline(&mut self) -> Option<Outline> {
        Some(self.describe())
    }

    #[inline(always)]
    unsafe fn run_on_gpu(&self) {
        // SAFETY: the header and the slots are filled. Every thread of the grid gets here, and is
        // one worker.
        unsafe {
            let launch = self.launch(0);
            stop_if_a_producer_failed(&self.header);
            self.captures.open(launch);
            let mut state = self.folds.identity();
            if const { D::SITE.has(Site::TEAMS) } {
                let team = (thread_id::team_num() as u64, thread_id::num_teams() as u64);
                crate::machine::team::serial(|| self.work(launch, team, &mut state));
                if intrinsics::thread_x() != 0 {
                    state = self.folds.identity();
                }
            } else {
                let threads = intrinsics::threads_x();
                thread_id::set_on_gpu(1, intrinsics::thread_x(), threads);
                let thread = u64::from(intrinsics::block())
                    .wrapping_mul(threads.into())
                    .wrapping_add(intrinsics::thread_x().into());
                let worker = (thread, u64::from(intrinsics::blocks()).wrapping_mul(threads.into()));
                if Self::HAS_GRID && intrinsics::variant() != Variant::Checked as u32 {
                    self.work_on_grid(&mut state);
                } else {
                    self.work(launch, worker, &mut state);
                }
            }
            self.captures.close(launch);
            if const { size_of::<R::State>() > 0 } {
                report_result(self.header.control, &self.folds, state);
            }
        }
    }

    unsafe fn run_on_host(&self, share: &Share) -> R::State {
        let teams = const { D::SITE.has(Site::TEAMS) };
        let Context { threads, teams: team_count, .. } = share.context;
        let context = if teams {
            Context { level: 0, thread: 0, threads: 1, ..share.context }
        } else {
            share.context
        };
        let _restore = context.enter();
        // SAFETY: the header is filled, and the scratch outlives the launch.
        let control = unsafe { &*self.header.control };
        let mut state = self.folds.identity();
        let (key, _resume) = (Key(self.header.seed), Resume::later());
        let mut run = |mut first: u64, end: u64| {
            while first < end {
                key.begin(first);
                let stop = if key.is_set() { first + 1 } else { end };
                // SAFETY: shares are disjoint, and so is what a schedule deals.
                state = unsafe { self.run_range(threads as u64, first, stop, state) };
                first = stop;
            }
        };
        if !share.logical {
            run(share.range.start, share.range.end);
            return state;
        }
        let per_team = if teams { 1 } else { threads };
        let Header { first, end, schedule, .. } = self.header;
        let schedule = if schedule == Schedule::Auto { Schedule::Static } else { schedule };
        for worker in share.range.clone() {
            Context {
                team: worker as usize / per_team,
                thread: worker as usize % per_team,
                ..context
            }
            .set();
            let worker = (worker, (team_count * per_team) as u64);
            schedule.deal(end - first, worker, Some(&control.next), |start, stop| {
                run(first + start, first + stop);
            });
        }
        state
    }
}

trusted!([D, const N: usize, L, V, R, Q, F] Kernel<D, N, L, V, R, Q, F>);
