//! Sections, buffers and the choice of device.

use omp::prelude::*;

use crate::support::{assert_panics, floats, on_gpu};

#[target(map(to: a[0..n], b[0..n]), map(from: c[0..n]))]
fn add(a: &[f64], b: &[f64], c: &mut [f64], n: usize) {
    for i in 0..n {
        c[i] = a[i] + b[i];
    }
}

#[test]
fn a_section_keeps_the_hosts_indices() {
    #[target(map(from: a[lo..hi]))]
    fn ones(a: &mut [u8], lo: usize, hi: usize, range: std::ops::Range<usize>) {
        for i in range {
            a[i] = u8::from(a.len() == 1000);
        }
    }
    let mut a = [0; 1000];
    ones(&mut a, 1, 999, 1..999);
    assert!(a[0] == 0 && a[999] == 0 && a[1..999] == [1; 998]);
    assert_panics("index 999 is outside the mapped section `a[1..999]`", || {
        ones(&mut a, 1, 999, 1..1000)
    });
    assert_panics("1..1001 is out of range", || ones(&mut a, 1, 1001, 1..2));
    ones(&mut a, 5, 5, 0..0);
    ones(&mut [], 0, 0, 0..0);
}

#[test]
fn elements_that_are_not_written_keep_their_values() {
    #[target(map(from: a))]
    fn run(a: &mut [u32]) {
        for i in 0..a.len() {
            if i % 3 == 0 {
                a[i] = 1;
            }
        }
        for i in (1..a.len()).step_by(3) {
            a[i] = 2;
        }
    }
    let mut a = [7; 999];
    run(&mut a);
    assert_eq!(a, std::array::from_fn(|i| [1, 2, 7][i % 3]));
}

#[test]
fn the_if_clause_chooses() {
    #[target(if(n > 512), reduction(&&: on_host))]
    fn run(n: usize) -> bool {
        let mut on_host = true;
        for _ in 0..n {
            on_host &= omp::is_initial_device();
        }
        on_host
    }
    for n in [256, 512, 513, 1024] {
        assert_eq!(run(n), n <= 512 || !on_gpu());
    }
}

#[test]
fn buffers_follow_their_use() {
    #[target(device(device))]
    fn double(from: &[i64], to: &mut [i64], device: usize) {
        for (to, from) in to.iter_mut().zip(from) {
            *to = from * 2;
        }
    }
    let (mut u, mut v) = (Buffer::from_iter(0..1000), Buffer::zeroed(1000));
    for sweep in 0..10 {
        double(&u, &mut v, sweep / 2 % (omp::num_devices() + 1));
        std::mem::swap(&mut u, &mut v);
        u.write_range(3..4)[0] += 1;
    }
    assert_eq!(u.read_range(2..5), [2048, 4095, 4096]);
    assert_eq!(u.into_vec()[999], 999 * 1024);
}

#[test]
fn target_data_copies_back_when_dropped() {
    let (a, mut c) = (Buffer::filled(5, 1.5), [9.0; 5]);
    a.prefetch();
    let mut on_device = omp::target_data(&mut c);
    add(&a, &a, &mut on_device, 3);
    assert_eq!(on_device.read_range(..1), [3.0]);
    drop(on_device);
    assert_eq!(c, [3.0, 3.0, 3.0, 9.0, 9.0]);
}

#[test]
fn a_stencil_and_its_reductions_are_right_on_large_slices() {
    #[target(reduction(+: sum), lastprivate(last))]
    fn run(a: &[f64], table: &[f64], out: &mut [f64]) -> (f64, usize) {
        let (mut sum, mut last) = (0.0, 0);
        for i in 1..out.len() - 1 {
            out[i] += a[i - 1] + a[i + 1] + table[i % 3];
            sum += a[i];
            last = i;
        }
        (sum, last)
    }
    let n = 3_300_001;
    let (a, mut out) = (floats(n, 1), vec![1.0; n]);
    assert_eq!(run(&a, &[0.0, 1.0, 2.0], &mut out), (a[1..n - 1].iter().sum(), n - 2));
    assert!(out[0] == 1.0 && out[n - 1] == 1.0);
    assert!((1..n - 1).all(|i| out[i] == 1.0 + a[i - 1] + a[i + 1] + (i % 3) as f64));
    assert_panics("the len is 3300000 but the index is 3300000", || {
        run(&a[1..], &[0.0; 3], &mut out)
    });
}

#[test]
fn a_large_value_is_captured() {
    #[target]
    fn run(out: &mut [u32], table: [u32; 3000]) {
        for i in 0..out.len() {
            out[i] = table[i * 7 % 3000];
        }
    }
    let mut out = [0; 500];
    run(&mut out, std::array::from_fn(|i| i as u32));
    assert_eq!(out, std::array::from_fn(|i| (i * 7 % 3000) as u32));
}
