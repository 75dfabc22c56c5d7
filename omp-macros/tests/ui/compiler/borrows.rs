//! Races that the syntax does not show, and that the borrow checker refuses.

#![allow(unused)]

use std::ops::{Deref, DerefMut};

use omp::target;

macro_rules! add {
    ($place:expr, $value:expr) => {
        $place += $value
    };
}

macro_rules! keep {
    ($slot:ident, $value:ident) => {
        $slot.get_or_insert($value)
    };
}

#[derive(Clone, Copy)]
struct Counter {
    count: u32,
}

#[derive(Clone, Copy)]
struct Redirect(Counter);

impl Deref for Redirect {
    type Target = Counter;

    fn deref(&self) -> &Counter {
        &self.0
    }
}

impl DerefMut for Redirect {
    fn deref_mut(&mut self) -> &mut Counter {
        &mut self.0
    }
}

#[target]
fn macro_writes_a_scalar(a: &[u32], mut sum: u32) -> u32 {
    for i in 0..a.len() {
        add!(sum, a[i]);
    }
    sum
}

#[target]
fn macro_writes_an_element(a: &mut [u32]) {
    for i in 0..a.len() {
        add!(a[0], i as u32);
    }
}

#[target(reduction(+: sum))]
fn macro_reads_a_reduction(a: &mut [u32], mut sum: u32) {
    macro_rules! so_far {
        () => {
            sum
        };
    }
    for i in 0..a.len() {
        sum += a[i];
        a[i] = so_far!();
    }
}

#[target]
fn method_writes_a_value(a: &mut [u32], mut next: Option<u32>) {
    for i in 0..a.len() {
        a[i] = next.take().unwrap_or(0);
    }
}

#[target]
fn borrow_outlives_the_lock(a: &mut [u32]) {
    for i in 0..a.len() {
        let mut first = None;
        #[critical]
        {
            first = a.first_mut();
        }
        *first.unwrap() += i as u32;
    }
}

#[target]
fn inner_loop_reads_its_items(a: &mut [u32]) {
    for i in 0..a.len() {
        let mut local = [1; 4];
        #[parallel]
        for x in local.iter_mut() {
            *x += local[0];
        }
        a[i] = local[3];
    }
}

#[target]
fn inner_loop_points_at_the_stack(a: &mut [u32]) {
    for i in 0..a.len() {
        let local = [1; 4];
        let view = &local;
        #[parallel]
        for j in 0..4 {
            a[i * 4 + j] = view[j];
        }
    }
}

#[target]
fn atomic_through_deref(a: &mut [Redirect]) {
    for i in 0..a.len() {
        #[atomic]
        a[i].count += 1;
    }
}

#[target]
fn macro_keeps_team_memory(a: &mut [u32]) {
    #[teams]
    for i in 0..a.len() {
        let mut earlier = None;
        for round in 0..2 {
            #[shared]
            let mut tile = [round; 4];
            tile[0] += 1;
            keep!(earlier, tile);
        }
        a[i] = earlier.map_or(0, |tile| tile[0]);
    }
}

fn main() {}
