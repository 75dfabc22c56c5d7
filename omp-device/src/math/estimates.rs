//! The GPU's approximate instructions. On the host, where only tests use them, each has a model.
//!
//! They take a subnormal number for zero, and give zero in place of one.

use crate::machine::intrinsics::{self, ON_GPU};

fn flushed(x: f32) -> f32 {
    if x.is_subnormal() { 0f32.copysign(x) } else { x }
}

fn high_word(x: f64) -> f64 {
    f64::from_bits(if x.is_subnormal() { 0 } else { x.to_bits() & !0xffff_ffff })
}

macro_rules! estimates {
    ($($(#[$doc:meta])* $name:ident $float:ident = $intrinsic:ident, $cut:ident, $model:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(x: $float) -> $float {
            let model: fn($float) -> $float = $model;
            if ON_GPU { intrinsics::$intrinsic(x) } else { $cut(model($cut(x))) }
        }
    )*};
}

estimates! {
    /// `2ˣ`, within about 2 ulps. It is best for `x` from 0 to 1.
    exp2_f32 f32 = fast_exp2, flushed, f32::exp2;
    /// `log2 x`, to about 22 bits after the point.
    log2_f32 f32 = fast_log2, flushed, f32::log2;
    /// `1 / x`, within an ulp.
    reciprocal_f32 f32 = reciprocal_f32, flushed, f32::recip;
    /// `1 / sqrt x`, within 2 ulps.
    reciprocal_root_f32 f32 = rsqrt_f32, flushed, |x| x.sqrt().recip();
    /// `x` within 0 and 1, and 0 for a NaN. It costs nothing after a multiply-add.
    saturated f32 = saturate, flushed, |x| if x > 0.0 { x.min(1.0) } else { 0.0 };
    /// `1 / x`, to about 20 bits.
    reciprocal_f64 f64 = reciprocal_estimate, high_word, f64::recip;
    /// `1 / sqrt x`, to about 20 bits.
    reciprocal_root_f64 f64 = rsqrt_estimate, high_word, |x| x.sqrt().recip();
}
