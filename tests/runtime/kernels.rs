//! The regions that the tests run.

use omp::prelude::*;

#[target(fallible, reduction(+: sum))]
pub fn sum(values: &[u64]) -> u64 {
    let mut sum = 0;
    for value in values {
        sum += value;
    }
    sum
}

#[target(nowait, fallible)]
pub fn increment(from: &[u64], to: &mut [u64]) {
    for i in 0..to.len() {
        to[i] = from[i] + 1;
    }
}

#[target(map(to: a[0..n], b[0..n]), map(from: c[0..n]))]
pub fn add(a: &[f64], b: &[f64], c: &mut [f64], n: usize) {
    for i in 0..n {
        c[i] = a[i] + b[i];
    }
}

/// The device's free bytes.
pub fn free_bytes() -> usize {
    omp::__private::memory_info().unwrap().0
}
