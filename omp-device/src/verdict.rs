//! One error for a type that a kernel cannot use.
//!
//! A failed bound is reported again wherever the type goes. So generated code calls
//! `__omp_checked` where a type enters. If the type is fit, that is [`Accept`]'s method. If not, it
//! is one that takes `&self`, fails the bound, and gives a type that rustc says no more about.

use crate::atomic::{self, Atomic, AtomicNumber};
use crate::space::{Count, IntRange};

/// What is fit for a kernel.
pub trait Accept {
    /// What it becomes.
    type Output;
    /// That.
    #[track_caller]
    fn __omp_checked(self) -> Self::Output;
}

/// Gives each type both methods: `[generics] type, [bounds] |this| -> output { value }`.
#[doc(hidden)]
#[macro_export]
macro_rules! verdicts {
    ($([$($generics:tt)*] $type:ty, [$($bounds:tt)*] |$this:ident| -> $output:ty $value:block)*) => {$(
        impl<$($generics)*> $crate::verdict::Accept for $type where $($bounds)* {
            type Output = $output;

            #[inline(always)]
            fn __omp_checked(self) -> $output {
                let $this = self;
                $value
            }
        }

        impl<$($generics)*> $type {
            /// Chosen only where its bounds fail.
            pub fn __omp_checked<Any>(&self) -> Any where $($bounds)* {
                unreachable!("`Accept` has the same bounds")
            }
        }
    )*};
}

/// What a loop runs over, if that has to be a range.
pub struct Counted<'a, R>(pub &'a R);

/// The address of what is updated atomically.
pub struct Updated<T>(pub *mut T);

/// The same, of a type that can be.
pub struct AtomicAddress<T>(*mut T);

impl<T: AtomicNumber> AtomicAddress<T> {
    /// The number as an atomic.
    ///
    /// # Safety
    /// As for [`atomic::at`].
    #[inline(always)]
    #[track_caller]
    pub unsafe fn at(self, scope: &()) -> &Atomic<T> {
        // SAFETY: the caller's promise.
        unsafe { atomic::at(self.0, scope) }
    }
}

verdicts! {
    [R] Counted<'_, R>, [R: IntRange] |range| -> Count<R::Int> { range.0.space() }
    [T] Updated<T>, [T: AtomicNumber] |address| -> AtomicAddress<T> { AtomicAddress(address.0) }
}
