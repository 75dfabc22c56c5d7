//! Critical sections and a nested loop in divergent branches of one team.

mod common;

use anyhow::{Result, ensure};
use clap::Parser;
use indicatif::ProgressIterator;
use omp::prelude::*;

const INNER_STEPS: usize = 10;

#[derive(Debug, PartialEq)]
struct Seen {
    on_host: bool,
    outer_level: usize,
    inner_level: usize,
    count: usize,
}

/// Each thread takes one iteration. Those above `split` open a second level of parallelism.
#[target(num_teams(1), num_threads(threads), schedule(static, 1), reduction(+: count))]
fn diverge(threads: usize, split: usize) -> Seen {
    let (mut on_host, mut outer_level, mut inner_level, mut count) = (true, 0, 0, 0);
    for _ in 0..threads {
        #[critical]
        {
            on_host = omp::is_initial_device();
            outer_level = omp::level();
        }
        if omp::thread_num() > split {
            let mut level = 0;
            #[parallel(schedule(dynamic), lastprivate(level))]
            for _ in 0..INNER_STEPS {
                level = omp::level();
                count += omp::level();
            }
            #[critical]
            inner_level = level;
        } else {
            count += omp::level();
        }
    }
    Seen { on_host, outer_level, inner_level, count }
}

fn serial(threads: usize, split: usize) -> Seen {
    let count = (0..threads).map(|thread| if thread > split { 2 * INNER_STEPS } else { 1 }).sum();
    Seen { on_host: !omp::default_device().is_gpu(), outer_level: 1, inner_level: 2, count }
}

/// Enters critical sections from divergent threads, again and again.
#[derive(Parser)]
struct Args {
    /// How often to repeat each case
    #[arg(long, default_value_t = 1000, value_parser = common::count())]
    rounds: usize,
}

fn main() -> Result<()> {
    let Args { rounds } = Args::parse();
    common::announce_device()?;
    for (threads, split) in [(10, 5), (64, 31)] {
        let expected = serial(threads, split);
        for round in (0..rounds).progress_with(common::progress("rounds", rounds)) {
            let seen = diverge(threads, split);
            ensure!(seen == expected, "round {round} gave {seen:?}, not {expected:?}");
        }
        println!("{threads} threads, split above {split}: {expected:?}");
    }
    println!("all {rounds} rounds match the serial run");
    Ok(())
}
