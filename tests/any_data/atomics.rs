//! The standard library's atomics inside a kernel's data.

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI16, AtomicU32, AtomicU64, AtomicUsize};

use omp::prelude::*;

#[derive(Default)]
struct Tally {
    bins: Vec<(u8, AtomicU32)>,
    total: AtomicU64,
    least: Arc<AtomicI16>,
    seen: AtomicBool,
}

impl Tally {
    fn note(&self, value: usize) {
        self.bins[value % self.bins.len()].1.fetch_add(1, Relaxed);
        self.total.fetch_add(value as u64, AcqRel);
        self.least.fetch_min(-(value as i16), SeqCst);
    }

    #[target]
    fn count(&mut self, n: usize) {
        for i in 0..n {
            self.note(i);
            self.bins[i % 2].1.fetch_add(10, Relaxed);
            self.seen.swap(true, Release);
        }
    }
}

#[test]
fn values_come_back_however_they_are_reached() {
    let mut tally =
        Tally { bins: Vec::from_iter((0..4).map(|_| (1, 5.into()))), ..Tally::default() };
    tally.count(1000);
    let bins = Vec::from_iter(tally.bins.iter().map(|bin| bin.1.load(Relaxed)));
    assert_eq!(bins, [5255, 5255, 255, 255]);
    assert_eq!((tally.total.into_inner(), tally.least.load(Relaxed)), (499_500, -999));
    assert!(tally.seen.into_inner());
}

#[target]
fn bump(counters: &[AtomicUsize], n: usize) {
    for i in 0..n {
        counters[i % counters.len()].fetch_add(1, Relaxed);
    }
}

#[test]
fn threads_and_batches_that_share_a_counter_lose_nothing() {
    let counters = [0, 0, 0].map(AtomicUsize::new);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| omp::batch(|| (0..5).for_each(|_| bump(&counters[1..], 100))));
        }
    });
    assert_eq!(counters.map(AtomicUsize::into_inner), [0, 1000, 1000]);
}

#[test]
fn adjacent_loops_keep_their_order() {
    #[target]
    fn run(total: &AtomicU32, a: &mut [u32], b: &mut [u32]) {
        for i in 0..a.len() {
            a[i] = total.fetch_add(1, Relaxed);
        }
        for i in 0..a.len() {
            b[i] = total.load(Acquire);
        }
    }
    let (mut a, mut b) = (vec![0; 500], vec![0; 500]);
    run(&AtomicU32::new(0), &mut a, &mut b);
    a.sort_unstable();
    assert_eq!((a, b), (Vec::from_iter(0..500), vec![500; 500]));
}

#[test]
fn a_lock_of_ones_own_with_fences() {
    #[target(relaxed(counts))]
    fn count(locks: &mut [u32], counts: &mut [u64], n: usize) {
        for i in 0..n {
            let cell = i % locks.len();
            while atomic!(locks[cell]).swap(1) != 0 {}
            std::sync::atomic::fence(Acquire);
            counts[cell] += 1;
            std::sync::atomic::fence(Release);
            atomic!(locks[cell]).store(0);
        }
    }
    let mut counts = [0; 61];
    count(&mut [0; 61], &mut counts, 61 * 200);
    assert_eq!(counts, [200; 61]);
}
