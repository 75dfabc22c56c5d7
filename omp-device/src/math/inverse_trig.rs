//! Arc sine, arc cosine and arc tangent. Each is a multiple of `π/2`, plus a multiple of an odd
//! polynomial at a reduced argument.

use std::hint::select_unpredictable;

use super::constants::HALF_PI;
use super::fits::{ASIN, ATAN};
use super::float::Float;

/// `quarters π/2 + factor (t + t tail)`. The large terms and the small ones are added apart.
#[inline(always)]
fn assembled<F: Float>(quarters: F, factor: F, t: F, tail: F) -> F {
    let ([high, low], t) = (F::parts(&HALF_PI), factor * t);
    quarters.fma(high, t) + t.fma(tail, quarters * low)
}

/// Whether `a` is large; and `t` and `tail` for the arc sine of `a`, or if so of `sqrt((1 - a) / 2)`.
#[inline(always)]
fn arc_sine<F: Float>(a: F) -> (bool, F, F) {
    let (is_large, half) = (a > F::of(0.547), a.fma(F::of(-0.5), F::of(0.5)));
    let (square, t) = if is_large { (half, half.root()) } else { (a * a, a) };
    (is_large, t, square * square.polynomial(F::pick(&ASIN)))
}

/// The arc sine of `x`.
#[inline]
pub fn asin<F: Float>(x: F) -> F {
    let (is_large, t, tail) = arc_sine(x.abs());
    let size = if is_large { assembled(F::of(1.0), F::of(-2.0), t, tail) } else { t.fma(tail, t) };
    size.copysign(x)
}

/// Its arc cosine.
#[inline]
pub fn acos<F: Float>(x: F) -> F {
    let ((is_large, t, tail), sign) = (arc_sine(x.abs()), F::of(1.0).copysign(x));
    let (quarters, factor) =
        if is_large { (F::of(1.0) - sign, sign + sign) } else { (F::of(1.0), -sign) };
    assembled(quarters, factor, t, tail)
}

/// The `tail` of the arc tangent of `t`, which is at most 1.
#[inline(always)]
fn tangent_tail<F: Float>(t: F) -> F {
    t * t * (t * t).polynomial(F::pick(&ATAN))
}

/// The arc tangent of `x`.
#[inline]
pub fn atan<F: Float>(x: F) -> F {
    let (a, one) = (x.abs(), F::of(1.0));
    let reciprocal = if F::IS_SINGLE { a } else { a.at_most(F::of(1e30)) }.reciprocal();
    let t = select_unpredictable(a > one, reciprocal, a);
    let tail = tangent_tail(t);
    (if a > one { assembled(one, -one, t, tail) } else { t.fma(tail, t) }).copysign(x)
}

/// The angle of the point `(x, y)`.
#[inline]
pub fn atan2<F: Float>(y: F, x: F) -> F {
    let (is_steep, zero, one) = (y.abs() > x.abs(), F::of(0.0), F::of(1.0));
    let (less, more) = if is_steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    // Two zeros and two infinities have no quotient.
    let t = match less == more {
        true if less == zero => zero,
        true => one,
        false => less / more,
    };
    let sign = one.copysign(x);
    let (quarters, factor) = if is_steep { (one, -sign) } else { (one - sign, sign) };
    assembled(quarters, factor, t, tangent_tail(t)).copysign(y)
}
