//! Loops whose iterations cannot be dealt out, or that would be left early.

use omp::target;

#[target]
fn filtered(a: &mut [u32]) {
    for i in (0..a.len()).filter(|i| i % 2 == 0) {
        a[i] = 1;
    }
}

#[target]
fn over_a_call(a: &mut [u32]) {
    for x in a.split_at_mut(4).0.iter_mut() {
        *x = 1;
    }
}

#[target(collapse(2))]
fn band(a: &mut [u32], n: usize) {
    for i in 0..n {
        for j in i..2 * i {
            a[i * n + j] = 1;
        }
    }
}

#[target(collapse(2))]
fn imperfect(a: &mut [u32], n: usize) {
    for i in 0..n {
        a[i * n] = 0;
        for j in 1..n {
            a[i * n + j] = 1;
        }
    }
}

#[target(collapse(2))]
fn collapsed_slice(a: &mut [u32], n: usize) {
    for x in a.iter_mut() {
        for _ in 0..n {
            *x += 1;
        }
    }
}

#[target(collapse(2), reduction(+: n))]
fn moving_bound(mut n: usize) -> usize {
    for _ in 0..4 {
        for _ in 0..n {
            n += 1;
        }
    }
    n
}

#[target]
fn breaks(a: &mut [u32]) {
    for i in 0..a.len() {
        if a[i] == 0 {
            break;
        }
    }
}

#[target]
fn returns(a: &mut [u32]) {
    for i in 0..a.len() {
        if a[i] == 0 {
            return;
        }
    }
}

#[target]
fn tries(a: &mut [u32]) -> Option<()> {
    for i in 0..a.len() {
        a[i] = a[i].checked_sub(1)?;
    }
    Some(())
}

#[target]
async fn awaits(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = std::future::ready(1).await;
    }
}

#[target]
fn continues_a_host_loop(a: &mut [u32]) {
    #[host]
    'steps: for _ in 0..4 {
        for x in a.iter() {
            if *x == 0 {
                continue 'steps;
            }
        }
    }
}

#[target(collapse(2))]
fn continues_a_collapsed_loop(a: &mut [u32], n: usize) {
    'rows: for i in 0..n {
        for j in 0..n {
            if a[i * n + j] == 0 {
                continue 'rows;
            }
        }
    }
}

#[target]
fn breaks_an_inner_loop(a: &mut [u32]) {
    for i in 0..a.len() {
        #[parallel]
        for j in 0..4 {
            if a[i] == j {
                break;
            }
        }
    }
}

#[target]
fn continues_the_kernel_from_an_inner_loop(a: &mut [u32]) {
    'rows: for i in 0..a.len() {
        #[parallel]
        for j in 0..4 {
            if a[i] == j {
                continue 'rows;
            }
        }
    }
}

#[target]
fn continues_under_a_lock(a: &mut [u32]) {
    for i in 0..a.len() {
        #[critical]
        if a[i] == 0 {
            continue;
        }
    }
}

fn main() {}
