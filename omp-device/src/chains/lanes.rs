//! Runs a chain inside a task, on the task's team if it has one.
//!
//! Every lane runs the task's serial part, so each has the chain already.

use std::mem::MaybeUninit;

use super::chain::Chain;
use super::ends::{End, Goal};
use crate::machine::collective::{self, WARP};
use crate::machine::intrinsics::{self, ON_GPU};
use crate::machine::{team, thread_id};
use crate::run::ordered;

/// Whether the caller's iteration has a team on a GPU.
#[inline(always)]
pub fn has_team() -> bool {
    ON_GPU && intrinsics::has_teams()
}

/// Runs the positions `ranks` of `chain` on this thread.
///
/// # Safety
/// They exist and run only once, and the end was made for the chain.
#[inline(always)]
pub unsafe fn serially<C: Chain, E: End<C::Item>>(
    chain: &C,
    end: &E,
    ranks: std::ops::Range<usize>,
) -> E::State {
    let (mut local, mut state) = (Default::default(), end.empty());
    for rank in ranks {
        let at = if E::GOAL == Goal::Last { chain.positions() - 1 - rank } else { rank };
        // SAFETY: the caller answers for both.
        state =
            unsafe { chain.feed(&mut local, at, state, |state, item| end.add(state, rank, item)) };
        if E::has_found(&state) {
            break;
        }
    }
    state
}

/// Calls `visit` with the numbers below `count`, each in one lane of the team, and then `finish`.
///
/// # Safety
/// The call is in a team's serial part.
#[inline(never)]
pub(crate) unsafe fn over_team<S>(
    count: usize,
    start: impl FnOnce() -> S,
    mut visit: impl FnMut(S, usize) -> S,
    finish: impl FnOnce(S) -> S,
) -> S {
    intrinsics::per_lane();
    // A slow lane may still be reading what this loop is about to write.
    team::meet();
    let (thread, threads) = (intrinsics::thread_x(), intrinsics::threads_x());
    thread_id::set_on_gpu(1, thread, threads);
    let (mut at, mut state) = (thread as usize, start());
    while at < count {
        state = visit(state, at);
        at = at.wrapping_add(threads as usize);
    }
    team::meet();
    let state = finish(state);
    thread_id::set_on_gpu(0, 0, 1);
    state
}

/// Whether [`on_team`] can run `chain` to this `end`.
#[inline(always)]
pub fn suits_team<C: Chain, E: End<C::Item>>(chain: &C, end: &E) -> bool {
    let is_plain = const {
        size_of::<E::State>() <= 64
            && size_of::<C::Local>() == 0
            && !std::mem::needs_drop::<E::State>()
            && matches!(E::GOAL, Goal::All)
    };
    is_plain && has_team() && end.commutes() && !chain.layout().writes_stack
}

/// Runs all of `chain` on the team, and gives every lane the result.
///
/// # Safety
/// The call is in a team's serial part, which the chain [suits](suits_team). The end was made for it.
#[inline(always)]
pub unsafe fn on_team<C: Chain, E: End<C::Item>>(chain: C, end: E) -> E::State {
    // SAFETY: the whole team is here, and each position runs once. The state owns nothing, so every lane
    // may have its bytes.
    unsafe {
        let visit = |state, at| {
            chain.feed(&mut Default::default(), at, state, |state, item| end.add(state, at, item))
        };
        let finish = |state| {
            if size_of::<E::State>() == 0 {
                return state;
            }
            let (mut state, join) = (MaybeUninit::new(state), |a, b| end.join(a, b));
            ordered::join_lanes(&mut state, WARP, &join);
            if intrinsics::threads_x() == WARP {
                collective::meet_quietly(!0);
                return collective::shuffle_bytes(!0, &state, 0).assume_init();
            }
            ordered::join_warps(&mut state, &join);
            let cell = collective::exchange::<E::State>();
            if intrinsics::thread_x() == 0 {
                cell.write(state.assume_init_read());
            }
            collective::meet_block();
            cell.read()
        };
        over_team(chain.positions(), || end.empty(), visit, finish)
    }
}
