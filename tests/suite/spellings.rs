//! Other ways to write what the rest of the suite writes in the usual way.

#![allow(clippy::assign_op_pattern)]

use omp::prelude::*;

#[test]
fn an_atomic_update_may_be_spelt_out() {
    #[target]
    fn totals(values: &[u64], bins: &mut [u64]) -> [u64; 3] {
        let (mut sum, mut most, mut left) = (0, 0u64, 1 << 40);
        for &value in values {
            #[atomic]
            sum = sum + value;
            #[atomic]
            most = most.max(value);
            #[atomic]
            left = left - value + 1;
            #[atomic]
            bins[value as usize % 2] = 1 + bins[value as usize % 2];
        }
        [sum, most, left]
    }
    let (mut bins, sum) = ([0; 2], 99_999 * 50_000);
    let want = [sum, 99_999, (1 << 40) - sum + 100_000];
    assert_eq!((totals(&Vec::from_iter(0..100_000), &mut bins), bins), (want, [50_000; 2]));
}

#[test]
fn a_relaxed_array_takes_compound_assignments() {
    #[target(relaxed(a))]
    fn scale(a: &mut [u32], order: &[usize]) {
        for &k in order {
            a[k] *= 3;
            a[k] += 1;
        }
    }
    let mut a = [1, 2, 3];
    scale(&mut a, &[2, 0]);
    assert_eq!(a, [4, 2, 10]);
}

#[test]
fn a_task_may_choose_its_kernel_with_match() {
    #[target(nowait)]
    #[expect(clippy::single_match, reason = "that is the spelling under test")]
    fn step(a: &mut [u32], mode: Option<u32>) {
        for x in a.iter_mut() {
            *x += 1;
        }
        match mode {
            Some(factor) => {
                for x in a.iter_mut() {
                    *x *= factor;
                }
            }
            None => {}
        }
    }
    let mut a = Buffer::filled(3, 1);
    step(&mut a, Some(5));
    step(&mut a, None);
    assert_eq!(a.read(), [11; 3]);
}

#[test]
fn zip_takes_a_local_mutable_slice() {
    #[target]
    fn swap_halves(values: &mut [u32]) {
        let (low, high) = values.split_at_mut(4);
        for (a, b) in low.iter_mut().zip(high) {
            std::mem::swap(a, b);
        }
        for block in values.chunks_mut(4) {
            let (low, high) = block.split_at_mut(2);
            #[parallel]
            for (a, b) in low.iter_mut().zip(high) {
                std::mem::swap(a, b);
            }
        }
    }
    let mut values = [0, 1, 2, 3, 4, 5, 6, 7];
    swap_halves(&mut values);
    assert_eq!(values, [6, 7, 4, 5, 2, 3, 0, 1]);
}

#[test]
fn an_inner_loop_runs_over_a_types_own_iterator() {
    #[derive(Clone, Copy)]
    struct Neighbours {
        slots: [u32; 8],
        used: usize,
    }
    impl std::ops::Deref for Neighbours {
        type Target = [u32];

        fn deref(&self) -> &[u32] {
            &self.slots
        }
    }
    impl Neighbours {
        fn iter(&self) -> std::slice::Iter<'_, u32> {
            self.slots[..self.used].iter()
        }
    }
    #[target]
    fn sums(all: &[Neighbours], out: &mut [u32]) {
        for i in 0..out.len() {
            let mut sum = 0;
            #[parallel(reduction(+: sum))]
            for x in all[i].iter() {
                sum += *x;
            }
            out[i] = sum;
        }
    }
    let mut out = [0];
    sums(&[Neighbours { slots: [1, 2, 3, 4, 5, 6, 7, 8], used: 2 }], &mut out);
    assert_eq!(out, [3]);
}
