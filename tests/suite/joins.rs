//! Reductions whose threads' results must be joined with care: the user's own operations, types
//! without a known zero or without negatives, NaN, and overflow.

use std::num::Saturating;
use std::time::Duration;

use glam::{Mat3, Quat, Vec3};
use omp::prelude::*;

use crate::support::{LENGTHS, integers};

/// Whether this build panics on overflow.
fn checks_overflow() -> bool {
    std::panic::catch_unwind(|| std::hint::black_box(u8::MAX) + 1).is_err()
}

#[test]
fn extremes_of_a_struct_use_its_own_method() {
    #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
    struct Corner(u32, u32);
    impl Corner {
        fn max(self, other: Self) -> Self {
            Self(self.0.max(other.0), self.1.max(other.1))
        }
    }
    fn min(a: Corner, b: Corner) -> Corner {
        Corner(a.0.min(b.0), a.1.min(b.1))
    }
    #[target(reduction(max: upper, last), reduction(min: lower))]
    fn corners(points: &[Corner]) -> [Corner; 3] {
        let (mut upper, mut lower, mut last) = (Corner(0, 0), Corner(!0, !0), Corner(0, 0));
        for &point in points {
            upper = upper.max(point);
            lower = min(lower, point);
            if point > last {
                last = point;
            }
        }
        [upper, lower, last]
    }
    let points = Vec::from_iter((1..=50_000).map(|i| Corner(i, 60_000 - i)));
    let want = [Corner(50_000, 59_999), Corner(1, 10_000), Corner(50_000, 10_000)];
    assert_eq!(corners(&points), want);
}

#[test]
fn a_method_replaces_nan_and_a_comparison_keeps_it() {
    #[target(reduction(max: top, kept), reduction(min: bottom))]
    fn raster(heights: &[f32], top: &mut [f32], bottom: &mut [f32], kept: &mut [f32]) {
        for (i, &height) in heights.iter().enumerate() {
            top[i % 2] = top[i % 2].max(height);
            bottom[i % 2] = bottom[i % 2].min(height);
            if height > kept[i % 2] {
                kept[i % 2] = height;
            }
        }
    }
    let (mut top, mut bottom, mut kept) = ([f32::NAN; 3], [f32::NAN; 3], [f32::NAN, 0.0, 0.0]);
    raster(&Vec::from_iter((0..50_000).map(|i| i as f32)), &mut top, &mut bottom, &mut kept);
    assert_eq!(
        format!("{top:?} {bottom:?} {kept:?}"),
        "[49998.0, 49999.0, NaN] [0.0, 1.0, NaN] [NaN, 49999.0, 0.0]"
    );
}

#[test]
fn a_default_that_is_not_zero_is_never_added() {
    #[target(reduction(+: matrix, turn))]
    fn sums(points: &[Vec3]) -> (Mat3, Quat) {
        let (mut matrix, mut turn) = (Mat3::ZERO, Quat::from_xyzw(0.0, 0.0, 0.0, 0.0));
        for &point in points {
            matrix += Mat3::from_diagonal(point);
            turn = turn + Quat::from_xyzw(point.x, 0.0, 0.0, 0.0);
        }
        (matrix, turn)
    }
    for len in LENGTHS {
        let (sum, want) = (sums(&vec![Vec3::X; len]), len as f32);
        assert_eq!(sum, (Mat3::from_diagonal(Vec3::X * want), Quat::from_xyzw(want, 0., 0., 0.)));
    }
}

#[test]
fn types_without_negatives_can_be_subtracted_from() {
    #[target(reduction(+: stock, budget))]
    fn spend(n: u32) -> (Saturating<u32>, Duration) {
        let (mut stock, mut budget) = (Saturating(1_000_000), Duration::from_secs(1000));
        for i in 0..n {
            stock -= Saturating(1);
            budget = budget - Duration::from_millis(2);
            if i % 2 == 0 {
                budget += Duration::from_millis(2);
            }
        }
        (stock, budget)
    }
    assert_eq!(spend(100_000), (Saturating(900_000), Duration::from_secs(900)));
}

#[test]
fn only_a_total_that_overflows_panics() {
    #[target(fallible, reduction(+: total))]
    fn balance(credits: &[u32], debits: &[u32]) -> u32 {
        let mut total = 0u32;
        for i in 0..credits.len() {
            total += credits[i];
            total -= debits[i];
        }
        total
    }
    assert_eq!(balance(&[3_000_000_001], &[1]).unwrap(), 3_000_000_000);
    let (mut credits, debits) = (vec![0; 100_000], integers(100_000, 40_000, 1));
    credits[0] = u32::MAX;
    assert_eq!(balance(&credits, &debits).unwrap(), u32::MAX - debits.iter().sum::<u32>());
    assert_eq!(balance(&[1], &[2]).ok(), (!checks_overflow()).then_some(u32::MAX));
}

#[test]
fn an_array_reduction_overflows_as_the_profile_says() {
    #[target(fallible, reduction(+: bins))]
    fn count(n: usize, bins: &mut [u8]) {
        for _ in 0..n {
            bins[0] += 1;
        }
    }
    #[target]
    fn count_atomically(n: usize, bins: &mut [u8]) {
        for _ in 0..n {
            #[atomic]
            bins[0] += 1;
        }
    }
    for n in [300, 100_000] {
        let mut bins = [0];
        match count(n, &mut bins) {
            Ok(()) => assert!(!checks_overflow() && bins == [n as u8]),
            Err(error) => assert!(checks_overflow() && error.to_string().contains("overflow")),
        }
        bins = [0];
        count_atomically(n, &mut bins);
        assert_eq!(bins, [n as u8]);
    }
}

#[test]
fn a_logical_reduction_evaluates_its_operand_in_every_iteration() {
    fn advance(cell: &mut u32) -> bool {
        *cell += 1;
        *cell != 11
    }
    #[target(reduction(&&: all), reduction(||: any))]
    fn advance_all(a: &mut [u32], b: &mut [u32]) -> [bool; 2] {
        let (mut all, mut any) = (true, false);
        for (a, b) in a.iter_mut().zip(b) {
            all = all && advance(a);
            any = any || advance(b);
        }
        [all, any]
    }
    let [mut a, mut b] = [(); 2].map(|()| Vec::from_iter(0..100_000));
    assert_eq!(advance_all(&mut a, &mut b), [false, true]);
    assert!(a == b && a == Vec::from_iter(1..=100_000));
}

#[test]
fn lastprivate_takes_parts_and_conditions() {
    #[target(lastprivate(triple, positive))]
    fn last(values: &[i32]) -> ([i32; 3], i32) {
        let (mut triple, mut positive) = ([7; 3], 0);
        for &value in values {
            triple[0] = value;
            triple[1] = 2 * value;
            if value > 0 {
                positive = value;
            }
        }
        (triple, positive)
    }
    assert_eq!(last(&[-1]), ([-1, -2, 7], 0));
    let values = Vec::from_iter((1..=50_000).chain([-1; 50_000]));
    assert_eq!(last(&values), ([-1, -2, 7], 50_000));
}
