//! One error for a type that a kernel cannot use.
//!
//! A failed bound is reported again wherever the type goes, with all the private types on the way.
//! So where a type enters, generated code calls `__omp_checked`. If the type is fit, that is
//! [`Accept`]'s method. If not, it is one that takes `&self` and gives a type that rustc says no more
//! about. Either gives a [`Verdict`], which only a method of the public trait in question opens.

use std::marker::PhantomData;

/// Stands for any kernel.
pub struct AnyKernel;

/// A `T` that a kernel's threads share; or with `WRITTEN`, that one of them gets.
pub struct Used<T, const WRITTEN: bool>(PhantomData<T>);

/// That a kernel reads a `T`, or with `WRITTEN` writes one. Asked this way round, rustc gives one
/// error, and does not suggest a reference.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use a `{T}`",
    label = "this is or holds one",
    note = "many threads run a kernel, so what it reads must be `Sync`, and what it writes `Send`",
    note = "name only the fields that the loop needs, or copy them into variables before it"
)]
pub trait Captures<T, const WRITTEN: bool> {
    #[doc(hidden)]
    #[inline(always)]
    fn __omp_require<V>(verdict: Verdict<Used<T, WRITTEN>, V>) -> V {
        verdict.0
    }
}

#[diagnostic::do_not_recommend]
impl<T: Sync> Captures<T, false> for AnyKernel {}
#[diagnostic::do_not_recommend]
impl<T: Send> Captures<T, true> for AnyKernel {}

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

/// The last choice, for a type that has an inherent method as its second.
pub trait Reject {
    /// The type that is not fit.
    type Subject: ?Sized;

    /// A verdict that cannot be opened.
    fn __omp_checked<Any>(&mut self) -> Verdict<Self::Subject, Any> {
        unreachable!("the verdict cannot be opened")
    }
}

/// The method with which a public trait opens a [`Verdict`].
#[doc(hidden)]
#[macro_export]
macro_rules! opens_verdicts {
    () => {
        #[doc(hidden)]
        #[inline(always)]
        fn __omp_require<V>(verdict: $crate::glue::type_errors::Verdict<Self, V>) -> V {
            verdict.0
        }
    };
}

/// Gives each type both methods: `[generics] type, subject [bounds] |this| -> output { value }`.
#[doc(hidden)]
#[macro_export]
macro_rules! verdicts {
    ($([$($generics:tt)*] $type:ty, $subject:ty [$($bounds:tt)*] |$this:ident| -> $output:ty $value:block)*) => {$(
        impl<$($generics)*> $crate::glue::type_errors::Accept for $type where $($bounds)* {
            type Subject = $subject;
            type Output = $output;

            #[inline(always)]
            fn __omp_checked(self) -> $crate::glue::type_errors::Verdict<$subject, $output> {
                let $this = self;
                $crate::glue::type_errors::Verdict($value, ::core::marker::PhantomData)
            }
        }

        impl<$($generics)*> $type {
            /// Chosen only where the bounds of `Accept` fail.
            pub fn __omp_checked<Any>(&self) -> $crate::glue::type_errors::Verdict<$subject, Any> {
                unreachable!("the verdict cannot be opened")
            }
        }
    )*};
}
