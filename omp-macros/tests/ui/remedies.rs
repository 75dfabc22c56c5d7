//! One mistake gives one error, with the remedy that fits.

use omp::prelude::*;

#[target]
fn time_loop(old: &mut [f32], new: &mut [f32], steps: usize) {
    for step in 0..steps {
        for i in 1..old.len() {
            new[i] = old[i - 1];
        }
        for i in 0..old.len() {
            old[i] = new[i];
        }
        if step > 5 && old[0] > 1.0 {
            break;
        }
    }
}

struct Grid {
    a: Buffer<f64>,
}

impl Grid {
    #[target(nowait)]
    fn host_code_after_a_kernel(&mut self, n: usize) {
        for i in 0..n {
            self.a[i] = self.a[i] + 1.0;
        }
        println!("started");
        for i in 0..n {
            self.a[i] = 2.0 * self.a[i];
        }
    }
}

#[target]
fn atomic_with_two_operators(values: &[u64]) -> u64 {
    let mut hash = 0;
    for &value in values {
        #[atomic]
        hash = hash * 31 + value;
    }
    hash
}

#[target]
fn rows_that_always_overlap(a: &mut [u8], n: usize) {
    for y in 0..n {
        for x in 0..n {
            a[y + x] = 1;
        }
    }
}

#[target(lastprivate(pair))]
fn lastprivate_carried_over(values: &[i32]) -> [i32; 2] {
    let mut pair = [0; 2];
    for &value in values {
        pair[0] = pair[1];
        pair[1] = value;
    }
    pair
}

fn main() {}
