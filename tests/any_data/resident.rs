//! Values that stay on the device. `tests/runtime` checks what moves.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use ndarray::Array2;
use omp::prelude::*;

use crate::support::agrees;

#[target(reduction(+: sum))]
fn sum(values: &[u32]) -> u32 {
    let mut sum = 0;
    for x in values {
        sum += x;
    }
    sum
}

#[target]
fn double(values: &mut [u32]) {
    for x in values {
        *x *= 2;
    }
}

#[test]
fn a_change_on_the_host_reaches_the_next_kernel() {
    struct Model {
        large: Vec<u32>,
        small: Vec<Vec<u32>>,
        names: HashMap<u32, Arc<str>>,
    }
    let names = HashMap::from([(1, "one".into())]);
    let mut model =
        Resident::new(Model { large: vec![1; 100_000], small: vec![vec![2; 3]; 50], names });
    for round in 0..3 {
        for _ in 0..2 {
            assert_eq!(sum(&model.large[5..105]), 100 + round);
            assert_eq!(sum(&model.small[7]), 6 + round * 10);
            let (all, rows) = (&*model, &model.small[7..]);
            agrees(10, |i| {
                (all.large[i], rows[i].len(), model.names.get(&(i as u32)).map(|it| it.len()))
            });
        }
        model.large[6] += 1;
        model.small[7].push(10);
        model.names.insert(round + 2, "more".into());
    }
    assert_eq!(model.into_inner().names.len(), 4);
}

#[test]
fn kernels_write_a_vector() {
    for len in [0, 3, 100_000] {
        let mut values = Resident::new(vec![1; len]);
        omp::batch(|| (0..3).for_each(|_| double(&mut values)));
        let whole = (&values,);
        assert_eq!(sum(&values), 8 * len as u32);
        agrees(len.min(5), |i| whole.0[i]);
        double(&mut values);
        values.push(1);
        double(&mut values);
        assert_eq!(values.into_inner(), [vec![32; len], vec![2]].concat());
    }
}

#[test]
fn a_task_writes_a_vector() {
    #[target(nowait)]
    fn bump(values: &mut [u32]) {
        for x in values {
            *x += 1;
        }
    }
    let mut values = Resident::new(vec![0; 1000]);
    (0..3).for_each(|_| drop(bump(&mut values)));
    assert_eq!(*values, [3; 1000]);
}

#[test]
fn kernels_write_a_field_that_is_an_array() {
    struct Plate {
        heat: Resident<Array2<f64>>,
    }
    impl Plate {
        #[target(collapse(2))]
        fn cool(&mut self) {
            let (rows, columns) = self.heat.dim();
            for k in 0..rows {
                for j in 0..columns {
                    self.heat[[k, j]] *= 0.5;
                }
            }
        }

        fn corner(&self) -> f64 {
            self.heat[[self.heat.nrows() - 1, 2]]
        }

        #[target]
        fn probe(&self, out: &mut [f64]) {
            for out in out {
                *out = self.corner();
            }
        }
    }
    let (mut plate, mut out) = (Plate { heat: Array2::from_elem((30, 20), 64.0).into() }, [0.0]);
    (0..3).for_each(|_| plate.cool());
    plate.probe(&mut out);
    plate.cool();
    assert_eq!((out, &*plate.heat), ([8.0], &Array2::from_elem((30, 20), 4.0)));
}

#[test]
fn rows_and_atomics_stay_right() {
    #[target]
    fn grow(rows: &mut Resident<Vec<Vec<u32>>>, calls: &Resident<Vec<AtomicU32>>) {
        for row in rows.iter_mut() {
            row[0] += calls[0].load(Relaxed);
            calls[1].fetch_add(1, Relaxed);
        }
    }
    let (mut rows, calls) =
        (Resident::new(vec![vec![0]; 4]), Resident::new(vec![1.into(), 0.into()]));
    grow(&mut rows, &calls);
    calls[0].store(10, Relaxed);
    grow(&mut rows, &calls);
    agrees(4, |i| rows[i][0]);
    assert_eq!((&*rows, calls[1].load(Relaxed)), (&vec![vec![11]; 4], 8));
}

#[test]
fn what_a_leaked_or_dropped_value_did_not_own_may_change() {
    let (mut borrowed, mut shared) = (vec![1; 100], Arc::<[u32]>::from([1; 100]));
    let (leaked, dropped) = (Resident::new(&borrowed), Resident::new(shared.clone()));
    assert_eq!(sum(&leaked[..]) + sum(&dropped[..]) + sum(&shared), 300);
    std::mem::forget(leaked);
    drop(dropped);
    borrowed.fill(2);
    Arc::get_mut(&mut shared).unwrap().fill(3);
    assert_eq!(sum(&borrowed) + sum(&shared), 500);
}
