//! Loops that allocate.

use std::collections::{BTreeMap, VecDeque};

use omp::ErrorKind;
use omp::prelude::*;

use crate::support::{agrees, digest, on_gpu};

#[test]
fn scratch_of_every_kind() {
    agrees(600, |i| {
        let mut numbers = Vec::from_iter((0..i % 70).map(|k| k * 7919 % 101));
        numbers.sort();
        let tree = BTreeMap::from_iter(numbers.iter().map(|&k| (k % 13, Box::new(k))));
        let queue = VecDeque::from_iter(tree.into_values());
        digest(format!("{queue:?} {}", i as f32 / 8.0).into_bytes())
    });
}

#[derive(Debug)]
#[expect(dead_code, reason = "the fields are only formatted")]
struct Order {
    number: Option<Box<(u64, Result<i8, String>)>>,
    parts: BTreeMap<char, Vec<[Part; 1]>>,
}

type Part = Option<(f32, &'static str)>;

fn order(i: u64) -> Order {
    let parts = BTreeMap::from([('é', vec![[Some((i as f32 / 7.0, "a\n"))]])]);
    Order { number: Some(Box::new((i, Ok(-(i as i8))))), parts }
}

#[test]
fn deeply_nested_values_are_formatted_without_a_setting() {
    agrees(40, |i| digest(format!("{:#?} {:>9.2?}", [order(i as u64)], order(3)).into_bytes()));
}

#[test]
fn a_panic_keeps_deeply_nested_values() {
    #[target(fallible)]
    fn refuse(numbers: &[u64]) {
        for &number in numbers {
            assert!(number != 14, "{:?}", order(number));
        }
    }
    let error = refuse(&[1, 14]).unwrap_err().to_string();
    assert!(error.ends_with(&format!("{:?}", order(14))), "{error}");
}

#[test]
fn the_stable_sort_keeps_the_order_of_equals_at_every_length() {
    agrees(60, |i| {
        let mut pairs = Vec::from_iter((0..i * i / 2).map(|at| (at * 7919 % 53, at)));
        pairs.sort_by_key(|pair| pair.0);
        digest(pairs.into_iter().flat_map(|(key, at)| [key as u8, at as u8]))
    });
}

#[test]
fn what_is_dropped_is_used_again() {
    // Together, these take more than any heap here has.
    let rounds = if std::env::var_os("OMP_SIMULATOR").is_some() { 40 } else { 4000 };
    agrees(100, |i| {
        let each = |round| {
            let mut block = Vec::<usize>::with_capacity(1000 + round % 3);
            block.push(i + round);
            std::hint::black_box(block)[0]
        };
        (0..rounds).map(each).sum::<usize>()
    });
}

#[test]
fn an_iteration_grows_and_replaces_its_own_vectors() {
    #[target]
    fn change(rows: &mut [Vec<String>]) {
        for (i, row) in rows.iter_mut().enumerate() {
            change_row(i, row);
        }
    }
    fn change_row(i: usize, row: &mut Vec<String>) {
        match i % 4 {
            0 => row.push(i.to_string()),
            1 => *row = Vec::new(),
            2 => row[0].push_str(" and more"),
            _ => drop(row.pop()),
        }
    }
    let mut rows = vec![vec![String::from("one"), String::from("two")]; 300];
    let mut expected = rows.clone();
    change(&mut rows);
    expected.iter_mut().enumerate().for_each(|(i, row)| change_row(i, row));
    assert_eq!(rows, expected);
}

#[test]
fn a_team_shares_what_its_serial_part_allocates() {
    #[target]
    fn totals(out: &mut [usize]) {
        #[teams]
        for (i, out) in out.iter_mut().enumerate() {
            let mut all = Vec::new();
            (0..i + 3).for_each(|k| all.push(k));
            *out = std::hint::black_box(all).iter().sum();
        }
    }
    let mut out = [0; 20];
    totals(&mut out);
    assert_eq!(out, std::array::from_fn(|i| (i + 2) * (i + 3) / 2));
}

#[target(fallible)]
fn reserve(sizes: &mut [usize]) {
    for size in sizes {
        assert_ne!(*size, 13, "{size:x} is unlucky");
        *size = std::hint::black_box(Vec::<u8>::with_capacity(*size)).len();
    }
}

#[test]
fn a_full_heap_is_an_error_that_names_the_variable() {
    let outcome = reserve(&mut [1 << 31; 2]);
    if on_gpu() {
        let error = outcome.unwrap_err();
        assert!(
            matches!(error.kind(), ErrorKind::OutOfMemory { .. })
                && error.to_string().contains("OMP_HEAPSIZE"),
            "{error}"
        );
    }
    reserve(&mut [100; 8]).unwrap();
}

#[test]
fn a_panic_keeps_its_values() {
    let error = reserve(&mut [1, 13]).unwrap_err().to_string();
    assert!(
        error.ends_with("`left != right` failed: d is unlucky\n  left: 13\n right: 13"),
        "{error}"
    );
}
