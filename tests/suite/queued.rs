//! A region with several kernels waits wherever that could be told.

use std::cell::Cell;

use omp::ErrorKind;
use omp::prelude::*;

use crate::support::{assert_panics, floats, integers};

/// Counts its own drops.
struct Guard<'a>(&'a Cell<u32>);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.0.set(self.0.get() + 1);
        }
    }
}

/// In step `fatal` the first kernel fails. Each kind of side effect counts how often it happened.
#[target]
fn run(a: &mut [u32], fatal: u32, kind: u32, effects: &Cell<u32>) -> u32 {
    let count = || {
        effects.set(effects.get() + 1);
        true
    };
    let (mut step, n) = (0, a.len());
    while step < 100 {
        for i in 0..n {
            assert!(step != fatal, "fatal");
            a[i] += 1;
        }
        step += 1;
        match kind {
            0 => _ = count(),
            1 if step % 10 == 0 => _ = count(),
            2 => {
                let is_due = step > 0;
                if is_due {
                    count();
                }
            }
            3 => {
                let _guard = Guard(effects);
                for i in 0..n {
                    assert!(step != fatal, "fatal");
                    a[i] += 0;
                }
            }
            4 => {
                for i in 0..n * usize::from(count()) {
                    a[i] += 0;
                }
            }
            5 if step == 90 => return step,
            _ => {}
        }
    }
    step
}

#[test]
fn no_side_effect_follows_a_failed_kernel() {
    for (kind, want) in [(0, 77), (1, 7), (2, 77), (3, 76), (4, 77), (5, 0), (6, 0)] {
        let (mut a, effects) = (Buffer::zeroed(40), Cell::new(0));
        assert_panics("fatal", || run(&mut a, 77, kind, &effects));
        assert_eq!((effects.get(), a.read()), (want, &[77; 40][..]), "kind {kind}");
    }
    let mut a = [0; 40];
    assert_eq!((run(&mut a, 200, 5, &Cell::new(0)), a), (90, [90; 40]));
}

#[test]
fn a_failed_call_poisons_nothing_and_shows_no_garbage() {
    #[target(fallible)]
    fn two(a: &mut [u32], b: &mut [u32], c: &mut [u32]) {
        for i in 0..a.len() {
            a[i] /= c[i];
        }
        for x in b.iter_mut() {
            *x = 1;
        }
        for x in c.iter_mut() {
            *x = 1;
        }
    }
    let [mut a, mut b, mut c] = [5, 6, 0].map(|value| Buffer::filled(100, value));
    assert!(two(&mut a, &mut b, &mut c).unwrap_err().to_string().contains("divide by zero"));
    assert_eq!([a.read(), b.read(), c.read()], [[5; 100], [6; 100], [0; 100]]);
}

#[test]
fn a_kernels_failure_comes_before_that_of_inert_code() {
    #[target(fallible)]
    fn late(a: &mut [u32], zero: u32) {
        for x in a.iter_mut() {
            *x = x.checked_sub(1).expect("first");
        }
        let quotient = 1 / zero;
        for x in a.iter_mut() {
            *x += quotient;
        }
    }
    let error = late(&mut Buffer::zeroed(4), 0).unwrap_err();
    assert!(
        matches!(error.kind(), ErrorKind::Panic { message, .. } if message == "first"),
        "{error}"
    );
}

#[test]
fn kernels_may_stand_in_any_expression() {
    #[target]
    fn anywhere(a: &mut [u32], choice: u32) -> u32 {
        let first = if choice == 0 {
            for x in a.iter_mut() {
                *x += 1;
            }
            a[0]
        } else {
            0
        };
        match choice {
            0 | 1 => loop {
                for x in a.iter_mut() {
                    *x += 10;
                }
                if a[0] > 30 {
                    break first + a[0];
                }
            },
            _ => {
                for x in a.iter_mut() {
                    *x -= choice.checked_sub(3).expect("too small");
                }
                first
            }
        }
    }
    assert_eq!([0, 1, 3].map(|choice| anywhere(&mut Buffer::zeroed(3), choice)), [32, 40, 0]);
    assert_panics("too small", || anywhere(&mut Buffer::zeroed(3), 2));
}

#[test]
fn host_code_between_kernels_sees_and_changes_single_elements_and_rows() {
    #[target]
    fn shortest_paths(far: &mut [u32], n: usize) {
        #[host]
        for via in 0..n {
            far[via * n + via] = 0;
            let onward = far[via * n..][..n].to_vec();
            for row in far.chunks_mut(n) {
                let first = row[via];
                for (far, rest) in row.iter_mut().zip(onward.iter()) {
                    *far = (*far).min(first + rest);
                }
            }
        }
    }
    let n = 37;
    let mut want = integers(n * n, 1000, 1);
    let mut got = Buffer::from(want.clone());
    shortest_paths(&mut got, n);
    for via in 0..n {
        want[via * n + via] = 0;
        for (i, j) in (0..n * n).map(|k| (k / n, k % n)) {
            want[i * n + j] = want[i * n + j].min(want[i * n + via] + want[via * n + j]);
        }
    }
    assert_eq!(got.read(), want);
}

#[test]
fn host_code_may_walk_through_an_array_in_any_way() {
    #[target]
    fn walk(a: &mut [f64], places: &[u32]) -> f64 {
        let mut seen = 0.0;
        #[host]
        for round in places.chunks(40) {
            for x in a.iter_mut() {
                *x += 1.0;
            }
            #[host]
            for &place in round {
                let (at, range) = (place as usize, place as usize / 2..place as usize);
                match place % 8 {
                    0 => a[at] += 2.0,
                    1 => a[at..=at + 3].fill(7.0),
                    2 => a[at..][1..3][0] = 5.0,
                    3 => seen += a[place.try_into().unwrap()].abs(),
                    4 => seen += a[range].iter().sum::<f64>(),
                    5 => seen += a[..at].len() as f64 + a[at..at].len() as f64,
                    6 => seen += a[..=at][at / 3],
                    _ => seen += a[at..][0],
                }
            }
        }
        seen
    }
    let places = integers(400, 20_000, 2);
    let (mut want, mut seen) = (floats(20_004, 3), 0.0);
    let mut got = want.clone();
    for round in places.chunks(40) {
        want.iter_mut().for_each(|x| *x += 1.0);
        for at in round.iter().map(|&place| place as usize) {
            match at % 8 {
                0 => want[at] += 2.0,
                1 => want[at..=at + 3].fill(7.0),
                2 => want[at + 1] = 5.0,
                4 => seen += want[at / 2..at].iter().sum::<f64>(),
                5 => seen += at as f64,
                6 => seen += want[at / 3],
                _ => seen += want[at],
            }
        }
    }
    assert_eq!((walk(&mut got, &places), got), (seen, want));
    assert_panics("the len is 3 but the index is 8", || walk(&mut [0.0; 3], &[8]));
    assert_panics("out of range for slice of length 1", || walk(&mut [0.0; 3], &[2]));
}
