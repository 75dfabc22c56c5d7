//! What only a real GPU can show. Those that watch its memory need it to themselves, so they run
//! only with `--include-ignored --test-threads=1`.

use omp::ErrorKind;
use omp::prelude::*;

use crate::child::on_gpu;
use crate::kernels::{add, free_bytes, increment, sum};

fn resident_bytes() -> usize {
    let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
    pages.split(' ').nth(1).unwrap().parse::<usize>().unwrap() * 4096
}

#[test]
#[ignore = "needs a GPU to itself"]
fn vector_add_a_hundred_times_keeps_memory_flat() {
    on_gpu(&[], || {
        let n = 1 << 27;
        let (mut a, b, mut c) =
            (vec![1.0; n], Vec::from_iter((0..n).map(|i| i as f64)), vec![0.0; n]);
        let mut free = Vec::new();
        for call in 0..100 {
            a[call * 999_983] = -1.0;
            add(&a, &b, &mut c, n);
            assert_eq!(c[call * 999_983], b[call * 999_983] - 1.0);
            free.push(free_bytes());
        }
        assert!((0..n).all(|i| c[i] == a[i] + b[i]));
        assert!(free[9].abs_diff(free[99]) <= 32 << 20, "{free:?}");
    });
}

#[test]
#[ignore = "needs a GPU to itself"]
fn a_million_regions_from_sixteen_threads() {
    on_gpu(&[], || {
        let soak = |regions: u64| {
            std::thread::scope(|scope| {
                for _ in 0..16 {
                    scope.spawn(|| {
                        let mut a = Buffer::zeroed(100);
                        for step in 1..=regions / 16 {
                            let mut next = Buffer::zeroed(100);
                            increment(&a, &mut next);
                            a = next;
                            if step % 50 == 0 {
                                assert_eq!(sum(&a).unwrap(), 100 * step);
                            }
                        }
                        omp::taskwait();
                    });
                }
            });
            [free_bytes(), resident_bytes()]
        };
        let rounds = [(); 12].map(|()| soak(128_000));
        eprintln!("free and resident KiB: {:?}", rounds.map(|round| round.map(|it| it >> 10)));
        let ([free_before, resident_before], [free, resident]) = (rounds[3], rounds[11]);
        assert!(free_before.abs_diff(free) <= 8 << 20);
        // A leak grows in every round. The 64 MiB of pinned chunks come 4 MiB at a time, whenever
        // more threads than ever before transfer at once.
        let mut growth =
            Vec::from_iter(rounds.windows(2).map(|it| it[1][1].saturating_sub(it[0][1])));
        growth.sort();
        assert!(growth[growth.len() / 2] <= 64 << 10 && resident <= resident_before + (64 << 20));
    });
}

#[test]
#[ignore = "needs a GPU to itself"]
fn a_full_device_refuses_buffers_and_streams_slices() {
    on_gpu(&[], || {
        let ballast = Buffer::<u8>::zeroed(free_bytes() - (400 << 20));
        ballast.prefetch();
        let error = sum(&Buffer::zeroed(1 << 27)).unwrap_err();
        assert!(
            matches!(error.kind(), ErrorKind::OutOfMemory { requested: 1_073_741_824, .. }),
            "{error}"
        );
        let mut to = vec![0; 1 << 27];
        increment(&vec![1; 1 << 27], &mut to).wait().unwrap();
        assert_eq!(sum(&to).unwrap(), 1 << 28);
    });
}

#[test]
#[ignore = "needs a GPU"]
fn an_illegal_address_loses_the_gpu_and_says_so() {
    #[target(nowait, fallible)]
    fn wild(address: usize) {
        for _ in 0..1 {
            // SAFETY: none; this is the fault under test, in a process of its own.
            unsafe { (address as *mut u32).write_volatile(1) };
        }
    }
    on_gpu(&[("OMP_TARGET_OFFLOAD", "default")], || {
        assert!(matches!(
            wild(256).wait().unwrap_err().kind(),
            ErrorKind::DeviceLost { code: 700, .. }
        ));
        assert_eq!(sum(&[1, 2]).unwrap(), 3);
        assert!(omp::default_device().to_string().contains("GPU 0 is lost"));
    });
}

