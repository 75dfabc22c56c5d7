//! `nowait`.

use omp::prelude::*;
use omp::{ErrorKind, Task};
use rand::Rng;

use crate::support::{assert_panics, rng};

#[target(nowait)]
fn add(a: &[u64], b: &[u64], c: &mut [u64]) {
    for i in 0..c.len() {
        c[i] = a[i].wrapping_add(b[i]);
    }
}

/// Takes `steps` steps of arithmetic to add one to each element.
#[target(nowait, reduction(+: sum), lastprivate(last))]
fn slowly_increment(a: &mut [u64], steps: u32) -> (u64, u64) {
    let (mut sum, mut last) = (0, 0);
    for x in a {
        // A step of xorshift never gives 0, but the optimiser cannot know that.
        let noise = (0..steps).fold(*x | 1, |y, _| y ^ y << 13 ^ (y ^ y << 13) >> 7);
        *x = x.wrapping_add(u64::from(noise != 0));
        sum += *x & 0xffff;
        last = *x;
    }
    (sum, last)
}

#[target(nowait, fallible)]
fn copy_checked(from: &[u64], to: &mut [u64], limit: u64) {
    for (to, &from) in to.iter_mut().zip(from) {
        assert!(from < limit, "past the limit");
        *to = from;
    }
}

#[test]
fn eight_regions_have_their_own_results() {
    let mut buffers = Vec::from_iter((0..8).map(|k| Buffer::filled(128, k)));
    let tasks: Vec<Task<_>> = buffers.iter_mut().map(|a| slowly_increment(a, 5000)).collect();
    let results = std::thread::spawn(|| Vec::from_iter(tasks.into_iter().map(Task::wait)));
    assert_eq!(results.join().unwrap(), Vec::from_iter((1..=8).map(|k| (128 * k, k))));
}

#[test]
fn sixteen_threads_share_a_buffer() {
    let shared = Buffer::from_iter(0..64);
    std::thread::scope(|scope| {
        for thread in 0..16 {
            let shared = &shared;
            scope.spawn(move || {
                let (mut a, mut b) = (Buffer::filled(64, thread), Buffer::zeroed(64));
                for round in 1..=1000 {
                    add(&a, shared, &mut b);
                    assert_eq!(slowly_increment(&mut b, 1).wait().1, thread + 64 * round);
                    std::mem::swap(&mut a, &mut b);
                }
            });
        }
    });
}

#[test]
fn buffers_order_their_regions() {
    let (mut a, mut b) = (Buffer::filled(100, 1), Buffer::filled(100, 10));
    let (mut c, mut d) = (Buffer::zeroed(100), Buffer::zeroed(100));
    slowly_increment(&mut a, 20_000);
    add(&a, &b, &mut c);
    add(&c, &b, &mut d);
    add(&a, &a, &mut b);
    add(&b, &b, &mut c);
    drop(a);
    assert_eq!([b.read(), c.read(), d.read()], [[4; 100], [8; 100], [22; 100]]);
    omp::taskwait();
}

#[test]
fn slices_get_their_results_from_wait_and_drop() {
    let (a, mut b, mut c) = (vec![1; 50], [0; 50], vec![0; 50]);
    add(&a, &a, &mut b).wait();
    drop(add(&a, &b, &mut c));
    assert_eq!((b, &c), ([2; 50], &vec![3; 50]));
    std::mem::forget(add(&a, &a, &mut c));
    c.fill(9);
    add(&a, &c, &mut b).wait();
    assert_eq!((b, c), ([10; 50], vec![9; 50]));
}

#[test]
fn several_kernels_and_an_early_return() {
    #[target(nowait)]
    fn normalise(a: &mut [i64], passes: usize) -> i64 {
        if a.is_empty() {
            return -1;
        }
        let (mut least, mut sum) = (i64::MAX, 0);
        #[parallel(reduction(min: least))]
        for &x in a.iter() {
            least = least.min(x);
        }
        #[host]
        for _ in 0..passes {
            for x in a.iter_mut() {
                *x -= least;
            }
        }
        #[parallel(reduction(+: sum))]
        for &x in a.iter() {
            sum += x;
        }
        sum
    }
    let mut a = [3, 5, 10];
    assert_eq!((normalise(&mut a, 2).wait(), a), (0, [-3, -1, 4]));
    assert_eq!(normalise(&mut [], 2).wait(), -1);
}

#[test]
fn a_task_can_be_awaited_and_spawned() {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let (mut a, mut slice) = (Buffer::filled(32, 1), [5; 32]);
    runtime.block_on(async {
        let spawned = tokio::spawn(slowly_increment(&mut a, 50_000));
        assert_eq!(slowly_increment(&mut slice, 10).await, (192, 6));
        assert_eq!(spawned.await.unwrap(), (64, 2));
    });
    assert_eq!(slice, [6; 32]);
}

#[test]
fn a_failure_poisons_what_it_wrote_and_what_follows() {
    let (a, mut b, mut c) = (Buffer::from_iter(0..100), Buffer::zeroed(100), Buffer::zeroed(100));
    let (first, second) = (copy_checked(&a, &mut b, 50), copy_checked(&b, &mut c, 1000));
    let error = second.wait().unwrap_err();
    assert!(
        *error.kind() == ErrorKind::Poisoned && error.to_string().contains("past the limit"),
        "{error}"
    );
    assert!(matches!(first.wait().unwrap_err().kind(), ErrorKind::Panic { .. }));
    assert_panics("poisoned", || b.read().len());
    assert_panics("poisoned", || c.read().len());
    assert_eq!(a.read()[99], 99);
}

#[test]
fn taskwait_raises_a_dropped_tasks_failure_once() {
    add(&[1], &[], &mut Buffer::zeroed(1));
    assert_panics("the len is 0 but the index is 0", omp::taskwait);
    omp::taskwait();
}

#[test]
fn random_graphs_match_a_serial_model() {
    for seed in 0..20 {
        let mut rng = rng(seed);
        let mut model = vec![vec![seed; 40]; 6];
        let mut buffers = Vec::from_iter(model.iter().cloned().map(Buffer::from));
        let mut tasks = Vec::new();
        for _ in 0..150 {
            let (i, at) = (rng.random_range(0..6), rng.random_range(0..40));
            let (j, k) = ((i + rng.random_range(1..3)) % 6, (i + rng.random_range(3..6)) % 6);
            match rng.random_range(0..10) {
                0..4 => {
                    let [a, b, c] = buffers.get_disjoint_mut([i, j, k]).unwrap();
                    add(a, b, c);
                    model[k] =
                        model[i].iter().zip(&model[j]).map(|(a, b)| a.wrapping_add(*b)).collect();
                }
                4..6 => {
                    model[i].iter_mut().for_each(|x| *x = x.wrapping_add(1));
                    tasks.push((
                        slowly_increment(&mut buffers[i], rng.random_range(0..2000)),
                        model[i][39],
                    ));
                }
                6 => assert_eq!(buffers[i].read_range(at..), &model[i][at..], "seed {seed}"),
                7 => {
                    buffers[i].write_range(..at).fill(7);
                    model[i][..at].fill(7);
                }
                8 => (buffers[i], model[i]) = (Buffer::filled(40, at as u64), vec![at as u64; 40]),
                _ => tasks.truncate(at),
            }
        }
        tasks.into_iter().for_each(|(task, last)| assert_eq!(task.wait().1, last, "seed {seed}"));
        assert_eq!(Vec::from_iter(buffers.into_iter().map(Buffer::into_vec)), model, "seed {seed}");
        omp::taskwait();
    }
}
