//! What is queued, what becomes a graph, and what moves.

use std::mem::swap;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use omp::prelude::*;
use omp_host::simulator::{COPIED, GATE, LAUNCHED, OBJECTS, REFUSE_LAUNCH};

use crate::child::{SIMULATED, passes, with_device};
use crate::kernels::increment;

#[target]
fn step(from: &[u64], to: &mut [u64], by: u64) {
    for i in 0..to.len() {
        to[i] = from[i].wrapping_add(by);
    }
}

#[target]
fn steps(a: &mut [u64], count: u64) {
    let mut by = 0;
    #[host]
    for number in 0..count {
        by += number % 2;
        for x in a.iter_mut() {
            *x += by;
        }
        if number > count {
            println!("never");
        }
    }
}

fn launched() -> usize {
    LAUNCHED[0].load(SeqCst)
}

/// Blocks until the driver has got so many kernels.
fn await_launches(count: usize) {
    let began = Instant::now();
    while launched() < count {
        assert!(began.elapsed() < Duration::from_secs(60), "only {} of {count}", launched());
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn a_region_waits_only_at_its_end() {
    passes(&SIMULATED, || {
        let (held, mut a) = (GATE.write(), Buffer::zeroed(4));
        std::thread::scope(|scope| {
            let region = scope.spawn(|| steps(&mut a, 300));
            await_launches(300);
            assert!(!region.is_finished());
            drop(held);
        });
        assert_eq!(a.read(), [150 * 150; 4]);
    });
}

#[test]
fn held_launches_start_while_their_thread_does_something_else() {
    passes(&SIMULATED, || {
        let (mut a, mut b) = (Buffer::zeroed(4), Buffer::zeroed(4));
        omp::batch(|| {
            let _held = GATE.write();
            (0..70).for_each(|_| step(&a, &mut b, 1));
            await_launches(70);
        });
        for _ in 0..70 {
            increment(&a, &mut b);
            swap(&mut a, &mut b);
        }
        await_launches(140);
        assert_eq!(a.read(), [70; 4]);
    });
}

#[test]
fn a_repeated_sequence_becomes_a_graph_and_the_cache_is_bounded() {
    passes(&SIMULATED, || {
        let (mut a, mut b) = (Buffer::zeroed(4), Buffer::zeroed(4));
        let mut run = |count| {
            // The streams' threads then leave the cores to this one.
            let held = GATE.write();
            omp::batch(|| {
                for by in 0..count {
                    step(&a, &mut b, by);
                    swap(&mut a, &mut b);
                }
                drop(held);
            });
        };
        run(3000);
        assert!(LAUNCHED[1].load(SeqCst) > 1000, "{LAUNCHED:?}");
        let objects = OBJECTS.load(SeqCst);
        // Each stream has its own graphs, and the last window of each of these has another length.
        (12..110).flat_map(|count| [count; 4]).for_each(&mut run);
        assert!(OBJECTS.load(SeqCst) <= objects + 64 + 8, "{OBJECTS:?} after {objects}");
        let sum = |count: u64| count * (count - 1) / 2;
        assert_eq!(a.read(), [sum(3000) + 4 * (12..110).map(sum).sum::<u64>(); 4]);
    });
}

#[test]
fn a_launch_that_is_refused_late_is_the_batchs_failure() {
    passes(&SIMULATED, || {
        for fatal in [0, 2, 20] {
            let [a, mut b, mut c] = [(); 3].map(|()| Buffer::zeroed(4));
            let outcome = omp::try_batch(|| {
                (0..fatal).for_each(|_| step(&a, &mut b, 1));
                REFUSE_LAUNCH.store(701, SeqCst);
                step(&a, &mut c, 1);
            });
            assert!(outcome.unwrap_err().to_string().contains("error 701") && c.wait().is_err());
        }
    });
}

#[test]
fn views_and_single_elements_move_only_themselves() {
    #[target]
    fn touch(a: &mut [u64], n: usize) -> u64 {
        let mut seen = 0;
        #[host]
        for k in 0..n {
            for x in a.iter_mut() {
                *x += 1;
            }
            a[k * n + k] *= 2;
            seen += a[k * n..][..n].iter().sum::<u64>();
        }
        seen
    }
    passes(&SIMULATED, || {
        let (weights, mut out) = (vec![1; 10_000], Buffer::zeroed(10_000));
        let weights = omp::target_data_ref(&weights);
        for _ in 0..2 {
            step(weights.slice(100..200), out.slice_mut(..100), 1);
        }
        let (low, high) = out.split_at_mut(100);
        high.slice_mut(..100).copy_from(low);
        high.slice_mut(50..).fill(7);
        assert_eq!(high.slice(49..51).read(), [2, 7]);
        // The rest are a few control blocks.
        let (rest, control) = (COPIED.swap(0, SeqCst) - 816, size_of::<omp_device::abi::Control>());
        assert!(rest % control == 0 && rest < 4 * control, "{rest}");
        touch(&mut out, 100);
        assert!((80_000..100_000).contains(&COPIED.load(SeqCst)), "{COPIED:?}");
    });
}

#[test]
fn each_thread_has_its_default_device() {
    passes(&SIMULATED, || {
        omp::set_default_device(1);
        let other = std::thread::spawn(|| omp::default_device().number());
        assert_eq!((omp::default_device().number(), other.join().unwrap()), (1, 0));
        let (mut a, mut b) = (Buffer::zeroed(4), Buffer::zeroed(4));
        omp::batch(|| {
            for number in 0..30 {
                omp::set_default_device(number % 3);
                step(&a, &mut b, 1);
                swap(&mut a, &mut b);
            }
        });
        assert_eq!(a.read(), [30; 4]);
        omp::set_default_device(3);
        let error = increment(&a, &mut b).wait().unwrap_err();
        assert!(error.to_string().contains("`set_default_device` asks for device 3"), "{error}");
    });
}

/// The process's resident memory, in pages.
fn resident_pages() -> usize {
    let figures = std::fs::read_to_string("/proc/self/statm").unwrap();
    figures.split(' ').nth(1).unwrap().parse().unwrap()
}

#[test]
fn a_long_batch_takes_no_more_memory_than_a_short_one() {
    passes(&with_device(), || {
        let count = if crate::child::has_gpu() { 1_000_000 } else { 60_000 };
        let (mut a, mut b) = (Buffer::zeroed(4), Buffer::zeroed(4));
        let (mut pages, mut free) = (Vec::new(), Vec::new());
        omp::batch(|| {
            for number in 1..=count {
                step(&a, &mut b, number);
                swap(&mut a, &mut b);
                if number % (count / 2) == 0 {
                    pages.push(resident_pages());
                    free.push(omp::memory_info().unwrap().0);
                }
            }
        });
        assert_eq!(a.read(), [count * (count + 1) / 2; 4]);
        assert!(pages[1] < pages[0] + 2048 && free[0] <= free[1] + (4 << 20), "{pages:?} {free:?}");
    });
}
