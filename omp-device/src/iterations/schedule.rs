//! How iterations are dealt to threads.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::space::MAX_TRIPS;
use crate::abi::Schedule;
use crate::machine::fail::fail;
use crate::value::Int;

/// The value of a clause that counts something.
#[inline(always)]
#[track_caller]
pub fn positive<I: Int>(count: I, clause: &'static str) -> u64 {
    if count <= I::default() {
        fail("`$n` needs a count above zero", clause, [0; 3]);
    }
    I::default().distance(count).unwrap_or(MAX_TRIPS).min(MAX_TRIPS)
}

impl Schedule {
    /// The nearest schedule in which a thread's iterations do not depend on timing.
    #[inline(always)]
    pub fn repeatable(self) -> Self {
        match self {
            Self::Dynamic(chunk) | Self::Guided(chunk) => Self::Cyclic(chunk),
            fixed => fixed,
        }
    }

    /// Whether threads share a counter.
    pub fn is_on_demand(self) -> bool {
        self != self.repeatable()
    }

    /// Calls `run` with each range of `0..trips` that falls to `thread`. Without a counter in
    /// `next`, the schedule must be repeatable.
    #[inline(always)]
    pub(crate) fn deal(
        self,
        trips: u64,
        (thread, threads): (u64, u64),
        next: Option<&AtomicU64>,
        mut run: impl FnMut(u64, u64),
    ) {
        let threads = threads.max(1);
        let mut turn = thread;
        loop {
            let (start, size) = match (self, next) {
                (Self::Dynamic(chunk), Some(next)) => {
                    // The load keeps the counter from overflowing when chunks are huge.
                    let chunk = chunk.min(trips);
                    let done = next.load(Relaxed) >= trips;
                    (if done { trips } else { next.fetch_add(chunk, Relaxed) }, chunk)
                }
                (Self::Guided(least), Some(next)) => {
                    let left = trips.saturating_sub(next.load(Relaxed));
                    let chunk = left.div_ceil(threads).max(least).min(left);
                    (if left == 0 { trips } else { next.fetch_add(chunk, Relaxed) }, chunk)
                }
                (Self::Cyclic(chunk) | Self::Dynamic(chunk) | Self::Guided(chunk), _) => {
                    (turn.saturating_mul(chunk), chunk)
                }
                (Self::Auto, _) => (turn, 1),
                (Self::Static, _) if turn != thread => return,
                (Self::Static, _) => {
                    let (size, extra) = (trips / threads, trips % threads);
                    let start = thread.wrapping_mul(size).wrapping_add(thread.min(extra));
                    (start, size.wrapping_add(u64::from(thread < extra)))
                }
            };
            if start >= trips {
                return;
            }
            run(start, start.wrapping_add(size).min(trips));
            turn = turn.wrapping_add(threads);
        }
    }

    /// The thread that a repeatable schedule gives iteration `flat`.
    #[inline(always)]
    pub(crate) fn owner(self, flat: u64, trips: u64, threads: u64) -> u64 {
        let threads = threads.max(1);
        match self {
            _ if threads == 1 => 0,
            Self::Auto => flat % threads,
            Self::Cyclic(chunk) | Self::Dynamic(chunk) | Self::Guided(chunk) => {
                flat / chunk.max(1) % threads
            }
            Self::Static => {
                let (size, extra) = (trips / threads, trips % threads);
                if flat < extra * (size + 1) {
                    flat / (size + 1)
                } else {
                    (flat - extra) / size.max(1)
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_iteration_is_dealt_once_and_to_its_owner() {
        use Schedule::*;
        for schedule in
            [Auto, Static, Cyclic(1), Cyclic(7), Cyclic(MAX_TRIPS), Dynamic(3), Guided(2)]
        {
            for (trips, threads) in [(0, 3), (1, 4), (10, 3), (64, 8), (101, 33)] {
                let next = AtomicU64::new(0);
                let mut seen = vec![0; trips as usize];
                for thread in 0..threads {
                    schedule.deal(trips, (thread, threads), Some(&next), |start, end| {
                        for flat in start..end {
                            seen[flat as usize] += 1;
                            if !schedule.is_on_demand() {
                                assert_eq!(schedule.owner(flat, trips, threads), thread);
                            }
                        }
                    });
                }
                assert!(seen.iter().all(|&times| times == 1), "{schedule:?} {trips} {threads}");
            }
        }
    }
}
