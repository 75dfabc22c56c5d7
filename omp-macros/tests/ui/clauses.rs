//! Clauses that are misspelt, repeated or misplaced.

use omp::target;

#[target(no_wait)]
fn unknown(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target("nowait")]
fn not_a_name(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(fast_math slices)]
fn no_comma(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(device)]
fn no_arguments(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(device(0), device(1))]
fn twice(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(map(a))]
fn no_direction(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(map(alloc: a))]
fn unknown_direction(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(map(to:))]
fn nothing_mapped(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(map(from: a[0]))]
fn not_a_section(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(map(from: a.len()))]
fn not_an_array(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(map(to: a), map(from: a))]
fn mapped_twice(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(map(to: b))]
fn mapped_stranger(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(collapse(7))]
fn too_deep(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(schedule(fair))]
fn unknown_schedule(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(schedule(auto, 4))]
fn needless_chunk(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(num_threads(8, 8))]
fn two_values(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target]
fn unknown_on_a_loop(a: &mut [u32]) {
    #[parallel(private(a))]
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target]
fn function_clause_on_a_loop(a: &mut [u32]) {
    #[parallel(nowait)]
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(num_threads(64))]
fn which_kernel(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
    for i in 0..a.len() {
        a[i] += 1;
    }
}

#[target(reduction(-: sum))]
fn unknown_operator(a: &[u32], sum: &mut u32) {
    for i in 0..a.len() {
        *sum += a[i];
    }
}

#[target(reduction(sum))]
fn no_operator(a: &[u32], sum: &mut u32) {
    for i in 0..a.len() {
        *sum += a[i];
    }
}

#[target(reduction(+: sum = 0))]
fn needless_identity(a: &[u32], sum: &mut u32) {
    for i in 0..a.len() {
        *sum += a[i];
    }
}

#[target(reduction(u32::saturating_add: sum))]
fn no_identity(a: &[u32], sum: &mut u32) {
    for i in 0..a.len() {
        *sum += a[i];
    }
}

#[target(reduction(+: a[0]))]
fn element(a: &[u32], sum: &mut u32) {
    for i in 0..a.len() {
        *sum += a[i];
    }
}

#[target(reduction(+: sum), lastprivate(sum))]
fn in_two_clauses(a: &[u32], sum: &mut u32) {
    for i in 0..a.len() {
        *sum += a[i];
    }
}

#[target(reduction(+: total))]
fn stranger(a: &[u32], sum: &mut u32) {
    for i in 0..a.len() {
        *sum += a[i];
    }
}

#[target]
fn inner_teams(a: &mut [u32]) {
    for i in 0..a.len() {
        #[parallel(num_teams(2))]
        for j in 0..4 {
            a[i * 4 + j] = 1;
        }
    }
}

#[target]
fn inner_runtime_schedule(a: &mut [u32]) {
    for i in 0..a.len() {
        #[parallel(schedule(runtime))]
        for j in 0..4 {
            a[i * 4 + j] = 1;
        }
    }
}

fn main() {}
