//! Solves a sparse system by conjugate gradients: a struct with `Buffer` fields and kernel methods.

#[path = "../common/mod.rs"]
mod common;
mod matrix;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use nalgebra::DVector;
use nalgebra_sparse::CsrMatrix;
use omp::prelude::*;

/// The matrix and the method's vectors. They move to the device once, and stay there.
struct Solver {
    row_starts: Buffer<usize>,
    columns: Buffer<usize>,
    values: Buffer<f64>,
    solution: Buffer<f64>,
    residual: Buffer<f64>,
    direction: Buffer<f64>,
    product: Buffer<f64>,
}

impl Solver {
    fn new(matrix: &CsrMatrix<f64>, rhs: &[f64]) -> Self {
        Self {
            row_starts: matrix.row_offsets().into(),
            columns: matrix.col_indices().into(),
            values: matrix.values().into(),
            solution: Buffer::zeroed(rhs.len()),
            residual: rhs.into(),
            direction: Buffer::zeroed(rhs.len()),
            product: Buffer::zeroed(rhs.len()),
        }
    }

    /// Turns the direction towards the residual, multiplies it by the matrix, and returns pᵀAp.
    #[target]
    fn turn(&mut self, beta: f64) -> f64 {
        for (p, r) in self.direction.iter_mut().zip(&self.residual) {
            *p = r + beta * *p;
        }
        let mut curvature = 0.0;
        #[parallel(reduction(+: curvature))]
        for row in 0..self.product.len() {
            let mut sum = 0.0;
            for k in self.row_starts[row]..self.row_starts[row + 1] {
                sum += self.values[k] * self.direction[self.columns[k]];
            }
            self.product[row] = sum;
            curvature += sum * self.direction[row];
        }
        curvature
    }

    /// Moves along the direction, and returns the residual's squared length.
    #[target(reduction(+: squared))]
    fn advance(&mut self, alpha: f64) -> f64 {
        let mut squared = 0.0;
        for i in 0..self.solution.len() {
            self.solution[i] += alpha * self.direction[i];
            self.residual[i] -= alpha * self.product[i];
            squared += self.residual[i] * self.residual[i];
        }
        squared
    }

    /// Returns the solution and the number of iterations.
    fn solve(mut self, goal: f64, limit: usize) -> Result<(Vec<f64>, usize)> {
        let bar = common::progress("iterations", limit);
        let (mut squared, mut beta) = (self.advance(0.0), 0.0);
        for iteration in 1..=limit {
            let curvature = self.turn(beta);
            ensure!(curvature > 0.0, "the matrix is not positive definite");
            let next = self.advance(squared / curvature);
            if next.sqrt() <= goal {
                return Ok((self.solution.into_vec(), iteration));
            }
            (squared, beta) = (next, next / squared);
            bar.inc(1);
        }
        bail!("no convergence in {limit} iterations; raise --iterations or --tolerance")
    }
}

fn serial(matrix: &CsrMatrix<f64>, rhs: &DVector<f64>, goal: f64, limit: usize) -> DVector<f64> {
    let (mut x, mut r, mut p) = (rhs * 0.0, rhs.clone(), rhs.clone());
    let bar = common::progress("check", limit);
    while r.norm() > goal && bar.position() < limit as u64 {
        let (product, squared) = (matrix * &p, r.norm_squared());
        let alpha = squared / p.dot(&product);
        x.axpy(alpha, &p, 1.0);
        r.axpy(-alpha, &product, 1.0);
        p.axpy(1.0, &r, r.norm_squared() / squared);
        bar.inc(1);
    }
    x
}

/// Solves Ax = b for a symmetric positive definite A, with b made from a known x.
#[derive(Parser)]
struct Args {
    /// A Matrix Market file [default: a Poisson problem]
    file: Option<PathBuf>,
    /// Points along a side of the Poisson problem's grid
    #[arg(long, default_value_t = 300, value_parser = common::count(), conflicts_with = "file")]
    size: usize,
    /// Stop when the residual is this fraction of b
    #[arg(long, default_value_t = 1e-8)]
    tolerance: f64,
    /// The most iterations to take
    #[arg(long, default_value_t = 10_000, value_parser = common::count())]
    iterations: usize,
}

fn main() -> Result<()> {
    let Args { file, size, tolerance, iterations } = Args::parse();
    ensure!(tolerance > 0.0, "--tolerance must be above zero");
    common::announce_device()?;
    let matrix = match file {
        Some(path) => {
            matrix::read(&path).with_context(|| format!("cannot use {}", path.display()))?
        }
        None => matrix::poisson(size),
    };
    let rhs = &matrix * DVector::from_fn(matrix.nrows(), |i, _| 1.0 + (i % 7) as f64);
    println!("{} rows, {} entries, |b| = {:.6e}", matrix.nrows(), matrix.nnz(), rhs.norm());

    let goal = tolerance * rhs.norm();
    let (solution, taken) = Solver::new(&matrix, rhs.as_slice()).solve(goal, iterations)?;
    println!("converged in {taken} iterations");

    // Sums round differently in parallel, so the solutions agree only as far as they are solutions.
    let gap = &matrix * (DVector::from(solution) - serial(&matrix, &rhs, goal, 2 * iterations));
    let gap = gap.norm() / rhs.norm();
    ensure!(gap <= 4.0 * tolerance + 1e-12, "Ax differs from the serial run's by {gap:e} of b");
    println!("within the tolerance, all elements of Ax match the serial run");
    Ok(())
}
