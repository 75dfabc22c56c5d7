//! Chains of iterators: beside the same `for` loop, beside CUB, and on the host beside rayon.

use std::hint::black_box;

use omp::prelude::*;
use rayon::prelude::*;

use crate::harness::*;
use crate::{Figure, Workload};

/// Defines each function as a kernel, and in the module `with_rayon` as it is.
macro_rules! both {
    ($($function:item)*) => {
        $(#[target] $function)*

        mod with_rayon {
            use super::*;

            $($function)*
        }
    };
}

/// The function `x * a + b`. Composing them does not commute.
type Affine = [u32; 2];

fn compose([a, b]: Affine, [c, d]: Affine) -> Affine {
    [a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d)]
}

#[inline]
fn sharpen(u: &[f32], at: usize, n: usize) -> f32 {
    5.0 * u[at] - (u[at - 1] + u[at + 1] + u[at - n] + u[at + n])
}

both! {
    pub fn squares(a: &[f32], by: f32) -> f32 {
        a.par_iter().map(|x| by * x * x).sum()
    }

    pub fn dot_by_index(a: &[f32], b: &[f32]) -> f32 {
        (0..a.len()).into_par_iter().map(|i| a[i] * b[i]).sum()
    }

    pub fn axpy(y: &mut [f32], x: &[f32], a: f32) {
        y.par_iter_mut().zip(x).for_each(|(y, x)| *y += a * x);
    }

    #[allow(clippy::needless_range_loop)]
    pub fn filter_rows(out: &mut [f32], u: &[f32], n: usize) {
        out.par_chunks_mut(n).enumerate().skip(1).take(n - 2).for_each(|(y, row)| {
            for x in 1..n - 1 {
                row[x] = sharpen(u, y * n + x, n);
            }
        });
    }

    pub fn odd(all: &[u32]) -> Vec<u32> {
        all.par_iter().copied().filter(|x| x % 2 == 1).collect()
    }

    pub fn largest(all: &[u32]) -> usize {
        all.par_iter().copied().enumerate().max_by_key(|(_, x)| *x).map_or(0, |(at, _)| at)
    }

    pub fn composed(all: &[Affine]) -> Affine {
        all.par_iter().copied().reduce(|| [1, 0], compose)
    }

    pub fn sort(all: &mut [u32]) {
        all.par_sort_unstable();
    }

    pub fn sort_pairs(all: &mut [[u32; 2]]) {
        all.par_sort_by_key(|pair| pair[0]);
    }

    pub fn sort_down(all: &mut [u32]) {
        all.par_sort_by(|a, b| b.cmp(a));
    }
}

#[target(reduction(+: sum))]
fn squares_loop(a: &[f32], by: f32) -> f32 {
    let mut sum = 0.0;
    for x in a {
        sum += by * x * x;
    }
    sum
}

#[target(reduction(+: sum))]
fn dot_loop(a: &[f32], b: &[f32]) -> f32 {
    let mut sum = 0.0;
    for i in 0..a.len() {
        sum += a[i] * b[i];
    }
    sum
}

#[target]
fn axpy_loop(y: &mut [f32], x: &[f32], a: f32) {
    for (y, x) in y.iter_mut().zip(x) {
        *y += a * x;
    }
}

#[target(collapse(2))]
fn filter_loops(out: &mut [f32], u: &[f32], n: usize) {
    for y in 1..n - 1 {
        for x in 1..n - 1 {
            out[y * n + x] = sharpen(u, y * n + x, n);
        }
    }
}

/// The same words as `cuda_chains.cu` has.
fn words(len: usize) -> Vec<u32> {
    let step = |seed: &u64| Some(seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(1), step).skip(1).take(len).map(|seed| (seed >> 32) as u32).collect()
}

fn pairs(len: usize) -> Vec<[u32; 2]> {
    words(len).into_iter().zip(0..).map(|(word, at)| [word | 1, at]).collect()
}

/// The time of `sort`, which must give what `model` does.
fn sorting<T: omp::Value + PartialEq>(
    mut all: Vec<T>,
    sort: fn(&mut Buffer<T>),
    model: fn(&mut [T]),
) -> Figure {
    let (original, mut work) = (Buffer::from(&all[..]), Buffer::from(&all[..]));
    let time = median_after(11, &mut work, |work| work.copy_from(&original), sort);
    model(&mut all);
    assert!(work.read() == all);
    time.into()
}

