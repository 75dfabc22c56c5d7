//! Ordinary mistakes in a kernel, which are reported once and on the user's tokens.

use omp::target;

#[target]
fn wrong_element(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1.5_f32;
    }
}

#[target]
fn wrong_index(a: &mut [u32], b: &[u32]) {
    for i in 0..4_u32 {
        a[i as usize] = b[i];
    }
}

#[target]
fn wrong_own_index(a: &mut [u32]) {
    for i in 0..4_u32 {
        a[i] = 1;
    }
}

#[target]
fn unknown_variable(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = missing;
    }
}

#[target]
fn unknown_method(a: &mut [u32], n: u32) {
    for i in 0..a.len() {
        a[i] = n.cube();
    }
}

#[target]
fn unknown_field(a: &mut [u32], pair: (u32, u32)) {
    for i in 0..a.len() {
        a[i] = pair.third;
    }
}

#[target(reduction(+: sum))]
fn reduces_a_constant(a: &[u32]) {
    let sum = 0;
    for i in 0..a.len() {
        sum += a[i];
    }
}

#[target(if(n))]
fn wrong_condition(a: &mut [u32], n: usize) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(num_threads(1.5_f32))]
fn wrong_count(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target]
fn wrong_atomic(a: &mut [u32]) {
    for i in 0..a.len() {
        #[atomic]
        a[i % 2] += 1.5_f32;
    }
}

#[target(relaxed(a))]
fn wrong_relaxed(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i % 2] = 1.5_f32;
    }
}

#[target(reduction(+: a))]
fn wrong_bin(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i % 2] += 1.5_f32;
    }
}

#[target]
fn value_of_a_body(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] + 1
    }
}

#[target]
fn wrong_result(a: &mut [u32]) -> u32 {
    for i in 0..a.len() {
        a[i] = 1;
    }
    a.len()
}

fn main() {}
