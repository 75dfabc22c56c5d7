//! Ways to write a loop that need a type's own methods, or more than one variable.

use std::ops::{AddAssign, Deref, DerefMut, Index, SubAssign};

use ndarray::{Array, Array2, Array3, ArrayRef2, ArrayView2, Axis};
use num_complex::Complex;
use omp::prelude::*;

#[test]
fn helpers_that_take_owners() {
    #[allow(clippy::ptr_arg)]
    fn last(values: &Vec<f32>) -> &f32 {
        &values[values.len() - 1]
    }
    fn first(values: &[f32]) -> f32 {
        values[0]
    }
    fn corners(a: &Array2<f32>, b: ArrayView2<'_, f32>, c: &ArrayRef2<f32>) -> f32 {
        a[[0, 1]] + b[[1, 0]] + c[[1, 1]]
    }
    #[target]
    #[allow(clippy::ptr_arg)]
    fn run(out: &mut [f32], given: &Vec<f32>, m: &Array2<f32>) {
        let mut local = vec![0.0; 3];
        for i in 0..3 {
            local[i] = i as f32 * first(given);
        }
        for out in out {
            let found = last(&local);
            *out = found + last(given) + first(&local) + corners(m, m, m);
        }
    }
    let mut out = [0.0; 2];
    run(&mut out, &vec![100.0, 1000.0], &ndarray::array![[1.0, 2.0], [3.0, 4.0]]);
    assert_eq!(out, [1209.0; 2]);
}

#[test]
fn one_row_of_many() {
    #[target]
    fn run(rows: &mut [Vec<usize>], others: &[Vec<usize>], r: usize) {
        #[host]
        for k in 0..2 {
            for (x, y) in rows[r + k].iter_mut().zip(&others[k][1..]) {
                *x += y + others[k].len();
            }
        }
        for x in rows[r].iter_mut() {
            *x *= 2;
        }
    }
    let mut rows = vec![vec![1; 2]; 3];
    run(&mut rows, &[vec![0, 10, 20], vec![0, 30]], 1);
    assert_eq!(rows, [[1, 1], [28, 48], [33, 1]]);
}

#[test]
fn wrappers_that_dereference_to_an_array() {
    struct Signal(Vec<f32>);
    impl Deref for Signal {
        type Target = [f32];
        fn deref(&self) -> &[f32] {
            &self.0[1..]
        }
    }
    impl DerefMut for Signal {
        fn deref_mut(&mut self) -> &mut [f32] {
            &mut self.0[1..]
        }
    }
    #[target]
    fn run(from: &Signal, to: &mut Signal) {
        for (to, from) in to.iter_mut().zip(from.iter()) {
            *to += from;
        }
        for i in 0..to.len() {
            to[i] *= from[i];
        }
    }
    let mut to = Signal(vec![1.0; 3]);
    run(&Signal(vec![1.0, 2.0, 3.0]), &mut to);
    assert_eq!(to.0, [1.0, 6.0, 12.0]);
}

#[test]
fn a_matrix_is_read_by_its_own_index() {
    struct Matrix(usize, Vec<f64>);
    impl Index<(usize, usize)> for Matrix {
        type Output = f64;
        fn index(&self, (i, j): (usize, usize)) -> &f64 {
            &self.1[i * self.0 + j]
        }
    }
    #[target(collapse(2))]
    fn square(a: &Matrix, c: &mut Matrix) {
        for i in 0..a.0 {
            for j in 0..a.0 {
                c.1[i * a.0 + j] = (0..a.0).map(|k| a[(i, k)] * a[(k, j)]).sum();
            }
        }
    }
    let mut c = Matrix(2, vec![0.0; 4]);
    square(&Matrix(2, vec![1.0, 2.0, 3.0, 4.0]), &mut c);
    assert_eq!(c.1, [7.0, 10.0, 15.0, 22.0]);
}

