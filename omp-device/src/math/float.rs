//! What the functions need of `f32` and `f64`, so that one algorithm serves both.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::estimates;

/// Coefficients in each precision.
pub struct Fit {
    /// For `f32`.
    pub single: &'static [f32],
    /// For `f64`.
    pub double: &'static [f64],
}

/// A constant in each precision: its nearest float, and what that lacks.
pub struct Split {
    /// For `f32`.
    pub single: [f32; 2],
    /// For `f64`.
    pub double: [f64; 2],
}

/// `f32` or `f64`.
pub trait Float:
    Copy
    + 'static
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// Whether it is `f32`.
    const IS_SINGLE: bool;
    /// The bits of the fraction that are in the high word.
    const HIGH_FRACTION: u32;
    /// The exponent field of 1.
    const BIAS: i32;

    /// The nearest one.
    fn of(value: f64) -> Self;
    /// The same number as an `f64`.
    fn widened(self) -> f64;
    /// Its coefficients.
    fn pick(fit: &Fit) -> &'static [Self];
    /// Its parts of a constant.
    fn parts(split: &Split) -> [Self; 2];
    /// `self * b + c`, with one rounding.
    fn fma(self, b: Self, c: Self) -> Self;
    /// Its size.
    fn abs(self) -> Self;
    /// Its size, with the sign of `other`.
    fn copysign(self, other: Self) -> Self;
    /// Its whole part.
    fn trunc(self) -> Self;
    /// The 32 bits that start with the sign. Tests on them keep work off the GPU's few `f64` units.
    fn high(self) -> i32;
    /// The last 32 bits.
    fn low(self) -> i32;
    /// The float with this high word, and the rest of `self`.
    fn with_high(self, high: i32) -> Self;
    /// `1 / self` to about an ulp, for a number whose reciprocal is normal too.
    fn reciprocal(self) -> Self;
    /// `1 / sqrt(self)` to about 2 ulps, for a normal number.
    fn reciprocal_root(self) -> Self;

    /// The first for `f32`, and the second for `f64`.
    #[inline(always)]
    fn either(single: f64, double: f64) -> Self {
        Self::of(if Self::IS_SINGLE { single } else { double })
    }

    /// `2ⁿ`, which must be normal.
    #[inline(always)]
    fn power_of_two(n: i32) -> Self {
        Self::of(0.0).with_high(n.wrapping_add(Self::BIAS).wrapping_shl(Self::HIGH_FRACTION))
    }

    /// `self · 2ⁿ`, for `self` near 1 and `n` up to twice the type's range. `2ⁿ` may not exist, but its
    /// halves do. Only the second product rounds, which gives overflow and gradual underflow.
    #[inline(always)]
    fn scaled(self, n: i32) -> Self {
        self * Self::power_of_two(n >> 1) * Self::power_of_two(n.wrapping_sub(n >> 1))
    }

    /// The integer nearest `self * factor`, as a float and as an integer. It must be below 2²² for
    /// `f32`, and below 2⁵¹ for `f64`; the second has only the low bits.
    #[inline(always)]
    fn nearest(self, factor: Self) -> (Self, i32) {
        // Floats near this are one apart, so adding it rounds, and leaves the integer in the low bits.
        let shift = Self::either((3 << 22) as f64, (3u64 << 51) as f64);
        let shifted = self.fma(factor, shift);
        (shifted - shift, shifted.low().wrapping_sub(shift.low()))
    }

    /// `self`, or `limit` if that is less. A NaN stays.
    #[inline(always)]
    fn at_most(self, limit: Self) -> Self {
        if self > limit { limit } else { self }
    }

    /// The square root, nearly always rounded right, of zero or a number well inside the normal range.
    #[inline(always)]
    fn root(self) -> Self {
        let reciprocal = (self + Self::power_of_two(1 - Self::BIAS)).reciprocal_root();
        let root = self * reciprocal;
        root.fma(-root, self).fma(reciprocal * Self::of(0.5), root)
    }

    /// `c[0] + c[1] x + c[2] x² + …` at `self`. Once inlined, the loop unrolls.
    #[inline(always)]
    fn polynomial(self, c: &[Self]) -> Self {
        let [lower @ .., highest] = c else { return Self::of(0.0) };
        lower.iter().rfold(*highest, |sum, &c| sum.fma(self, c))
    }
}

macro_rules! forward {
    ($float:ident $field:ident) => {
        forward! {
            of(value: f64) -> Self { value as Self }
            pick(fit: &Fit) -> &'static [Self] { fit.$field }
            parts(split: &Split) -> [Self; 2] { split.$field }
            widened(self) -> f64 { self.into() }
            fma(self, b: Self, c: Self) -> Self { self.mul_add(b, c) }
            abs(self) -> Self { $float::abs(self) }
            copysign(self, other: Self) -> Self { $float::copysign(self, other) }
            trunc(self) -> Self { $float::trunc(self) }
            low(self) -> i32 { self.to_bits() as i32 }
        }
    };
    ($($name:ident $parameters:tt -> $result:ty $body:block)*) => {
        $(#[inline(always)] fn $name $parameters -> $result $body)*
    };
}

impl Float for f32 {
    const IS_SINGLE: bool = true;
    const HIGH_FRACTION: u32 = 23;
    const BIAS: i32 = 127;

    forward!(f32 single);
    forward! {
        high(self) -> i32 { self.to_bits() as i32 }
        with_high(self, high: i32) -> Self { Self::from_bits(high as u32) }
        reciprocal(self) -> Self { estimates::reciprocal_f32(self) }
        reciprocal_root(self) -> Self { estimates::reciprocal_root_f32(self) }
    }
}

impl Float for f64 {
    const IS_SINGLE: bool = false;
    const HIGH_FRACTION: u32 = 20;
    const BIAS: i32 = 1023;

    forward!(f64 double);
    forward! {
        high(self) -> i32 { (self.to_bits() >> 32) as i32 }
        with_high(self, high: i32) -> Self {
            Self::from_bits(u64::from(high as u32) << 32 | u64::from(self.low() as u32))
        }
    }

    /// One third-order Newton step takes an estimate from about 20 bits to full precision.
    #[inline(always)]
    fn reciprocal(self) -> Self {
        let estimate = estimates::reciprocal_f64(self);
        let error = estimate.mul_add(-self, 1.0);
        estimate.mul_add(error.mul_add(error, error), estimate)
    }

    /// The same holds here.
    #[inline(always)]
    fn reciprocal_root(self) -> Self {
        let estimate = estimates::reciprocal_root_f64(self);
        let error = (estimate * -self).mul_add(estimate, 1.0);
        (estimate * error).mul_add(error.mul_add(0.375, 0.5), estimate)
    }
}
