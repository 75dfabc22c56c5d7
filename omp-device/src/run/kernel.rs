//! A kernel: a loop's space, captures, reductions and body in one value, and how each back end
//! runs it.

use std::marker::PhantomData;

use super::producers::stop_if_a_producer_failed;
use super::program::{Program, Share, Tiling};
use super::results::report_result;
use super::tiles::{TileCheck, Tiled, Untiled};
use crate::abi::{Header, Schedule, Site, Slot};
use crate::iterations::index_math::Term;
use crate::iterations::iteration::{Iteration, IterationEnd};
use crate::iterations::nest::{Counters, Items, Nest};
use crate::iterations::space::Space;
use crate::machine::intrinsics;
use crate::machine::thread_id::{self, Context};
use crate::sharing::scalar_reduction::Folds;
use crate::value::Value;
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

/// The closure that runs one iteration of the loops `A`, `B` and `C`, with the captures `V` and the
/// reductions `R`.
pub trait Body<A: Space, B: Space, C: Space, V, R: Folds>:
    for<'k> Fn(
        Iteration<'k>,
        Counters<A, B, C>,
        Items<'k, A, B, C>,
        &'k V,
        &mut R::State,
    ) -> IterationEnd
    + Value
{
}

impl<A: Space, B: Space, C: Space, V, R: Folds, F> Body<A, B, C, V, R> for F where
    F: for<'k> Fn(
            Iteration<'k>,
            Counters<A, B, C>,
            Items<'k, A, B, C>,
            &'k V,
            &mut R::State,
        ) -> IterationEnd
        + Value
{
}

/// A loop, ready to run: its site, its number of slots, its nest, captures, reductions, tiles and body.
#[repr(C)]
pub struct Kernel<D, const N: usize, S, V, R, Q, F> {
    pub(super) header: Header,
    slots: [Slot; N],
    pub(super) nest: S,
    pub(super) captures: V,
    folds: R,
    pub(super) tile_check: Q,
    body: F,
    site: PhantomData<D>,
}

impl<D, const N: usize, S: Copy, V: Copy, R: Copy, Q: Copy, F: Copy> Clone
    for Kernel<D, N, S, V, R, Q, F>
{
    fn clone(&self) -> Self {
        *self
    }
}

impl<D, const N: usize, S: Copy, V: Copy, R: Copy, Q: Copy, F: Copy> Copy
    for Kernel<D, N, S, V, R, Q, F>
{
}

impl<D, const N: usize, A, B, C, V, R, F> Kernel<D, N, Nest<A, B, C>, V, R, Untiled, F>
where
    A: Space,
    B: Space,
    C: Space,
    R: Folds,
{
    /// Puts the parts of a loop together.
    #[inline(always)]
    pub fn new(_: (D, [(); N]), nest: Nest<A, B, C>, captures: V, folds: R, body: F) -> Self
    where
        F: Body<A, B, C, V, R>,
    {
        let (header, slots) = (Header { end: nest.trips(), ..Header::BLANK }, [Slot::BLANK; N]);
        Self { header, slots, nest, captures, folds, tile_check: Untiled, body, site: PhantomData }
    }

    /// Lets a GPU's threads take the iterations in tiles; see [`Tiled`].
    #[inline(always)]
    #[expect(clippy::type_complexity, reason = "it is `Self`, with one parameter changed")]
    pub fn tiled<I, P, const PITCHES: usize>(
        self,
        in_bounds: I,
        pitches: P,
    ) -> Kernel<D, N, Nest<A, B, C>, V, R, Tiled<I, P>, F>
    where
        I: Fn(Counters<A, B, C>, &V) -> bool,
        P: Fn(&V) -> [Term; PITCHES],
    {
        let Self { header, slots, nest, captures, folds, body, site, .. } = self;
        let tile_check = Tiled { in_bounds, pitches };
        Kernel { header, slots, nest, captures, folds, tile_check, body, site }
    }
}

impl<D, const N: usize, A, B, C, V, R, Q, F> Kernel<D, N, Nest<A, B, C>, V, R, Q, F>
where
    D: LoopSite,
    A: Space,
    B: Space,
    C: Space,
    R: Folds,
    F: Body<A, B, C, V, R>,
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
            position: [0; 3],
            last: false,
            team_threads,
            brand: PhantomData,
        }
    }

    /// Runs the iteration at `position`, which `nest` calls `at`.
    ///
    /// # Safety
    /// The iteration exists, and runs only once.
    #[inline(always)]
    pub(crate) unsafe fn iterate<'k>(
        &'k self,
        launch: Iteration<'k>,
        position: [u64; 3],
        (nest, at): (&Nest<A, B, C>, [u64; 3]),
        state: &mut R::State,
    ) {
        let iteration = Iteration { position, last: self.nest.is_last(position), ..launch };
        // SAFETY: the iteration exists, and its items are made only here.
        let items = unsafe { nest.items(at, iteration) };
        (self.body)(iteration, nest.counters(at), items, &self.captures, state);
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
                    self.iterate(launch, position, (&self.nest, position), &mut state);
                },
            );
        }
        state
    }

    /// Runs the iterations that the schedule gives to `worker`, of so many.
    ///
    /// # Safety
    /// Each worker makes this call once.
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
                            unsafe { self.iterate(launch, position, (&self.nest, position), state) }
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
            unsafe { self.iterate(launch, position, (&self.nest, position), state) };
            flat = flat.wrapping_add(worker.1);
        }
    }
}

// SAFETY: `Kernel` is `repr(C)`, and starts with its header and its slots.
unsafe impl<D, const N: usize, A, B, C, V, R, Q, F> Program
    for Kernel<D, N, Nest<A, B, C>, V, R, Q, F>
where
    D: LoopSite,
    A: Space + 'static,
    B: Space + 'static,
    C: Space + 'static,
    V: Capture,
    R: Folds,
    Q: TileCheck<Counters<A, B, C>, V>,
    F: Body<A, B, C, V, R>,
{
    const SITE: &'static Site = D::SITE;
    type State = R::State;

    fn identity(&self) -> R::State {
        self.folds.identity()
    }

    fn combine(&self, a: R::State, b: R::State) -> R::State {
        self.folds.combine(a, b)
    }

    fn tiling(&self) -> Option<Tiling> {
        self.tiles()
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
                if const { Self::TILE[0] * Self::TILE[1] > 1 } && self.header.tiled {
                    self.work_in_tiles(launch, worker, &mut state);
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
        let teams = D::SITE.has(Site::TEAMS);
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
        let mut run = |first, end| {
            // SAFETY: shares are disjoint, and so is what a schedule deals.
            state = unsafe { self.run_range(threads as u64, first, end, state) };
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

trusted!([D, const N: usize, S, V, R, Q, F] Kernel<D, N, S, V, R, Q, F>);
