//! Every way of writing an array, and the panics that stand in for races.

use omp::prelude::*;
use rand::Rng;

use crate::support::{assert_panics, floats, integers, rng};

#[test]
fn collapsed_stencil_of_any_shape() {
    #[target(collapse(2))]
    fn sweep(u: &[f32], v: &mut [f32], (height, width): (usize, usize), pitch: usize) {
        for y in 1..height - 1 {
            for x in 1..width - 1 {
                let i = y * pitch + x;
                v[i] = u[i - 1] + u[i + 1] * 2.0 + u[i - pitch] * 3.0 + u[i + pitch] * 4.0;
            }
        }
    }
    let mut rng = rng(1);
    let small = (0..12)
        .map(|_| (rng.random_range(2..40), rng.random_range(2..200), rng.random_range(0..3)));
    for (height, width, padding) in small.chain([(1027, 1024, 0), (1024, 1021, 3), (900, 1001, 0)])
    {
        let pitch = width + padding;
        let u: Vec<f32> = floats(height * pitch, 2).into_iter().map(|x| x as f32).collect();
        let (mut got, mut want) = (vec![-1.0; u.len()], vec![-1.0; u.len()]);
        sweep(&u, &mut got, (height, width), pitch);
        for i in (1..height - 1).flat_map(|y| (1..width - 1).map(move |x| y * pitch + x)) {
            want[i] = u[i - 1] + u[i + 1] * 2.0 + u[i - pitch] * 3.0 + u[i + pitch] * 4.0;
        }
        assert!(got == want, "{height} x {width} + {padding}");
    }
}

#[test]
fn three_collapsed_loops_and_nested_arrays() {
    #[target]
    fn run(flat: &mut [usize], nested: &mut [[usize; 5]], (nz, ny, nx): (usize, usize, usize)) {
        #[parallel(collapse(3))]
        for k in 0..nz {
            for j in 0..ny {
                for i in 0..nx {
                    flat[(k * ny + j) * nx + i] = k * 10000 + j * 100 + i;
                }
            }
        }
        #[parallel(collapse(2))]
        for i in 0..nested.len() {
            for j in 0..5 {
                nested[i][j] += i * 5 + j;
            }
        }
    }
    let (mut flat, mut nested) = (vec![0; 3 * 4 * 7], [[1; 5]; 3]);
    run(&mut flat, &mut nested, (3, 4, 7));
    assert_eq!(flat, Vec::from_iter((0..84).map(|n| n / 28 * 10000 + n / 7 % 4 * 100 + n % 7)));
    assert_eq!(nested.as_flattened(), Vec::from_iter(1..16));
}

#[test]
fn rows_columns_and_fields() {
    #[target]
    fn run(a: &mut [u32], pairs: &mut [(u8, f32)], rows: usize, n: usize) {
        for i in 0..rows {
            for e in 1..n {
                a[i * n + e] += a[i * n + e - 1];
            }
        }
        for i in 0..n {
            for e in 1..rows {
                a[e * n + i] += a[(e - 1) * n + i];
            }
        }
        for i in 0..rows {
            let row = &mut a[i * n..(i + 1) * n];
            row.reverse();
        }
        for i in 0..a.len() / 3 {
            a[3 * i + 2] += a[3 * i];
        }
        for i in 0..pairs.len() - 1 {
            pairs[i + 1].1 = i as f32;
        }
    }
    for (rows, n) in [(1, 1), (1, 9), (9, 1), (37, 41)] {
        let (mut got, mut pairs) = (integers(rows * n, 10, 3), [(7, 7.0); 3]);
        let mut want = got.clone();
        run(&mut got, &mut pairs, rows, n);
        (0..rows * n).filter(|i| i % n > 0).for_each(|i| want[i] += want[i - 1]);
        (n..rows * n).for_each(|i| want[i] += want[i - n]);
        want.chunks_mut(n).for_each(<[u32]>::reverse);
        want.chunks_exact_mut(3).for_each(|triple| triple[2] += triple[0]);
        assert_eq!((got, pairs), (want, [(7, 7.0), (7, 0.0), (7, 1.0)]));
    }
}

