//! One error for a type that a kernel cannot use.
//!
//! A failed bound is reported again wherever the type goes, with all the private types on the way.
//! So where a type enters, generated code calls `__omp_checked`. If the type is fit, that is
//! [`Accept`]'s method. If not, it is one that takes `&self` and gives a type that rustc says no more
//! about. Either gives a [`Verdict`], which only a method of the public trait in question opens.

use std::marker::PhantomData;

use crate::atomic::{self, Atomic, AtomicNumber};
use crate::space::{Count, IntRange};

/// A `V`, which may be used if `Subject` has the trait that is asked for it.
pub struct Verdict<Subject: ?Sized, V>(pub V, pub PhantomData<Subject>);

/// What is fit for a kernel.
pub trait Accept {
    /// The type that had to be fit.
    type Subject: ?Sized;
    /// What it becomes.
    type Output;
    /// That.
    #[track_caller]
    fn __omp_checked(self) -> Verdict<Self::Subject, Self::Output>;
}

/// The method with which a public trait opens a [`Verdict`].
#[doc(hidden)]
#[macro_export]
macro_rules! opens_verdicts {
    () => {
        #[doc(hidden)]
        #[inline(always)]
        fn __omp_require<V>(verdict: $crate::verdict::Verdict<Self, V>) -> V {
            verdict.0
        }
    };
}

/// Gives each type both methods: `[generics] type, subject [bounds] |this| -> output { value }`.
#[doc(hidden)]
#[macro_export]
macro_rules! verdicts {
    ($([$($generics:tt)*] $type:ty, $subject:ty [$($bounds:tt)*] |$this:ident| -> $output:ty $value:block)*) => {$(
        impl<$($generics)*> $crate::verdict::Accept for $type where $($bounds)* {
            type Subject = $subject;
            type Output = $output;

            #[inline(always)]
            fn __omp_checked(self) -> $crate::verdict::Verdict<$subject, $output> {
                let $this = self;
                $crate::verdict::Verdict($value, ::core::marker::PhantomData)
            }
        }

        impl<$($generics)*> $type {
            /// Chosen only where the bounds of `Accept` fail.
            pub fn __omp_checked<Any>(&self) -> $crate::verdict::Verdict<$subject, Any> {
                unreachable!("the verdict cannot be opened")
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
    [R] Counted<'_, R>, R [R: IntRange] |range| -> Count<R::Int> { range.0.space() }
    [T] Updated<T>, T [T: AtomicNumber] |address| -> AtomicAddress<T> { AtomicAddress(address.0) }
}