#[test]
fn the_lanes_of_an_ndarray_array() {
    macro_rules! both {
        ($($attribute:meta)?) => {{
            $(#[$attribute])?
            fn run(a: &mut Array3<usize>, b: &Array3<usize>, axis: usize) {
                for (i, mut row) in a.rows_mut().into_iter().enumerate() {
                    row.iter_mut().enumerate().for_each(|(j, x)| *x += 3 * i + j);
                }
                for mut column in a.columns_mut() {
                    column.iter_mut().enumerate().for_each(|(j, x)| *x *= j + 1);
                }
                for (mut to, from) in a.axis_iter_mut(Axis(axis)).zip(b.axis_iter(Axis(axis)).rev()) {
                    to += &from;
                }
            }
            run
        }};
    }
    for (shape, axis) in [((3, 4, 5), 0), ((3, 40, 2), 1), ((1, 2, 70), 2), ((2, 0, 3), 0)] {
        let b = Array::from_shape_fn(shape, |(i, j, k)| i * 100 + j * 10 + k);
        let (mut found, mut want) = (b.clone(), b.clone());
        both!(target)(&mut found, &b, axis);
        both!()(&mut want, &b, axis);
        assert_eq!(found, want);
    }
}

#[test]
fn an_extreme_and_its_place() {
    #[target(reduction(max: top), reduction(min: low))]
    fn extremes(values: &[f32]) -> ((f32, usize), (f32, Option<usize>)) {
        let (mut top, mut at, mut low, mut last) = (f32::NEG_INFINITY, 0, f32::INFINITY, None);
        for (i, &v) in values.iter().enumerate() {
            if v > top {
                top = v;
                at = i;
            }
            if low >= v {
                (last, low) = (Some(i), v);
            }
        }
        ((top, at), (low, last))
    }
    assert_eq!(extremes(&[]), ((f32::NEG_INFINITY, 0), (f32::INFINITY, None)));
    let mut many = Vec::from_iter((0..100_000).map(|i| (i % 977) as f32));
    many[0] = f32::NAN;
    assert_eq!(extremes(&many), ((976.0, 976), (0.0, Some(99_654))));
}

#[derive(Clone, Copy, Default, PartialEq, Debug)]
struct Vec3([f32; 3]);

impl AddAssign for Vec3 {
    fn add_assign(&mut self, other: Self) {
        (0..3).for_each(|k| self.0[k] += other.0[k]);
    }
}

impl SubAssign<f32> for Vec3 {
    fn sub_assign(&mut self, other: f32) {
        self.0[0] -= other;
    }
}

#[test]
fn atomic_updates_of_vectors() {
    #[target]
    fn scatter(n: usize, forces: &mut [Vec3]) -> Vec3 {
        let mut total = Vec3::default();
        for i in 0..n {
            #[atomic]
            forces[i % 10] += Vec3([1.0, 2.0, 3.0]);
            #[atomic]
            total -= 2.0;
        }
        total
    }
    #[target]
    fn in_teams(forces: &mut [Vec3]) {
        #[teams]
        for i in 0..50 {
            #[atomic]
            forces[i % 2] += Vec3([1.0; 3]);
            #[parallel]
            for j in 0..40 {
                #[atomic]
                forces[j % 2] -= 1.0;
            }
        }
    }
    let mut forces = [Vec3::default(); 2];
    in_teams(&mut forces);
    assert_eq!(forces, [Vec3([-975.0, 25.0, 25.0]); 2]);
    let mut forces = [Vec3::default(); 10];
    assert_eq!(scatter(3000, &mut forces), Vec3([-6000.0, 0.0, 0.0]));
    assert_eq!(forces, [Vec3([300.0, 600.0, 900.0]); 10]);
}

#[test]
fn sums_into_arrays_of_other_types() {
    #[target(reduction(+: waves, forces))]
    fn run(n: usize, waves: &mut [Complex<f64>], forces: &mut [Vec3]) {
        for i in 0..n {
            waves[i % 3] += Complex::new(1.0, 2.0);
            waves[0] -= Complex::new(0.0, 1.0);
            forces[i % 2] += Vec3([1.0, 2.0, 0.5]);
        }
    }
    let (mut waves, mut forces) = ([Complex::new(1.0, 1.0); 3], [Vec3([1.0; 3]); 2]);
    run(3000, &mut waves, &mut forces);
    assert_eq!(waves, [-999.0, 2001.0, 2001.0].map(|im| Complex::new(1001.0, im)));
    assert_eq!(forces, [Vec3([1501.0, 3001.0, 751.0]); 2]);
}