#[test]
fn pixels_and_planes() {
    #[target]
    fn run(image: &mut [usize], planes: &mut [usize], h: usize, w: usize) {
        #[parallel(collapse(2))]
        for y in 0..h {
            for x in 0..w {
                for e in 0..3 {
                    image[(y * w + x) * 3 + e] = (y * w + x) * 3 + e;
                }
            }
        }
        for i in 0..w {
            planes[i] = i;
            planes[w + i] = w + i;
        }
    }
    let (mut image, mut planes) = (vec![0; 60], vec![0; 10]);
    run(&mut image, &mut planes, 4, 5);
    assert_eq!((image, planes), (Vec::from_iter(0..60), Vec::from_iter(0..10)));
}

#[test]
fn methods_of_elements_write_or_read() {
    #[derive(Clone, Copy)]
    struct Counter(u32);
    impl Counter {
        fn next(&mut self) -> u32 {
            self.0 += 1;
            self.0
        }
    }
    #[target]
    fn run(counters: &mut [Counter], signed: &mut [i32], out: &mut [u32]) {
        for i in 1..out.len() {
            out[i] = counters[i].next() + signed[i - 1].unsigned_abs() + signed[i].unsigned_abs();
        }
    }
    let (mut counters, mut out) = ([Counter(5); 3], [0; 3]);
    run(&mut counters, &mut [-1, 2, -3], &mut out);
    assert_eq!((counters.map(|counter| counter.0), out), ([5, 6, 6], [0, 9, 11]));
}

#[test]
fn scatters() {
    #[target]
    fn run(to: &[usize], relaxed: &mut [u16], wide: &mut [[u64; 3]]) {
        #[parallel(relaxed(relaxed))]
        for i in 0..to.len() {
            relaxed[to[i]] = relaxed[relaxed.len() - 1] + i as u16;
        }
        for i in 0..to.len() {
            // SAFETY: `to` is a permutation.
            unsafe { *wide.get_unchecked_mut(to[i]) = [i as u64; 3] };
        }
    }
    let (mut relaxed, mut wide) = ([0, 0, 0, 100], [[9; 3]; 3]);
    run(&[2, 0, 1], &mut relaxed, &mut wide);
    assert_eq!((relaxed, wide), ([101, 102, 100, 100], [[1; 3], [2; 3], [0; 3]]));
}

#[test]
fn overlapping_strides_panic() {
    #[target(collapse(2))]
    fn grid(a: &mut [u8], pitch: usize) {
        for i in 0..4 {
            for j in 0..4 {
                a[i * pitch + j] = 1;
            }
        }
    }
    #[target]
    fn strided(a: &mut [u8], stride: usize) {
        for i in 0..4 {
            a[i * stride] = 1;
        }
    }
    assert_panics("two iterations would write the same part of `a`", || grid(&mut [0; 16], 3));
    assert_panics("two iterations would write the same part of `a`", || strided(&mut [0; 16], 0));
    assert_panics("two iterations would write the same part of `a`", || {
        strided(&mut [0; 16], 1 << 63)
    });
}

#[test]
fn leaving_the_own_part_panics() {
    macro_rules! rebind {
        ($name:ident) => {
            let $name = $name / 2;
        };
    }
    #[target]
    fn row(a: &mut [u8], n: usize) {
        for i in 0..2 {
            for e in 0..=n {
                a[i * n + e] = 1;
            }
        }
    }
    #[target]
    fn shadowed(a: &mut [u8]) {
        for i in 0..a.len() {
            rebind!(i);
            a[i] = 1;
        }
    }
    #[target]
    fn truncated(a: &mut [u8]) {
        for i in 0..a.len() {
            a[i as u8 as usize] = 1;
        }
    }
    assert_panics("outside this iteration's own part of `a`", || row(&mut [0; 16], 4));
    assert_panics("outside this iteration's own part of `a`", || shadowed(&mut [0; 16]));
    assert_panics("outside this iteration's own part of `a`", || truncated(&mut [0; 300]));
}
