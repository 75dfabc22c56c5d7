//! Nests of loops: deep, triangular, with `let`s between them, and collapsed unasked.

use omp::prelude::*;

use crate::support::*;

#[test]
fn up_to_six_loops_collapse() {
    #[target(collapse(4))]
    fn four(hits: &mut [usize], [a, b, c, d]: [usize; 4]) {
        for i in 0..a {
            for j in (0..b).rev() {
                for k in 0..c {
                    for l in 0..d {
                        hits[((i * b + j) * c + k) * d + l] += ((i * b + j) * c + k) * d + l;
                    }
                }
            }
        }
    }
    #[target(collapse(6), reduction(+: sum))]
    fn six(n: usize) -> usize {
        let mut sum = 0;
        for a in 0..2usize {
            for b in 1..=n {
                for c in (0..5usize).step_by(2) {
                    for d in 0..n {
                        for e in 2..4usize {
                            for f in 0..n {
                                sum += (a + 2 * b) * (c + 3 * d) + e * f;
                            }
                        }
                    }
                }
            }
        }
        sum
    }
    for shape in [[30, 30, 3, 2], [1, 2, 5000, 2], [2, 3, 4, 700], [3, 0, 4, 5], [1; 4]] {
        let mut hits = vec![0; shape.iter().product()];
        four(&mut hits, shape);
        assert!(hits.iter().copied().eq(0..hits.len()), "{shape:?}");
    }
    for n in [0, 1, 7] {
        let digits = |at: usize| [at % n + 1, at / n % n, at / n / n];
        let term = |[b, d, f]: [usize; 3]| (2 + 8 * b) * (6 + 9 * d) + 30 * f;
        assert_eq!(six(n), (0..n * n * n).map(digits).map(term).sum::<usize>());
    }
}

#[test]
fn a_triangular_nest_visits_only_its_triangle() {
    #[target(collapse(2))]
    fn lower(a: &mut [u32], n: usize) {
        for i in 0..n {
            for j in 0..=i {
                a[i * n + j] += 1;
            }
        }
    }
    #[target(collapse(2), reduction(+: sum))]
    fn pairs(x: &[u32]) -> u64 {
        let mut sum = 0;
        for i in 0..x.len() {
            let first = u64::from(x[i]);
            for j in i + 1..x.len() {
                sum += first * u64::from(x[j]);
            }
        }
        sum
    }
    for n in [0, 1, 2, 33, 130] {
        let mut a = vec![0; n * n];
        lower(&mut a, n);
        assert!((0..n * n).all(|at| a[at] == u32::from(at % n <= at / n)));

        let x = integers(n, 1000, 1);
        let later = |i: usize| x[i + 1..].iter().map(|&y| u64::from(x[i] * y)).sum::<u64>();
        assert_eq!(pairs(&x), (0..n).map(later).sum::<u64>());
    }
}

#[test]
fn lets_may_stand_between_collapsed_loops() {
    #[target(collapse(2))]
    fn scale_rows(factors: &[f64], a: &mut [f64], width: usize) {
        for y in 0..factors.len() {
            let (row, factor) = (y * width, factors[y]);
            for x in 0..width {
                a[row + x] *= factor;
            }
        }
    }
    let (factors, before) = (floats(37, 1), floats(37 * 41, 2));
    let mut a = before.clone();
    scale_rows(&factors, &mut a, 41);
    assert!((0..a.len()).all(|at| a[at] == before[at] * factors[at / 41]));
}

#[test]
fn a_nest_without_the_clause_keeps_the_serial_result() {
    #[target]
    fn smooth(a: &[f64], b: &mut [f64], n: usize) {
        for k in 1..n - 1 {
            for j in 1..n - 1 {
                let c = k * n + j;
                b[c] = a[c - 1] + a[c + 1] + a[c - n] + a[c + n];
            }
        }
    }
    // With a step of 0 the inner loop stays on one element, so its order matters.
    #[target]
    fn digits(a: &mut [usize], rows: usize, n: usize, step: usize) {
        for y in 0..rows {
            for x in 0..n {
                a[y * n + x * step] = a[y * n + x * step].wrapping_mul(3).wrapping_add(x);
            }
        }
    }
    #[target]
    fn running_sums(a: &mut [f64], rows: usize, n: usize) {
        for y in 0..rows {
            for x in 1..n {
                a[y * n + x] += a[y * n + x - 1];
            }
        }
    }
    for n in [2, 3, 70] {
        let (a, mut b) = (floats(n * n, 1), vec![0.0; n * n]);
        smooth(&a, &mut b, n);
        let is_inner = |c: usize| [c / n, c % n].iter().all(|at| (1..n - 1).contains(at));
        let sum = |c: usize| a[c - 1] + a[c + 1] + a[c - n] + a[c + n];
        assert!((0..n * n).all(|c| b[c] == if is_inner(c) { sum(c) } else { 0.0 }));

        for step in [0, 1] {
            let (mut got, mut want) = (vec![1usize; 5 * n], vec![1usize; 5 * n]);
            digits(&mut got, 5, n, step);
            for (y, x) in (0..5 * n).map(|at| (at / n, at % n)) {
                want[y * n + x * step] = want[y * n + x * step].wrapping_mul(3).wrapping_add(x);
            }
            assert_eq!(got, want);
        }

        let mut a = vec![1.0; 5 * n];
        running_sums(&mut a, 5, n);
        assert!((0..5 * n).all(|at| a[at] == (at % n + 1) as f64));
    }
}
