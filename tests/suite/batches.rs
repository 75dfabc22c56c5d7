//! `omp::batch`.

use std::mem::swap;

use omp::prelude::*;
use omp::{ErrorKind, batch, try_batch};

use crate::support::{assert_panics, panic_of};

#[target]
fn step(from: &[u64], to: &mut [u64], number: u64) {
    let n = to.len();
    for i in 0..n {
        to[i] = from[(i + 1) % n].wrapping_mul(3).wrapping_add(number);
    }
}

fn serial_step(from: &[u64], number: u64) -> Vec<u64> {
    let next = from.iter().cycle().skip(1).take(from.len());
    next.map(|x| x.wrapping_mul(3).wrapping_add(number)).collect()
}

#[target]
fn increment(a: &mut [u64], limit: u64) {
    for x in a {
        assert!(*x < limit, "past the limit");
        *x += 1;
    }
}

#[target(reduction(+: sum))]
fn sum(a: &[u64]) -> u64 {
    let mut sum = 0;
    for x in a {
        sum += x;
    }
    sum
}

#[target(fallible)]
fn try_increment(a: &mut [u64], limit: u64) {
    for x in a {
        assert!(*x < limit, "past its own limit");
        *x += 1;
    }
}

fn is_poisoned(buffer: &Buffer<u64>) -> bool {
    buffer.wait().is_err_and(|error| *error.kind() == ErrorKind::Poisoned)
}

#[test]
fn buffers_may_rotate_and_scalars_change() {
    for count in 2..=5 {
        let mut want = Vec::from_iter(0..70);
        let mut ring = Vec::from_iter((0..count).map(|_| Buffer::from(want.clone())));
        let steps = batch(|| {
            for number in 0..500 {
                let [from, to] = ring.get_disjoint_mut([0, 1]).unwrap();
                step(from, to, number / 100 * (number % 7));
                ring.rotate_left(1);
            }
            500
        });
        (0..steps).for_each(|number| want = serial_step(&want, number / 100 * (number % 7)));
        assert_eq!(ring[0].read(), want, "{count} buffers");
    }
}

#[test]
fn a_scalar_a_look_and_a_slice_see_the_calls_before_them() {
    let (mut a, mut plain) = (Buffer::zeroed(40), vec![0; 40]);
    batch(|| {
        for round in 1..=3 {
            (0..100).for_each(|_| increment(&mut a, u64::MAX));
            match round {
                1 => assert_eq!(sum(&a), 4000),
                2 => assert_eq!(a.read()[39], 200),
                _ => step(&a, &mut plain, 1),
            }
        }
        assert_eq!(plain, [901; 40]);
    });
}

#[test]
fn a_failure_stops_the_later_kernels_and_poisons_what_they_write() {
    // It may fall among the first launches, in a graph, or at the end.
    for fatal in [0, 3, 57, 200, 299] {
        let [mut a, mut early, mut late] = [(); 3].map(|()| Buffer::zeroed(33));
        let mut has_returned = false;
        let outcome = try_batch(|| {
            increment(&mut early, 1);
            (0..300).for_each(|_| increment(&mut a, fatal));
            step(&early, &mut late, 0);
            has_returned = true;
        });
        let error = outcome.unwrap_err();
        let ErrorKind::Panic { message, .. } = error.kind() else { panic!("{error}") };
        assert!(has_returned && message == "past the limit", "{error}");
        assert!(is_poisoned(&a) && is_poisoned(&late), "{fatal}");
        assert_eq!(early.read(), [1; 33]);
    }
}

#[test]
fn the_next_wait_raises_the_failure_once() {
    let (mut a, mut b) = (Buffer::zeroed(4), Buffer::zeroed(4));
    batch(|| {
        increment(&mut a, 0);
        assert_panics("past the limit", || sum(&b));
        increment(&mut b, 1);
    });
    assert!(is_poisoned(&a));
    assert_eq!(b.read(), [1; 4]);
}

#[test]
fn a_kernels_failure_comes_before_the_closures_panic() {
    let calls = || {
        increment(&mut Buffer::zeroed(4), 0);
        panic!("later");
    };
    assert!(panic_of(|| batch(calls)).contains("past the limit"));
    assert_panics("own", || batch(|| panic!("own")));
    assert_panics("past the limit", || increment(&mut Buffer::zeroed(4), 0));
}

#[test]
fn batches_nest_and_a_fallible_call_keeps_its_own_failure() {
    let (mut a, mut b) = (Buffer::zeroed(4), Buffer::zeroed(4));
    batch(|| {
        increment(&mut a, 1);
        assert!(try_batch(|| increment(&mut b, 0)).is_err());
        assert!(try_increment(&mut a, 0).is_err());
        batch(|| increment(&mut a, 2));
        increment(&mut a, 3);
    });
    assert_eq!((a.read(), is_poisoned(&b)), (&[3; 4][..], true));
}

#[test]
fn a_task_and_a_call_on_the_host_keep_their_place() {
    #[target(nowait)]
    fn double(a: &mut [u64]) {
        for x in a {
            *x *= 2;
        }
    }
    #[target(if(false))]
    fn triple(a: &mut [u64]) {
        for x in a {
            *x *= 3;
        }
    }
    let (mut a, mut b) = (Buffer::zeroed(8), Buffer::filled(8, 1));
    batch(|| {
        for _ in 0..3 {
            increment(&mut a, u64::MAX);
            double(&mut a);
            triple(&mut a);
        }
    });
    assert_eq!(a.read(), [258; 8]);
    let outcome = try_batch(|| {
        increment(&mut a, 0);
        double(&mut b);
    });
    assert!(outcome.is_err() && is_poisoned(&b));
    assert_panics("past the limit", omp::taskwait);
}

#[test]
fn a_long_chain_of_tasks_stops_at_its_failure() {
    #[target(nowait, fallible)]
    fn next(from: &[u64], to: &mut [u64], limit: u64) {
        for i in 0..to.len() {
            assert!(from[i] < limit, "past the limit");
            to[i] = from[i] + 1;
        }
    }
    let (mut a, mut b) = (Buffer::zeroed(9), Buffer::zeroed(9));
    let mut kept = Buffer::zeroed(9);
    for number in 0..400 {
        match number {
            150 => {
                next(&a, &mut kept, 300);
                next(&kept, &mut b, 300);
            }
            _ => drop(next(&a, &mut b, 300)),
        }
        swap(&mut a, &mut b);
    }
    assert_eq!(kept.read(), [151; 9]);
    assert!(is_poisoned(&a) && is_poisoned(&b));
    let message = panic_of(omp::taskwait);
    assert!(message.contains("past the limit") && message.contains("101 tasks"), "{message}");
}
