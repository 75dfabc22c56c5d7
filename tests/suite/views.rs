//! Parts of a buffer, `fill` and `copy_from`.

use std::fmt::Debug;

use omp::Value;
use omp::prelude::*;

use crate::support::{LENGTHS, assert_panics, floats, integers};

#[target]
fn double(from: &[f32], to: &mut [f32]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = 2.0 * from;
    }
}

#[test]
fn one_call_reads_one_half_and_writes_the_other() {
    let mut both = Buffer::filled(2000, 1.0);
    let (low, mut high) = both.split_at_mut(1000);
    double(&low, &mut high);
    double(high, low);
    assert_eq!((low.len(), low.read()[999], high.slice(1..).read()[0]), (1000, 4.0, 2.0));
    high.write()[0] = 3.0;
    double(high.slice(..1), low.slice_mut(1..2));
    assert_eq!((&both.read()[..3], both.read()[1999]), (&[4.0, 6.0, 4.0][..], 2.0));
    assert_panics("out of range", || both.slice(5..).slice(..1996).len());
}

#[test]
fn a_view_may_start_at_any_element() {
    #[target]
    fn add(a: &[u8], b: &mut [u8]) {
        for i in 0..b.len() {
            b[i] = b[i].wrapping_add(a[i]);
        }
    }
    // Long enough for tiles, which would load 16 bytes at a time.
    let len = 600_000;
    let bytes = |seed| Vec::from_iter(integers(len + 300, 256, seed).into_iter().map(|x| x as u8));
    let (a, mut want) = (bytes(1), bytes(2));
    let (from, mut got) = (Buffer::from(&a[..]), Buffer::from(&want[..]));
    for (at, to) in [(0, 0), (1, 0), (0, 7), (16, 272), (259, 3)] {
        add(from.slice(at..at + len), got.slice_mut(to..to + len));
        want[to..to + len].iter_mut().zip(&a[at..]).for_each(|(b, a)| *b = b.wrapping_add(*a));
    }
    assert!(got.read() == want);
}

#[test]
fn a_kernel_captures_a_view_and_a_task_does_not_borrow_it() {
    #[target(nowait, reduction(+: sum))]
    fn sum(a: &[f64]) -> f64 {
        let mut sum = 0.0;
        for x in a {
            sum += x;
        }
        sum
    }
    #[target]
    fn mirror(all: &mut Buffer<f64>) {
        let (low, high) = all.split_at_mut(all.len() / 2);
        for i in 0..high.len() {
            high[i] = low[low.len() - 1 - i];
        }
    }
    let mut all = Buffer::from(vec![1.0, 2.0, 3.0, 0.0, 0.0, 0.0]);
    mirror(&mut all);
    let task: omp::Task<f64> = sum(all.slice(1..4));
    assert_eq!((all.into_vec(), task.wait()), (vec![1.0, 2.0, 3.0, 3.0, 2.0, 1.0], 8.0));
}

#[test]
fn a_scan_takes_views() {
    let numbers = integers(40_003, 100, 1);
    let (input, mut output) = (Buffer::from(&numbers[..]), Buffer::zeroed(40_003));
    let total = omp::scan::inclusive(input.slice(3..), output.slice_mut(1..40_001));
    let sums = numbers[3..].iter().scan(0, |sum, x| (*sum += x, Some(*sum)).1);
    let want = Vec::from_iter([0].into_iter().chain(sums).chain([0, 0]));
    assert!(output.read() == want && total == want[40_000]);
}

#[test]
fn fill_and_copy_from_change_just_their_elements() {
    fn check<T: Value + PartialEq + Debug>(element: impl Fn(u32) -> T) {
        for len in LENGTHS.into_iter().filter(|&len| len < 5000) {
            let source = Vec::from_iter(integers(len + 20, 250, 1).into_iter().map(&element));
            let mut want = vec![element(1); len + 20];
            let (from, mut got) = (Buffer::from(&source[..]), Buffer::from(&want[..]));
            for (at, to) in [(0, 0), (16, 0), (3, 16), (5, 5)] {
                got.slice_mut(to..to + len).copy_from(from.slice(at..at + len));
                want[to..to + len].copy_from_slice(&source[at..at + len]);
                got.slice_mut(at..at + len / 2).fill(element(251));
                want[at..at + len / 2].fill(element(251));
                assert_eq!(got.read(), want, "{len} from {at} to {to}");
            }
            got.copy_from(&source);
            assert_eq!(got.read(), source);
            got.fill(element(7));
            assert!(got.read().iter().all(|x| *x == element(7)));
        }
    }
    check(|x| x as u8);
    check(|x| [x as u8; 3]);
    check(f64::from);
    check(|x| (x as u8, u128::from(x)));
    check(|_| ());
    assert_panics("got 2 elements, but has room for 3", || Buffer::zeroed(3).copy_from(&[1u8, 2]));
}

#[test]
fn a_shared_slice_can_stay_on_the_device() {
    let weights = Vec::from_iter(floats(300, 1).into_iter().map(|x| x as f32));
    let (resident, mut out) = (omp::target_data_ref(&weights), [0.0; 100]);
    double(resident.slice(200..), &mut out);
    assert_eq!(out[1], 2.0 * weights[201]);
    double(&resident, &mut out);
    assert_eq!((out[1], resident.read()), (2.0 * weights[1], &weights[..]));
}

#[test]
fn threads_write_their_own_parts() {
    let (source, mut all) = (Buffer::filled(1001, 1.0), Buffer::zeroed(4004));
    let (low, high) = all.split_at_mut(2002);
    let ((a, b), (c, d), source) = (low.split_at_mut(1001), high.split_at_mut(1001), &source);
    std::thread::scope(|scope| {
        for (number, own) in [a, b, c, d].into_iter().enumerate() {
            scope.spawn(move || {
                for _ in 0..20 {
                    double(source, own);
                    own.write()[1000] += number as f32;
                }
            });
        }
    });
    assert!(
        all.read().chunks(1001).enumerate().all(|(k, part)| part[999..] == [2.0, 2.0 + k as f32])
    );
}
