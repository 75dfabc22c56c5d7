//! Independent `nowait` regions run at the same time on a GPU.

mod common;

use anyhow::{Result, ensure};
use clap::Parser;
use common::timed;
use omp::prelude::*;

/// So few that one region leaves most of a GPU idle.
const WALKERS: u64 = 256;

/// A chain of steps, each of which needs the one before.
fn walk(mut state: u64, steps: usize) -> u64 {
    for _ in 0..steps {
        state = (state ^ state >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
    }
    state >> 32
}

/// Returns a `Task` at once. It gives the sum of all walks, and the end of the last.
#[target(nowait, reduction(+: sum), lastprivate(last))]
fn walk_all(region: u64, steps: usize) -> (u64, u64) {
    let (mut sum, mut last) = (0, 0);
    for walker in 0..WALKERS {
        let end = walk(region * WALKERS + walker, steps);
        sum += end;
        last = end;
    }
    (sum, last)
}

fn serial(region: u64, steps: usize) -> (u64, u64) {
    let ends = (0..WALKERS).map(|walker| walk(region * WALKERS + walker, steps));
    ends.fold((0, 0), |(sum, _), end| (sum + end, end))
}

/// Times small regions one after another, and all at once.
#[derive(Parser)]
struct Args {
    /// The number of regions
    #[arg(long, default_value_t = 8, value_parser = common::count())]
    regions: usize,
    /// The work of each thread
    #[arg(long, default_value_t = 100_000)]
    steps: usize,
}

fn main() -> Result<()> {
    let Args { regions, steps } = Args::parse();
    common::announce_device()?;
    let start_each = || (0..regions as u64).map(|region| walk_all(region, steps));
    let in_turn = || Vec::from_iter(start_each().map(omp::Task::wait));
    let at_once = || {
        let tasks = Vec::from_iter(start_each());
        Vec::from_iter(tasks.into_iter().map(omp::Task::wait))
    };

    // The first run compiles the kernel and makes the streams.
    let expected = Vec::from_iter((0..regions as u64).map(|region| serial(region, steps)));
    let runs =
        [("warm-up", timed(at_once)), ("in turn", timed(in_turn)), ("at once", timed(at_once))];
    for (label, (results, time)) in runs {
        ensure!(results == expected, "{label}: got {results:?}, not {expected:?}");
        println!("{regions} regions, {label}: {time:.2?}");
    }
    println!("all results match the serial run");
    Ok(())
}
