//! Hot loops as rayon's users write them, with nothing but the attribute added.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

use ndarray::{Array1, Array2, ArrayView1, Axis, Zip};
use omp::prelude::*;

use crate::support::integers;

struct Picture {
    width: usize,
    bytes: Vec<u8>,
}

#[test]
fn pixels_from_closures_that_borrow() {
    #[target]
    fn paint(out: &mut Picture, colour: impl Fn(usize, usize) -> [u8; 3] + Sync) {
        out.bytes.par_chunks_mut(out.width * 3).enumerate().for_each(|(y, line)| {
            for (x, pixel) in line.chunks_mut(3).enumerate() {
                pixel.copy_from_slice(&colour(x, y));
            }
        });
    }
    let (palette, mut out) =
        (vec![[1, 2, 3], [4, 5, 6], [7, 8, 9]], Picture { width: 37, bytes: vec![0; 37 * 21 * 3] });
    paint(&mut out, |x, y| palette[x * y % 3]);
    assert!(
        out.bytes
            .chunks(3)
            .enumerate()
            .all(|(at, pixel)| pixel == palette[at % 37 * (at / 37) % 3])
    );
}

#[test]
fn two_chunkings_of_fields() {
    struct Heads {
        size: usize,
        scores: Vec<u32>,
        mixed: Vec<u32>,
        values: Vec<u32>,
    }

    impl Heads {
        #[target]
        fn attend(&mut self, now: usize) {
            self.scores
                .par_chunks_exact_mut(8)
                .zip(self.mixed.par_chunks_exact_mut(self.size))
                .for_each(|(scores, mixed)| {
                    for t in 0..=now {
                        scores[t] = self.values[t..].iter().take(2).sum();
                    }
                    mixed.fill(0);
                    for t in 0..=now {
                        for i in 0..self.size {
                            mixed[i] += scores[t] * self.values[i];
                        }
                    }
                });
        }
    }
    let mut heads =
        Heads { size: 40, scores: vec![0; 24], mixed: vec![9; 120], values: (0..40).collect() };
    heads.attend(3);
    assert!(heads.mixed.iter().zip(0..).all(|(&mixed, at)| mixed == 16 * (at % 40)));
}

#[test]
fn the_nearest_row_by_a_generic_distance() {
    #[target]
    fn label<D>(
        distance: &D,
        centres: &Array2<f64>,
        points: &Array2<f64>,
        labels: &mut Array1<usize>,
    ) where
        D: Fn(ArrayView1<f64>, ArrayView1<f64>) -> f64 + Sync,
    {
        Zip::from(points.axis_iter(Axis(0))).and(labels).par_for_each(|point, label| {
            let all = centres.rows().into_iter().map(|centre| distance(centre, point)).enumerate();
            *label = all.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0;
        });
    }
    let centres = Array2::from_shape_fn((4, 3), |(k, _)| 10.0 * k as f64);
    let (points, mut labels) =
        (Array2::from_shape_fn((99, 3), |(i, j)| (i % 4 * 10 + j) as f64), Array1::zeros(99));
    label(
        &|a, b| a.iter().zip(&b).map(|(a, b)| (a - b).abs()).sum(),
        &centres,
        &points,
        &mut labels,
    );
    assert_eq!(labels, Array1::from_shape_fn(99, |i| i % 4));
}

#[test]
fn a_serial_loop_around_the_rows() {
    #[target]
    fn close(far: &mut Array2<u32>) {
        for via in 0..far.nrows() {
            let onward = far.row(via).to_owned();
            far.axis_iter_mut(Axis(0)).into_par_iter().for_each(|mut row| {
                let first = row[via];
                row.iter_mut()
                    .zip(onward.iter())
                    .for_each(|(far, rest)| *far = (first + rest).min(*far));
            });
        }
    }
    let mut far =
        Array2::from_shape_fn(
            (35, 35),
            |(a, b)| if a.abs_diff(b) < 2 { a.abs_diff(b) as u32 } else { 99 },
        );
    close(&mut far);
    assert_eq!(far, Array2::from_shape_fn((35, 35), |(a, b)| a.abs_diff(b) as u32));
}

#[test]
fn halves_of_each_chunk_and_a_function_passed_in() {
    #[target]
    fn level<T: Send + Sync>(
        values: &mut [T],
        roots: &[T],
        mix: impl Fn(((&mut T, &mut T), &T)) + Copy + Sync,
    ) {
        values.par_chunks_mut(64).for_each(|block| {
            let (low, high) = block.split_at_mut(32);
            low.par_iter_mut().zip(high).zip(roots.par_iter().step_by(2)).for_each(mix);
        });
    }
    let mut values = Vec::from_iter(0..256);
    level(&mut values, &Vec::from_iter(0..64), |((a, b), root)| (*a, *b) = (*b + root, *a));
    assert!(
        values
            .iter()
            .zip(0..)
            .all(|(&x, i)| x == if i % 64 < 32 { i + 32 + i % 64 * 2 } else { i - 32 })
    );
}

#[test]
fn groups_over_a_shared_column() {
    #[target]
    fn sums(column: &Option<Arc<Vec<u32>>>, groups: &[Vec<usize>]) -> Vec<u32> {
        groups
            .par_iter()
            .map(|rows| rows.iter().filter_map(|&row| column.as_ref()?.get(row)).sum())
            .collect()
    }
    assert_eq!(
        sums(&Some(vec![1, 10, 100].into()), &[vec![0, 2, 7], vec![], vec![1, 1]]),
        [101, 0, 20]
    );
}

#[test]
fn components_by_atomics_in_chunks() {
    fn root(parents: &[AtomicU32], node: u32) -> u32 {
        std::iter::successors(Some(node), |&at| {
            Some(parents[at as usize].load(SeqCst)).filter(|&up| up != at)
        })
        .last()
        .unwrap()
    }

    #[target]
    fn join(next: &[u32]) -> Vec<AtomicU32> {
        let parents = Vec::from_iter((0..next.len() as u32).map(AtomicU32::new));
        (0..next.len()).into_par_iter().chunks(16).for_each(|nodes| {
            for node in nodes {
                loop {
                    let (a, b) = (root(&parents, node as u32), root(&parents, next[node]));
                    if a == b
                        || parents[a.max(b) as usize]
                            .compare_exchange(a.max(b), a.min(b), SeqCst, SeqCst)
                            .is_ok()
                    {
                        break;
                    }
                }
            }
        });
        parents
    }
    let parents = join(&Vec::from_iter((0..300).map(|node| (node + 3) % 300)));
    assert!((0..300).all(|node| root(&parents, node) == node % 3));
}

#[test]
fn each_row_makes_its_own_vector() {
    #[target]
    fn blur(rows: &[Vec<u32>]) -> Vec<u32> {
        rows.par_iter()
            .flat_map(|row| row.windows(2).map(|pair| pair[0] + pair[1]).collect::<Vec<_>>())
            .collect()
    }
    let rows = Vec::from_iter((0..50).map(|y| integers(y, 9, y as u64)));
    assert_eq!(
        blur(&rows),
        Vec::from_iter(rows.iter().flat_map(|row| row.windows(2).map(|pair| pair[0] + pair[1])))
    );
}
