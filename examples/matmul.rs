//! Multiplies square matrices in tiles: `#[teams]` with `#[shared]` memory.

mod common;

use anyhow::{Result, ensure};
use clap::Parser;
use indicatif::ProgressIterator;
use omp::prelude::*;
use rand::Rng;

const TILE: usize = 16;

/// A team makes one tile of `c`. It loads each tile of `a` and `b` once, and uses it `TILE` times.
#[target]
fn matmul(a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let tiles = n.div_ceil(TILE);
    #[teams(collapse(2), num_threads(TILE * TILE))]
    for ty in 0..tiles {
        for tx in 0..tiles {
            #[shared]
            let mut left = [[0.0; TILE]; TILE];
            #[shared]
            let mut right = [[0.0; TILE]; TILE];
            #[shared]
            let mut sums = [[0.0; TILE]; TILE];
            for tk in 0..tiles {
                #[parallel(collapse(2))]
                for y in 0..TILE {
                    for x in 0..TILE {
                        left[y][x] = entry(a, n, ty * TILE + y, tk * TILE + x);
                        right[y][x] = entry(b, n, tk * TILE + y, tx * TILE + x);
                    }
                }
                #[parallel(collapse(2))]
                for y in 0..TILE {
                    for x in 0..TILE {
                        for k in 0..TILE {
                            sums[y][x] += left[y][k] * right[k][x];
                        }
                    }
                }
            }
            #[parallel(collapse(2))]
            for y in 0..TILE.min(n - ty * TILE) {
                for x in 0..TILE.min(n - tx * TILE) {
                    c[(ty * TILE + y) * n + tx * TILE + x] = sums[y][x];
                }
            }
        }
    }
}

/// Zero beyond the matrix's edge, which the last tiles overhang.
fn entry(matrix: &[f32], n: usize, row: usize, column: usize) -> f32 {
    if row < n && column < n { matrix[row * n + column] } else { 0.0 }
}

fn serial(a: &[f32], b: &[f32], n: usize) -> Vec<f32> {
    let mut c = vec![0.0; n * n];
    for (c, a) in c.chunks_mut(n).zip(a.chunks(n)).progress_with(common::progress("check", n)) {
        for (a, b) in a.iter().zip(b.chunks(n)) {
            c.iter_mut().zip(b).for_each(|(c, b)| *c += a * b);
        }
    }
    c
}

/// Multiplies two random matrices.
#[derive(Parser)]
struct Args {
    /// Rows and columns of each matrix
    #[arg(long, default_value_t = 1000, value_parser = common::count())]
    size: usize,
}

fn main() -> Result<()> {
    let n = Args::parse().size;
    common::announce_device()?;
    let mut rng = common::rng();
    let mut random = || Buffer::from_iter((0..n * n).map(|_| rng.random_range(-1.0..1.0)));
    let (a, b, mut c) = (random(), random(), Buffer::zeroed(n * n));

    // The first call compiles the kernel and uploads the matrices.
    matmul(&a, &b, &mut c, n);
    let (outcome, time) = common::timed(|| {
        matmul(&a, &b, &mut c, n);
        c.wait()
    });
    outcome?;
    let rate = 2.0 * (n as f64).powi(3) / time.as_secs_f64() / 1e9;
    println!("{n} by {n} in {time:.2?}: {rate:.1} GFLOP/s");

    // Each sum runs in the serial order, so it has the same bits.
    ensure!(c.read() == serial(a.read(), b.read(), n), "the product differs from the serial run's");
    println!("all entries match the serial run");
    Ok(())
}
