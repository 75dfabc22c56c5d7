//! The functions whose `libm` versions give a number where C's give a NaN or an infinity.

/// The inverse hyperbolic cosine of `x`; NaN below 1. `libm` looks only at the size of `x`.
#[inline]
pub fn acosh(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

/// [`acosh`] in single precision.
#[inline]
pub fn acoshf(x: f32) -> f32 {
    if x < 1.0 { f32::NAN } else { libm::acoshf(x) }
}

pub use libm::hypot;

/// The length of `(x, y)`. `libm` drops a small side even where it would make the result overflow.
#[inline]
pub fn hypotf(x: f32, y: f32) -> f32 {
    let (x, y) = (f64::from(x), f64::from(y));
    if x.is_infinite() || y.is_infinite() { f32::INFINITY } else { (x * x + y * y).sqrt() as f32 }
}
