//! Elements that own memory, which their iterations change.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use omp::ErrorKind;
use omp::prelude::*;

fn rows(count: usize) -> Vec<Vec<u32>> {
    Vec::from_iter(
        (0..count).map(|i| Vec::from_iter((0..(i * 7 % 11) as u32).map(|j| j + i as u32))),
    )
}

#[target(fallible)]
fn each<T: Send>(all: &mut [T], change: impl Fn(usize, &mut T) + Sync) {
    for (i, item) in all.iter_mut().enumerate() {
        change(i, item);
    }
}

/// Checks that `change` does the same in a kernel as in a plain loop.
#[track_caller]
fn agrees<T>(mut all: Vec<T>, change: impl Fn(usize, &mut T) + Sync)
where
    T: Clone + PartialEq + std::fmt::Debug + Send,
{
    let mut want = all.clone();
    want.iter_mut().enumerate().for_each(|(i, item)| change(i, item));
    each(&mut all, change).unwrap();
    assert_eq!(all, want);
}

#[test]
fn rows_are_changed_and_cut() {
    for count in [0, 1, 1000] {
        agrees(rows(count), |i, row| {
            row.iter_mut().for_each(|x| *x *= 3);
            row.truncate(i % 9);
        });
    }
    agrees(vec![vec![1u8; 300_000], vec![2; 5], vec![3; 400_000]], |_, row| row[4] += 1);
}

#[test]
fn rows_are_indexed() {
    #[target]
    fn by_row(rows: &mut [Vec<u32>]) {
        for i in 0..rows.len() {
            for j in 0..rows[i].len() {
                rows[i][j] += j as u32;
            }
        }
    }
    #[target(collapse(2))]
    fn by_cell(rows: &mut [Vec<u32>], n: usize) {
        for i in 0..n {
            for j in 0..n {
                rows[i][j] += i as u32;
            }
        }
    }
    let mut all = vec![vec![100; 3]; 3];
    by_row(&mut all);
    by_cell(&mut all, 2);
    assert_eq!(all, [[100, 101, 102], [101, 102, 102], [100, 101, 102]]);
}

#[test]
fn maps_queues_text_and_arrays() {
    let make = |i: usize| {
        let mut queue = VecDeque::from_iter((0..i).map(Box::new));
        queue.rotate_left(i / 2);
        let map = HashMap::<_, _>::from_iter((0..i).map(|key| (key, vec![key])));
        (queue, map, "ab".repeat(i), ndarray::Array2::from_elem((i, 2), 1.0))
    };
    agrees(Vec::from_iter((0..40).map(make)), |i, (queue, map, text, array)| {
        queue.iter_mut().for_each(|it| **it += i);
        map.values_mut().for_each(|it| it[0] *= 2);
        text.make_ascii_uppercase();
        array.swap_axes(0, 1);
        array.iter_mut().for_each(|it| *it += i as f32);
    });
}

#[test]
fn owners_move_between_fields_and_arrays() {
    #[target]
    fn exchange(a: &mut [Option<Box<Vec<u32>>>], b: &mut [Option<Box<Vec<u32>>>]) {
        for (a, b) in a.iter_mut().zip(b) {
            std::mem::swap(a, b);
        }
    }
    let some = || Vec::from_iter(rows(100).into_iter().map(|row| Some(Box::new(row))));
    let (mut a, mut b) = (some(), vec![None; 100]);
    exchange(&mut a, &mut b);
    assert_eq!((a, b), (vec![None; 100], some()));

    let (shared, names) = (Arc::new(5), ["x".repeat(3), "y".repeat(4)]);
    let all = (0..50).map(|i| (shared.clone(), Arc::new(i), &names[i % 2][..], vec![i], vec![]));
    agrees(Vec::from_iter(all), |i, (first, second, name, full, empty)| {
        std::mem::swap(first, second);
        std::mem::swap(full, empty);
        *name = &names[(i + 1) % 2][1..];
    });
    assert_eq!(Arc::strong_count(&shared), 1);
}

#[test]
fn only_an_arc_that_is_alone_can_be_changed() {
    let shared = Arc::new(1);
    let mut all = [shared.clone(), Arc::new(2)];
    each(&mut all, |_, it| _ = Arc::get_mut(it).map(|value| *value += 10)).unwrap();
    assert_eq!(all.map(|it| *it), [1, 12]);
}

#[test]
fn a_panic_loses_no_owner() {
    let marker = Arc::new(());
    let mut all = Vec::from_iter(rows(500).into_iter().map(|row| (row, vec![], marker.clone())));
    let failure = each(&mut all, |i, (a, b, _)| {
        std::mem::swap(a, b);
        assert!(i != 300);
    });
    assert!(matches!(failure.unwrap_err().kind(), ErrorKind::Panic { .. }));
    assert_eq!(Vec::from_iter(all.into_iter().map(|(a, b, _)| [a, b].concat())), rows(500));
    assert_eq!(Arc::strong_count(&marker), 1);
}

#[test]
fn stored_constants_and_counts_come_back() {
    let (mut names, shared) = (["old"; 3], Arc::new(1));
    let mut arcs = [Arc::new(2), shared.clone()];
    each(&mut names, |_, name| *name = "a constant").unwrap();
    each(&mut arcs[1..], |_, it| *it = shared.clone()).unwrap();
    let mut slots = [None];
    each(&mut slots, |_, slot| *slot = Some(shared.clone())).unwrap();
    assert_eq!(names, ["a constant"; 3]);
    assert!(slots[0].as_ref().is_some_and(|it| Arc::ptr_eq(it, &shared)));
    assert_eq!(Arc::strong_count(&shared), 3);
}

#[test]
fn a_store_drops_the_element_that_was_there() {
    #[derive(Debug, PartialEq)]
    struct Even(u32);
    impl Drop for Even {
        fn drop(&mut self) {
            assert!(self.0 > 0 && self.0.is_multiple_of(2));
        }
    }
    #[target]
    fn renew(all: &mut [Even]) {
        for i in 0..all.len() {
            all[i] = Even(4);
        }
    }
    let mut all = Vec::from_iter((0..100).map(|_| Even(2)));
    renew(&mut all);
    assert!(all.iter().all(|it| it.0 == 4));
}
