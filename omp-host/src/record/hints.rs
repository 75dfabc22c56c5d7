//! What a profile suggests that the program should change.

use std::time::Duration;

use super::profile::{ArrayFigures, KernelFigures, Profile};
use crate::base::log::Label;

/// Moving an array is a habit from this many times on.
const MANY_MOVES: u64 = 3;

/// A smaller array moves in about the time of a launch.
const LARGE_BYTES: u64 = 4096;

/// A kernel is in a time loop from this many calls on.
const MANY_STEPS: u64 = 100;

/// A shorter kernel costs little more than its launch and the wait for it.
const SHORT: Duration = Duration::from_micros(100);

/// A launch with less than one in so many of the threads that a GPU holds leaves most of it idle.
const FEW_THREADS: u64 = 16;

/// A thread that has a row of this many elements to itself reads far from its neighbours.
const WIDE: usize = 64;

/// Each hint, which names a line and a remedy.
pub(super) fn all(profile: &Profile) -> Vec<String> {
    let arrays = profile.arrays.iter().filter_map(|(label, array)| {
        moves_in_every_call(label, array, profile.kernels.get(&Label { variable: "", ..*label })?)
    });
    let kernels = profile.kernels.iter().filter(|(_, kernel)| kernel.offloaded == kernel.calls);
    let kernels = kernels.filter(|(_, kernel)| kernel.calls > 0).filter_map(|(label, kernel)| {
        match kernel.time.div_f64(kernel.calls as f64) {
            _ if kernel.width >= WIDE => Some(has_lone_tasks(label, kernel)),
            each if each < SHORT => waits_at_each_step(label, kernel),
            _ => has_few_iterations(label, kernel),
        }
    });
    arrays.chain(kernels).collect()
}

fn moves_in_every_call(
    label: &Label,
    array: &ArrayFigures,
    kernel: &KernelFigures,
) -> Option<String> {
    let (moves, bytes) = (array.moves[0].max(array.moves[1]), array.bytes.iter().sum::<u64>());
    // The first call uploads a `Buffer` too, and the host looks at it after the last.
    let is_habit = moves >= MANY_MOVES && moves + 1 >= kernel.offloaded;
    (is_habit && bytes / moves >= LARGE_BYTES).then(|| {
        format!(
            "{label} moves in every call, {bytes} bytes in all. Keep it in an `omp::Buffer` or \
             an `omp::Resident`, pass parts of that, and let the host touch only what it needs."
        )
    })
}

fn has_few_iterations(label: &Label, kernel: &KernelFigures) -> Option<String> {
    let KernelFigures { threads, capacity, .. } = kernel;
    (threads * FEW_THREADS < *capacity).then(|| {
        if kernel.has_lone_tasks {
            return has_lone_tasks(label, kernel);
        }
        format!(
            "{label} has too few iterations to fill the GPU: it runs on {threads} threads, where \
             {capacity} fit. Mark the loop `#[teams]` and a long loop inside it `#[parallel]`, or \
             join more loops with `collapse`."
        )
    })
}

fn has_lone_tasks(
    label: &Label,
    KernelFigures { threads, capacity, .. }: &KernelFigures,
) -> String {
    format!(
        "{label} gives each task one thread and no team, since its loops are not provably parallel. \
         It runs on {threads} threads, where {capacity} fit. Make each element a task, or write the \
         inner loop over `iter_mut()` or `par_iter_mut()`, with no other variable that it changes."
    )
}

fn waits_at_each_step(label: &Label, kernel: &KernelFigures) -> Option<String> {
    let KernelFigures { calls, awaited, .. } = *kernel;
    let remedy = match kernel.has_results {
        true => {
            "The host needs its scalar result: ask for that less often, or reduce into an array."
        }
        false => {
            "Put the time loop in `omp::batch`, with its arrays in `Buffer`s, and keep host code \
             that prints or looks at data out of most steps."
        }
    };
    (calls >= MANY_STEPS && 2 * awaited >= calls).then(|| {
        format!("{label} is short, and the host waits at {awaited} of its {calls} steps. {remedy}")
    })
}
