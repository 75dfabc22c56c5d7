//! What the examples share: progress bars, seeded inputs and a stopwatch.

#![allow(dead_code, reason = "each example uses a part")]

use std::time::{Duration, Instant};

use clap::builder::RangedU64ValueParser;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

/// A bar on a terminal's stderr, which goes away when it is dropped.
pub fn progress(label: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}").expect("a template");
    ProgressBar::new(steps as u64)
        .with_style(style)
        .with_message(label)
        .with_finish(ProgressFinish::AndClear)
}

/// The same numbers in every run.
pub fn rng() -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(1)
}

/// Parses an argument that counts something: from 1, and small enough to square.
pub fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=u64::from(u32::MAX))
}

/// The result of `work`, and how long it took.
pub fn timed<R>(work: impl FnOnce() -> R) -> (R, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

/// Prints the device, and why if it is the host, or fails if `mandatory` finds no GPU.
pub fn announce_device() -> anyhow::Result<()> {
    #[omp::target(fallible)]
    fn open() {
        for _ in 0..1 {}
    }
    open()?;
    println!("running on {}", omp::default_device());
    Ok(())
}
