//! Contiguous `ndarray` arrays and views in kernels.

use ndarray::{
    Array, Array1, Array2, Array3, ArrayRef2, ArrayView1, ArrayView2, ArrayViewMut2, ShapeBuilder,
    s,
};
use omp::ErrorKind;
use omp::prelude::*;

/// Whole numbers, whose sums and products are exact.
fn numbered(rows: usize, columns: usize) -> Array2<f64> {
    Array::from_shape_fn((rows, columns), |(i, j)| ((i * 31 + j * 17) % 101) as f64)
}

#[target(fallible, collapse(2))]
fn transpose(from: ArrayView2<'_, f64>, mut to: ArrayViewMut2<'_, f64>) {
    for i in 0..to.nrows() {
        for j in 0..to.ncols() {
            to[[i, j]] = from[[j, i]];
        }
    }
}

#[test]
fn arrays_as_parameters() {
    #[target(collapse(2))]
    fn product(a: &Array2<f64>, b: &ArrayRef2<f64>, c: &mut Array2<f64>) {
        let (rows, columns) = c.dim();
        for i in 0..rows {
            for j in 0..columns {
                for k in 0..a.ncols() {
                    c[[i, j]] += a[[i, k]] * b[[k, j]];
                }
            }
        }
    }
    for (m, k, n) in [(0, 3, 2), (1, 1, 1), (2, 0, 2), (33, 7, 65)] {
        let (a, b, mut c) = (numbered(m, k), numbered(k, n), Array2::ones((m, n)));
        product(&a, &b, &mut c);
        assert_eq!(c, a.dot(&b) + 1.0);
    }
}

#[test]
fn views_of_whole_rows() {
    let (from, mut to) = (numbered(9, 5), Array2::from_elem((8, 4), -1.0));
    let mut want = to.clone();
    transpose(from.slice(s![2..6, ..]), to.slice_mut(s![1..6, ..])).unwrap();
    want.slice_mut(s![1..6, ..]).assign(&from.slice(s![2..6, ..]).t());
    assert_eq!(to, want);
}

#[test]
fn one_axis_and_three() {
    #[target(collapse(3), reduction(+: total))]
    fn outer(a: ArrayView1<'_, u32>, n: usize) -> (Array3<u32>, u32) {
        let (mut out, mut total) = (Array3::zeros((a.len(), n, 3)), 0);
        for i in 0..a.len() {
            for j in 0..n {
                for k in 0..3 {
                    out[[i, j, k]] = a[i] * 100 + (j * 3 + k) as u32;
                    total += a[[i]];
                }
            }
        }
        (out, total)
    }
    let a = Array1::from_iter(5..45);
    let want = Array::from_shape_fn((40, 7, 3), |(i, j, k)| a[i] * 100 + (j * 3 + k) as u32);
    assert_eq!(outer(a.view(), 7), (want, a.sum() * 21));
}

#[test]
fn own_rows_atomics_and_methods_of_views() {
    #[target]
    fn run(a: &mut Array2<f64>, row_sums: &mut Array1<f64>, by_parity: &mut Array2<f64>) {
        let columns = a.ncols();
        for i in 0..a.nrows() {
            for j in 1..columns {
                a[[i, j]] += a[[i, j - 1]];
            }
        }
        for i in 0..a.nrows() {
            row_sums[i] = a.row(i).sum();
            #[atomic]
            by_parity[[i % 2, 0]] += a[[i, 0]];
        }
    }
    let (mut a, mut row_sums, mut by_parity) =
        (numbered(70, 9), Array1::zeros(70), Array2::zeros((2, 1)));
    let mut want = a.clone();
    run(&mut a, &mut row_sums, &mut by_parity);
    want.accumulate_axis_inplace(ndarray::Axis(1), |before, here| *here += before);
    assert_eq!((&a, row_sums), (&want, want.sum_axis(ndarray::Axis(1))));
    assert_eq!(by_parity, ndarray::arr2(&[0, 1].map(|i| [want.slice(s![i..;2, 0]).sum()])));
}

#[test]
fn the_size_of_a_written_array() {
    #[target]
    fn run(a: &mut Array2<f64>, counts: &mut Array2<u32>) {
        for i in 0..a.nrows() {
            for j in 1..a.ncols() {
                a[[i, a.ncols() - j]] += (a.dim().0 * j) as f64;
            }
            #[parallel]
            for j in 0..a.ncols() {
                #[atomic]
                counts[[i % counts.nrows(), 0]] += (a[[i, j]] * a.ncols() as f64) as u32;
            }
        }
        for x in a.iter_mut() {
            *x -= a.nrows() as f64;
        }
    }
    let (mut a, mut counts) = (Array2::zeros((2, 3)), Array2::zeros((1, 1)));
    run(&mut a, &mut counts);
    assert_eq!((a, counts[[0, 0]]), (ndarray::arr2(&[[-2.0, 2.0, 0.0]; 2]), 36));
}

