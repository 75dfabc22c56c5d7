//! A kernel: a loop's space, captures, reductions and body in one value, and how each back end
//! runs it.

use std::marker::PhantomData;

use crate::Value;
use crate::abi::{Control, Header, Identity, Site, Slot};
use crate::capture::Capture;
use crate::fold::Folds;
use crate::gpu::{self, ON_GPU};
use crate::launch::{report_result, stop_if_a_producer_failed};
use crate::query::{self, Context};
use crate::schedule::Schedule;
use crate::space::{Nest, Space};

/// The token that a body yields. Only generated code makes one, so a `return` hidden in a macro
/// does not compile.
pub struct IterationEnd(());

/// What the body of a loop knows of its launch and its place in it.
#[derive(Clone, Copy)]
pub struct Iteration<'k> {
    pub(crate) slots: &'k [Slot],
    pub(crate) control: &'k Control,
    pub(crate) position: [u64; 3],
    pub(crate) last: bool,
    /// On the host, the logical size of this iteration's team.
    pub(crate) team_threads: u64,
    /// `'k` is invariant, and only mapped memory lives that long: an inner loop that is bound by
    /// it cannot point into one lane's stack.
    pub(crate) brand: PhantomData<fn(&'k ()) -> &'k ()>,
}

impl<'k> Iteration<'k> {
    /// A reference that lasts as long as the kernel's arrays.
    #[inline(always)]
    pub fn scope(self) -> &'k () {
        &()
    }

    /// Ends the iteration.
    #[inline(always)]
    pub fn end(self) -> IterationEnd {
        IterationEnd(())
    }

    /// Whether the serial loop would end with this iteration.
    #[inline(always)]
    pub fn is_last(self) -> bool {
        self.last
    }
}

/// The type that the macro makes for each loop.
pub trait Source: Value {
    /// What it knows of the loop.
    const SITE: &'static Site;
}

/// The work that one host thread takes from a launch.
#[derive(Clone)]
pub struct Share {
    /// Iterations; or with `logical`, threads (teams, in a `#[teams]` loop).
    pub range: std::ops::Range<u64>,
    /// The queries' answers. With `logical`, the numbers of thread and team follow from `range`.
    pub context: Context,
    /// Whether clauses fix which thread runs which iteration.
    pub logical: bool,
}

/// How tiles of iterations cover a loop.
#[derive(Clone, Copy)]
pub struct Tiling {
    /// The iterations in a tile.
    pub size: u64,
    /// The tiles in the loop.
    pub count: u64,
    /// How far into its tile iteration 0 falls.
    pub lead: u8,
}

/// A value that is a whole launch.
///
/// # Safety
/// The type is `repr(C)`, and starts with a [`Header`] and then its [`Slot`]s.
pub unsafe trait Program: Copy + 'static {
    /// Where it is in the source.
    const SITE: &'static Site;
    /// Its scalar results.
    type State: Value;

    /// The results of no iterations.
    fn identity(&self) -> Self::State;

    /// Joins the results of two parts.
    fn combine(&self, a: Self::State, b: Self::State) -> Self::State;

    /// How tiles cover the loop, if GPU threads can take its iterations that way.
    fn tiling(&self) -> Option<Tiling> {
        None
    }

    /// Runs one thread of a GPU launch.
    ///
    /// # Safety
    /// The runtime has filled the header and the slots.
    unsafe fn run_on_gpu(&self);

    /// Runs a share of the launch on this host thread.
    ///
    /// # Safety
    /// The runtime has filled the header and the slots, and the launch's shares are disjoint.
    unsafe fn run_on_host(&self, share: &Share) -> Self::State;
}

/// The identity of `K`. In the compilation for the GPU, this call is what makes `K` a kernel.
#[inline(always)]
pub fn identify<K: Program>() -> &'static Identity {
    unsafe extern "C" fn entry<K: Program>(kernel: *const u8) {
        // The PTX step finds the type's description through this variable.
        // SAFETY: the runtime passes a `K` that it has filled.
        let __omp_program: &K = unsafe { &*kernel.cast() };
        // SAFETY: as above.
        unsafe { __omp_program.run_on_gpu() }
    }
    if ON_GPU {
        gpu::kernel(entry::<K>, const { &Identity::of::<K>(K::SITE) }, const { &{ K::SITE.file } });
    }
    const { &Identity::of::<K>(K::SITE) }
}

