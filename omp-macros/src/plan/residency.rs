//! Holds a local array or a field across several kernels, so that it stays on the device.
//!
//! A slice parameter is held for the whole call. Anything else is held over a run of steps in which
//! host code only indexes it or asks its length, which the hold can answer.

use super::step::{Action, Hold, Step, Use, UseKind};
use crate::syntax::chain::Place;

/// Adds the steps that take and end the holds, at every depth.
pub fn keep_arrays(steps: &mut Vec<Step>) {
    add_holds(steps, &[], &mut 0);
}

/// The steps over which a place is held.
struct Run {
    variable: usize,
    place: Place,
    first: usize,
    last: usize,
    /// How many launches use it, where a loop counts as two.
    launches: usize,
    kernel_writes: bool,
    host_writes: bool,
    is_open: bool,
}

impl Run {
    fn new(Use { variable, place, .. }: &Use, first: usize) -> Self {
        Self {
            variable: *variable,
            place: place.clone(),
            first,
            last: first,
            launches: 0,
            kernel_writes: false,
            host_writes: false,
            is_open: true,
        }
    }

    fn is_for(&self, used: &Use) -> bool {
        self.variable == used.variable && self.place == used.place
    }

    /// Takes in the step at `index`, or ends before it.
    fn extend(&mut self, index: usize, step: &Step) {
        let overlaps = |it: &&Use| it.variable == self.variable && it.place.overlaps(&self.place);
        let uses = Vec::from_iter(step.uses.iter().filter(overlaps));
        self.is_open = uses.iter().all(|it| self.is_for(it) && it.kind != UseKind::Other);
        for used in uses.into_iter().filter(|_| self.is_open) {
            if let UseKind::Kernel { writes } = used.kind {
                self.last = index;
                self.launches += 1 + usize::from(used.repeats);
                self.kernel_writes |= writes;
            }
            self.host_writes |= used.kind == UseKind::Host { writes: true };
        }
    }
}

/// The runs in `steps`, but for the places that the runs `around` them hold.
fn runs(steps: &[Step], around: &[&Run]) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        for used in step.uses.iter().filter(|it| matches!(it.kind, UseKind::Kernel { .. })) {
            let mut open = runs.iter().filter(|run| run.is_open).chain(around.iter().copied());
            if !open.any(|run| run.is_for(used)) {
                runs.push(Run::new(used, index));
            }
        }
        runs.iter_mut().filter(|run| run.is_open).for_each(|run| run.extend(index, step));
    }
    // Only a kernel's write shows that the place is an array that can be held for writing.
    runs.retain(|run| run.launches > 1 && (run.kernel_writes || !run.host_writes));
    runs
}

/// `count` is the number of holds that the function has so far.
fn add_holds(steps: &mut Vec<Step>, around: &[&Run], count: &mut usize) {
    let (runs, length) = (runs(steps, around), steps.len());
    let runs = Vec::from_iter((*count..).zip(&runs));
    *count += runs.len();
    for (index, mut step) in std::mem::take(steps).into_iter().enumerate() {
        for &(number, run) in runs.iter().filter(|(_, run)| run.first == index) {
            let (variable, place, is_written) =
                (run.variable, run.place.clone(), run.kernel_writes);
            steps.push(Step::added(Action::Hold(Hold { number, variable, place, is_written })));
        }
        if let Action::Nested { blocks, .. } = &mut step.action {
            let held = runs.iter().map(|(_, run)| *run);
            let held = held.filter(|run| (run.first..=run.last).contains(&index));
            let around = Vec::from_iter(held.chain(around.iter().copied()));
            blocks.iter_mut().for_each(|block| add_holds(block, &around, count));
        }
        steps.push(step);
        // The last step may be the block's value.
        let ending = runs.iter().filter(|(_, run)| run.last == index && index + 1 < length);
        steps.extend(ending.map(|&(number, _)| Step::added(Action::Release(number))));
    }
}
