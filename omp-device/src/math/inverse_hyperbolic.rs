//! The inverse hyperbolic functions, from the logarithm.
//!
//! The standard library has formulas of its own for these. Those for `acosh` and `atanh` lose digits near 1
//! and -1, and a kernel must lose the same. So their stand-ins here round each step as the formulas do, and
//! only leave out the paths for numbers that cannot arise.

use super::float::Float;
use super::log::{log_of_normal, log1p, log1p_of_finite};

/// `ln(1 + near)`; or `ln 2a`, which both inverses approach, if the square of `a` might overflow. Beyond
/// `most` it is infinite, if twice that is.
#[inline(always)]
fn log_or_limit<F: Float>(a: F, near: F, most: F) -> F {
    let is_large = a > F::of(1e17);
    let log = log1p_of_finite(if is_large { a } else { near }, is_large);
    if a <= most { log } else { a + a }
}

#[inline(always)]
fn greatest<F: Float>() -> F {
    F::either(f32::MAX.into(), f64::MAX)
}

/// The inverse hyperbolic sine of `a`, which is not negative.
#[inline(always)]
fn asinh_of_size<F: Float>(a: F, most: F) -> F {
    let one = F::of(1.0);
    let square = a.fma(a, one);
    // The logarithm shrinks the errors of both estimates to a fifth.
    let share = a * square.fma(square.reciprocal_root(), one).reciprocal();
    log_or_limit(a, share.fma(a, a), most)
}

/// That of any `x`.
#[inline]
pub fn asinh<F: Float>(x: F) -> F {
    asinh_of_size(x.abs(), greatest()).copysign(x)
}

/// Its inverse hyperbolic cosine.
#[inline]
pub fn acosh<F: Float>(x: F) -> F {
    let t = x - F::of(1.0);
    let log = log_or_limit(x, t + t.fma(t, t + t).root(), greatest());
    if t < F::of(0.0) { F::of(f64::NAN) } else { log }
}

/// Its inverse hyperbolic tangent.
#[inline]
pub fn atanh<F: Float>(x: F) -> F {
    let (a, one) = (x.abs(), F::of(1.0));
    let size = F::of(0.5) * log1p((a + a) / (one - a));
    if a > one { F::of(f64::NAN) } else { size.copysign(x) }
}

/// `(a + a / (hypot(1, 1 / a) + 1 / a)).ln_1p()`, where `a` is not negative. The sum overflows at twice `a`.
#[inline]
pub fn asinh_formula(a: f32) -> f32 {
    asinh_of_size(a, f32::MAX / 2.0)
}

/// `(x + (x - 1).sqrt() * (x + 1).sqrt()).ln()`.
#[inline]
pub fn acosh_formula(x: f32) -> f32 {
    let sum = x + (x - 1.0).root() * (x + 1.0).root();
    // The sum is at least 1, unless it is no number; an infinite `x` also gives none.
    let special = if x >= 1.0 { f32::INFINITY } else { f32::NAN };
    if sum < f32::INFINITY { log_of_normal(sum) } else { special }
}

/// `(2 * x / (1 - x)).ln_1p()`.
#[inline]
pub fn atanh_formula(x: f32) -> f32 {
    // These are the steps of the GPU's exact division.
    let below = x.fma(-0.5, 0.5);
    let estimate = below.reciprocal();
    let reciprocal = estimate.fma(-below, 1.0).fma(estimate, estimate);
    let rough = x * reciprocal;
    let log = log1p_of_finite(rough.fma(-below, x).fma(reciprocal, rough), false);
    // The root is infinite at 1 and -1, and beyond them it is no number.
    let inside = x.fma(-x, 1.0);
    (if inside > 0.0 { log } else { inside.reciprocal_root() }).copysign(x)
}
