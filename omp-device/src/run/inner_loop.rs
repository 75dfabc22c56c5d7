//! `#[parallel]` inside a kernel: split over a team, or over the lanes of a warp.
//!
//! The functions with barriers and shuffles are `#[inline(never)]`, or rustc's jump threading would
//! duplicate those. The PTX step inlines them once it has marked them convergent.

use crate::abi::Schedule;
use crate::iterations::iteration::{Iteration, IterationEnd};
use crate::iterations::nest::{Loops, Nest};
use crate::iterations::space::{Item, Space};
use crate::machine::collective::{self, WARP};
use crate::machine::fail::fail;
use crate::machine::intrinsics::{self, ON_GPU};
use crate::machine::random::{Key, Resume};
use crate::machine::team;
use crate::machine::thread_id::{self, Context};
use crate::sharing::scalar_reduction::Folds;
use crate::value::sealed::{Trusted, trusted};

/// Refuses a body that shares something like a `&Cell` among its iterations.
#[inline(always)]
pub fn require_send<S, R, F: Send>(_: &Inner<S, R, F>) {}

/// The clauses of an inner loop, and what it borrows.
#[derive(Clone, Copy)]
pub struct Options {
    schedule: Schedule,
    /// The most threads to use.
    threads: u64,
    writes_stack: bool,
}

impl Options {
    /// `limits` are `num_threads` and `thread_limit`. With `writes_stack`, the loop writes a
    /// variable that is on this GPU thread's stack.
    #[inline(always)]
    pub fn new(schedule: Option<Schedule>, limits: [Option<u64>; 2], writes_stack: bool) -> Self {
        let threads = limits[0].unwrap_or(u64::MAX).min(limits[1].unwrap_or(u64::MAX));
        Self { schedule: schedule.unwrap_or(Schedule::Auto).repeatable(), threads, writes_stack }
    }
}

/// An inner loop: everything that differs between the lanes that reach it.
#[derive(Clone, Copy)]
pub struct Inner<S, R, F> {
    options: Options,
    nest: S,
    folds: R,
    body: F,
}

impl<L: Loops, R: Folds, F: Copy> Inner<Nest<L>, R, F> {
    /// Puts the parts of a loop together. The body may run on another lane, so it is `Copy` and
    /// holds no reference shorter than `'k`.
    #[inline(always)]
    pub fn new<'k, V: 'k>(
        _: (Iteration<'k>, &'k V),
        options: Options,
        nest: Nest<L>,
        folds: R,
        body: F,
    ) -> Self
    where
        F: for<'i> Fn(
                Iteration<'k>,
                L::Counters,
                Item<'i, L>,
                &'k V,
                &mut R::State,
                &'i (),
            ) -> IterationEnd
            + 'k,
        (L, R): 'k,
    {
        Self { options, nest, folds, body }
    }
}

/// The part of [`Inner`] that the three ways of running it share.
pub trait InnerLoop<'k, V>: Copy + Trusted {
    /// The reductions.
    type Folds: Folds;
    #[doc(hidden)]
    fn parts(&self) -> (Options, u64, &Self::Folds, (bool, bool));
    /// # Safety
    /// The iterations exist, and run only once.
    #[doc(hidden)]
    unsafe fn run(&self, outer: (Iteration<'k>, &'k V), flat: u64, state: &mut State<'k, V, Self>);
}

type State<'k, V, L> = <<L as InnerLoop<'k, V>>::Folds as Folds>::State;

impl<'k, V: 'k, L: Loops + 'k, R: Folds, F> InnerLoop<'k, V> for Inner<Nest<L>, R, F>
where
    F: for<'i> Fn(
            Iteration<'k>,
            L::Counters,
            Item<'i, L>,
            &'k V,
            &mut R::State,
            &'i (),
        ) -> IterationEnd
        + Copy,
{
    type Folds = R;

    #[inline(always)]
    fn parts(&self) -> (Options, u64, &R, (bool, bool)) {
        (self.options, self.nest.trips(), &self.folds, self.nest.inner().on_stack())
    }

    #[inline(always)]
    unsafe fn run(
        &self,
        (outer, captures): (Iteration<'k>, &'k V),
        flat: u64,
        state: &mut R::State,
    ) {
        let position = self.nest.position(flat);
        let iteration = self.nest.place(outer, position);
        // SAFETY: the iteration exists and runs once. The body takes items of any lifetime, so it
        // keeps none.
        let items = unsafe { self.nest.0.items(position, iteration) };
        (self.body)(iteration, self.nest.0.counters(position), items, captures, state, &());
    }
}

