//! Macros that hide a way out of a parallel loop or a critical section.

#![allow(unused_labels)]

use omp::target;

macro_rules! unless {
    ($condition:expr, $($action:tt)*) => {
        if !$condition {
            $($action)*
        }
    };
}

#[target]
fn breaks(a: &mut [u32]) {
    for i in 0..a.len() {
        unless!(a[i] > 0, break);
    }
}

#[target]
fn continues(a: &mut [u32]) {
    for i in 0..a.len() {
        unless!(a[i] > 0, continue);
    }
}

#[target]
fn returns(a: &mut [u32]) {
    for i in 0..a.len() {
        unless!(a[i] > 0, return);
    }
}

#[target]
fn leaves_a_host_loop(a: &mut [u32]) {
    #[host]
    'steps: for _ in 0..4 {
        for x in a.iter() {
            unless!(*x > 0, break 'steps);
        }
    }
}

#[target]
fn breaks_an_inner_loop(a: &mut [u32]) {
    for i in 0..a.len() {
        #[parallel]
        for j in 0..4 {
            unless!(a[i] > j, break);
        }
    }
}

#[target]
fn returns_under_a_lock(a: &mut [u32]) {
    for i in 0..a.len() {
        #[critical]
        unless!(a[i] > 0, return);
    }
}

fn main() {}
