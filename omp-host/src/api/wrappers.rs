//! Lets a kernel use the array that a type of the user's dereferences to.
//!
//! That is right only if the loop's code would get there too. So the type may have no `Index` of its
//! own, and none of the methods in [`Absent`]. A method call finds the first choice that applies: the
//! place as it is, the error for its `Index`, its target, and the error for anything else.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index};

use omp_device::glue::type_errors::Verdict;

use super::array_types::{ArraySink, ArraySource, HoldOn, Readable, Writable};
use super::capture_errors::{ToRead, ToWrite};

/// What a method of [`Absent`] gives.
pub struct Nothing;

/// Stands in for the methods of slices that a loop may use. A type's own come first.
#[allow(missing_docs, clippy::len_without_is_empty)]
pub trait Absent {
    fn len(&self) -> Nothing {
        Nothing
    }

    fn iter(&self) -> Nothing {
        Nothing
    }

    fn iter_mut(&mut self) -> Nothing {
        Nothing
    }
}

impl<A: ?Sized> Absent for A {}

impl Nothing {
    /// This.
    pub fn __omp_kind_of_result(self) -> Self {
        self
    }
}

/// The same for what any other method gives, which may borrow.
pub trait Present {
    /// No value.
    fn __omp_kind_of_result(&self) {}
}

impl<A> Present for A {}

/// What two of those give, where the user's type has neither.
type Neither = (Nothing, Nothing);

/// Has the last choice, for a `P`.
pub struct Unfit<P: ?Sized>(PhantomData<P>);

impl<P: ?Sized> Unfit<P> {
    /// A verdict that cannot be opened.
    pub fn __omp_checked<Any>(&self) -> Verdict<P, Any> {
        unreachable!("the verdict cannot be opened")
    }
}

/// The second choice, for a type that can be indexed by some `I`.
pub trait Indexed<I> {
    /// That type.
    type Subject: ?Sized;

    /// A verdict that cannot be opened.
    fn __omp_checked<Any>(&self) -> Verdict<Self::Subject, Any> {
        unreachable!("the verdict cannot be opened")
    }
}

/// The third choice.
pub trait Unwrap {
    /// The verdict on the target.
    type Output;
    /// That.
    #[track_caller]
    fn __omp_checked(&mut self) -> Self::Output;
}

macro_rules! wrappers {
    ($($place:ident($($mut:tt)?) $deref:ident $bound:ident $mutable:literal |$this:ident| $hold:expr;)*) => {$(
        impl<'a, P: ?Sized> $place<'a, P> {
            /// Notes what the closure, which is never called, finds of the place's methods.
            pub fn __omp_with<M>(self, _: fn(&$($mut)? P) -> M) -> $place<'a, P, M> {
                $place(self.0, PhantomData)
            }
        }

        impl<I, P: Index<I> + ?Sized, M> Indexed<I> for $place<'_, P, M> {
            type Subject = P;
        }

        impl<'a, P: $deref<Target: $bound> + ?Sized> Unwrap for $place<'a, P, Neither> {
            type Output = Verdict<P::Target, HoldOn<'a, <P::Target as $bound>::Array, $mutable>>;

            fn __omp_checked(&mut self) -> Self::Output {
                let $this = self;
                Verdict($hold, PhantomData)
            }
        }

        impl<P: ?Sized, M> Deref for $place<'_, P, M> {
            type Target = Unfit<P>;

            fn deref(&self) -> &Unfit<P> {
                &Unfit(PhantomData)
            }
        }
    )*};
}

wrappers! {
    ToRead() Deref Readable false |place| P::deref(place.0).array().__omp_source();
    ToWrite(mut) DerefMut Writable true |place| P::deref_mut(place.0.take()).array_mut().__omp_sink();
}
