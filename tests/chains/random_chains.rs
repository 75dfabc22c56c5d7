//! Chains with seeded lengths, counts and data, among them empty ones, ties, and joins that do not commute.

use rand::Rng;
use rayon::prelude::*;

use crate::agree;
use crate::support::{LENGTHS, integers, rng};

/// The function `x * a + b`. Composing them is associative, but does not commute.
type Affine = (u32, u32);

fn compose((a, b): Affine, (c, d): Affine) -> Affine {
    (a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d))
}

/// What the adaptors of a chain are given.
#[derive(Clone, Copy)]
struct Numbers {
    skip: usize,
    take: usize,
    step: usize,
    limit: u32,
}

/// Calls `check` with two arrays of few values, for each length.
fn each_case(check: impl Fn(&[u32], &[u32], Numbers)) {
    for (seed, len) in (0..).zip(LENGTHS) {
        let mut rng = rng(seed);
        let [skip, take] = [len / 4, 2 * len].map(|most| rng.random_range(0..=most));
        let numbers =
            Numbers { skip, take, step: rng.random_range(1..4), limit: rng.random_range(0..50) };
        check(
            &integers(len, 50, seed),
            &integers(len + seed as usize % 3, 1000, seed + 99),
            numbers,
        );
    }
}

macro_rules! chains {
    ($($name:ident |$a:ident, $b:ident, $n:ident| -> $result:ty { $($body:tt)* })*) => {$(
        #[test]
        #[allow(unused_variables)]
        fn $name() {
            each_case(|a, b, n| agree!(($a: &[u32] = a, $b: &[u32] = b, $n: Numbers = n) -> $result { $($body)* }));
        }
    )*};
}

chains! {
    sum_of_pairs |a, b, n| -> u64 { a.par_iter().zip(b).map(|(a, b)| u64::from(a * b + n.limit)).sum() }
    sum_by_index |a, b, n| -> f64 { (0..a.len()).into_par_iter().map(|i| f64::from(a[i] + b[i])).sum() }
    count_and_product |a, b, n| -> (usize, i32) {
        let signs = a.par_iter().map(|&a| if a < n.limit { -1 } else { 1 }).product();
        (a.par_iter().filter(|&&a| a < n.limit).count(), signs)
    }
    positions_that_move |a, b, n| -> Vec<(usize, u32)> {
        a.par_iter().copied().skip(n.skip).rev().enumerate().step_by(n.step).take(n.take).with_min_len(4).collect()
    }
    ordered_reduce |a, b, n| -> Affine {
        a.par_iter().zip(b.par_iter().rev()).map(|(&a, &b)| (2 * a + 1, b)).reduce(|| (1, 0), compose)
    }
    reduce_of_what_a_filter_leaves |a, b, n| -> Option<Affine> {
        a.par_iter().zip(b).filter_map(|(&a, &b)| (a < n.limit).then_some((2 * a + 1, b))).reduce_with(compose)
    }
    an_identity_that_is_a_bound |a, b, n| -> i64 { a.par_iter().map(|&a| -1 - i64::from(a)).reduce(|| 0, i64::max) }
    fold_in_order |a, b, n| -> Affine {
        b.par_iter().fold_with((1, 0), |all, &b| compose(all, (2 * b + 1, b))).reduce(|| (1, 0), compose)
    }
    fold_of_arrays |a, b, n| -> [u32; 50] {
        a.par_iter()
            .fold(|| [0; 50], |mut counts, &a| { counts[a as usize] += 1; counts })
            .reduce(|| [0; 50], |a, b| std::array::from_fn(|at| a[at] + b[at]))
    }
    ties |a, b, n| -> [Option<usize>; 3] {
        let least = a.par_iter().enumerate().min_by_key(|(_, a)| **a / 8);
        let greatest = a.par_iter().enumerate().max_by(|x, y| x.1.cmp(y.1));
        [least.map(|it| it.0), greatest.map(|it| it.0), b.par_iter().max().map(|&b| b as usize)]
    }
    searches |a, b, n| -> (Option<u32>, Option<usize>, Option<usize>, bool) {
        let first = b.par_iter().find_first(|&&b| b < n.limit).copied();
        let last = b.par_iter().position_last(|&b| b < n.limit);
        let early = a.par_iter().skip(n.skip).position_first(|&a| a == n.limit);
        (first, last, early, b.par_iter().all(|&b| b != n.limit))
    }
    the_last_of_a_position |a, b, n| -> Option<u32> {
        a.par_iter().flat_map_iter(|&a| 0..a % 4).find_map_last(|x| (x < 2).then_some(x))
    }
    filter_and_collect |a, b, n| -> Vec<u32> { b.par_iter().copied().filter(|b| b % 50 < n.limit).collect() }
    windows_and_chunks |a, b, n| -> (Vec<u32>, Vec<u32>) {
        a.par_windows(n.step + 1)
            .zip(b.par_rchunks(n.step).zip(b.par_chunks_exact(2)))
            .map(|(window, (tail, pair))| (window[0] + window[n.step], tail[tail.len() - 1] + pair[1]))
            .unzip()
    }
    flat_maps |a, b, n| -> Vec<u32> { a.par_iter().take(5000).flat_map_iter(|&a| (0..a % 3).map(move |k| a + k)).collect() }
    a_flat_map_over_a_fixed_range |a, b, n| -> Vec<u32> {
        (0..a.len().min(3000)).into_par_iter().flat_map_iter(|y| (0..n.step).map(move |x| a[y] + x as u32)).collect()
    }
    a_value_for_each_thread |a, b, n| -> u32 {
        a.par_iter().map_init(|| [0; 2], |pair, &a| { *pair = [a, 1]; pair[0] + pair[1] }).sum()
    }
    writes |a, b, n| -> Vec<u32> {
        let mut out = a.to_vec();
        out.par_iter_mut().zip(b).enumerate().for_each(|(i, (out, b))| *out += b * n.limit + i as u32);
        out
    }
}

#[test]
fn a_long_filter_takes_wide_tiles() {
    let values = integers((1 << 20) + 9000, 1000, 7);
    agree!((values: &[u32] = &values) -> Vec<u32> { values.par_iter().copied().filter(|x| x % 3 != 0).collect() });
}

#[test]
fn scans_keep_their_order() {
    for len in LENGTHS {
        let all = Vec::from_iter(integers(len, 99, 1).into_iter().map(|x| (2 * x + 1, x)));
        let (mut inclusive, mut exclusive) = (all.clone(), all.clone());
        omp::scan::inclusive_by(&all, &mut inclusive, compose);
        omp::scan::exclusive_by(&all, &mut exclusive, (3, 4), compose);
        let (mut sum, mut before) = ((1, 0), (3, 4));
        for (at, &next) in all.iter().enumerate() {
            sum = compose(sum, next);
            assert_eq!((inclusive[at], exclusive[at]), (sum, before), "element {at} of {len}");
            before = compose(before, next);
        }
    }
}