/// Runs the iterations that fall to `thread`, of `threads`.
///
/// # Safety
/// Each thread makes this call once.
#[inline(always)]
unsafe fn share<'k, V, L: InnerLoop<'k, V>>(
    inner: &L,
    outer: (Iteration<'k>, &'k V),
    (level, key): (u32, Key),
    (thread, threads): (u32, u32),
) -> State<'k, V, L> {
    let (options, trips, folds, _) = inner.parts();
    let threads = options.threads.min(threads.into());
    let mut state = folds.identity();
    if u64::from(thread) >= threads {
        return state;
    }
    thread_id::set_on_gpu(level, thread, threads as u32);
    let _resume = Resume::later();
    // SAFETY: each iteration is dealt once.
    unsafe {
        if matches!(options.schedule, Schedule::Auto) {
            // Counting the rounds is redundant, but lets the optimiser unroll a known number.
            let is_known = intrinsics::is_constant(trips) & intrinsics::is_constant(threads);
            let mut rounds = if is_known { trips.div_ceil(threads) } else { 1 };
            let mut flat = u64::from(thread);
            while rounds > 0 && flat < trips {
                key.begin(flat);
                inner.run(outer, flat, &mut state);
                flat = flat.wrapping_add(threads);
                rounds = rounds.wrapping_sub(is_known.into());
            }
        } else {
            options.schedule.deal(trips, (thread.into(), threads), None, |start, end| {
                for flat in start..end {
                    key.begin(flat);
                    inner.run(outer, flat, &mut state);
                }
            });
        }
    }
    state
}

/// Runs the whole loop on this host thread, as if `threads` shared it.
#[inline(always)]
fn on_host<'k, V, L: InnerLoop<'k, V>>(
    inner: &L,
    outer: (Iteration<'k>, &'k V),
    threads: u64,
) -> State<'k, V, L> {
    let (options, trips, folds, _) = inner.parts();
    let threads = options.threads.min(threads);
    let context = Context::current();
    let _restore =
        Context { level: context.level + 1, thread: 0, threads: threads as usize, ..context }
            .enter();
    let mut state = folds.identity();
    // SAFETY: each iteration runs once.
    let mut run = |flat| unsafe { inner.run(outer, flat, &mut state) };
    let (key, _resume) = (Key::next(), Resume::later());
    if matches!(options.schedule, Schedule::Auto) && !key.is_set() {
        // Each thread takes one block, which leaves a plain loop for the optimiser.
        let (size, extra) = (trips / threads.max(1), trips % threads.max(1));
        let (mut thread, mut start) = (0, 0);
        while start < trips {
            let end = start + size + u64::from(thread < extra);
            Context::set_thread(thread as usize);
            for flat in start..end {
                run(flat);
            }
            (thread, start) = (thread + 1, end);
        }
    } else {
        for flat in 0..trips {
            Context::set_thread(options.schedule.owner(flat, trips, threads) as usize);
            key.begin(flat);
            run(flat);
        }
    }
    state
}

/// Splits the loop over the team.
///
/// # Safety
/// The call is in a team's serial part.
#[inline(always)]
#[track_caller]
pub unsafe fn over_team<'k, V, L: InnerLoop<'k, V>>(
    outer: (Iteration<'k>, &'k V),
    inner: L,
) -> State<'k, V, L> {
    #[inline(never)]
    unsafe fn on_gpu<'k, V, L: InnerLoop<'k, V>>(
        outer: (Iteration<'k>, &'k V),
        inner: L,
    ) -> State<'k, V, L> {
        intrinsics::per_lane();
        // A slow lane may still be reading what this loop is about to write.
        team::meet();
        // SAFETY: every lane runs the serial part, so the whole team is here.
        unsafe {
            let thread = (intrinsics::thread_x(), intrinsics::threads_x());
            let mut state = share(&inner, outer, (1, Key::next()), thread);
            thread_id::set_on_gpu(0, 0, 1);
            if const { size_of::<State<'k, V, L>>() > 0 } {
                state = team::reduce(state, &|a, b| inner.parts().2.combine(a, b));
            } else {
                team::meet();
            }
            state
        }
    }
    if !ON_GPU {
        return on_host(&inner, outer, outer.0.team_threads);
    }
    let (options, _, _, (_, writes_items_on_stack)) = inner.parts();
    if options.writes_stack || writes_items_on_stack {
        fail(
            "a team's `#[parallel]` loop writes a local variable; declare it `#[shared]`",
            "",
            [0; 3],
        );
    }
    // SAFETY: this is the serial part, which every lane of the team runs.
    unsafe { on_gpu(outer, inner) }
}

