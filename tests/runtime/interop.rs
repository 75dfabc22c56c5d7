//! Other CUDA code, in order with regions.

use std::ffi::c_void;

use omp::Buffer;

use crate::child::{on_gpu, passes};
use crate::kernels::{add, increment};

#[test]
fn on_the_host_it_says_why_not() {
    passes(&[("OMP_TARGET_OFFLOAD", "disabled")], || {
        let panic = std::panic::catch_unwind(|| omp::interop(|_| ())).unwrap_err();
        assert!(panic.downcast_ref::<String>().unwrap().contains("needs a GPU"));
    });
}

#[test]
fn a_producers_failure_passes_through() {
    passes(&crate::child::with_device(), || {
        let (mut a, mut b) = (Buffer::zeroed(2), Buffer::<u64>::zeroed(2));
        let held = omp_host::simulator::GATE.write();
        let task = increment(&Buffer::zeroed(1), &mut a);
        let lend = std::panic::AssertUnwindSafe(|| {
            omp::interop(|cuda| (cuda.device_ptr(&a), cuda.device_ptr_mut(&mut b)))
        });
        // If the failure is already known, the loan itself raises it.
        let lent = std::panic::catch_unwind(lend).is_ok();
        drop(held);
        assert!(task.wait().is_err() && b.wait().is_err() == lent);
    });
}

#[test]
#[ignore = "needs a GPU and cuBLAS"]
fn cublas_between_two_regions() {
    type Handle = *mut c_void;
    on_gpu(&[], || {
        // SAFETY: these are cuBLAS's signatures, and both arrays have `n` elements.
        unsafe {
            let names = ["libcublas.so", "libcublas.so.13", "libcublas.so.12"];
            let cublas = names.into_iter().find_map(|name| libloading::Library::new(name).ok());
            let cublas = cublas.expect("this test needs cuBLAS");
            let create =
                cublas.get::<unsafe extern "C" fn(*mut Handle) -> i32>(b"cublasCreate_v2").unwrap();
            let set_stream = cublas
                .get::<unsafe extern "C" fn(Handle, *mut c_void) -> i32>(b"cublasSetStream_v2")
                .unwrap();
            let axpy = cublas.get::<unsafe extern "C" fn(Handle, i32, &f64, *const f64, i32, *mut f64, i32) -> i32>(b"cublasDaxpy_v2").unwrap();

            let n = 1 << 24;
            let (mut x, mut y) = (Buffer::zeroed(n), Buffer::filled(n, 1.0));
            add(&y, &y, &mut x, n);
            let statuses = omp::interop(|cuda| {
                let mut handle = std::ptr::null_mut();
                [
                    create(&raw mut handle),
                    set_stream(handle, cuda.stream()),
                    axpy(
                        handle,
                        n as i32,
                        &10.0,
                        cuda.device_ptr(&x),
                        1,
                        cuda.device_ptr_mut(&mut y),
                        1,
                    ),
                ]
            });
            add(&y, &y, &mut x, n);
            assert!(statuses == [0; 3] && x.read().iter().all(|&x| x == 42.0));
            eprintln!("cuBLAS ran");
            std::mem::forget(cublas);
        }
    });
}

#[cfg(omp_cuda)]
#[test]
#[ignore = "needs a GPU"]
fn a_ptx_kernel_through_cust() {
    const TRIPLE: &str = "
        .version 7.8
        .target sm_75
        .address_size 64
        .visible .entry triple(.param .u64 values) {
            .reg .u64 %at, %value;
            .reg .u32 %thread;
            ld.param.u64 %at, [values];
            mov.u32 %thread, %tid.x;
            mad.wide.u32 %at, %thread, 8, %at;
            ld.u64 %value, [%at];
            mul.lo.u64 %value, %value, 3;
            st.u64 [%at], %value;
            ret;
        }";
    on_gpu(&[], || {
        let (mut a, mut b) = (Buffer::from_iter(0..64), Buffer::zeroed(64));
        increment(&a, &mut b);
        let module = omp::interop(|cuda| {
            let module = cust::module::Module::from_ptx(TRIPLE, &[]).unwrap();
            let (triple, mut values) =
                (module.get_function("triple").unwrap().to_raw(), cuda.device_ptr_mut(&mut b));
            let (mut parameter, stream) = ((&raw mut values).cast(), cuda.stream().cast());
            // SAFETY: the kernel takes the address of one element for each thread.
            let status = unsafe {
                cust::sys::cuLaunchKernel(
                    triple,
                    1,
                    1,
                    1,
                    64,
                    1,
                    1,
                    0,
                    stream,
                    &raw mut parameter,
                    std::ptr::null_mut(),
                )
            };
            assert_eq!(status, cust::sys::CUresult::CUDA_SUCCESS);
            module
        });
        increment(&b, &mut a);
        assert_eq!(a.into_vec(), Vec::from_iter((0..64).map(|x| 3 * (x + 1) + 1)));
        drop(module);
    });
}
