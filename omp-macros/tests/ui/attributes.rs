//! Attributes where they mean nothing, or could deadlock.

use omp::{declare_variant, target};

#[target]
struct NotAFunction;

#[target]
fn no_loop(a: &mut [u32]) {
    a.iter_mut().for_each(|x| *x = 1);
}

#[target]
const fn constant(n: usize) {
    for i in 0..n {
        assert!(i < n);
    }
}

#[target(nowait)]
async fn asynchronous(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target(nowait)]
fn late_host_code(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
    println!("done");
}

#[target]
fn two_markers(a: &mut [u32]) {
    #[teams]
    #[parallel]
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target]
fn parallel_while(a: &mut [u32]) {
    for i in 0..a.len() {
        #[parallel]
        while a[i] < 4 {
            a[i] += 1;
        }
    }
}

#[target]
fn host_in_a_kernel(a: &mut [u32]) {
    for i in 0..a.len() {
        #[host]
        for j in 0..4 {
            a[i] += j;
        }
    }
}

#[target]
fn teams_in_a_kernel(a: &mut [u32]) {
    for i in 0..a.len() {
        #[teams]
        for j in 0..4 {
            a[i] += j;
        }
    }
}

#[target]
fn kernel_in_a_closure(a: &mut [u32]) {
    for i in 0..a.len() {
        a[i] = 1;
    }
    let _ = || {
        #[parallel]
        for j in 0..4 {
            a[j] = 1;
        }
    };
}

#[target]
fn inner_loop_in_a_closure(a: &mut [u32]) {
    for i in 0..a.len() {
        let mut fill = || {
            #[parallel]
            for j in 0..4 {
                a[i * 4 + j] = 1;
            }
        };
        fill();
    }
}

#[target]
fn shared_on_the_host(a: &mut [u32]) {
    #[shared]
    let tile = [0; 4];
    for i in 0..a.len() {
        a[i] = tile[0];
    }
}

#[target]
fn shared_without_teams(a: &mut [u32]) {
    for i in 0..a.len() {
        #[shared]
        let tile = [0; 4];
        a[i] = tile[0];
    }
}

#[target]
fn shared_statement(a: &mut [u32]) {
    #[teams]
    for i in 0..a.len() {
        #[shared]
        a[i] = 1;
    }
}

#[target]
fn shared_pattern(a: &mut [u32]) {
    #[teams]
    for i in 0..a.len() {
        #[shared]
        let (x, y) = (1, 2);
        a[i] = x + y;
    }
}

#[target]
fn atomic_let(a: &mut [u32]) {
    for i in 0..a.len() {
        #[atomic]
        let x = a[0];
        assert!(x as usize > i);
    }
}

#[target]
fn atomic_call(a: &mut [u32]) {
    for i in 0..a.len() {
        #[atomic]
        a.swap(0, i);
    }
}

#[target]
fn atomic_temporary(a: &mut [u32]) {
    for i in 0..a.len() {
        #[atomic]
        *a.first_mut().unwrap() += i as u32;
    }
}

#[target]
fn critical_on_the_host(a: &mut [u32]) {
    #[critical]
    a.fill(0);
    for i in 0..a.len() {
        a[i] = 1;
    }
}

#[target]
fn critical_with_a_string(a: &mut [u32]) {
    for i in 0..a.len() {
        #[critical("first")]
        a[0] += i as u32;
    }
}

#[target]
fn critical_in_critical(a: &mut [u32]) {
    for i in 0..a.len() {
        #[critical(outer)]
        {
            #[critical(inner)]
            a[0] += i as u32;
        }
    }
}

#[target]
fn parallel_in_critical(a: &mut [u32]) {
    for i in 0..a.len() {
        #[critical]
        {
            #[parallel]
            for j in 0..4 {
                a[j] += i as u32;
            }
        }
    }
}

#[target]
fn critical_in_a_closure(a: &mut [u32]) {
    for i in 0..a.len() {
        let mut count = || {
            #[critical]
            a[0] += i as u32;
        };
        count();
    }
}

#[target]
fn critical_in_a_future(a: &mut [u32]) {
    for i in 0..a.len() {
        let _ = async {
            #[critical]
            a[0] += i as u32;
        };
    }
}

#[declare_variant(device = gpu)]
fn unknown_side() {}

#[declare_variant(device = host)]
const fn constant_variant() -> usize {
    4
}

fn printing(format: &str) {
    omp::println!(format);
    omp::println!("{}{}{}{}{}{}{}{}{}", format, 2, 3, 4, 5, 6, 7, 8, 9);
}

fn main() {}
