//! Decides which launches are held back, so that they can start together as a graph.
//!
//! Holding delays a launch, so it begins only once launches come in a rush. They are then cut into
//! *windows*. A window that is a whole number of a loop's steps meets the same graph each time.

use std::time::{Duration, Instant};

use crate::gpu::submission::Timing;

/// A rush is at least so many launches, none of them longer than [`PAUSE`] after the last.
const RUSH: usize = 8;
const PAUSE: Duration = Duration::from_micros(200);

/// A window has at least this many launches.
const WINDOW: usize = 48;

/// The most launches in a step that is recognised.
const LONGEST_STEP: usize = 256;

/// The launches of one queue.
#[derive(Default)]
pub(super) struct Rhythm {
    /// When the last one was done.
    last: Option<Instant>,
    /// How many have come without a pause.
    streak: usize,
    /// The functions of the latest ones in the rush.
    history: Vec<usize>,
    /// How many the window still takes.
    room: usize,
}

impl Rhythm {
    pub fn is_rushing(&self) -> bool {
        self.streak > RUSH
    }

    /// Whether the next launch begins a window.
    pub fn is_between_windows(&self) -> bool {
        self.room == 0
    }

    /// When the driver should get the next launch, whose function has this `handle`.
    pub fn next(&mut self, handle: usize) -> Timing {
        if self.last.is_some_and(|last| last.elapsed() > PAUSE) {
            *self = Self::default();
        }
        self.streak += 1;
        if !self.is_rushing() {
            return Timing::Now;
        }
        if self.room == 0 {
            self.history.drain(..self.history.len().saturating_sub(2 * LONGEST_STEP));
            self.room = window(&self.history);
        }
        self.history.push(handle);
        self.room -= 1;
        if self.room == 0 { Timing::WithTheHeld } else { Timing::Later }
    }

    /// Notes that a launch is done. What it took was no pause.
    pub fn rest(&mut self) {
        self.last = Some(Instant::now());
    }
}

/// The length of the window that follows `history`.
fn window(history: &[usize]) -> usize {
    let repeats = |&step: &usize| history[step..] == history[..history.len() - step];
    // Two buffers that swap are back after two steps, and three or four that rotate after twelve.
    match (1..=history.len() / 2).find(repeats) {
        Some(step @ ..=8) => WINDOW.next_multiple_of(12 * step),
        Some(step) => WINDOW.next_multiple_of(2 * step),
        None => WINDOW,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_come_to_be_an_even_number_of_steps() {
        for step in 1..=LONGEST_STEP {
            let mut rhythm = Rhythm::default();
            // The first launches are not the loop's.
            let handles = (1000..1020).chain((0..step).cycle()).take(3000);
            let timings = Vec::from_iter(handles.map(|handle| rhythm.next(handle)));
            assert_eq!(timings[..RUSH], [Timing::Now; RUSH]);
            let mut windows = timings.rsplit(|timing| *timing == Timing::WithTheHeld);
            let length = windows.nth(1).unwrap().len() + 1;
            assert!(length >= WINDOW && length % (2 * step) == 0, "{length} for {step}");
        }
    }
}
