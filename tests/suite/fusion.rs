//! Adjacent loops give the serial result, whether or not they become one kernel.

use omp::prelude::*;

use crate::everyday::twins;
use crate::support::{LENGTHS, assert_panics, floats};

#[test]
fn a_chain_of_loops_over_equal_or_other_lengths() {
    twins! {
        #[target]
        fn (a: &[f64], b: &mut [f64], c: &mut [f64]) {
            for i in 0..a.len() {
                b[i] = 2.0 * a[i] + 1.0;
            }
            for j in 0..c.len() {
                c[j] = b[j] * a[j];
            }
            for i in 0..c.len() {
                c[i] = c[i].max(0.5) + b[i];
            }
        }
    }
    for (len, less) in LENGTHS.into_iter().flat_map(|len| [(len, 0), (len, len.min(3))]) {
        let a = floats(len, 1);
        let mut got = (floats(len + 2, 2), floats(len - less, 3));
        let mut want = got.clone();
        offloaded(&a, &mut got.0, &mut got.1);
        serial(&a, &mut want.0, &mut want.1);
        assert!(got == want, "{len} less {less}");
    }
}

#[test]
fn a_stencil_sees_all_of_the_loop_before_it_and_none_of_the_next() {
    twins! {
        #[target]
        fn (u: &mut [f64], v: &mut [f64], n: usize) {
            for i in 1..n - 1 {
                u[i] *= 2.0;
            }
            for i in 1..n - 1 {
                v[i] = u[i - 1] + u[i + 1];
            }
            for i in 1..n - 1 {
                u[i] = v[i] - 1.0;
            }
            for i in 1..n - 1 {
                v[i + 1] += u[i];
            }
        }
    }
    let mut got = (floats(5000, 1), floats(5000, 2));
    let mut want = got.clone();
    offloaded(&mut got.0, &mut got.1, 5000);
    serial(&mut want.0, &mut want.1, 5000);
    assert!(got == want);
}

#[test]
fn nests_over_fields_and_locals() {
    #[derive(Clone, PartialEq)]
    struct Gas {
        density: Vec<f64>,
        pressure: Vec<f64>,
        width: usize,
    }
    twins! {
        #[target]
        fn (gas: &mut Gas, height: usize) {
            let (width, x) = (gas.width, 0.25);
            let mut energy = vec![1.0; width * height];
            for y in 0..height {
                for x in 0..width {
                    energy[y * width + x] += gas.density[y * width + x];
                }
            }
            for row in 0..height {
                for column in 0..width {
                    let cell = row * width + column;
                    gas.pressure[cell] = x * energy[cell];
                    gas.density[cell] -= x;
                }
            }
        }
    }
    let mut got = Gas { density: floats(70 * 45, 1), pressure: floats(70 * 45, 2), width: 70 };
    let mut want = got.clone();
    offloaded(&mut got, 45);
    serial(&mut want, 45);
    assert!(got == want);
}

#[test]
fn a_borrow_may_end_between_two_loops_and_counters_may_differ_in_type() {
    twins! {
        #[target]
        fn (n: usize, m: u32) -> (Vec<f64>, Vec<f64>) {
            let (mut a, mut b) = (floats(n, 1), vec![0.0; n]);
            let part = &a[..];
            for i in 0..n {
                b[i] = 2.0 * part[i];
            }
            for i in 0..n {
                a[i] = b[i] + 1.0;
            }
            for i in 0..m {
                a[i as usize] *= f64::from(i);
            }
            (a, b)
        }
    }
    assert_eq!(offloaded(50, 50), serial(50, 50));
}

#[test]
fn a_loop_that_fails_follows_all_of_the_one_before_it_and_stops_the_next() {
    #[target]
    fn three(a: &mut [f64], b: &mut [f64], c: &mut [f64], n: usize, limit: f64) {
        for i in 0..n {
            a[i] += 1.0;
        }
        for i in 0..n {
            assert!(a[i] < limit, "too large");
            b[i] = a[i];
        }
        for i in 0..n {
            c[i] = 1.0;
        }
    }
    #[target]
    fn two(a: &mut [f64], b: &mut [f64], n: usize) {
        for i in 0..n {
            a[i] += 1.0;
        }
        for i in 0..n {
            b[i] += a[i];
        }
    }
    let [mut a, mut b, mut c] = [(); 3].map(|()| Buffer::zeroed(9000));
    assert_panics("too large", || three(&mut a, &mut b, &mut c, 9000, 1.0));
    assert!(a.read() == [1.0; 9000] && c.read() == [0.0; 9000]);
    assert_panics("the len is 10", || two(&mut a, &mut Buffer::zeroed(10), 9000));
    assert_panics("the len is 10", || two(&mut Buffer::zeroed(10), &mut c, 9000));
    assert!(a.read() == [2.0; 9000] && c.read() == [0.0; 9000]);
}
