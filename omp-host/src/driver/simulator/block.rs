//! Runs one block's lanes in turn, and lets them meet as a GPU does.
//!
//! Each lane runs alone until it waits, and a warp runs on until it needs the others. That is as far
//! apart as a GPU may let them drift, so a missing barrier shows.

use omp_device::abi::Request;

use super::lane::{Code, Lane, Position, Stacks, WARP, Wait};
use crate::driver::interface::Geometry;

/// The driver's code for a failure that ends the use of the device.
pub(super) type Crash = u32;

const MISALIGNED_ADDRESS: Crash = 716;

/// A GPU would hang, since each lane waits for one that waits elsewhere.
const DEADLOCK: Crash = 719;

/// What a shuffle reads from a lane that takes no part.
const GARBAGE: u64 = 0xa5a5_a5a5;

#[derive(Clone, Copy)]
enum State {
    /// It can go on, with this result.
    Ready(u64),
    Waiting(Wait),
    Ended,
}

/// The lanes of `warp` that `holds` accepts, as bits.
fn lanes_where(warp: &[State], holds: impl Fn(State) -> bool) -> u64 {
    warp.iter().rev().fold(0, |bits, &state| bits << 1 | u64::from(holds(state)))
}

/// Ends the wait of lane `first` and of those that wait with it, if all of them have come.
fn meet(warp: &mut [State], first: usize) -> bool {
    use Request::{ActiveLanes, Ballot, Shuffle, SyncWarp};
    let State::Waiting(Wait(request @ (ActiveLanes | Ballot | Shuffle | SyncWarp), [mask, ..])) =
        warp[first]
    else {
        return false;
    };
    let operands = |state| match state {
        State::Waiting(Wait(other, [same, b, c])) if (other, same) == (request, mask) => {
            Some((b, c))
        }
        _ => None,
    };
    let here = lanes_where(warp, |state| operands(state).is_some());
    let living = lanes_where(warp, |state| !matches!(state, State::Ended));
    if request != ActiveLanes && here != mask & living {
        return false;
    }
    let votes = lanes_where(warp, |state| operands(state).is_some_and(|(vote, _)| vote != 0));
    let offered: [_; WARP] = std::array::from_fn(|lane| operands(*warp.get(lane)?));
    for (state, own) in warp.iter_mut().zip(offered) {
        let Some((_, source)) = own else { continue };
        *state = State::Ready(match request {
            Shuffle => offered[source as usize % WARP].map_or(GARBAGE, |(value, _)| value),
            Ballot => votes,
            _ => here,
        });
    }
    true
}

struct Block<'a> {
    states: Vec<State>,
    /// A lane gets its stack when it starts, so a kernel in which none waits needs only one.
    lanes: Vec<Option<Lane>>,
    stacks: &'a mut Stacks,
}

impl Block<'_> {
    /// Runs a thread until it waits, if it is ready. `start` makes its lane.
    fn step(&mut self, thread: usize, start: impl Fn(&mut Stacks) -> Lane) -> Result<(), Crash> {
        let State::Ready(result) = self.states[thread] else { return Ok(()) };
        let lane = &mut self.lanes[thread];
        self.states[thread] = match lane.get_or_insert_with(|| start(self.stacks)).resume(result) {
            Wait(Request::Misaligned, _) => return Err(MISALIGNED_ADDRESS),
            Wait(Request::Yield, _) => State::Ready(0),
            Wait(Request::Exit, _) => {
                lane.take().expect("it has just run").end(self.stacks);
                State::Ended
            }
            wait => State::Waiting(wait),
        };
        Ok(())
    }

    /// Opens the barrier if nothing else can happen. Says whether any thread lives.
    fn pass_barrier(&mut self) -> Result<bool, Crash> {
        let mut living = 0;
        if self.states.iter().any(|state| matches!(state, State::Ready(_))) {
            return Ok(true);
        }
        for state in &self.states {
            match state {
                State::Waiting(Wait(Request::Barrier, _)) => living += 1,
                State::Waiting(_) => return Err(DEADLOCK),
                _ => {}
            }
        }
        for state in self.states.iter_mut().filter(|state| !matches!(state, State::Ended)) {
            *state = State::Ready(living);
        }
        Ok(living > 0)
    }
}

impl Drop for Block<'_> {
    fn drop(&mut self) {
        self.lanes.drain(..).flatten().for_each(|lane| lane.end(self.stacks));
    }
}

/// Runs block `number` of a launch to its end.
///
/// # Safety
/// The code's parameter is a filled kernel of its type, and this block has not run yet.
pub(super) unsafe fn run(
    code: Code,
    geometry: Geometry,
    number: u32,
    stacks: &mut Stacks,
) -> Result<(), Crash> {
    let threads = (geometry.threads * geometry.rows) as usize;
    let lanes = (0..threads).map(|_| None).collect();
    let mut block = Block { states: vec![State::Ready(0); threads], lanes, stacks };
    loop {
        for first in (0..threads).step_by(WARP) {
            let (warp, mut has_met) = (first..threads.min(first + WARP), true);
            while has_met {
                for thread in warp.clone() {
                    let position = Position { geometry, block: number, thread: thread as u32 };
                    // SAFETY: the kernel outlives the block, and each of its threads starts once.
                    block.step(thread, |stacks| unsafe { Lane::new(code, position, stacks) })?;
                }
                let states = &mut block.states[warp.clone()];
                has_met = (0..states.len()).filter(|&lane| meet(states, lane)).count() > 0;
            }
        }
        if !block.pass_barrier()? {
            return Ok(());
        }
    }
}
