//! The exponential function, without branches or tables.
//!
//! With `n` the integer nearest `x / ln 2` and `r = x - n ln 2`, `exp x = 2ⁿ (1 + r + r² E(r))`.
//!
//! `E` is the minimax (Remez) fit to `(exp r - 1 - r) / r²` on `|r| ≤ 1.001 ln 2 / 2` with weight
//! `r² / |exp r - 1|`, its coefficients rounded to nearest. That weight minimises the relative
//! error of `exp r - 1`, which lets `erf` share the polynomial. The weighted error is 2^-54.8 at
//! degree 9 (`f64`) and 2^-25.7 at degree 4 (`f32`).

use super::polynomial::{horner, hornerf};
use core::{f32, f64};

/// Coefficients of `E`, lowest degree first.
pub(super) const E: [f64; 10] = [
    0.5000000000000006,
    0.16666666666666588,
    0.04166666666657611,
    0.008333333333389944,
    0.0013888888931794538,
    0.00019841269718373395,
    2.480150497947159e-05,
    2.7557407836421183e-06,
    2.7626161184931404e-07,
    2.5053785511987455e-08,
];
/// Coefficients of `E` in single precision.
pub(super) const E_F32: [f32; 5] = [0.49999997, 0.16666543, 0.0416672, 0.00836658, 0.0013882512];

/// `ln 2 - LN_2`: what rounding the constant lost.
pub(super) const LN_2_LOW: f64 = 2.3190468138462996e-17;
/// [`LN_2_LOW`] in single precision.
pub(super) const LN_2_LOW_F32: f32 = -1.9046542e-9;

/// The integer nearest `x / ln 2`, as a float and as an integer. The latter is arbitrary for NaN.
#[inline(always)]
pub(super) fn nearest_exponent(x: f64) -> (f64, i32) {
    // Floats near 1.5 × 2^52 are one apart, so adding it rounds to an integer and leaves that
    // integer in the low bits.
    const SHIFT: f64 = (3u64 << 51) as f64;
    let shifted = x.mul_add(f64::consts::LOG2_E, SHIFT);
    (shifted - SHIFT, shifted.to_bits() as i32)
}

/// [`nearest_exponent`] in single precision.
#[inline(always)]
pub(super) fn nearest_exponentf(x: f32) -> (f32, i32) {
    const SHIFT: f32 = (3u32 << 22) as f32;
    let shifted = x.mul_add(f32::consts::LOG2_E, SHIFT);
    (shifted - SHIFT, shifted.to_bits().wrapping_sub(SHIFT.to_bits()) as i32)
}

/// `2ⁿ`, for `n` in `-1022..=1023`.
#[inline(always)]
pub(super) fn power_of_two(n: i32) -> f64 {
    f64::from_bits((n.wrapping_add(1023) as u64) << 52)
}

/// `2ⁿ`, for `n` in `-126..=127`.
#[inline(always)]
pub(super) fn power_of_twof(n: i32) -> f32 {
    f32::from_bits((n.wrapping_add(127) as u32) << 23)
}

/// `eˣ`, within 1 ulp.
#[inline]
pub fn exp(x: f64) -> f64 {
    // Beyond the limit the result is already zero or infinite. NaN passes through.
    const LIMIT: f64 = 768.0;
    let x = if x.abs() > LIMIT { LIMIT.copysign(x) } else { x };
    let (n, exponent) = nearest_exponent(x);
    let r = n.mul_add(-LN_2_LOW, n.mul_add(-f64::consts::LN_2, x));
    let exp_r = horner(r, &E).mul_add(r, 1.0).mul_add(r, 1.0);
    // 2ⁿ may not be representable, but its halves are. Only the second product rounds, which
    // gives overflow and gradual underflow.
    let half = exponent >> 1;
    exp_r * power_of_two(half) * power_of_two(exponent.wrapping_sub(half))
}

/// [`exp`] in single precision, within 1 ulp.
#[inline]
pub fn expf(x: f32) -> f32 {
    const LIMIT: f32 = 128.0;
    let x = if x.abs() > LIMIT { LIMIT.copysign(x) } else { x };
    let (n, exponent) = nearest_exponentf(x);
    let r = n.mul_add(-LN_2_LOW_F32, n.mul_add(-f32::consts::LN_2, x));
    let exp_r = hornerf(r, &E_F32).mul_add(r, 1.0).mul_add(r, 1.0);
    let half = exponent >> 1;
    exp_r * power_of_twof(half) * power_of_twof(exponent.wrapping_sub(half))
}
