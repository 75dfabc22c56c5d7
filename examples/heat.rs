//! Heat spreads through a square plate until it settles: a stencil, halos and a reduction.
//!
//! The plate has a ring of halo cells. Those above hold a heater, those below are cold, and those
//! at the sides mirror their neighbours, which insulates the plate there.

mod common;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use omp::prelude::*;

/// One step from `old` to `new`, whose rows have `n + 2` cells. Returns the largest change.
#[target]
fn step(old: &[f64], new: &mut [f64], n: usize) -> f64 {
    let (pitch, mut change) = (n + 2, 0.0f64);
    #[parallel(collapse(2), reduction(max: change))]
    for y in 1..=n {
        for x in 1..=n {
            let i = y * pitch + x;
            new[i] = 0.25 * (old[i - 1] + old[i + 1] + old[i - pitch] + old[i + pitch]);
            change = change.max((new[i] - old[i]).abs());
        }
    }
    for row in new.chunks_mut(pitch) {
        row[0] = row[1];
        row[n + 1] = row[n];
    }
    change
}

fn serial_step(old: &[f64], new: &mut [f64], n: usize) -> f64 {
    let (pitch, mut change) = (n + 2, 0.0f64);
    for y in 1..=n {
        for i in y * pitch + 1..=y * pitch + n {
            new[i] = 0.25 * (old[i - 1] + old[i + 1] + old[i - pitch] + old[i + pitch]);
            change = change.max((new[i] - old[i]).abs());
        }
    }
    for row in new.chunks_mut(pitch) {
        (row[0], row[n + 1]) = (row[1], row[n]);
    }
    change
}

/// Simulates heat in a plate, and draws it.
#[derive(Parser)]
struct Args {
    /// Cells along a side
    #[arg(long, default_value_t = 256, value_parser = common::count())]
    size: usize,
    /// The most steps to take
    #[arg(long, default_value_t = 10_000, value_parser = common::count())]
    steps: usize,
    /// Stop when no cell changes by more than this
    #[arg(long, default_value_t = 3e-5)]
    tolerance: f64,
    /// The picture to write
    #[arg(long, default_value = "heat.png")]
    output: PathBuf,
}

/// Steps until the plate settles, and returns it with the number of steps and the last change.
fn settle<Plate: From<Vec<f64>>>(
    args: &Args,
    label: &'static str,
    step: impl Fn(&Plate, &mut Plate, usize) -> f64,
) -> (Plate, usize, f64) {
    let pitch = args.size + 2;
    let mut start = vec![0.0; pitch * pitch];
    start[pitch / 4..pitch - pitch / 4].fill(1.0);
    let (mut old, mut new) = (Plate::from(start.clone()), Plate::from(start));
    let (bar, mut taken) = (common::progress(label, args.steps), 0);
    loop {
        taken += 1;
        let change = step(&old, &mut new, args.size);
        if change <= args.tolerance || taken == args.steps {
            return (new, taken, change);
        }
        std::mem::swap(&mut old, &mut new);
        bar.inc(1);
    }
}

fn main() -> Result<()> {
    let args = Args::parse();
    common::announce_device()?;

    // The buffers stay on the device; each step brings back one number.
    let ((plate, steps, change), time) = common::timed(|| settle::<Buffer<_>>(&args, "heat", step));
    let state = if change <= args.tolerance { "settled" } else { "not settled" };
    println!("{state} after {steps} steps in {time:.2?}; the last change was {change:.3e}");

    let (plate, side) = (plate.into_vec(), args.size as u32);
    let picture = image::RgbImage::from_fn(side, side, |x, y| {
        let heat = plate[(y as usize + 1) * (args.size + 2) + x as usize + 1];
        image::Rgb([0.0, 1.0, 2.0].map(|channel| (255.0 * (3.0 * heat.sqrt() - channel)) as u8))
    });
    let path = args.output.display();
    picture.save(&args.output).with_context(|| format!("cannot write {path}"))?;
    println!("wrote {path}");

    let expected = settle::<Vec<_>>(&args, "check", |old, new, n| serial_step(old, new, n));
    ensure!((plate, steps, change) == expected, "the plate differs from the serial run's");
    println!("all cells match the serial run");
    Ok(())
}
