//! The kernel that gives every item of a chain to an end.
//!
//! A GPU's warp takes 32 neighbouring units at a time, so that its loads coalesce. A unit is a position,
//! or a tile of them. If the end commutes, the warps take turns. Otherwise each has one run of units,
//! and joins its lanes' states in order after each round.

use std::marker::PhantomData;
use std::mem::{MaybeUninit, offset_of};
use std::sync::atomic::Ordering::Relaxed;

use super::chain::{Chain, Yield, wider};
use super::ends::{End, Goal};
use crate::abi::{Header, MAX_DEPTH, Site, Slot, VECTOR_ALIGN, Variant};
use crate::machine::collective::{WARP, flat_thread};
use crate::machine::intrinsics;
use crate::machine::random::{Key, Resume};
use crate::machine::{team, thread_id};
use crate::run::kernel::LoopSite;
use crate::run::ordered;
use crate::run::producers::stop_if_a_producer_failed;
use crate::run::program::{Outline, Program, Share};
use crate::run::tiles::unrolled;
use crate::value::copy;
use crate::value::sealed::trusted;

/// In tiles, a search asks whether it may stop after so many rounds. All warps ask at one address.
const ROUNDS_BETWEEN_LOOKS: u32 = 16;

/// Tells the PTX step the type of a kernel's result.
pub struct Gives<T>(PhantomData<T>);

/// The chain `C`, written at `D`, with `N` slots and the end `E`. With `TEAMS`, each position gets a team.
#[repr(C)]
pub struct Sweep<D, const N: usize, C: Chain, E: End<C::Item>, const TEAMS: bool> {
    header: Header,
    slots: [Slot; N],
    count: usize,
    chain: C,
    end: E,
    result: Gives<E::State>,
    site: PhantomData<D>,
}

/// What a thread has so far.
struct Progress<C: Chain, E: End<C::Item>> {
    local: C::Local,
    state: MaybeUninit<E::State>,
}

