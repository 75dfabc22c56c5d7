//! Sine, cosine and tangent.
//!
//! With `n` the integer nearest `x / (π/2)` and `r = x - n π/2`, each is a polynomial in `r`, or a
//! quotient of two. For the usual `x`, three parts of `π/2` give `r`. A larger one needs many more
//! bits, and takes a slow path that is out of line and uses no stack.

use std::f64::consts::FRAC_2_PI;

use super::constants::{HALF_PI, HALF_PI_PARTS, TWO_OVER_PI};
use super::fits::{COS, SIN, TAN_F32, X_COT};
use super::float::Float;
use super::pow::exact_sum;

/// An angle, as its quarter turns and a rest of at most about `π/4`, which is the sum of two floats.
#[derive(Clone, Copy)]
struct Angle<F> {
    quarters: i32,
    rest: F,
    lost: F,
}

/// Whether `x` is too large for [`reduced`]. A NaN is not.
#[inline(always)]
fn is_far<F: Float>(x: F) -> bool {
    x.abs() >= F::either(1e5, 2e9)
}

/// The usual `x` as an angle. Unless it `is_wide`, the rest is one float, within an ulp.
#[inline(always)]
fn reduced<F: Float>(x: F, is_wide: bool) -> Angle<F> {
    let (n, quarters) = x.nearest(F::of(FRAC_2_PI));
    let [a, b, c] = [0, 1, 2].map(|part| -F::pick(&HALF_PI_PARTS)[part]);
    // This is exact, and so is its difference from a wide `rest`.
    let first = n.fma(a, x);
    if !is_wide {
        return Angle { quarters, rest: n.fma(c, n.fma(b, first)), lost: F::of(0.0) };
    }
    let rest = first + n * b;
    Angle { quarters, rest, lost: n.fma(c, n.fma(b, first - rest)) }
}

/// Any other `x` as an angle, by Payne and Hanek's method. Of the bits of `2/π`, those that would
/// only add whole turns are skipped, and the next 192 are multiplied by the significand.
#[inline(always)]
fn reduced_far<F: Float>(x: F) -> Angle<F> {
    let bits = x.widened().to_bits();
    let significand = u128::from(bits & ((1 << 52) - 1) | 1 << 52);
    let skipped = ((bits >> 52 & 0x7ff) as usize).wrapping_sub(1013);
    let word = |at: usize| u128::from(TWO_OVER_PI[(skipped / 64).min(16).wrapping_add(at)]);
    let product = |at: usize| {
        let window = (word(at) << 64 | word(at.wrapping_add(1))) << (skipped % 64) >> 64;
        significand.wrapping_mul(window)
    };
    let turns = (product(0) << 64).wrapping_add(product(1)).wrapping_add(product(2) >> 64);
    let (quarters, fraction) = ((turns.wrapping_add(1 << 125) >> 126) as i32, (turns << 2) as i128);

    let piece = |bits: i128, place: i32| bits as i64 as f64 * f64::power_of_two(place - 128);
    let mask = (1 << 43) - 1;
    let (head, tail) = exact_sum(piece(fraction >> 86, 86), piece(fraction >> 43 & mask, 43));
    let (head, tail) = exact_sum(head, tail + piece(fraction & mask, 0));
    let [high, low] = HALF_PI.double;
    let rough = head * high;
    let (rest, lost) =
        exact_sum(rough, head.mul_add(low, tail.mul_add(high, head.mul_add(high, -rough))));

    // An infinity has no angle.
    let sign = F::of(1.0).copysign(x) + x * F::of(0.0);
    let (near, quarters) =
        (F::of(rest), if x.high() < 0 { quarters.wrapping_neg() } else { quarters });
    Angle { quarters, rest: near * sign, lost: F::of(rest - near.widened() + lost) * sign }
}

/// The sine of `angle`, after `more` quarter turns.
#[inline(always)]
fn sine<F: Float>(Angle { quarters, rest, .. }: Angle<F>, more: i32) -> F {
    let (quarters, square) = (quarters.wrapping_add(more), rest * rest);
    let [sine, cosine] = [&SIN, &COS].map(|fit| square.polynomial(F::pick(fit)));
    // Adding zero keeps the sign of a `rest` that is one.
    let odd = square.fma(sine, F::of(0.0)).fma(rest, rest);
    let even = square.fma(cosine, F::of(1.0));
    let size = if quarters & 1 == 0 { odd } else { even };
    size.with_high(size.high() ^ (quarters & 2).wrapping_shl(30))
}

/// The tangent of `angle`: its rest over `r cot r`, or the negated reciprocal of that.
#[inline(always)]
fn tangent(Angle { quarters, rest, lost }: Angle<f64>) -> f64 {
    let (rest, lost) = exact_sum(rest, lost);
    let square = rest.fma(rest, rest * (lost + lost));
    let curve = square.polynomial(&X_COT);
    let ratio = square.fma(curve, 1.0);
    let (angle, ratio) = ([rest, lost], [ratio, square.fma(curve, 1.0 - ratio)]);
    let (above, below) =
        if quarters & 1 == 0 { (angle, ratio) } else { (ratio.map(|it| -it), angle) };
    let reciprocal = below[0].reciprocal();
    let rough = above[0] * reciprocal;
    rough.fma(-below[1], rough.fma(-below[0], above[0]) + above[1]).fma(reciprocal, rough)
}

/// The same in single precision, where a short polynomial gives the tangent of the rest itself.
#[inline(always)]
fn tangent_f32(Angle { quarters, rest, lost }: Angle<f32>) -> f32 {
    // That tangent is `rest - less`. A difference keeps the sign of a `rest` that is zero.
    let square = rest * rest;
    let less = (rest * square).fma(-square.polynomial(&TAN_F32), -lost);
    // The Newton step takes both parts, so that the rounding of their difference does not count.
    let rough = (less - rest).reciprocal();
    let turned = rough.fma(-less, rough.fma(rest, 1.0)).fma(rough, rough);
    if quarters & 1 == 0 { rest - less } else { turned }
}

#[cold]
#[inline(never)]
fn sine_far<F: Float>(x: F, more: i32) -> F {
    sine(reduced_far(x), more)
}

#[cold]
#[inline(never)]
fn tangent_far(x: f64) -> f64 {
    tangent(reduced_far(x))
}

#[cold]
#[inline(never)]
fn tangent_far_f32(x: f32) -> f32 {
    tangent_f32(reduced_far(x))
}

/// The usual path comes before the branch, so that a sine and a cosine of one angle share it.
#[inline(always)]
fn shifted_sine<F: Float>(x: F, more: i32) -> F {
    let usual = sine(reduced(x, false), more);
    if is_far(x) { sine_far(x, more) } else { usual }
}

/// The sine of `x`.
#[inline]
pub fn sin<F: Float>(x: F) -> F {
    shifted_sine(x, 0)
}

/// Its cosine.
#[inline]
pub fn cos<F: Float>(x: F) -> F {
    shifted_sine(x, 1)
}

/// Its tangent.
#[inline]
pub fn tan(x: f64) -> f64 {
    match is_far(x) {
        false if x == 0.0 => x,
        false => tangent(reduced(x, true)),
        true => tangent_far(x),
    }
}

/// The same in single precision.
#[inline]
pub fn tanf(x: f32) -> f32 {
    let usual = tangent_f32(reduced(x, true));
    if is_far(x) { tangent_far_f32(x) } else { usual }
}
