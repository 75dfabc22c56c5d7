//! The cube root, and the length of a vector.

use super::estimates;
use super::float::Float;
use super::log::is_ordinary;

/// About `1 / cbrt a`, for a normal `a`.
#[inline(always)]
fn estimate(a: f32) -> f32 {
    estimates::exp2_f32(estimates::log2_f32(a) * (-1.0 / 3.0))
}

/// The cube root of `a`, by one Newton step from its `reciprocal`, which has half of the bits.
#[inline(always)]
fn refined<F: Float>(a: F, reciprocal: F) -> F {
    let square = reciprocal * reciprocal;
    let root = a * square;
    (root * root).fma(-root, a).fma(square * F::of(1.0 / 3.0), root)
}

/// The cube root of `x`.
#[inline]
pub fn cbrt(x: f64) -> f64 {
    // With a multiple of 3 taken from the exponent, the number fits in an `f32`.
    let is_subnormal = x.abs().high() < 1 << 20;
    let a = if is_subnormal { x.abs() * f64::power_of_two(54) } else { x.abs() };
    let thirds = (((a.high() as u32 >> 20) / 3) as i32).wrapping_sub(341);
    let m = a.with_high(a.high().wrapping_sub(thirds.wrapping_mul(3 << 20)));
    let rough = f64::from(estimate(m as f32));
    let root =
        refined(m, (rough * rough).mul_add(-rough * m, 1.0).mul_add(rough * (1.0 / 3.0), rough));
    let exponent = thirds.wrapping_sub(if is_subnormal { 18 } else { 0 });
    let root = root.with_high(root.high().wrapping_add(exponent.wrapping_shl(20)));
    if is_ordinary(x.abs()) { root.copysign(x) } else { x }
}

/// The same in single precision.
#[inline]
pub fn cbrtf(x: f32) -> f32 {
    // The Newton step's residue must not be subnormal.
    let is_tiny = x.abs() < f32::power_of_two(-90);
    let a = if is_tiny { x.abs() * f32::power_of_two(60) } else { x.abs() };
    let root = refined(a, estimate(a));
    let root = if is_tiny { root * f32::power_of_two(-20) } else { root };
    // Only zeros and infinities are their own doubles.
    if x + x == x { x } else { root.copysign(x) }
}

/// The length of `(x, y)`, where it may overflow or is no number. It rounds as the host's does.
#[cold]
#[inline(never)]
fn hypot_far<F: Float>(x: F, y: F) -> F {
    F::of(libm::hypot(x.widened(), y.widened()))
}

/// The length of `(x, y)`.
#[inline]
pub fn hypot<F: Float>(x: F, y: F) -> F {
    let field = (x.abs().high().max(y.abs().high()) >> F::HIGH_FRACTION).max(1);
    if field >= 2 * F::BIAS {
        return hypot_far(x, y);
    }
    // Both are scaled so that the larger is near 1.
    let [down, up] =
        [F::BIAS.wrapping_sub(field), field.wrapping_sub(F::BIAS)].map(F::power_of_two);
    let (a, b) = (x * down, y * down);
    a.fma(a, b * b).root() * up
}
