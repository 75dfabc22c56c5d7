//! Values that a kernel cannot take, and a caller's argument that is no array.

use std::cell::Cell;
use std::collections::VecDeque;
use std::num::Wrapping;

use omp::target;

#[target]
fn captures_a_string(a: &mut [u32], name: String) {
    for i in 0..a.len() {
        a[i] = name.len() as u32;
    }
}

#[target]
fn captures_a_cell(a: &[u32], sum: &Cell<u32>) {
    for i in 0..a.len() {
        sum.set(sum.get() + a[i]);
    }
}

#[target]
fn elements_on_the_heap(a: &mut [u32], rows: &[Vec<u32>]) {
    for i in 0..a.len() {
        a[i] = rows[i][0];
    }
}

#[target]
fn writes_a_deque(a: &mut VecDeque<u32>) {
    for i in 0..4 {
        a[i] = 1;
    }
}

#[target]
fn runs_over_a_deque(a: &VecDeque<u32>) {
    for x in a.iter() {
        assert!(*x > 0);
    }
}

#[target]
fn runs_without_an_end(a: &mut [u32]) {
    for i in 0.. {
        a[i] = 1;
    }
}

#[target]
fn owns_the_rest(a: &mut [u32], n: usize) {
    for i in 0..n {
        a[i * n..].fill(1);
    }
}

#[target]
fn atomic_flag(a: &[u32], seen: &mut bool) {
    for i in 0..a.len() {
        #[atomic]
        *seen = a[i] > 0;
    }
}

#[target(reduction(+: a))]
fn reduces_pairs(a: &mut [Wrapping<u32>]) {
    for i in 0..a.len() {
        a[i % 2] += Wrapping(1);
    }
}

#[target]
fn fill(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

fn passes_a_deque(a: &mut VecDeque<u32>) {
    fill(a);
}

fn main() {}