impl<D: LoopSite, const N: usize, C: Chain, E: End<C::Item>, const TEAMS: bool>
    Sweep<D, N, C, E, TEAMS>
{
    /// The positions in a tile: those of one wide load, or of two if there is a result to join.
    const TILE: usize = {
        let bytes = if size_of::<E::State>() > 0 { 2 * VECTOR_ALIGN } else { VECTOR_ALIGN };
        let is_small = size_of::<E::State>() <= 64 && !std::mem::needs_drop::<E::State>();
        match wider(C::WIDEST, E::WIDEST) {
            _ if TEAMS
                || !is_small
                || !D::SITE.has(Site::SHORT)
                || matches!(C::YIELD, Yield::Any) =>
            {
                1
            }
            0 => bytes / 4,
            1 => VECTOR_ALIGN,
            size @ (2 | 4 | 8) => bytes / size,
            _ => 1,
        }
    };

    /// Puts the parts together.
    ///
    /// # Safety
    /// The end was made for the chain.
    #[inline(always)]
    pub unsafe fn new(chain: C, end: E) -> Self {
        let (count, result, site) = (chain.positions(), Gives(PhantomData), PhantomData);
        let header = Header { end: count.max(E::FINISHES.into()) as u64, ..Header::BLANK };
        Self { header, slots: [Slot::BLANK; N], count, chain, end, result, site }
    }

    /// # Safety
    /// The position of this rank exists, and runs only once.
    #[inline(always)]
    unsafe fn visit(&self, local: &mut C::Local, rank: usize, state: E::State) -> E::State {
        let is_reversed = const { matches!(E::GOAL, Goal::Last) };
        let at = if is_reversed { self.count.wrapping_sub(1).wrapping_sub(rank) } else { rank };
        // SAFETY: the caller answers for the position, and the end was made for the chain.
        unsafe {
            self.chain.feed(
                local,
                at,
                state,
                #[inline(always)]
                |state, item| self.end.add(state, rank, item),
            )
        }
    }

    /// The PTX step keeps this function apart until it has found what can be proved of its checks.
    ///
    /// # Safety
    /// As for [`Self::visit`]. The progress has a state.
    #[inline(never)]
    unsafe fn visit_on_gpu(&self, rank: usize, progress: &mut Progress<C, E>) {
        intrinsics::iteration(const { offset_of!(Self, count) }, const { Self::TILE as u32 });
        // SAFETY: the caller answers for both.
        unsafe {
            let rank = intrinsics::within(rank as u64, 0, self.count as u64);
            Key(self.header.seed).begin(rank);
            let Progress { local, state } = progress;
            state.write(self.visit(local, rank as usize, state.assume_init_read()));
        }
    }

    /// The host's inner loop. Out of line, `self` is known not to change, so it stays in registers.
    ///
    /// # Safety
    /// The positions exist, and run only once.
    #[inline(never)]
    unsafe fn visit_on_host(
        &self,
        local: &mut C::Local,
        ranks: std::ops::Range<usize>,
        mut state: E::State,
    ) -> E::State {
        for rank in ranks {
            if self.is_over(rank, &state, true) {
                break;
            }
            // SAFETY: the caller answers for the position.
            state = unsafe { self.visit(local, rank, state) };
        }
        state
    }

    /// Whether a search can stop before `rank`. With `looks`, another thread's find counts too.
    #[inline(always)]
    fn is_over(&self, rank: usize, state: &E::State, looks: bool) -> bool {
        if const { matches!(E::GOAL, Goal::All) } {
            return false;
        }
        // SAFETY: the scratch outlives the launch. It has the bitwise complement of a rank that no
        // thread needs to go beyond, and 0 at first.
        let limit = unsafe { &(*self.header.control).next };
        if E::has_found(state) {
            let is_enough = const { matches!(E::GOAL, Goal::Any) };
            limit.fetch_max(if is_enough { !0 } else { !(rank as u64) }, Relaxed);
            return true;
        }
        looks && rank as u64 >= !limit.load(Relaxed)
    }

    /// The first, the end and the step of the numbers below `count` that fall to a `worker`, which
    /// takes `each` at a time.
    #[inline(always)]
    fn share(&self, count: usize, each: usize, (worker, workers): (usize, usize)) -> [usize; 3] {
        let all = workers.wrapping_mul(each);
        if self.end.commutes() {
            return [worker.wrapping_mul(each), count, all];
        }
        let run = count.div_ceil(all.max(1)).wrapping_mul(each);
        let first = worker.wrapping_mul(run);
        [first, first.wrapping_add(run).min(count), each]
    }

    /// # Safety
    /// Each lane of each team makes this call once. Its first lane has a state afterwards.
    #[inline(always)]
    unsafe fn work_as_team(&self) -> MaybeUninit<E::State> {
        let mut result = MaybeUninit::uninit();
        team::serial(|| {
            let mut progress = Progress::<C, E> {
                local: Default::default(),
                state: MaybeUninit::new(self.end.empty()),
            };
            let team = (thread_id::team_num(), thread_id::num_teams());
            let [mut rank, end, step] = self.share(self.count, 1, team);
            // SAFETY: the teams' shares are disjoint, and the progress has a state.
            unsafe {
                while !self.is_over(rank, progress.state.assume_init_ref(), true) && rank < end {
                    self.visit_on_gpu(rank, &mut progress);
                    rank = rank.wrapping_add(step);
                }
            }
            result = progress.state;
        });
        thread_id::set_on_gpu(1, intrinsics::thread_x(), intrinsics::threads_x());
        // Every lane has the same bytes, but only one may own them.
        if intrinsics::thread_x() >= WARP {
            result.write(self.end.empty());
        }
        result
    }

    /// # Safety
    /// The positions of the unit run only once, and the progress has a state.
    #[inline(always)]
    unsafe fn run_unit(&self, first: usize, tile: usize, progress: &mut Progress<C, E>) {
        // SAFETY: each position is below the count.
        unsafe {
            if tile > 1 && first.wrapping_add(tile) <= self.count {
                return unrolled(
                    const { Self::TILE as u32 },
                    #[inline(always)]
                    |cell| self.visit_on_gpu(first | cell as usize, progress),
                );
            }
            let mut rank = first;
            while rank < self.count {
                self.visit_on_gpu(rank, progress);
                rank = rank.wrapping_add(1);
                if tile == 1 {
                    break;
                }
            }
        }
    }

    /// # Safety
    /// Each thread makes this call once. The first lane of each warp has a state afterwards.
    #[inline(always)]
    unsafe fn work_as_lane(&self) -> MaybeUninit<E::State> {
        let is_tiled = const { Self::TILE > 1 } && intrinsics::variant() == Variant::Tiled as u32;
        let (tile, threads) = (if is_tiled { Self::TILE } else { 1 }, intrinsics::threads_x());
        thread_id::set_on_gpu(1, intrinsics::thread_x(), threads);
        let warps = (threads / WARP) as usize;
        let warp = (intrinsics::block() as usize)
            .wrapping_mul(warps)
            .wrapping_add((flat_thread() / WARP) as usize);
        let worker = (warp, (intrinsics::blocks() as usize).wrapping_mul(warps));
        let [mut base, end, step] = self.share(self.count.div_ceil(tile), WARP as usize, worker);
        let (lane, join) = (intrinsics::thread_x() % WARP, |a, b| self.end.join(a, b));
        let mut progress = Progress::<C, E> {
            local: Default::default(),
            state: MaybeUninit::new(self.end.empty()),
        };
        let (mut total, mut round) = (MaybeUninit::uninit(), 0u32);
        if !self.end.commutes() && lane == 0 {
            total.write(self.end.empty());
        }
        // SAFETY: the lanes' units are disjoint. Unless the end commutes, all lanes run every round.
        unsafe {
            loop {
                let first = (base | lane as usize).wrapping_mul(tile);
                let looks = !is_tiled || round % ROUNDS_BETWEEN_LOOKS == 1;
                if self.is_over(first, progress.state.assume_init_ref(), looks) || base >= end {
                    break;
                }
                self.run_unit(first, tile, &mut progress);
                if !self.end.commutes() {
                    ordered::join_lanes(&mut progress.state, WARP, &join);
                    if lane == 0 {
                        total.write(join(
                            total.assume_init_read(),
                            progress.state.assume_init_read(),
                        ));
                    }
                    progress.state.write(self.end.empty());
                }
                (base, round) = (base.wrapping_add(step), round.wrapping_add(1));
            }
            if !self.end.commutes() {
                progress.state.assume_init_drop();
                return total;
            } else if const { size_of::<E::State>() > 0 } {
                ordered::join_lanes(&mut progress.state, WARP, &join);
            }
        }
        progress.state
    }
}

