//! The transcendental functions that kernels call.
//!
//! The PTX step points each of LLVM's math intrinsics and each C math function at the function
//! exported here under [`MATH`](crate::abi::symbols::MATH) and its C name.
//!
//! They are made for a GPU. A warp runs every branch that any of its lanes takes, so the usual path has
//! none. Those of `f32` use no `f64` on it, which most cards run at a 64th of the rate, and none needs a
//! stack. Each is within 2 ulps of the true value, and the hyperbolic ones within 3.

#[cfg(test)]
mod accuracy;
mod constants;
#[cfg(all(test, target_os = "linux", target_env = "gnu"))]
mod domains;
mod erf;
mod estimates;
mod exp;
mod fits;
mod float;
mod hyperbolic;
mod inverse_hyperbolic;
mod inverse_trig;
mod log;
mod pow;
mod remainder;
mod roots;
mod table;
mod trig;

/// The rare functions, which have no version of their own.
use libm as borrowed;
