//! The hyperbolic functions, from the exponential.

use std::f64::consts::LOG2_E;

use super::estimates;
use super::exp::{exp_over, expm1, fast_exp_over, half_exp_m1};
use super::fits::{SINH_F32, TANH_F32};
use super::float::Float;

/// Beyond this, one over a number no longer counts, and it is cut so that its reciprocal is normal.
const HUGE: f64 = 1e30;

/// The hyperbolic cosine of `x`.
#[inline]
pub fn cosh(x: f64) -> f64 {
    let half = exp_over(x.abs(), 1);
    half.at_most(HUGE).reciprocal().mul_add(0.25, half)
}

/// The same in single precision.
#[inline]
pub fn coshf(x: f32) -> f32 {
    let half = fast_exp_over(x.abs(), 1);
    half.reciprocal().mul_add(0.25, half)
}

/// The hyperbolic sine of `x`. With `h = (eˣ - 1) / 2`, it is `h + h / (2h + 1)`.
#[inline]
pub fn sinh(x: f64) -> f64 {
    let (half, _) = half_exp_m1(x.abs());
    let cut = half.at_most(HUGE);
    if x.abs() < 1e-9 {
        x
    } else {
        cut.mul_add(cut.mul_add(2.0, 1.0).reciprocal(), half).copysign(x)
    }
}

/// `a + a³ P(a²)`.
#[inline(always)]
fn odd(a: f32, coefficients: &[f32]) -> f32 {
    (a * a * (a * a).polynomial(coefficients)).mul_add(a, a)
}

/// The same in single precision.
#[inline]
pub fn sinhf(x: f32) -> f32 {
    let (a, half) = (x.abs(), fast_exp_over(x.abs(), 1));
    let [near, far] = [odd(a, &SINH_F32), half.reciprocal().mul_add(-0.25, half)];
    (if a < 1.0 { near } else { far }).copysign(x)
}

/// The hyperbolic tangent of `x`. With `m = e²ˣ - 1`, it is `m / (m + 2)`.
#[inline]
pub fn tanh(x: f64) -> f64 {
    let m = expm1(2.0 * x.abs().at_most(20.0));
    let reciprocal = (m + 2.0).reciprocal();
    let rough = m * reciprocal;
    rough.mul_add(-m, rough.mul_add(-2.0, m)).mul_add(reciprocal, rough).copysign(x)
}

/// The same in single precision.
#[inline]
pub fn tanhf(x: f32) -> f32 {
    let (a, power) = (x.abs(), estimates::exp2_f32(x.abs() * (2.0 * LOG2_E) as f32));
    let [near, far] = [odd(a, &TANH_F32), (power + 1.0).reciprocal().mul_add(-2.0, 1.0)];
    (if a < 0.6 { near } else { far }).copysign(x)
}
