//! Regions beside what else a program does: panic hooks, thread-locals, `fork` and other CUDA code.

use omp::ErrorKind;
use omp::prelude::*;

use crate::child::{on_gpu, passes, with_device};
use crate::kernels::sum;

#[target(fallible)]
fn mark(a: &mut [u8], stride: usize) {
    for i in 0..4 {
        a[i * stride] = 1;
    }
}

fn on_both_sides(body: fn()) {
    for side in [with_device(), vec![("OMP_TARGET_OFFLOAD", "disabled")]] {
        passes(&side, body);
    }
}

#[test]
fn fallible_does_not_need_the_panic_hook() {
    on_both_sides(|| {
        for _ in 0..2 {
            let errors = [0, 2].map(|stride| mark(&mut [0; 4], stride).unwrap_err().to_string());
            assert!(errors[0].contains("strides overlap") && errors[1].contains("out of bounds"));
            std::panic::set_hook(Box::new(|info| eprintln!("{info}")));
        }
    });
}

#[test]
fn fallible_works_in_a_thread_locals_destructor() {
    struct Flush;
    impl Drop for Flush {
        fn drop(&mut self) {
            assert_eq!([0, 1].map(|stride| mark(&mut [0; 4], stride).is_ok()), [false, true]);
        }
    }
    thread_local!(static FLUSH: Flush = const { Flush });
    on_both_sides(|| {
        let worker = std::thread::spawn(|| FLUSH.with(|_| mark(&mut [0; 4], 0).unwrap_err()));
        worker.join().unwrap();
    });
}

/// Runs `body` in a forked child, and says whether it returned true within ten seconds.
fn in_fork(body: impl FnOnce() -> bool) -> bool {
    // SAFETY: the child ends with `_exit`, and the parent waits for it.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(10);
            libc::_exit((!body()).into());
        }
        let mut status = 0;
        libc::waitpid(child, &raw mut status, 0) == child && status == 0
    }
}

#[test]
fn a_forked_child_gets_its_own_threads() {
    passes(&[("OMP_TARGET_OFFLOAD", "disabled")], || {
        let adds_up = || sum(&vec![1; 1 << 22]).unwrap() == 1 << 22;
        assert!(adds_up() && in_fork(adds_up));
    });
}

#[test]
fn a_forked_child_is_told_that_it_has_no_gpu() {
    passes(&[&with_device()[..], &[("OMP_TARGET_OFFLOAD", "mandatory")]].concat(), || {
        assert_eq!(sum(&[1, 2]).unwrap(), 3);
        assert!(in_fork(|| sum(&[1, 2]).is_err_and(|error| error.to_string().contains("`fork`"))));
        assert_eq!(sum(&[1, 2]).unwrap(), 3);
    });
}

#[test]
#[ignore = "needs a GPU"]
fn a_reset_of_the_context_is_an_error() {
    on_gpu(&[("OMP_TARGET_OFFLOAD", "mandatory")], || {
        let values = Buffer::filled(100, 1);
        assert_eq!(sum(&values).unwrap(), 100);
        // SAFETY: these are the driver's signatures.
        unsafe {
            let driver = libloading::Library::new("libcuda.so.1").unwrap();
            let reset = driver.get::<extern "C" fn(i32) -> u32>(b"cuDevicePrimaryCtxReset_v2");
            let retain =
                driver.get::<extern "C" fn(&mut usize, i32) -> u32>(b"cuDevicePrimaryCtxRetain");
            assert_eq!([reset.unwrap()(0), retain.unwrap()(&mut 0, 0)], [0; 2]);
        }
        let error = sum(&values).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::DeviceLost { .. }), "{error}");
        assert!(error.to_string().contains("has reset its context"), "{error}");
    });
}
