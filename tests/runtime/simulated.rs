//! Ordering, pools and faults, on the simulated device, which can be delayed and made to fail.

use std::sync::atomic::Ordering::SeqCst;
use std::task::{Context, Poll, Waker};

use omp::{Buffer, ErrorKind};
use omp_host::simulator::{COPIED, CRASH, DELAY, GATE, MEMORY_BYTES, OBJECTS, REFUSE_LAUNCH};

use crate::child::{SIMULATED, passes};
use crate::kernels::{add, free_bytes, increment, sum};

#[test]
fn the_host_does_not_wait_for_dependencies() {
    passes(&SIMULATED, || {
        let held = GATE.write();
        let (mut a, mut b) = (Buffer::zeroed(10), Buffer::zeroed(10));
        for _ in 0..50 {
            increment(&a, &mut b);
            std::mem::swap(&mut a, &mut b);
        }
        let mut last = increment(&a, &mut b);
        drop(a);
        assert!(
            std::pin::Pin::new(&mut last)
                .poll(&mut Context::from_waker(Waker::noop()))
                .is_pending()
        );
        drop(held);
        assert_eq!(b.read(), [51; 10]);
        assert!(matches!(
            std::pin::Pin::new(&mut last).poll(&mut Context::from_waker(Waker::noop())),
            Poll::Ready(Ok(()))
        ));
    });
}

#[test]
fn awaiting_leaves_the_executor_free() {
    passes(&SIMULATED, || {
        let held = GATE.write();
        let task = increment(&Buffer::zeroed(10), &mut Buffer::zeroed(10));
        // The kernel cannot start until this thread has got past the poll of the task.
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
            let awaiting = tokio::spawn(task);
            tokio::task::yield_now().await;
            assert!(!awaiting.is_finished());
            drop(held);
            awaiting.await.unwrap().unwrap();
        });
    });
}

#[test]
fn pools_stay_bounded_under_late_completion() {
    passes(&SIMULATED, || {
        DELAY.store(100, SeqCst);
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    let (mut a, mut b) = (Buffer::zeroed(10), Buffer::zeroed(10));
                    for _ in 0..600 {
                        increment(&a, &mut b);
                        a = std::mem::replace(&mut b, Buffer::zeroed(10));
                    }
                    assert_eq!(a.read(), [600; 10]);
                    omp::taskwait();
                });
            }
        });
        assert!(OBJECTS.load(SeqCst) < 1000, "{OBJECTS:?}");
    });
}

#[test]
fn memory_comes_back_before_an_allocation_fails() {
    passes(&SIMULATED, || {
        let words = |eighths: usize| MEMORY_BYTES / 64 * eighths;
        increment(&Buffer::zeroed(words(1)), &mut Buffer::zeroed(1)).wait().unwrap();
        let cached = free_bytes();
        omp::release_memory();
        let small_block = free_bytes() - cached - MEMORY_BYTES / 8;
        assert!((8..=1024).contains(&small_block), "{small_block}");

        increment(&Buffer::zeroed(words(1)), &mut Buffer::zeroed(1)).wait().unwrap();
        increment(&Buffer::zeroed(words(5)), &mut Buffer::zeroed(1));
        increment(&Buffer::zeroed(words(7)), &mut Buffer::zeroed(1)).wait().unwrap();

        let error = sum(&Buffer::zeroed(words(9))).unwrap_err();
        let is_sized = matches!(*error.kind(), ErrorKind::OutOfMemory { requested, total: MEMORY_BYTES, .. } if requested == 8 * words(9));
        assert!(is_sized && error.to_string().contains("`values` in `sum`"), "{error}");
        assert_eq!(sum(&[1, 2]).unwrap(), 3);
    });
}

#[test]
fn slices_larger_than_the_device_go_in_chunks() {
    passes(&SIMULATED, || {
        let n = MEMORY_BYTES / 16;
        let (a, mut c) = (Vec::from_iter((0..n).map(|i| i as f64)), vec![0.0; n]);
        add(&a, &a, &mut c, n);
        assert!(c.iter().zip(&a).all(|(c, a)| *c == 2.0 * a));
        assert_eq!(COPIED.load(SeqCst) / n, 24, "`c` is overwritten, so it need not be uploaded");
        let mut to = vec![0; n];
        increment(&vec![1; n], &mut to).wait().unwrap();
        assert!(to.iter().all(|&x| x == 2));
    });
}

#[test]
fn a_refused_launch_is_an_error_and_the_next_works() {
    passes(&SIMULATED, || {
        let (a, mut b) = (Buffer::filled(4, 1), Buffer::zeroed(4));
        REFUSE_LAUNCH.store(701, SeqCst);
        assert!(matches!(
            increment(&a, &mut b).wait().unwrap_err().kind(),
            ErrorKind::Driver { code: 701, .. }
        ));
        assert_eq!(b.read(), [0; 4], "a task that never started poisons nothing");
        assert_eq!(sum(&a).unwrap(), 4);
    });
}

#[test]
fn a_sticky_error_wakes_every_waiter() {
    for policy in ["mandatory", "default"] {
        let stderr = passes(&[SIMULATED[0], ("OMP_TARGET_OFFLOAD", policy)], || {
            let (held, from) = (GATE.write(), Buffer::filled(4, 1));
            let tasks = Vec::from_iter((0..6).map(|_| increment(&from, &mut Buffer::zeroed(4))));
            let waiter = |(k, task): (usize, omp::Task<_>)| {
                let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
                std::thread::spawn(
                    move || if k % 2 == 0 { task.wait() } else { runtime.block_on(task) },
                )
            };
            let waiters = Vec::from_iter(tasks.into_iter().enumerate().map(waiter));
            CRASH.store(700, SeqCst);
            drop(held);
            for waiter in waiters {
                let outcome: Result<(), omp::Error> = waiter.join().unwrap();
                assert!(matches!(
                    outcome.unwrap_err().kind(),
                    ErrorKind::DeviceLost { code: 700, .. }
                ));
            }
            eprintln!("then: {:?}", sum(&from));
        });
        let then = if policy == "default" { "then: Ok(4)" } else { "then: Err(GPU 0 is lost" };
        assert!(stderr.contains(then), "{stderr}");
    }
}

#[test]
fn every_sticky_error_loses_the_gpu_and_names_a_cause() {
    for (code, cause) in
        [("226", "hardware"), ("702", "watchdog"), ("810", "MPS"), ("911", "hardware")]
    {
        let stderr = passes(&[SIMULATED[0], SIMULATED[1], ("CODE", code)], || {
            CRASH.store(std::env::var("CODE").unwrap().parse().unwrap(), SeqCst);
            let error = sum(&[1]).unwrap_err();
            assert!(matches!(error.kind(), ErrorKind::DeviceLost { .. }));
            eprintln!("{error}");
        });
        assert!(stderr.contains(cause), "{stderr}");
    }
}
