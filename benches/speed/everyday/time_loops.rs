//! Loops of many short kernels, which time launches.

use omp::prelude::*;

use super::kernels::{sweep, sweep_nowait};
use super::{make, measure, units};
use crate::Figure;

const STEPS: usize = 1000;

pub type Sweeps = fn(&mut Buffer<f64>, &mut Buffer<f64>, usize);

pub fn sweeping(n: usize, sweeps: Sweeps) -> Figure {
    let mut v = units(n * n, 1);
    measure(units(n * n, 1), |u| sweeps(u, &mut v, n))
}

pub const WAITING: Sweeps = |u, v, n| {
    for _ in 0..500 {
        sweep(u, v, n);
        sweep(v, u, n);
    }
};

pub const NOT_WAITING: Sweeps = |u, v, n| {
    for _ in 0..500 {
        drop(sweep_nowait(u, v, n));
        drop(sweep_nowait(v, u, n));
    }
};

pub const BATCHED: Sweeps = |u, v, n| omp::batch(|| WAITING(u, v, n));

#[target]
fn force(u: &mut [f64], source: &[f64]) {
    #[host]
    for step in 0..STEPS {
        for i in 0..u.len() {
            u[i] = 0.5 * u[i] + source[i] * step as f64;
        }
    }
}

/// The step's number is in the kernel's arithmetic.
pub fn numbered(n: usize) -> Figure {
    let source = units(n, 2);
    measure(units(n, 1), |u| force(u, &source))
}

#[target]
fn record(history: &mut [f64], source: &[f64]) {
    let n = source.len();
    #[host]
    for step in 0..STEPS {
        for i in 0..n {
            history[step * n + i] = 2.0 * source[i];
        }
    }
}

/// It is in an index, so each launch needs a proof of its own.
pub fn indexed(n: usize) -> Figure {
    let source = units(n, 2);
    measure(units(STEPS * n, 1), |history| record(history, &source))
}

/// Gauss-Jordan inversion of a matrix that needs no pivoting.
#[target]
fn invert(a: &mut [f64], n: usize) {
    #[host]
    for k in 0..n {
        a[k * n + k] = 1.0 / a[k * n + k];
        #[parallel(relaxed(a))]
        for j in 0..n {
            if j != k {
                a[k * n + j] *= a[k * n + k];
            }
        }
        #[parallel(collapse(2), relaxed(a))]
        for i in 0..n {
            for j in 0..n {
                if i != k && j != k {
                    a[i * n + j] -= a[i * n + k] * a[k * n + j];
                }
            }
        }
        #[parallel(relaxed(a))]
        for i in 0..n {
            if i != k {
                a[i * n + k] *= -a[k * n + k];
            }
        }
    }
}

/// The host reads and writes one element in each step.
pub fn inverting(n: usize) -> Figure {
    let element = move |k: usize| if k / n == k % n { n as f64 } else { (k % 13) as f64 / 13.0 };
    measure(make(n * n, element), |a| invert(a, n))
}
