//! Sorts by radix and by merging.

use std::cmp::Reverse;

use omp::prelude::*;
use rayon::prelude::*;

use crate::agree;
use crate::support::{integers, panic_of};

/// Around the sizes of tiles, with an odd and an even number of merges.
const LENGTHS: [usize; 8] = [0, 1, 2, 255, 3840, 6145, 12_288, 20_001];

fn pairs(len: usize) -> Vec<(i16, u32)> {
    integers(len, 600, 3).into_iter().zip(0..).map(|(key, at)| (key as i16 - 300, at)).collect()
}

#[test]
fn integers_and_keys() {
    for len in LENGTHS {
        agree!((all: Vec<u32> = integers(len, u32::MAX, 1)) -> Vec<u32> {
            let mut all = all;
            all.par_sort_unstable();
            all
        });
        agree!((all: Vec<(i16, u32)> = pairs(len)) -> Vec<(i16, u32)> {
            let mut all = all;
            all.par_sort_by_key(|pair| Reverse(pair.0));
            all
        });
    }
}

#[test]
fn a_comparison_is_stable() {
    for len in LENGTHS {
        agree!((all: Vec<(i16, u32)> = pairs(len)) -> Vec<(i16, u32)> {
            let mut all = all;
            all.par_sort_by(|a, b| f32::from(a.0).total_cmp(&f32::from(b.0)));
            all
        });
    }
}

#[test]
fn indices_by_what_they_lead_to() {
    #[target]
    fn rank(order: &mut [u32], keys: &[u32]) {
        order.par_sort_by_key(|&at| keys[at as usize] as u8);
    }
    let (keys, mut order) = (integers(9000, 1 << 20, 5), Buffer::from_iter(0..9000));
    rank(&mut order, &Buffer::from(&keys[..]));
    let mut expected = Vec::from_iter(0..9000);
    expected.sort_by_key(|&at| keys[at as usize] as u8);
    assert_eq!(order.read(), expected);
}

#[test]
fn elements_that_own_memory() {
    for len in [3, 2000] {
        let words = Vec::from_iter(integers(len, 999, 2).iter().map(u32::to_string));
        agree!((all: Vec<String> = words.clone()) -> Vec<String> {
            let mut all = all;
            all.par_sort();
            all
        });
    }
}

#[test]
fn an_inconsistent_order_loses_no_element() {
    #[target]
    fn shuffle(all: &mut [Box<u32>]) {
        all.par_sort_by(|a, b| (**a * 7 + **b * 13 % 11).cmp(&(**b * 7 + **a * 977 % 5003)));
    }
    let mut all = Vec::from_iter((0..6000).rev().map(Box::new));
    let message = panic_of(|| {
        shuffle(&mut all);
        panic!("it happened to be a total order");
    });
    assert!(message.contains("total order"), "{message}");
    all.sort();
    assert!(all.into_iter().map(|boxed| *boxed).eq(0..6000));
}
