//! The exponential functions, without tables.
//!
//! With `n` the integer nearest `x / ln 2` and `r = x - n ln 2`, `exp x = 2ⁿ (1 + r + r² E(r))`.
//!
//! `E` is the minimax (Remez) fit to `(exp r - 1 - r) / r²` on `|r| ≤ 1.001 ln 2 / 2` with weight
//! `r² / |exp r - 1|`, its coefficients rounded to nearest. That weight minimises the relative
//! error of `exp r - 1`, which lets `erf` share the polynomial. The weighted error is 2^-54.8 at
//! degree 9 (`f64`) and 2^-25.7 at degree 4 (`f32`).

use std::hint::{cold_path, select_unpredictable};

use super::constants::{LN_2, LOG2_E};
use super::estimates;
use super::fits::{EXP_M1, EXP2};
use super::float::{Fit, Float};

/// Coefficients of `E`, lowest degree first.
pub(super) const E: Fit = Fit {
    double: &[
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
    ],
    single: &[0.49999997, 0.16666543, 0.0416672, 0.00836658, 0.0013882512],
};

/// `x`, cut to where `2ˣ` and `eˣ` are already zero or infinite.
#[inline(always)]
fn limited<F: Float>(x: F) -> F {
    let limit = F::either(160.0, 1100.0);
    if x.abs() > limit { limit.copysign(x) } else { x }
}

/// `x - n ln 2`.
#[inline(always)]
fn reduced<F: Float>(x: F, n: F) -> F {
    let [high, low] = F::parts(&LN_2);
    n.fma(-low, n.fma(-high, x))
}

/// `eˣ / 2ᵏ` for a small `k`, within 1 ulp.
#[inline(always)]
pub(super) fn exp_over<F: Float>(x: F, k: i32) -> F {
    let ((n, exponent), one) = (x.nearest(F::parts(&LOG2_E)[0]), F::of(1.0));
    let (r, exponent) = (reduced(x, n), exponent.wrapping_sub(k));
    let power = r.polynomial(F::pick(&E)).fma(r, one).fma(r, one);
    if x.abs().high() < F::either(80.0, 700.0).high() {
        return power.with_high(power.high().wrapping_add(exponent << F::HIGH_FRACTION));
    }
    cold_path();
    match x.abs() > F::either(160.0, 1100.0) {
        true => F::of(if x.high() < 0 { 0.0 } else { f64::INFINITY }),
        false => power.scaled(exponent),
    }
}

/// The same by the GPU's own instruction, within 2 ulps, in less than half the time.
#[inline(always)]
pub(super) fn fast_exp_over(x: f32, k: i32) -> f32 {
    const EXPONENTS: f32 = 253.0;
    const SHIFT: f32 = (3 << 22) as f32;
    let ([high, low], least) = (f32::parts(&LOG2_E), (k - 126) as f32);
    // `n` is `x log2 e` rounded down, but kept to where `2ⁿ / 2ᵏ` is normal. The rest of the power then
    // overflows or underflows by itself. The low bits of `shifted` are that number's exponent field.
    let share = estimates::saturated(x.mul_add(high / EXPONENTS, (-0.5 - least) / EXPONENTS));
    let shifted = share.mul_add(EXPONENTS, SHIFT + 1.0);
    let n = shifted - (SHIFT + 1.0 - least);
    estimates::exp2_f32(x.mul_add(low, x.mul_add(high, -n)))
        * f32::from_bits(shifted.to_bits() << 23)
}

/// `eˣ`, within 1 ulp.
#[inline]
pub fn exp<F: Float>(x: F) -> F {
    exp_over(x, 0)
}

/// `eˣ`, within 2 ulps.
#[inline]
pub fn expf(x: f32) -> f32 {
    fast_exp_over(x, 0)
}

/// `2ˣ`.
#[inline]
pub fn exp2(x: f64) -> f64 {
    let x = limited(x);
    let (n, exponent) = x.nearest(1.0);
    (x - n).polynomial(EXP2.double).mul_add(x - n, 1.0).scaled(exponent)
}

/// The same in single precision.
#[inline]
pub fn exp2f(x: f32) -> f32 {
    let is_subnormal = x < -126.0;
    let power = estimates::exp2_f32(select_unpredictable(is_subnormal, x + 64.0, x));
    select_unpredictable(is_subnormal, power * f32::power_of_two(-64), power)
}

/// `2^(high + low)`, so closely that a result which the type can hold comes out exactly.
#[inline(always)]
pub(super) fn exp2_of_sum<F: Float>(high: F, low: F) -> F {
    let (x, one) = (limited(high), F::of(1.0));
    let ((n, exponent), low) = (x.nearest(one), if x == high { low } else { F::of(0.0) });
    let [ln_2, higher @ ..] = F::pick(&EXP2) else { return one };
    let r = x - n;
    let (head, curve) = (r.fma(*ln_2, one), r * r.polynomial(higher));
    let lost = (low * *ln_2).fma(r.fma(curve, head), r.fma(*ln_2, one - head));
    (head + r.fma(curve, lost)).scaled(exponent)
}

/// `(eˣ - 1) / 2`, which overflows only where `sinh` does; and `eˣ - 1` itself, if `x` is small.
#[inline(always)]
pub(super) fn half_exp_m1<F: Float>(x: F) -> (F, Option<F>) {
    let (lowest, is_small) = (F::of(-40.0), x.abs() < F::of(0.41));
    let x = if x < lowest { lowest } else { x.at_most(F::either(89.5, 710.5)) };
    // With `n` of 1 or -1, the sum below would cancel.
    let (n, exponent) = (if is_small { F::of(0.0) } else { x }).nearest(F::parts(&LOG2_E)[0]);
    let r = reduced(x, n);
    let small = (r * r).fma(r.polynomial(F::pick(&EXP_M1)), r);
    let quarter = F::power_of_two(exponent.wrapping_sub(2));
    (small.fma(quarter, quarter - F::of(0.25)) * F::of(2.0), is_small.then_some(small))
}

/// `eˣ - 1`.
#[inline]
pub fn expm1<F: Float>(x: F) -> F {
    let (half, small) = half_exp_m1(x);
    small.unwrap_or(half + half).copysign(x)
}
