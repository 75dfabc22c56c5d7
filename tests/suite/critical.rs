//! `#[critical]`.

use omp::prelude::*;

use crate::support::{assert_panics, floats, on_gpu};

#[test]
fn a_plain_counter() {
    #[target(num_teams(teams), num_threads(threads))]
    fn count(teams: usize, threads: usize) -> usize {
        let mut count = 0;
        for i in 0..teams * threads {
            for _ in 0..i % 3 {
                #[critical]
                count += 1;
            }
        }
        count
    }
    for (teams, threads) in [(1, 8), (1, 33), (1, 256), (1, 1024), (300, 65)] {
        assert_eq!(count(teams, threads), (0..teams * threads).map(|i| i % 3).sum::<usize>());
    }
}

#[test]
fn names_structs_and_arrays() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Best {
        value: f64,
        index: usize,
    }
    #[target]
    fn run(a: &[f64], best: &mut Best, found: &mut [usize]) -> usize {
        let mut len = 0;
        for (index, &value) in a.iter().enumerate() {
            #[critical(best)]
            if value > best.value || (value == best.value && index < best.index) {
                *best = Best { value, index };
            }
            if value < 1.0 {
                #[critical(list)]
                {
                    found[len] = index;
                    len += 1;
                    found[..len].sort_unstable();
                }
            }
        }
        len
    }
    let (a, mut best, mut found) = (floats(3000, 1), Best { value: 0.0, index: 0 }, [0; 3000]);
    let len = run(&a, &mut best, &mut found);
    let value = a.iter().copied().fold(0.0, f64::max);
    assert_eq!(best, Best { value, index: a.iter().position(|&x| x == value).unwrap() });
    assert_eq!(found[..len], Vec::from_iter((0..3000).filter(|&i| a[i] < 1.0)));
}

#[target(num_teams(1), num_threads(n), schedule(static, 1), reduction(+: count))]
fn divergent(n: usize, split: usize, guard_both: bool) -> (usize, bool, usize, usize) {
    let (mut count, mut initial, mut outer, mut inner) = (0, true, 0, 0);
    for _ in 0..n {
        #[critical]
        {
            initial = omp::is_initial_device();
            outer = omp::level();
        }
        if omp::thread_num() > split {
            let mut l2 = 0;
            #[parallel(schedule(dynamic), lastprivate(l2))]
            for _ in 0..10 {
                l2 = omp::level();
                count += omp::level();
            }
            #[critical]
            inner = l2;
        } else if guard_both {
            #[critical]
            count += omp::level();
        } else {
            count += omp::level();
        }
    }
    (count, initial, outer, inner)
}

#[test]
fn under_divergence() {
    for round in 0..1000 {
        assert_eq!(divergent(10, 5, round % 2 == 0), (86, !on_gpu(), 1, 2));
        assert_eq!(divergent(64, 31, round % 2 == 0), (672, !on_gpu(), 1, 2));
    }
}

#[test]
fn a_panic_inside_ends_the_launch() {
    #[target]
    fn run(n: u32, fatal: u32) -> u32 {
        let mut count = 0;
        for _ in 0..n {
            #[critical]
            {
                assert!(count != fatal, "the fatal entry");
                count += 1;
            }
        }
        count
    }
    assert_panics("the fatal entry", || run(20_000, 77));
    assert_eq!(run(500, 501), 500);
}

/// The lanes that skip the first section may go ahead while the others wait for its lock, so that two
/// groups of one warp are in the inner loop at once.
#[test]
fn lanes_may_reach_an_inner_loop_in_groups() {
    #[target]
    fn count(picks: &[u32], out: &mut [u32], m: u32) -> u64 {
        let mut total = 0;
        #[parallel(num_threads(512))]
        for i in 0..out.len() {
            if picks[i] == 0 {
                #[critical]
                {
                    total += 1;
                }
            }
            let mut sum = 1;
            #[parallel(reduction(+: sum))]
            for j in 0..m {
                #[critical]
                {
                    total += u64::from(j);
                }
                sum += j;
            }
            out[i] = sum;
        }
        total
    }
    for seed in 0..if omp::default_device().to_string().contains("NVIDIA") { 100 } else { 2 } {
        let (picks, mut out) = (crate::support::integers(700, 2, seed), [0; 700]);
        let first = picks.iter().filter(|&&pick| pick == 0).count() as u64;
        assert_eq!((count(&picks, &mut out, 4), out), (first + 700 * 6, [7; 700]), "seed {seed}");
    }
}