/// Runs the loop at `level`, with the other lanes of the warp that reach it at the same time.
#[inline(always)]
pub fn over_warp<'k, V, L: InnerLoop<'k, V>>(
    outer: (Iteration<'k>, &'k V),
    inner: L,
    level: u32,
) -> State<'k, V, L> {
    #[inline(never)]
    fn on_gpu<'k, V, L: InnerLoop<'k, V>>(
        outer: (Iteration<'k>, &'k V),
        mine: L,
        level: u32,
    ) -> State<'k, V, L> {
        let (options, _, folds, (items_on_stack, _)) = mine.parts();
        let lane = intrinsics::lane();
        // A lane cannot reach another's stack, so one that lends its own works alone.
        let alone = options.writes_stack || items_on_stack;
        let together = intrinsics::ballot(intrinsics::active_lanes(), !alone);
        let mask = if alone { 1 << lane } else { together };
        let (rank, lanes) =
            ((mask & collective::first_lanes(lane)).count_ones(), mask.count_ones());
        let (context, own_key) = (intrinsics::saved_context(), Key::next());
        let mut result = folds.identity();
        let mut waiting = mask;
        while waiting != 0 {
            let owner = waiting.trailing_zeros();
            waiting &= waiting.wrapping_sub(1);
            // SAFETY: the lanes of `mask` run this loop in step, and have just been counted.
            unsafe {
                collective::meet(mask);
                let inner = collective::shuffle(mask, mine, owner);
                let key = if own_key.is_set() {
                    collective::shuffle(mask, own_key, owner)
                } else {
                    own_key
                };
                let mut state = share(&inner, outer, (level, key), (rank, lanes));
                if const { size_of::<State<'k, V, L>>() > 0 } {
                    state = reduce_among(mask, rank, state, &|a, b| inner.parts().2.combine(a, b));
                }
                if lane == owner {
                    result = state;
                }
            }
        }
        collective::meet(mask);
        intrinsics::set_context(context);
        result
    }
    if ON_GPU { on_gpu(outer, inner, level) } else { on_host(&inner, outer, 1) }
}

/// Runs the loop at `level` on this thread alone.
#[inline(always)]
pub fn serially<'k, V, L: InnerLoop<'k, V>>(
    outer: (Iteration<'k>, &'k V),
    inner: L,
    level: u32,
) -> State<'k, V, L> {
    if !ON_GPU {
        return on_host(&inner, outer, 1);
    }
    let context = intrinsics::saved_context();
    // SAFETY: there is one thread.
    let state = unsafe { share(&inner, outer, (level, Key::next()), (0, 1)) };
    intrinsics::set_context(context);
    state
}

/// Combines the values of any set of lanes, and gives each the result.
///
/// # Safety
/// The lanes of `mask` make this call together, and `rank` is the caller's place among them.
#[inline(always)]
unsafe fn reduce_among<T: Copy>(
    mask: u32,
    rank: u32,
    mut value: T,
    combine: &impl Fn(T, T) -> T,
) -> T {
    // SAFETY: the lanes of `mask` are here together, and every source is one of them.
    unsafe {
        if mask == !0 {
            value = collective::reduce_lanes(mask, WARP, value, combine);
        } else {
            let mut others = mask & mask.wrapping_sub(1);
            while others != 0 {
                collective::meet_quietly(mask);
                let other = collective::shuffle(mask, value, others.trailing_zeros());
                if rank == 0 {
                    value = combine(value, other);
                }
                others &= others.wrapping_sub(1);
            }
        }
        collective::meet_quietly(mask);
        collective::shuffle(mask, value, mask.trailing_zeros())
    }
}

trusted!([S, R, F] Inner<S, R, F>);
