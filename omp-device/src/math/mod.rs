//! The transcendental functions that kernels call.
//!
//! The PTX step points each of LLVM's math intrinsics and each C math function at the function
//! exported here under [`MATH`](crate::abi::symbols::MATH) and its C name.
//!
//! Those that are common in hot loops are branch-free, since a warp runs every branch that any of
//! its lanes takes; the rest are `libm`'s.

#[cfg(test)]
mod accuracy;
#[cfg(all(test, target_os = "linux", target_env = "gnu"))]
mod domains;
#[cfg(any(omp_device, test))]
mod edges;
mod erf;
mod exp;
mod log;
mod polynomial;
#[cfg(any(omp_device, test))]
mod table;

pub use self::erf::{erf, erff};
pub use self::exp::{exp, expf};
pub use self::log::{log, logf};
use crate::machine::intrinsics::{self, ON_GPU};

/// `1 / x`, to about 20 bits.
#[inline(always)]
fn reciprocal_estimate(x: f64) -> f64 {
    if ON_GPU {
        return intrinsics::reciprocal_estimate(x);
    }
    let high_word = |x: f64| f64::from_bits(x.to_bits() & !0xffff_ffff);
    high_word(1.0 / high_word(x))
}
