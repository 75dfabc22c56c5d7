//! Loops in which one iteration would write what another uses.

use omp::target;

fn first(a: &[u32]) -> u32 {
    a[0]
}

fn second(state: &([u32; 4], u32)) -> u32 {
    state.1
}

#[target]
fn one_element(a: &mut [u32]) {
    for i in 0..a.len() {
        a[0] += i as u32;
    }
}

#[target]
fn scatter(a: &mut [u32], keys: &[usize]) {
    for i in 0..a.len() {
        a[keys[i]] = 1;
    }
}

#[target]
fn halved(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i / 2] = 1;
    }
}

#[target]
fn wrapped(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i % 4] = 1;
    }
}

#[target]
fn squared(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i * i] = 1;
    }
}

#[target]
fn shadowed_counter(a: &mut [u32]) {
    for i in 0..a.len() {
        let i = i & 1;
        a[i] = 1;
    }
}

#[target]
fn mutable_counter(a: &mut [u32]) {
    for mut i in 0..a.len() {
        i /= 2;
        a[i] = 1;
    }
}

#[target]
fn counter_of_a_closure(a: &mut [u32]) {
    for i in 0..a.len() {
        (0..i).for_each(|i| a[i] += 1);
    }
}

#[target]
fn reads_a_neighbour(a: &mut [u32]) {
    for i in 1..a.len() {
        a[i] += a[i - 1];
    }
}

#[target]
fn writes_a_neighbour(a: &mut [u32]) {
    for i in 1..a.len() {
        a[i] = 1;
        a[i - 1] = 2;
    }
}

#[target]
fn reads_the_first(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] -= a[0];
    }
}

#[target]
fn reverses(a: &mut [u32], n: usize) {
    for i in 0..n {
        a.swap(i, n - 1 - i);
    }
}

#[target]
fn reads_all(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = a.iter().sum();
    }
}

#[target]
fn passes_all(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = first(a);
    }
}

#[target]
fn fills_all(a: &mut [u32]) {
    for i in 0..a.len() {
        a.fill(i as u32);
    }
}

#[target]
fn item_and_array(a: &mut [u32]) {
    for x in a.iter_mut() {
        *x += a[0];
    }
}

#[target(collapse(2))]
fn one_counter_of_two(a: &mut [u32], n: usize) {
    for i in 0..n {
        for j in 0..n {
            a[i] += j as u32;
        }
    }
}

#[target(collapse(2))]
fn transposes(a: &mut [[u32; 4]]) {
    for i in 0..4 {
        for j in 0..4 {
            a[i][j] = a[j][i];
        }
    }
}

#[target]
fn inner_loop_on_one_element(a: &mut [u32]) {
    for i in 0..a.len() {
        #[parallel]
        for j in 0..4 {
            a[i] += j;
        }
    }
}

#[target]
fn inner_loop_on_a_local(a: &mut [u32]) {
    for i in 0..a.len() {
        let mut sum = 0;
        #[parallel]
        for j in 0..4 {
            sum += j;
        }
        a[i] = sum;
    }
}

#[target]
fn team_reads_a_neighbour(a: &mut [u32]) {
    #[teams]
    for i in 0..a.len() {
        #[shared]
        let mut tile = [1; 4];
        #[parallel]
        for j in 1..4 {
            tile[j] += tile[j - 1];
        }
        a[i] = tile[3];
    }
}

#[target(lastprivate(n))]
fn moving_stride(a: &mut [u32], mut n: usize) {
    assert!(n > 0);
    for i in 0..a.len() {
        n = 0;
        a[i * n] = 1;
    }
}

#[target]
fn scalar(a: &[u32]) -> u32 {
    let mut sum = 0;
    for i in 0..a.len() {
        sum += a[i];
    }
    sum
}

#[target]
fn scalar_behind_a_reference(a: &[u32], sum: &mut u32) {
    for i in 0..a.len() {
        *sum += a[i];
    }
}

#[target]
fn field(a: &[u32], state: &mut (u32, u32)) {
    for i in 0..a.len() {
        state.0 = a[i];
    }
}

#[target]
fn all_of_a_written_struct(state: &mut ([u32; 4], u32)) {
    for i in 0..4 {
        state.0[i] = second(state);
    }
}

#[target(map(to: a))]
fn mapped_to(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(map(to: a))]
fn items_mapped_to(a: &mut [u32]) {
    for x in a.iter_mut() {
        *x = 1;
    }
}

#[target]
fn writes_a_shared_slice(a: &[u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

fn main() {}