#[test]
#[ignore = "needs a GPU to itself"]
fn release_memory_returns_the_stack() {
    fn collatz(n: u64) -> u64 {
        match n {
            1 => 0,
            _ if n.is_multiple_of(2) => collatz(n / 2) ^ n,
            _ => collatz(3 * n + 1).rotate_left(1),
        }
    }
    #[target]
    fn deep(values: &mut [u64]) {
        for value in values {
            *value = collatz(*value);
        }
    }
    on_gpu(&[("OMP_STACKSIZE", "512M")], || {
        let (before, mut values) = (free_bytes(), [27]);
        for _ in 0..2 {
            values[0] = 27;
            deep(&mut values);
            assert_eq!(values, [collatz(27)]);
            assert!(before - free_bytes() > 1 << 30);
            omp::release_memory();
            assert!(before - free_bytes() < 64 << 20);
        }
    });
}

/// Checks how much of the device's memory is still in use after `work`.
fn reserves_at_most(most_mib: usize, work: impl FnOnce()) {
    omp::release_memory();
    let before = free_bytes();
    work();
    let reserved = (before - free_bytes()) >> 20;
    println!("{reserved} MiB of {most_mib}");
    assert!(reserved <= most_mib, "{reserved} MiB are reserved");
}

#[test]
#[ignore = "needs a GPU to itself"]
fn a_sort_in_a_kernel_reserves_little() {
    #[target]
    fn sort_each(rows: &mut [[u32; 300]]) {
        for row in rows {
            row.sort_unstable();
        }
    }
    on_gpu(&[], || {
        let mut rows = [std::array::from_fn(|at| at as u32 * 7919 % 307)];
        reserves_at_most(599, || sort_each(&mut rows));
        assert!(rows[0].is_sorted());
    });
}

#[test]
#[ignore = "needs a GPU to itself"]
fn a_long_loop_reserves_the_variables_of_one_iteration() {
    fn median(word: u32) -> u32 {
        let mut all: [u32; 300] = std::array::from_fn(|at| word.rotate_left(at as u32) % 307);
        all.sort_unstable();
        all[150]
    }
    #[target]
    fn medians(words: &mut [u32]) {
        for word in words {
            *word = median(*word);
        }
    }
    on_gpu(&[], || {
        let mut words = Vec::from_iter(0..1 << 20);
        reserves_at_most(999, || medians(&mut words));
        assert!((0..1 << 20).step_by(999).all(|at| words[at as usize] == median(at)));
    });
}

#[test]
#[ignore = "needs a GPU to itself"]
fn formatting_recursion_and_pointer_calls_reserve_what_they_need() {
    #[target]
    fn each(words: &mut [u32], work: impl Fn(u32) -> u32 + Copy + Send + Sync) {
        for word in words {
            *word = work(*word);
        }
    }
    fn walk<const STEP: u32>(word: u32) -> u32 {
        let kept = std::hint::black_box([word; 8]);
        let below = if word > 30 { walk::<STEP>(word - STEP) } else { 0 };
        std::hint::black_box(kept)[STEP as usize] ^ below.rotate_left(1)
    }
    fn reserves(most_mib: usize, work: impl Fn(u32) -> u32 + Copy + Send + Sync) {
        let mut words = [77];
        reserves_at_most(most_mib, || each(&mut words, work));
        assert_eq!(words, [work(77)]);
    }
    on_gpu(&[("OMP_HEAPSIZE", "16M")], || {
        reserves(300, |word| {
            let steps: [&dyn Fn(u32) -> u32; 2] = [&|it| it + word, &|it| it * word];
            std::hint::black_box(steps)[word as usize % 2](3)
        });
        reserves(600, |word| {
            let divisors = Vec::from_iter((1..=word).filter(|it| word % it == 0));
            assert!(divisors.len() > 2, "{word} is a prime");
            divisors[1]
        });
        reserves(850, |word| format!("{word}!").len() as u32);
        reserves(1100, |word| {
            let mut all = Vec::from_iter((0..word).map(|it| it * 7919 % 307));
            all.sort();
            all[5]
        });
        reserves(1500, |word| {
            let mut digits = word.to_string().into_bytes().repeat(word as usize);
            digits.sort_unstable();
            format!("{}!", digits[5]).len() as u32
        });
        reserves(1750, |word| format!("{}", word as f32 / 3.0).len() as u32);
        reserves(1600, |word| format!("{:#?}", vec![(Some(word), vec!["a"])]).len() as u32);
        reserves(1000, |word| {
            walk::<1>(word) ^ walk::<2>(word) ^ walk::<3>(word) ^ walk::<4>(word)
        });
    });
}