// SAFETY: `Sweep` is `repr(C)`, and starts with its header and its slots.
unsafe impl<D, const N: usize, C, E, const TEAMS: bool> Program for Sweep<D, N, C, E, TEAMS>
where
    D: LoopSite,
    C: Chain + Copy,
    E: End<C::Item> + Copy,
{
    const SITE: &'static Site =
        &D::SITE.with(Site::ONLY_KERNEL | if TEAMS { Site::TEAMS } else { 0 }, 0);
    type State = E::State;

    fn identity(&self) -> E::State {
        self.end.empty()
    }

    fn combine(&self, a: E::State, b: E::State) -> E::State {
        self.end.join(a, b)
    }

    fn outline(&mut self) -> Option<Outline> {
        let mut extents = [1; MAX_DEPTH];
        extents[0] = self.header.end;
        let tile = (Self::TILE > 1).then_some([1, Self::TILE as u64]);
        Some(Outline { depth: 1, extents, tile, lead: 0, needs_all_threads: false })
    }

    #[inline(always)]
    unsafe fn run_on_gpu(&self) {
        // SAFETY: the header is filled, and every thread of the grid gets here.
        unsafe {
            stop_if_a_producer_failed(&self.header);
            let state = if TEAMS { self.work_as_team() } else { self.work_as_lane() };
            if const { size_of::<E::State>() > 0 } {
                let join = |a, b| self.end.join(a, b);
                ordered::report(
                    self.header.control,
                    state,
                    (|| self.end.empty(), join, |all| self.end.finish(all)),
                );
            }
        }
    }

    unsafe fn run_on_host(&self, share: &Share) -> E::State {
        let (_restore, _resume) = (share.context.enter(), Resume::later());
        let (key, mut local, mut state) =
            (Key(self.header.seed), Default::default(), self.end.empty());
        let [mut first, end] =
            [share.range.start, share.range.end].map(|rank| self.count.min(rank as usize));
        while first < end {
            key.begin(first as u64);
            let stop = if key.is_set() { first + 1 } else { end };
            // SAFETY: shares are disjoint.
            state = unsafe { self.visit_on_host(&mut local, first..stop, state) };
            first = if self.is_over(stop, &state, true) { end } else { stop };
        }
        state
    }
}

copy! {
    [T] Gives<T>;
    [D, const N: usize, C: Chain + Copy, E: End<C::Item> + Copy, const TEAMS: bool] Sweep<D, N, C, E, TEAMS>;
}
trusted!([D, const N: usize, C: Chain, E: End<C::Item>, const TEAMS: bool] Sweep<D, N, C, E, TEAMS>);
