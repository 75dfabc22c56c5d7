//! The GPU's own operations, for `nohost` variants.
//!
//! Each also has a plain meaning on the host, so code that uses them runs anywhere.

use std::f32::consts::{LN_2, LOG2_E};
use std::sync::LazyLock;
use std::time::Instant;

use crate::machine::intrinsics::{self, ON_GPU};
use crate::sharing::atomic::{Atomic, AtomicNumber};

/// Adds `value` to `cell`, and returns the earlier value. For numbers of 32 and 64 bits this is one
/// instruction.
#[inline(always)]
pub fn atomic_add<T: AtomicNumber>(cell: &Atomic<T>, value: T) -> T {
    cell.fetch_add(value)
}

mod sealed {
    pub trait Float {
        fn rsqrt(self) -> Self;
    }
}

impl sealed::Float for f32 {
    #[inline(always)]
    fn rsqrt(self) -> f32 {
        if ON_GPU { intrinsics::rsqrt_f32(self) } else { 1.0 / self.sqrt() }
    }
}

impl sealed::Float for f64 {
    #[inline(always)]
    fn rsqrt(self) -> f64 {
        if ON_GPU { intrinsics::rsqrt_f64(self) } else { 1.0 / self.sqrt() }
    }
}

/// An approximation of `1 / x.sqrt()`, for `f32` or `f64`. A subnormal `f32` counts as zero.
#[inline(always)]
pub fn rsqrt<T: sealed::Float>(x: T) -> T {
    x.rsqrt()
}

/// A fast approximation of `x.exp2()`.
#[inline(always)]
pub fn exp2(x: f32) -> f32 {
    if ON_GPU { intrinsics::fast_exp2(x) } else { x.exp2() }
}

/// A fast approximation of `x.exp()`, whose error grows with `x`.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    exp2(x * LOG2_E)
}

/// A fast approximation of `x.log2()`.
#[inline(always)]
pub fn log2(x: f32) -> f32 {
    if ON_GPU { intrinsics::fast_log2(x) } else { x.log2() }
}

/// A fast approximation of `x.ln()`.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    log2(x) * LN_2
}

/// A fast approximation of `x.sin()`, good between −π and π.
#[inline(always)]
pub fn sin(x: f32) -> f32 {
    if ON_GPU { intrinsics::fast_sin(x) } else { x.sin() }
}

/// A fast approximation of `x.cos()`, good between −π and π.
#[inline(always)]
pub fn cos(x: f32) -> f32 {
    if ON_GPU { intrinsics::fast_cos(x) } else { x.cos() }
}

/// The multiprocessor's cycle counter. On the host, nanoseconds since the first call.
#[inline(always)]
pub fn clock() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    if ON_GPU { intrinsics::clock() } else { START.elapsed().as_nanos() as u64 }
}

/// The architecture that the kernel was compiled for, such as 90 after `--arch sm_90`; 0 on the
/// host. It is a constant to the optimiser.
#[inline(always)]
pub fn arch() -> u32 {
    if ON_GPU { intrinsics::arch() } else { 0 }
}