/// The counters of the nest of `A`, `B` and `C`.
pub type Counters<A, B, C> =
    (<A as Space>::Counters, <B as Space>::Counters, <C as Space>::Counters);

/// Their items.
pub type Items<'k, A, B, C> =
    (<A as Space>::Item<'k>, <B as Space>::Item<'k>, <C as Space>::Item<'k>);

/// A question that the runtime asks the macro about a tile of iterations.
pub enum Query<N> {
    /// Will the indices of this iteration pass their bounds checks? A wrong answer only costs time.
    InBounds(N),
    /// See [`crate::formula::keep_alignment`].
    Aligned {
        /// The low bits that must be clear.
        mask: usize,
        /// Whether the host has found that they are.
        known: bool,
    },
}

/// A loop, ready to run.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Kernel<D, const N: usize, S, V, R, Q, F> {
    pub(crate) header: Header,
    slots: [Slot; N],
    pub(crate) nest: S,
    pub(crate) captures: V,
    folds: R,
    pub(crate) oracle: Q,
    body: F,
    source: PhantomData<D>,
}

impl<D, const N: usize, A, B, C, V, R, Q, F> Kernel<D, N, Nest<A, B, C>, V, R, Q, F>
where
    D: Source,
    A: Space,
    B: Space,
    C: Space,
    V: Capture,
    R: Folds,
    Q: Fn(Query<Counters<A, B, C>>, &V) -> bool + Value,
    F: for<'k> Fn(
            Iteration<'k>,
            Counters<A, B, C>,
            Items<'k, A, B, C>,
            &'k V,
            &mut R::State,
        ) -> IterationEnd
        + Value,
{
    /// Puts the parts of a loop together.
    #[inline(always)]
    pub fn new(
        _: (D, [(); N]),
        nest: Nest<A, B, C>,
        captures: V,
        folds: R,
        oracle: Q,
        body: F,
    ) -> Self {
        let header = Header { end: nest.trips(), ..Header::BLANK };
        Self {
            header,
            slots: [Slot::BLANK; N],
            nest,
            captures,
            folds,
            oracle,
            body,
            source: PhantomData,
        }
    }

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
        // SAFETY: the caller's promise.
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
        // SAFETY: the caller's promise.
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

// SAFETY: see the type's definition.
unsafe impl<D, const N: usize, A, B, C, V, R, Q, F> Program
    for Kernel<D, N, Nest<A, B, C>, V, R, Q, F>
where
    D: Source,
    A: Space + 'static,
    B: Space + 'static,
    C: Space + 'static,
    V: Capture,
    R: Folds,
    Q: Fn(Query<Counters<A, B, C>>, &V) -> bool + Value,
    F: for<'k> Fn(
            Iteration<'k>,
            Counters<A, B, C>,
            Items<'k, A, B, C>,
            &'k V,
            &mut R::State,
        ) -> IterationEnd
        + Value,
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
        // SAFETY: the caller's promise. Every thread of the grid gets here, and is one worker.
        unsafe {
            let launch = self.launch(0);
            stop_if_a_producer_failed(&self.header);
            self.captures.open(launch);
            let mut state = self.folds.identity();
            if const { D::SITE.has(Site::TEAMS) } {
                let team = (query::team_num() as u64, query::num_teams() as u64);
                crate::team::serial(|| self.work(launch, team, &mut state));
                if gpu::thread_x() != 0 {
                    state = self.folds.identity();
                }
            } else {
                let threads = gpu::threads_x();
                query::set_on_gpu(1, gpu::thread_x(), threads);
                let thread = u64::from(gpu::block())
                    .wrapping_mul(threads.into())
                    .wrapping_add(gpu::thread_x().into());
                let worker = (thread, u64::from(gpu::blocks()).wrapping_mul(threads.into()));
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
        // SAFETY: the caller's promise.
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
