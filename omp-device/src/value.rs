//! What a kernel can hold: plain values, and the primitive numbers among them.

/// What a `Buffer` or a team's variable can hold: every `Copy + Send + Sync + 'static` type.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use a `{Self}`",
    label = "not `Copy + Send + Sync + 'static`"
)]
pub trait Value: Copy + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Copy + Send + Sync + 'static> Value for T {}

/// The same, but it may borrow.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use a `{Self}` in this way",
    label = "not `Copy + Send + Sync`"
)]
pub trait Copyable: Copy + Send + Sync {}

#[diagnostic::do_not_recommend]
impl<T: Copy + Send + Sync> Copyable for T {}

/// Makes each `[generics] type` `Copy`, without the bounds that deriving it would add.
macro_rules! copy {
    ($([$($generics:tt)*] $type:ty);* $(;)?) => {$(
        impl<$($generics)*> Clone for $type {
            #[inline(always)]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($generics)*> Copy for $type {}
    )*};
}
pub(crate) use copy;

/// Traits that other crates cannot name, and so cannot implement.
pub(crate) mod sealed {
    /// Bounds the traits that users see: numbers and subscripts.
    pub trait Sealed {}

    /// Bounds the traits whose answers `unsafe` code relies on.
    pub trait Trusted {}

    /// Implements [`Trusted`] for each `[generics] type`.
    macro_rules! trusted {
        ($([$($generics:tt)*] $type:ty);* $(;)?) => {
            $(impl<$($generics)*> $crate::value::sealed::Trusted for $type {})*
        };
    }
    pub(crate) use trusted;

    // A list is `()`, or its first item and the rest.
    trusted!([] (); [A: Trusted, B: Trusted] (A, B));
}

/// A primitive integer.
#[diagnostic::on_unimplemented(message = "this must be an integer, not a `{Self}`")]
pub trait Int: Value + Default + Ord + sealed::Sealed {
    /// The value as `as` casts it.
    #[doc(hidden)]
    fn as_u64(self) -> u64;
    /// The wrapping sum with `steps`.
    #[doc(hidden)]
    fn plus(self, steps: u64) -> Self;
    /// Clears the bits of `mask`.
    #[doc(hidden)]
    fn without(self, mask: u64) -> Self;
    /// How far `end` is above `self`, which it must not be below; `None` from 2⁶⁴.
    #[doc(hidden)]
    fn distance(self, end: Self) -> Option<u64>;
    /// The value, or the nearest that fits.
    #[doc(hidden)]
    fn __omp_widened(self) -> i128;
}

/// A primitive integer or float.
pub trait Number: Value + Default + PartialOrd + sealed::Sealed {
    #[doc(hidden)]
    const ONE: Self;
    #[doc(hidden)]
    const LEAST: Self;
    #[doc(hidden)]
    const GREATEST: Self;
    /// What gives way to every other value in `min`, and in `max`.
    #[doc(hidden)]
    const YIELDING: [Self; 2];
    /// The sum, and whether it has wrapped.
    #[doc(hidden)]
    fn overflowing_sum(self, other: Self) -> (Self, bool);
    /// The difference, and whether it has wrapped.
    #[doc(hidden)]
    fn overflowing_difference(self, other: Self) -> (Self, bool);
    /// The product, and whether it has wrapped.
    #[doc(hidden)]
    fn overflowing_product(self, other: Self) -> (Self, bool);

    /// The sum, which wraps for integers.
    #[doc(hidden)]
    #[inline(always)]
    fn sum(self, other: Self) -> Self {
        self.overflowing_sum(other).0
    }

    /// The difference, which wraps for integers.
    #[doc(hidden)]
    #[inline(always)]
    fn difference(self, other: Self) -> Self {
        self.overflowing_difference(other).0
    }

    /// The product, which wraps for integers.
    #[doc(hidden)]
    #[inline(always)]
    fn product(self, other: Self) -> Self {
        self.overflowing_product(other).0
    }
}

macro_rules! integers {
    ($($int:ty)*) => {$(
        impl sealed::Sealed for $int {}

        #[diagnostic::do_not_recommend]
        impl Int for $int {
            #[inline(always)]
            fn __omp_widened(self) -> i128 { i128::try_from(self).unwrap_or(i128::MAX) }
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
            const YIELDING: [Self; 2] = [Self::MAX, Self::MIN];
            #[inline(always)]
            fn overflowing_sum(self, other: Self) -> (Self, bool) { self.overflowing_add(other) }
            #[inline(always)]
            fn overflowing_difference(self, other: Self) -> (Self, bool) { self.overflowing_sub(other) }
            #[inline(always)]
            fn overflowing_product(self, other: Self) -> (Self, bool) { self.overflowing_mul(other) }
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
            const YIELDING: [Self; 2] = [Self::NAN; 2];
            #[inline(always)]
            fn overflowing_sum(self, other: Self) -> (Self, bool) { (self + other, false) }
            #[inline(always)]
            fn overflowing_difference(self, other: Self) -> (Self, bool) { (self - other, false) }
            #[inline(always)]
            fn overflowing_product(self, other: Self) -> (Self, bool) { (self * other, false) }
        }
    )*};
}
floats!(f32 f64);
