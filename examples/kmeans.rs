//! Clusters points by Lloyd's method: reductions into slices, and a custom one for an argmin.

mod common;

use anyhow::{Result, ensure};
use clap::Parser;
use omp::prelude::*;
use rand::Rng;

const DIMENSIONS: usize = 4;

type Point = [f32; DIMENSIONS];

/// A squared distance, and the index of what is that far away.
type Candidate = (f32, usize);

const NONE: Candidate = (f32::INFINITY, usize::MAX);

/// A tie goes to the lower index, so the order of the reduction does not matter.
fn closer(a: Candidate, b: Candidate) -> Candidate {
    if b < a { b } else { a }
}

fn distance(a: &Point, b: &Point) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

fn nearest(among: &[Point], to: &Point) -> usize {
    among.iter().map(|point| distance(point, to)).zip(0..).fold(NONE, closer).1
}

/// [`nearest`] for a long slice.
#[target(reduction(closer: best = NONE))]
fn nearest_of_many(among: &[Point], to: Point) -> usize {
    let mut best = NONE;
    for (i, point) in among.iter().enumerate() {
        best = closer(best, (distance(point, &to), i));
    }
    best.1
}

/// The size of each centre's cluster, and the sums of its coordinates.
#[target(reduction(+: sizes, sums))]
fn tally(points: &[Point], centres: &[Point]) -> (Vec<u32>, Vec<f64>) {
    let mut sizes = vec![0; centres.len()];
    let mut sums = vec![0.0; centres.len() * DIMENSIONS];
    for point in points {
        let cluster = nearest(centres, point);
        sizes[cluster] += 1;
        for d in 0..DIMENSIONS {
            sums[cluster * DIMENSIONS + d] += f64::from(point[d]);
        }
    }
    (sizes, sums)
}

fn serial_tally(points: &[Point], centres: &[Point]) -> (Vec<u32>, Vec<f64>) {
    let (mut sizes, mut sums) = (vec![0; centres.len()], vec![[0.0; DIMENSIONS]; centres.len()]);
    for point in points {
        let cluster = nearest(centres, point);
        sizes[cluster] += 1;
        sums[cluster].iter_mut().zip(point).for_each(|(sum, &at)| *sum += f64::from(at));
    }
    (sizes, sums.into_flattened())
}

/// Moves each centre to its cluster's mean until none moves. Returns them and their clusters' sizes.
fn cluster(
    mut centres: Vec<Point>,
    bar: indicatif::ProgressBar,
    tally: impl Fn(&[Point]) -> (Vec<u32>, Vec<f64>),
) -> (Vec<Point>, Vec<u32>) {
    loop {
        let (before, (sizes, sums)) = (centres.clone(), tally(&centres));
        for ((centre, &size), sum) in centres.iter_mut().zip(&sizes).zip(sums.chunks(DIMENSIONS)) {
            if size > 0 {
                *centre = std::array::from_fn(|d| (sum[d] / f64::from(size)) as f32);
            }
        }
        bar.inc(1);
        if centres == before || Some(bar.position()) == bar.length() {
            return (centres, sizes);
        }
    }
}

/// Finds the clusters in a random cloud of points.
#[derive(Parser)]
struct Args {
    /// The number of points
    #[arg(long, default_value_t = 500_000, value_parser = common::count())]
    points: usize,
    /// The number of clusters
    #[arg(long, default_value_t = 8, value_parser = common::count())]
    clusters: usize,
    /// The most iterations to take
    #[arg(long, default_value_t = 50, value_parser = common::count())]
    iterations: usize,
}

fn main() -> Result<()> {
    let Args { points, clusters, iterations } = Args::parse();
    ensure!(clusters <= points, "{clusters} clusters need at least as many points, not {points}");
    common::announce_device()?;

    // The coordinates are whole numbers, so their sums are exact in any order.
    let mut rng = common::rng();
    let blobs: Vec<[u8; DIMENSIONS]> = (0..clusters).map(|_| rng.random()).collect();
    let points: Buffer<Point> = (0..points)
        .map(|i| {
            blobs[i * clusters / points].map(|at| f32::from(at) + f32::from(rng.random::<u8>() / 4))
        })
        .collect();
    let start = Vec::from_iter(
        points.read().iter().step_by(points.len() / clusters).take(clusters).copied(),
    );

    let bar = common::progress("iterations", iterations);
    let (centres, sizes) = cluster(start.clone(), bar, |centres| tally(&points, centres));
    for (centre, size) in centres.iter().zip(&sizes) {
        let typical = nearest_of_many(&points, *centre);
        ensure!(typical == nearest(points.read(), centre), "the serial run finds another point");
        println!("{size:>8} points around {centre:5.1?}, nearest to point {typical}");
    }

    let bar = common::progress("check", iterations);
    let expected = cluster(start, bar, |centres| serial_tally(points.read(), centres));
    ensure!((centres, sizes) == expected, "the clusters differ from the serial run's");
    println!("all clusters match the serial run");
    Ok(())
}
