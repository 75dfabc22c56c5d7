//! `%` on floats, which is exact.

use super::float::Float;

/// The remainder by long division.
#[cold]
#[inline(never)]
fn long<F: Float>(x: F, y: F) -> F {
    // An `f32` remainder is exact as an `f64` too.
    F::of(libm::fmod(x.widened(), y.widened()))
}

/// `x % y`. Where the quotient is small, a multiplication finds it or the integer after it.
#[inline]
pub fn fmod<F: Float>(x: F, y: F) -> F {
    let (a, b) = (x.abs(), y.abs());
    let is_moderate = b > F::either(1e-30, 1e-290) && b < F::either(1e30, 1e290);
    if !(is_moderate && a < b * F::either(1e6, 1e15)) {
        return long(x, y);
    }
    // What is left is less than `b` in size, so neither step rounds.
    let left = a.nearest(b.reciprocal()).0.fma(-b, a);
    let left = if left < F::of(0.0) { left + b } else { left };
    (if a < b { a } else { left }).copysign(x)
}
