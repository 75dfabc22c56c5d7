//! The mean and covariance of a point cloud in each voxel: atomics and a `nohost` variant.

mod common;

use anyhow::{Result, ensure};
use clap::Parser;
use omp::prelude::*;
use rand::Rng;

type Point = [f32; 3];

/// First the sums of points and of their products; [`Voxel::finish`] makes them what they are named.
#[derive(Clone, Copy, Debug, Default)]
struct Voxel {
    mean: [f64; 3],
    covariance: [[f64; 3]; 3],
    count: u32,
}

impl Voxel {
    fn finish(&mut self) {
        let count = f64::from(self.count.max(1));
        self.mean = self.mean.map(|sum| sum / count);
        for a in 0..3 {
            for b in 0..3 {
                self.covariance[a][b] = self.covariance[a][b] / count - self.mean[a] * self.mean[b];
            }
        }
    }

    fn moments(&self) -> impl Iterator<Item = &f64> {
        self.mean.iter().chain(self.covariance.as_flattened())
    }
}

#[declare_variant(device = host)]
fn atom_add(sum: &Atomic<f64>, value: f64) {
    let mut seen = sum.load();
    while let Err(newer) = sum.compare_exchange(seen, seen + value) {
        seen = newer;
    }
}

#[declare_variant(device = nohost)]
fn atom_add(sum: &Atomic<f64>, value: f64) {
    omp::cuda::atomic_add(sum, value);
}

/// The voxel of a point in the unit cube.
fn voxel_of(point: Point, side: usize) -> usize {
    let [x, y, z] = point.map(|at| ((at * side as f32) as usize).min(side - 1));
    (z * side + y) * side + x
}

#[target]
fn voxelize(points: &[Point], side: usize) -> Vec<Voxel> {
    let mut voxels = vec![Voxel::default(); side.pow(3)];
    for &point in points {
        let (k, p) = (voxel_of(point, side), point.map(f64::from));
        #[atomic]
        voxels[k].count += 1;
        for a in 0..3 {
            #[atomic]
            voxels[k].mean[a] += p[a];
            for b in 0..3 {
                atom_add(atomic!(voxels[k].covariance[a][b]), p[a] * p[b]);
            }
        }
    }
    for voxel in &mut voxels {
        voxel.finish();
    }
    voxels
}

fn serial(points: &[Point], side: usize) -> Vec<Voxel> {
    let mut voxels = vec![Voxel::default(); side.pow(3)];
    for &point in points {
        let (voxel, p) = (&mut voxels[voxel_of(point, side)], point.map(f64::from));
        voxel.count += 1;
        for a in 0..3 {
            voxel.mean[a] += p[a];
            (0..3).for_each(|b| voxel.covariance[a][b] += p[a] * p[b]);
        }
    }
    voxels.iter_mut().for_each(Voxel::finish);
    voxels
}

/// Summarises a noisy scan of a rolling landscape, voxel by voxel.
#[derive(Parser)]
struct Args {
    /// The number of points
    #[arg(long, default_value_t = 1 << 22, value_parser = common::count())]
    points: usize,
    /// Voxels along a side
    #[arg(long, default_value_t = 64, value_parser = clap::value_parser!(u16).range(1..=256))]
    side: u16,
}

fn main() -> Result<()> {
    let args = Args::parse();
    common::announce_device()?;
    let (side, mut rng) = (args.side.into(), common::rng());
    let points = Vec::from_iter((0..args.points).map(|_| {
        let [x, y, noise]: Point = rng.random();
        [x, y, 0.5 + 0.3 * (6.0 * x).sin() * (5.0 * y).cos() + 0.02 * noise]
    }));

    let (voxels, time) = common::timed(|| voxelize(&points, side));
    let occupied = voxels.iter().filter(|voxel| voxel.count > 0).count();
    println!("{} points fill {occupied} of {} voxels in {time:.2?}", points.len(), voxels.len());
    if let Some(Voxel { mean, count, .. }) = voxels.iter().max_by_key(|voxel| voxel.count) {
        println!("the fullest has {count} points around {mean:.3?}");
    }

    // Atomic additions come in any order, so the last bits differ.
    for (k, (got, want)) in voxels.iter().zip(serial(&points, side)).enumerate() {
        let close = got.moments().zip(want.moments()).all(|(a, b)| (a - b).abs() < 1e-9);
        ensure!(close && got.count == want.count, "voxel {k} is {got:?}, not {want:?}");
    }
    println!("all voxels match the serial run");
    Ok(())
}
