//! Chains that cannot be kernels.

use omp::prelude::*;

#[target]
fn unsupported(a: &[u32], b: &[u32]) -> u32 {
    a.par_iter().chain(b).sum()
}

#[target]
fn misspelt(a: &[u32]) -> Option<&u32> {
    a.par_iter().max_by_keys(|x| **x)
}

#[target]
fn of_the_standard_library(a: &[u32]) -> Option<usize> {
    a.par_iter().position(|x| *x == 3)
}

#[target]
fn in_two_statements(a: &[u32]) -> u32 {
    let doubled = a.par_iter().map(|x| x * 2);
    doubled.sum()
}

#[target(num_threads(64))]
fn with_a_clause(a: &mut [u32]) {
    a.par_iter_mut().for_each(|x| *x += 1);
}

#[target(nowait)]
fn without_waiting(a: &mut [u32]) {
    a.par_iter_mut().for_each(|x| *x += 1);
}

fn main() {}
