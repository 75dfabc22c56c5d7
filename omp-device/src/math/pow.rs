//! Powers, as `2^(y log2 x)`.
//!
//! The exponent can be about a thousand, and its error is the result's relative error. So the
//! logarithm is carried as a sum of two floats, with some 11 bits more than one has.

use super::constants::LOG2_E;
use super::exp::exp2_of_sum;
use super::fits::LOG2_REST;
use super::float::Float;
use super::log::{is_ordinary, split};

/// `a + b` and what rounding it loses, if `a` is zero or the larger.
#[inline(always)]
pub(super) fn exact_sum<F: Float>(a: F, b: F) -> (F, F) {
    let sum = a + b;
    (sum, (a - sum) + b)
}

/// `a * b` and what rounding it loses.
#[inline(always)]
fn exact_product<F: Float>(a: F, b: F) -> (F, F) {
    let product = a * b;
    (product, a.fma(b, -product))
}

/// `log2 x`, for an ordinary `x`. With `u = f / (2 + f)`, `log2(1 + f) = u (a + b u² + P(u²))`.
#[inline(always)]
fn wide_log2<F: Float>(x: F) -> (F, F) {
    let (a, b) = (F::parts(&LOG2_E)[0] * F::of(2.0), F::of(0.961_796_693_925_975_6));
    let (n, f) = split(x);
    let reciprocal = (F::of(2.0) + f).reciprocal();
    let u = f * reciprocal;
    let u_lost = u.fma(-f, u.fma(F::of(-2.0), f)) * reciprocal;

    let (square, square_lost) = exact_product(u, u);
    let factor = b.fma(square, a);
    let factor_lost = b.fma(square_lost, b.fma(square, a - factor));
    let (head, head_lost) = exact_product(u, factor);
    let tail = u.fma(factor_lost + square.polynomial(F::pick(&LOG2_REST)), head_lost);
    let slope = square.fma(square.fma(a, a), a);
    let (sum, sum_lost) = exact_sum(n, head);
    exact_sum(sum, sum_lost + u_lost.fma(slope, tail))
}

/// `xʸ` where `x` is not ordinary or `y` is not finite. If both are finite, its size is `size`.
#[inline(always)]
fn special<F: Float>(x: F, y: F, size: F) -> F {
    let (zero, one, infinity) = (F::of(0.0), F::of(1.0), F::of(f64::INFINITY));
    let is_whole = |it: F| it.trunc() == it;
    let size = match () {
        _ if y == zero || x == one => return one,
        _ if !(x.abs() <= infinity && y.abs() <= infinity) => return x + y,
        _ if x < zero && x > -infinity && !is_whole(y) => return F::of(f64::NAN),
        _ if x == -one => one,
        _ if is_ordinary(x.abs()) && y.abs() < infinity => size,
        _ if (x.abs() > one) == (y > zero) => infinity,
        _ => zero,
    };
    if is_whole(y) && !is_whole(y * F::of(0.5)) { size.copysign(x) } else { size }
}

/// `xʸ`.
#[inline]
pub fn pow<F: Float>(x: F, y: F) -> F {
    let (log, log_lost) = wide_log2(x.abs());
    let (exponent, lost) = exact_product(y, log);
    let size = exp2_of_sum(exponent, y.fma(log_lost, lost));
    if is_ordinary(x) && y.abs() < F::of(f64::INFINITY) { size } else { special(x, y, size) }
}
