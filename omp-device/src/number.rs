//! The primitive types that count loops, and those that reductions and scans combine.

use crate::Value;

mod sealed {
    pub trait Sealed {}
}

/// A primitive integer.
#[diagnostic::on_unimplemented(message = "this must be an integer, not a `{Self}`")]
pub trait Int: Value + Default + Ord + sealed::Sealed {
    /// The value as `as` casts it.
    fn as_u64(self) -> u64;
    /// The wrapping sum with `steps`.
    fn plus(self, steps: u64) -> Self;
    /// Clears the bits of `mask`.
    fn without(self, mask: u64) -> Self;
    /// How far `end` is above `self`, which it must not be below; `None` from 2⁶⁴.
    fn distance(self, end: Self) -> Option<u64>;
}

/// A primitive integer or float.
pub trait Number: Value + Default + PartialOrd + sealed::Sealed {
    #[doc(hidden)]
    const ONE: Self;
    #[doc(hidden)]
    const LEAST: Self;
    #[doc(hidden)]
    const GREATEST: Self;
    /// The sum, which wraps for integers.
    #[doc(hidden)]
    fn sum(self, other: Self) -> Self;
    /// The product, which wraps for integers.
    #[doc(hidden)]
    fn product(self, other: Self) -> Self;
}

macro_rules! integers {
    ($($int:ty)*) => {$(
        impl sealed::Sealed for $int {}

        impl Int for $int {
            #[inline(always)]
            fn as_u64(self) -> u64 { self as u64 }
            #[inline(always)]
            fn plus(self, steps: u64) -> Self { self.wrapping_add(steps as Self) }
            #[inline(always)]
            fn without(self, mask: u64) -> Self { self & !(mask as Self) }
            #[inline(always)]
            fn distance(self, end: Self) -> Option<u64> { u64::try_from(end.abs_diff(self)).ok() }
        }

        impl Number for $int {
            const ONE: Self = 1;
            const LEAST: Self = Self::MIN;
            const GREATEST: Self = Self::MAX;
            #[inline(always)]
            fn sum(self, other: Self) -> Self { self.wrapping_add(other) }
            #[inline(always)]
            fn product(self, other: Self) -> Self { self.wrapping_mul(other) }
        }
    )*};
}
integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! floats {
    ($($float:ty)*) => {$(
        impl sealed::Sealed for $float {}

        impl Number for $float {
            const ONE: Self = 1.0;
            const LEAST: Self = Self::NEG_INFINITY;
            const GREATEST: Self = Self::INFINITY;
            #[inline(always)]
            fn sum(self, other: Self) -> Self { self + other }
            #[inline(always)]
            fn product(self, other: Self) -> Self { self * other }
        }
    )*};
}
floats!(f32 f64);
