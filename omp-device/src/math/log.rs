//! The logarithms, without branches, tables or division.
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

use super::constants::{LN_2, LOG2_E, LOG10_2, LOG10_E};
use super::estimates;
use super::float::{Fit, Float};

/// Coefficients of `L`, lowest degree first.
const L: Fit = Fit {
    double: &[
        0.08333333333333419,
        0.012499999999815763,
        0.0022321428705683465,
        0.0004340273141597358,
        8.878695723336863e-05,
        1.8693769049144485e-05,
        4.515717043418972e-06,
    ],
    single: &[
        -0.49999988,
        0.33333325,
        -0.25001583,
        0.20001975,
        -0.16609083,
        0.14181821,
        -0.13242981,
        0.12904453,
        -0.07621819,
    ],
};

/// Whether `x` is above zero, and finite.
#[inline(always)]
pub(super) fn is_ordinary<F: Float>(x: F) -> bool {
    let infinite = F::of(f64::INFINITY).high();
    match F::IS_SINGLE {
        true => (x.high().wrapping_sub(1) as u32) < (infinite - 1) as u32,
        false => (x.high() as u32) < infinite as u32 && (x.high() | x.low()) != 0,
    }
}

/// `result`, or any logarithm of `x` if that is not ordinary.
#[inline(always)]
fn or_special<F: Float>(result: F, x: F) -> F {
    let special = match F::IS_SINGLE {
        // The GPU's instruction would take a negative subnormal number for zero.
        true => F::of(estimates::log2_f32(x.widened() as f32 * 16_777_216.0).into()),
        false if x.high().wrapping_shl(1) | x.low() == 0 => F::of(f64::NEG_INFINITY),
        false if x.high() < 0 => F::of(f64::NAN),
        false => x,
    };
    if is_ordinary(x) { result } else { special }
}

/// What to take from the high word of `x`, which is normal, to bring it into `[√½, √2)`.
#[inline(always)]
fn excess<F: Float>(x: F) -> i32 {
    x.high().wrapping_sub(F::of(std::f64::consts::FRAC_1_SQRT_2).high()) & (-1 << F::HIGH_FRACTION)
}

/// The exponent that `excess` stands for.
#[inline(always)]
fn exponent<F: Float>(excess: i32, more: F) -> F {
    let excess = if F::IS_SINGLE { F::of((excess as f32).into()) } else { F::of(excess.into()) };
    excess.fma(F::power_of_two(-(F::HIGH_FRACTION as i32)), more)
}

/// `f`, for a normal `x` with this `excess`.
#[inline(always)]
fn fraction<F: Float>(x: F, excess: i32) -> F {
    x.with_high(x.high().wrapping_sub(excess)) - F::of(1.0)
}

/// `n` and `f`, for an ordinary `x`.
#[inline(always)]
pub(super) fn split<F: Float>(x: F) -> (F, F) {
    let is_subnormal = x.high() < 1 << F::HIGH_FRACTION;
    let normal = if is_subnormal { x * F::power_of_two(54) } else { x };
    let excess = excess(normal);
    (exponent(excess, F::of(if is_subnormal { -54.0 } else { 0.0 })), fraction(normal, excess))
}

/// `ln(1 + f)` as a head, plus the product of two numbers, plus a small rest.
#[inline(always)]
fn near_one<F: Float>(f: F) -> (F, [F; 2], Option<F>) {
    if F::IS_SINGLE {
        return (f, [f.polynomial(F::pick(&L)) * f, f], None);
    }
    let half = F::of(0.5) * f;
    let reciprocal = (F::of(1.0) + half).reciprocal();
    let u = f * reciprocal;
    // `f - u` is exact, so the remainder recovers what rounding the divisor and `u` lost.
    let (remainder, v) = (u.fma(-half, f - u), u * u);
    (u, [u * v, v.polynomial(F::pick(&L))], Some(remainder * reciprocal))
}

/// `n ln 2 + ln(1 + f)`.
#[inline(always)]
fn natural<F: Float>(n: F, f: F) -> F {
    let ([high, low], (head, [a, b], rest)) = (F::parts(&LN_2), near_one(f));
    let Some(rest) = rest else { return n.fma(high, a.fma(b, head)) };
    // The rounding error of `sum` joins the small terms.
    let sum = n.fma(high, head);
    sum + a.fma(b, n.fma(low, n.fma(high, -sum) + head) + rest)
}

/// The same, for the `n` that `excess` stands for. An `f32` needs no step of its own to scale that.
#[inline(always)]
fn natural_of_excess<F: Float>(excess: i32, f: F) -> F {
    if !F::IS_SINGLE {
        return natural(exponent(excess, F::of(0.0)), f);
    }
    let (unit, (head, [a, b], _)) = (F::power_of_two(-(F::HIGH_FRACTION as i32)), near_one(f));
    F::of((excess as f32).into()).fma(F::parts(&LN_2)[0] * unit, a.fma(b, head))
}

/// The natural logarithm of `x`, within 1 ulp.
#[inline]
pub fn log<F: Float>(x: F) -> F {
    let (n, f) = split(x);
    or_special(natural(n, f), x)
}

/// The same, for an `x` that is normal and above zero.
#[inline(always)]
pub(super) fn log_of_normal<F: Float>(x: F) -> F {
    let excess = excess(x);
    natural_of_excess(excess, fraction(x, excess))
}

/// The logarithm of `x`, as its exponent, and the rest in the base in which `e` has this logarithm.
#[inline(always)]
fn in_base<F: Float>(x: F, [high, low]: [F; 2], small: impl Fn(F) -> F) -> (F, F) {
    let (n, f) = split(x);
    let (head, [a, b], rest) = near_one(f);
    let tail = rest.map_or(a * b, |rest| a.fma(b, rest));
    (n, head.fma(high, tail.fma(high, head.fma(low, small(n)))))
}

/// The logarithm of `x` to base 2.
#[inline]
pub fn log2<F: Float>(x: F) -> F {
    let (n, rest) = in_base(x, F::parts(&LOG2_E), |_| F::of(0.0));
    or_special(n + rest, x)
}

/// That to base 10.
#[inline]
pub fn log10<F: Float>(x: F) -> F {
    let [high, low] = F::parts(&LOG10_2);
    let (n, rest) = in_base(x, F::parts(&LOG10_E), |n| n * low);
    or_special(n.fma(high, rest), x)
}

/// `ln(1 + x)`, or `ln 2(1 + x)` if that `is_doubled`, for a finite `x` above -1. A zero may lose its sign.
#[inline(always)]
pub(super) fn log1p_of_finite<F: Float>(x: F, is_doubled: bool) -> F {
    // The rounded sum only chooses `n`. Then `f = x / 2ⁿ + (1 / 2ⁿ - 1)`, where `4 / 2ⁿ` is normal.
    let excess = excess(F::of(1.0) + x);
    let [x_part, four] = [x, F::of(4.0)].map(|it| it.with_high(it.high().wrapping_sub(excess)));
    let excess = excess.wrapping_add(i32::from(is_doubled) << F::HIGH_FRACTION);
    natural_of_excess(excess, x_part + four.fma(F::of(0.25), F::of(-1.0)))
}

/// `ln(1 + x)`.
#[inline]
pub fn log1p<F: Float>(x: F) -> F {
    or_special(log1p_of_finite(x, false).copysign(x), F::of(1.0) + x)
}