/// The time of `run` on `all`, which must give what `model` does.
fn reading<T: omp::Value, R: PartialEq>(
    all: Vec<T>,
    run: fn(&Buffer<T>) -> R,
    model: fn(&[T]) -> R,
) -> Figure {
    let buffer = Buffer::from(&all[..]);
    assert!(run(&buffer) == model(&all));
    median(RUNS, || _ = black_box(run(&buffer))).into()
}

/// Those that have a twin in CUB.
pub const WORKLOADS: &[Workload] = &[
    ("filter", "filter", |size| {
        let all = Buffer::from(words(size.pow2(26, 12)));
        assert!(odd_buffer(&all).read() == with_rayon::odd(all.read()));
        median(RUNS, || _ = black_box(odd_buffer(&all))).into()
    }),
    ("max_by_key", "max_by_key", |size| {
        reading(words(size.pow2(26, 12)), largest, with_rayon::largest)
    }),
    ("reduce", "reduce", |size| reading(pairs(size.pow2(26, 12)), composed, with_rayon::composed)),
    ("sort", "sort", |size| sorting(words(size.pow2(26, 12)), sort, with_rayon::sort)),
    ("sort_pairs", "sort_pairs", |size| {
        sorting(pairs(size.pow2(26, 12)), sort_pairs, with_rayon::sort_pairs)
    }),
    ("sort_by", "sort_by", |size| {
        sorting(words(size.pow2(26, 12)), sort_down, with_rayon::sort_down)
    }),
];

#[target]
fn odd_buffer(all: &[u32]) -> Buffer<u32> {
    all.par_iter().copied().filter(|x| x % 2 == 1).collect()
}

/// Each chain's name, its time, and that of the same `for` loop.
pub fn beside_loops(size: Size) -> Vec<(&'static str, [f64; 2])> {
    let n = size.pow2(13, 6);
    let [a, b] = [1, 2].map(|seed| Buffer::from(singles(n * n, seed, 0.0, 1.0)));
    let (mut out, mut want) = (Buffer::zeroed(n * n), Buffer::zeroed(n * n));
    let time = |sum: &dyn Fn() -> f32| median(RUNS, || _ = black_box(sum()));
    assert_near(f64::from(squares(&a, 2.0) / squares_loop(&a, 2.0)), 1.0, 1e-3);
    assert_near(f64::from(dot_by_index(&a, &b) / dot_loop(&a, &b)), 1.0, 1e-3);
    let all = vec![
        ("map_sum", [time(&|| squares(&a, 2.0)), time(&|| squares_loop(&a, 2.0))]),
        ("map_sum_by_index", [time(&|| dot_by_index(&a, &b)), time(&|| dot_loop(&a, &b))]),
        (
            "zip_for_each",
            [
                median(RUNS, || axpy(&mut out, &a, 0.5)),
                median(RUNS, || axpy_loop(&mut want, &a, 0.5)),
            ],
        ),
        (
            "image_rows",
            [
                median(RUNS, || filter_rows(&mut out, &a, n)),
                median(RUNS, || filter_loops(&mut want, &a, n)),
            ],
        ),
    ];
    assert!(out.read() == want.read());
    all
}

/// Each chain's name, its time on the host, and rayon's.
pub fn beside_rayon(size: Size) -> Vec<(&'static str, [f64; 2])> {
    let n = size.pow2(12, 6);
    let (a, mut out, all, maps) =
        (singles(n * n, 1, 0.0, 1.0), vec![0.0; n * n], words(n * n), pairs(n * n));
    macro_rules! compare {
        ($($function:ident($($argument:expr),*)),*) => {
            vec![$((concat!("chain_", stringify!($function)), [
                median(RUNS, || _ = black_box($function($($argument),*))),
                median(RUNS, || _ = black_box(with_rayon::$function($($argument),*))),
            ])),*]
        };
    }
    compare!(
        squares(&a, 2.0),
        dot_by_index(&a, &a),
        axpy(&mut out, &a, 0.5),
        filter_rows(&mut out, &a, n),
        odd(&all),
        largest(&all),
        composed(&maps)
    )
}
