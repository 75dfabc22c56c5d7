//! `omp::rng()` in loops and chains.

use omp::prelude::*;
use rand::Rng;

fn roll() -> u64 {
    omp::rng().random()
}

/// Numbers from a loop, from a loop inside one, and from a chain.
#[target(if(offloads))]
fn rolls(offloads: bool) -> Vec<u64> {
    let mut all = vec![0; 300];
    for x in all.iter_mut() {
        *x = roll() ^ roll() ^ roll();
    }
    #[teams]
    for i in 0..5 {
        let mut sum = roll();
        #[parallel(reduction(^: sum))]
        for _ in 0..40 {
            sum ^= roll();
        }
        all[i] = sum ^ roll();
    }
    #[parallel]
    all.extend(
        (0..9).into_par_iter().flat_map_iter(|_| (0..20).map(|_| roll())).collect::<Vec<_>>(),
    );
    all.push(roll());
    all
}

#[test]
fn a_seed_gives_the_same_numbers_on_both_back_ends() {
    let seeded = |seed, offloads| (omp::seed(seed), rolls(offloads)).1;
    let mut all = seeded(1, true);
    assert_eq!(all, seeded(1, false));
    all.extend([rolls(true), seeded(2, true)].concat());
    let count = all.len();
    all.sort_unstable();
    all.dedup();
    assert_eq!(all.len(), count, "streams overlap");
}

#[test]
fn without_a_seed_each_call_differs() {
    let [a, b] = [(); 2].map(|()| rolls(true));
    assert!(a.iter().zip(&b).all(|(a, b)| a != b));
    let ones = a.iter().map(|x| x.count_ones()).sum::<u32>() as usize;
    assert!(ones.abs_diff(32 * a.len()) < a.len(), "{ones} bits are set");
}
