//! The arithmetic in which the macro restates an index.
//!
//! A formula has the shape of the user's expression, so the optimiser sees that the two are equal.
//! But it is pure, never panics, and is affine in the loop's counters modulo 2⁶⁴, so evaluating it
//! at a few points tells everything about it.

use std::num::Wrapping;

/// A value in a formula.
pub type Term = Wrapping<usize>;

/// A primitive, which the index of a written array can use as a stride or an offset.
#[diagnostic::on_unimplemented(
    message = "an index that depends on the loop's counter cannot also depend on a `{Self}`",
    note = "compute the offset or stride as a `usize` before the loop"
)]
pub trait IndexTerm: Copy + sealed::Sealed {
    /// The value as `as` casts it. The trait is sealed, so no user code runs in a formula.
    #[doc(hidden)]
    fn term(self) -> Term;
}

mod sealed {
    pub trait Sealed {}
    impl<T: Sealed> Sealed for &T {}
}

macro_rules! leaves {
    ($($primitive:ty)*) => {$(
        impl sealed::Sealed for $primitive {}
        #[diagnostic::do_not_recommend]
        impl IndexTerm for $primitive {
            #[inline(always)]
            fn term(self) -> Term { Wrapping(self as usize) }
        }
    )*};
}
leaves!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 char);

impl<T: IndexTerm> IndexTerm for &T {
    #[inline(always)]
    fn term(self) -> Term {
        (*self).term()
    }
}

/// `a / b`, or 0.
#[inline(always)]
pub fn quotient(a: Term, b: Term) -> Term {
    Wrapping(a.0.checked_div(b.0).unwrap_or(0))
}

/// `a % b`, or 0.
#[inline(always)]
pub fn remainder(a: Term, b: Term) -> Term {
    Wrapping(a.0.checked_rem(b.0).unwrap_or(0))
}