#[test]
fn host_code_between_kernels_sees_current_values() {
    #[target(collapse(2))]
    fn run(a: &mut Array2<f64>) -> f64 {
        #[host]
        for _ in 0..3 {
            for i in 0..a.nrows() {
                for j in 0..a.ncols() {
                    a[[i, j]] *= 2.0;
                }
            }
            a[[0, 0]] = a[[1, 2]];
        }
        a.sum()
    }
    let (mut a, mut want) = (numbered(4, 3), numbered(4, 3) * 8.0);
    want[[0, 0]] = want[[1, 2]];
    assert_eq!((run(&mut a), a), (want.sum(), want));
}

#[test]
fn a_subscript_is_checked_against_its_own_axis() {
    // Element [0, 2] would lie inside the array's memory.
    let error = transpose(numbered(3, 2).view(), Array2::zeros((3, 1)).view_mut()).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Panic { .. }), "{error}");
    assert!(error.to_string().contains("out of bounds"), "{error}");
}

#[test]
fn other_layouts_are_refused() {
    let (a, column_major) = (numbered(4, 4), Array2::zeros((4, 4).f()));
    let others = [a.t(), column_major.view(), a.slice(s![.., ..2]), a.slice(s![..;-1, ..])];
    for from in others {
        let mut to = Array2::zeros((from.ncols(), from.nrows()));
        let error = transpose(from, to.view_mut()).unwrap_err();
        assert_eq!(*error.kind(), ErrorKind::Limit);
        let advice = format!("strides {:?}; copy it with `as_standard_layout()`", from.strides());
        assert!(error.to_string().contains(&advice), "{error}");

        transpose(from.as_standard_layout().view(), to.view_mut()).unwrap();
        assert_eq!(to, from.t());
    }
    let error = transpose(a.view(), column_major.clone().view_mut()).unwrap_err();
    assert!(error.to_string().contains("contiguous and in row-major order"), "{error}");
}

#[test]
fn a_tuple_indexes_as_a_list_does() {
    #[target(collapse(2))]
    fn transpose(from: &Array2<f64>, to: &mut Array2<f64>) {
        for i in 0..from.nrows() {
            for j in 0..from.ncols() {
                to[(j, i)] = from[(i, j)];
            }
        }
    }
    let from = Array2::from_shape_fn((3, 50), |(i, j)| (i * 100 + j) as f64);
    let mut to = Array2::zeros((50, 3));
    transpose(&from, &mut to);
    assert_eq!(to, from.t());
}

#[test]
fn a_matrix_is_reduced_element_by_element() {
    #[target(reduction(+: counts))]
    fn count(n: usize, counts: &mut Array2<f64>) {
        for i in 0..n {
            counts[[i % 2, i % 3]] += 1.0;
            counts[(0, 0)] += 0.5;
        }
    }
    let mut counts = Array2::ones((2, 3));
    count(60_000, &mut counts);
    assert_eq!(counts, ndarray::array![[40_001.0, 10_001.0, 10_001.0], [10_001.0; 3]]);
}

#[test]
fn a_stencil_large_enough_for_tiles_with_rows_of_any_length() {
    #[target(collapse(3))]
    fn smooth(u: &Array3<f32>, out: &mut Array3<f32>) {
        let (planes, rows, columns) = u.dim();
        for z in 0..planes {
            for y in 1..rows - 1 {
                for x in 1..columns - 1 {
                    out[[z, y, x]] =
                        u[[z, y, x - 1]] + 2.0 * u[(z, y + 1, x)] + u[[0, y - 1, x + 1]];
                }
            }
        }
    }
    for shape @ (_, rows, columns) in [(2, 600, 512), (3, 401, 515), (1, 2, 2)] {
        let u = Array::from_shape_fn(shape, |(z, y, x)| ((z * 7 + y * 31 + x * 17) % 101) as f32);
        let mut out = Array3::zeros(shape);
        smooth(&u, &mut out);
        let want = Array::from_shape_fn(shape, |(z, y, x)| {
            match (1..rows - 1).contains(&y) && (1..columns - 1).contains(&x) {
                true => u[[z, y, x - 1]] + 2.0 * u[[z, y + 1, x]] + u[[0, y - 1, x + 1]],
                false => 0.0,
            }
        });
        assert!(out == want, "{shape:?}");
    }
}
