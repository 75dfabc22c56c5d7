//! The natural logarithm, without branches, tables or division.
//!
//! With `x = 2ⁿ (1 + f)` and `1 + f` in `[√½, √2)`, `log x = n ln 2 + log(1 + f)`.
//!
//! In `f64`, `log(1 + f) = 2 atanh(u / 2) = u + u³ L(u²)` with `u = f / (1 + f / 2)`. `L(v)` is the
//! degree 6 minimax (Remez) fit to `(2 atanh(√v / 2) / √v - 1) / v` on `[0, 0.1178]` with weight
//! `v`. Its coefficients are rounded from the lowest degree up, each rounding error being absorbed
//! into the higher ones by weighted least squares. The weighted error is 2^-59.4.
//!
//! In `f32`, `log(1 + f) = f + f² L(f)`. `L` is the degree 8 minimax fit to
//! `(log(1 + f) - f) / f²` on `[√½ - 1, √2 - 1]` with weight `f² / |log(1 + f)|`, its coefficients
//! rounded to nearest. The weighted error is 2^-27.5.

use super::exp::{LN_2_LOW, power_of_two, power_of_twof};
use super::polynomial::{horner, hornerf};
use super::reciprocal_estimate;
use core::{f32, f64};

/// Coefficients of `L`, lowest degree first.
const L: [f64; 7] = [
    0.08333333333333419,
    0.012499999999815763,
    0.0022321428705683465,
    0.0004340273141597358,
    8.878695723336863e-05,
    1.8693769049144485e-05,
    4.515717043418972e-06,
];
/// Coefficients of the single-precision `L`.
const L_F32: [f32; 9] = [
    -0.49999988,
    0.33333325,
    -0.25001583,
    0.20001975,
    -0.16609083,
    0.14181821,
    -0.13242981,
    0.12904453,
    -0.07621819,
];

/// The natural logarithm of `x`, within 1 ulp.
#[inline]
pub fn log(x: f64) -> f64 {
    // Subnormals are scaled into the normal range. Tests and arithmetic on the high word keep
    // work off the GPU's double-precision units.
    let subnormal = high_word(x) < high_word(f64::MIN_POSITIVE);
    let scale = if subnormal { 54 } else { 0 };
    let normal = x * power_of_two(scale);
    let exponent = high_word(normal).wrapping_sub(high_word(f64::consts::FRAC_1_SQRT_2)) >> 20;
    let f = f64::from_bits(normal.to_bits().wrapping_sub((exponent as u64) << 52)) - 1.0;
    let n = f64::from(exponent.wrapping_sub(scale));

    // One third-order Newton step takes the reciprocal from about 20 bits to full precision.
    let half_f = 0.5 * f;
    let divisor = 1.0 + half_f;
    let estimate = reciprocal_estimate(divisor);
    let error = estimate.mul_add(-divisor, 1.0);
    let reciprocal = estimate.mul_add(error.mul_add(error, error), estimate);
    let u = f * reciprocal;
    // `f - u` is exact, so the remainder recovers what rounding the divisor and `u` lost.
    let remainder = u.mul_add(-half_f, f - u);

    // `n ln 2 + u` is split into `head` and its rounding error, which joins the small terms.
    let head = n.mul_add(f64::consts::LN_2, u);
    let tail = n.mul_add(f64::consts::LN_2, -head) + u;
    let tail = remainder.mul_add(reciprocal, n.mul_add(LN_2_LOW, tail));
    let v = u * u;
    let result = head + (u * v).mul_add(horner(v, &L), tail);

    let bits = x.to_bits();
    let positive_finite = bits.wrapping_sub(1) < f64::MAX.to_bits();
    let special = if bits == f64::INFINITY.to_bits() { f64::INFINITY } else { f64::NAN };
    let special = if bits << 1 == 0 { f64::NEG_INFINITY } else { special };
    if positive_finite { result } else { special }
}

/// [`log`] in single precision, within 1 ulp.
#[inline]
pub fn logf(x: f32) -> f32 {
    let scale = if x < f32::MIN_POSITIVE { 24 } else { 0 };
    let normal = (x * power_of_twof(scale)).to_bits();
    let exponent = normal.wrapping_sub(f32::consts::FRAC_1_SQRT_2.to_bits()) as i32 >> 23;
    let f = f32::from_bits(normal.wrapping_sub((exponent as u32) << 23)) - 1.0;
    let n = exponent.wrapping_sub(scale) as f32;

    let log_1p = (hornerf(f, &L_F32) * f).mul_add(f, f);
    let result = n.mul_add(f32::consts::LN_2, log_1p);

    let positive_finite = x.to_bits().wrapping_sub(1) < f32::MAX.to_bits();
    let special = if x == f32::INFINITY { f32::INFINITY } else { f32::NAN };
    let special = if x == 0.0 { f32::NEG_INFINITY } else { special };
    if positive_finite { result } else { special }
}

/// The sign, the exponent and the top 20 bits of the significand.
#[inline(always)]
fn high_word(x: f64) -> i32 {
    (x.to_bits() >> 32) as i32
}
