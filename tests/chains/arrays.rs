//! Chains over `ndarray` arrays, against its serial methods.

#![allow(clippy::reversed_empty_ranges, reason = "in `s![]`, a negative end counts from the back")]

use ndarray::{Array1, Array2, Axis, Zip, s};
use omp::prelude::*;

fn table(rows: usize, columns: usize) -> Array2<i32> {
    Array2::from_shape_fn((rows, columns), |(y, x)| (y * 31 + x * 7) as i32 % 23)
}

#[test]
fn a_stencil_on_views_with_gaps() {
    #[target]
    fn step(from: &Array2<i32>, to: &mut Array2<i32>) {
        Zip::indexed(to.slice_mut(s![1..-1, 1..-1]))
            .and(from.slice(s![..-2, 1..-1]))
            .and(from.slice(s![2..;-1, 2..]))
            .par_for_each(|(y, x), to, &a, &b| *to += a * b + (y + 2 * x) as i32);
    }
    let (from, mut to, mut expected) = (table(9, 40), table(9, 40), table(9, 40));
    step(&from, &mut to);
    Zip::indexed(expected.slice_mut(s![1..-1, 1..-1]))
        .and(from.slice(s![..-2, 1..-1]))
        .and(from.slice(s![2..;-1, 2..]))
        .for_each(|(y, x), to, &a, &b| *to += a * b + (y + 2 * x) as i32);
    assert_eq!(to, expected);
}

#[test]
fn rows_columns_and_elements() {
    #[target]
    fn totals(all: &mut Resident<Array2<i32>>) -> (Array1<i32>, Vec<i32>) {
        all.par_mapv_inplace(|x| x * 2);
        let rows = Zip::from(all.rows()).par_map_collect(|row| row.sum());
        (rows, all.axis_iter(Axis(1)).into_par_iter().map(|column| column.sum()).collect())
    }
    let doubled = table(5, 70) * 2;
    let expected = (doubled.sum_axis(Axis(1)), doubled.sum_axis(Axis(0)).to_vec());
    assert_eq!(totals(&mut Resident::new(table(5, 70))), expected);
}
