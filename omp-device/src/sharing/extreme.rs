//! The reduction for `if v > top { top = v; at = i; }`: an extreme, and what goes with it.

use std::cmp::Ordering;

use crate::iterations::iteration::Iteration;

/// A value that may be the extreme.
#[derive(Clone, Copy)]
pub struct Candidate<T, Rest> {
    /// The value.
    pub value: T,
    /// What is assigned with it.
    pub rest: Rest,
    /// One more than the number of the iteration that has found it.
    order: u64,
}

impl<T, Rest> Candidate<T, Rest> {
    /// What the variables have before the loop.
    #[inline(always)]
    pub fn first(value: T, rest: Rest) -> Self {
        Self { value, rest, order: 0 }
    }

    /// What `iteration` has found.
    #[inline(always)]
    pub fn of(iteration: Iteration<'_>, value: T, rest: Rest) -> Self {
        Self { value, rest, order: iteration.number.wrapping_add(1) }
    }
}

macro_rules! joins {
    ($($name:ident $spelling:literal $wins:ident $tie:tt;)*) => {$(
        #[doc = concat!("The one that the serial loop keeps, if it compares by `", $spelling, "`.")]
        #[inline(always)]
        pub fn $name<T: PartialOrd, R>(a: Candidate<T, R>, b: Candidate<T, R>) -> Candidate<T, R> {
            match b.value.partial_cmp(&a.value) {
                Some(Ordering::$wins) => b,
                Some(Ordering::Equal) if b.order $tie a.order => b,
                _ => a,
            }
        }
    )*};
}

joins! {
    first_greatest ">" Greater <;
    last_greatest ">=" Greater >=;
    first_least "<" Less <;
    last_least "<=" Less >=;
}
