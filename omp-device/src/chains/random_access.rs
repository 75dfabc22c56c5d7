//! Shares a serial loop inside a task among the task's team.
//!
//! The macro has seen that the body leaves no trace but through its items. It cannot see types, so the
//! methods here choose by them: whether the iterator can jump to an item, and whether each variable that
//! the body names is one that it cannot change.

use std::iter::{Cloned, Copied, Enumerate, Rev, Skip, StepBy, Take};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Range, RangeInclusive};
use std::slice;

use super::lanes::{has_team, over_team};
use crate::machine::intrinsics;
use crate::value::{Int, Number};

/// An iterator whose `nth` takes no time and has no effect, and whose size hint is exact.
///
/// # Safety
/// That is true, and items from copies of its bytes share no mutable memory if their numbers differ.
pub unsafe trait RandomAccess: Iterator {
    /// Whether `item` lends memory on a GPU thread's stack for writing.
    #[inline(always)]
    fn writes_stack(_item: &Self::Item) -> bool {
        false
    }
}

#[inline(always)]
fn is_on_stack<T: ?Sized>(item: &T) -> bool {
    intrinsics::is_local(std::ptr::from_ref(item).cast())
}

macro_rules! random_access {
    ($([$($generics:tt)*] $type:ty $(, |$item:ident| $writes:expr)?;)*) => {$(
        // SAFETY: it steps through a range or an array, or through another such iterator.
        unsafe impl<$($generics)*> RandomAccess for $type {
            $(#[inline(always)]
            fn writes_stack($item: &Self::Item) -> bool {
                $writes
            })?
        }
    )*};
}

random_access! {
    [T: Sync] slice::Iter<'_, T>;
    [T: Sync] slice::Chunks<'_, T>;
    [T: Sync] slice::ChunksExact<'_, T>;
    [T: Sync] slice::Windows<'_, T>;
    [T: Send] slice::IterMut<'_, T>, |item| is_on_stack::<T>(item);
    [T: Send] slice::ChunksMut<'_, T>, |item| is_on_stack::<[T]>(item);
    [T: Send] slice::ChunksExactMut<'_, T>, |item| is_on_stack::<[T]>(item);
    [I: RandomAccess] Enumerate<I>, |item| I::writes_stack(&item.1);
    [I: RandomAccess] Skip<I>, |item| I::writes_stack(item);
    [I: RandomAccess] Take<I>, |item| I::writes_stack(item);
    [I: RandomAccess + DoubleEndedIterator] Rev<I>, |item| I::writes_stack(item);
    ['a, T: Copy + 'a, I: RandomAccess<Item = &'a T>] Copied<I>;
    ['a, T: Copy + 'a, I: RandomAccess<Item = &'a T>] Cloned<I>;
    [A: RandomAccess, B: RandomAccess] Pairs<A, B>,
        |item| A::writes_stack(&item.0) || B::writes_stack(&item.1);
    [I: RandomAccess] StepBy<I>, |item| I::writes_stack(item);
}

#[cfg(feature = "ndarray")]
random_access! {
    [T: Sync] ndarray::iter::Iter<'_, T, ndarray::Ix1>;
    [T: Send] ndarray::iter::IterMut<'_, T, ndarray::Ix1>, |item| is_on_stack::<T>(item);
}

// SAFETY: it steps through integers.
unsafe impl<I: Int> RandomAccess for Range<I> where Self: Iterator {}
// SAFETY: it steps through integers.
unsafe impl<I: Int> RandomAccess for RangeInclusive<I> where Self: Iterator {}

/// Stands in for `Zip` on a GPU, since the `nth` of that may step through all items.
pub struct Pairs<A, B>(A, B);

impl<A: Iterator, B: Iterator> Iterator for Pairs<A, B> {
    type Item = (A::Item, B::Item);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        Some((self.0.next()?, self.1.next()?))
    }

    #[inline(always)]
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        Some((self.0.nth(skipped)?, self.1.nth(skipped)?))
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let ((a, most_a), (b, most_b)) = (self.0.size_hint(), self.1.size_hint());
        (a.min(b), most_a.zip(most_b).map(|(a, b)| a.min(b)).or(most_a).or(most_b))
    }
}

/// `a.zip(b)`.
#[inline(always)]
pub fn zip<A: Iterator, B: IntoIterator>(a: A, b: B) -> Pairs<A, B::IntoIter> {
    Pairs(a, b.into_iter())
}

/// The type of a variable or of an iterator.
pub struct Type<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Type<T> {
    /// That of `_value`.
    #[inline(always)]
    pub fn of(_value: &T) -> Self {
        Self(PhantomData)
    }
}

/// Runs a loop that a team can share.
pub struct Shareable;

/// Runs any other.
pub struct Serial;

/// Whether a loop's iterations may run at once.
pub struct Parallel(bool);

impl Parallel {
    /// # Safety
    /// The loop is in a task, but in no other loop that a team shares. If the `condition` holds, its body
    /// changes nothing that another iteration uses, and nothing on the stack.
    #[inline(always)]
    pub unsafe fn when(condition: bool) -> Self {
        Self(condition)
    }
}

impl Shareable {
    /// Calls `body` with each of the `items`; on the whole team, if they are `parallel`.
    #[inline(always)]
    pub fn each<I: RandomAccess>(
        self,
        items: I,
        parallel: Parallel,
        mut body: impl FnMut(I::Item),
    ) {
        let items = ManuallyDrop::new(items);
        // SAFETY: the iterator allows copies, and each item is given to the body once.
        let nth = |at| unsafe { ManuallyDrop::new(std::ptr::read(&*items)).nth(at) };
        if !(has_team() && parallel.0 && nth(0).is_none_or(|first| !I::writes_stack(&first))) {
            return Serial.each(ManuallyDrop::into_inner(items), parallel, body);
        }
        let visit = |(), at| nth(at).into_iter().for_each(&mut body);
        // SAFETY: a task that has a team is its serial part.
        unsafe { over_team(items.size_hint().0, || (), visit, |()| ()) };
    }
}

impl Serial {
    /// Calls `body` with each of the `items`.
    #[inline(always)]
    pub fn each<I: Iterator>(self, items: I, _: Parallel, mut body: impl FnMut(I::Item)) {
        for item in items {
            body(item);
        }
    }
}

/// The first choices for the questions about a [`Type`]. Generated code imports them.
pub mod choices {
    use super::*;

    macro_rules! questions {
        ($($(#[$doc:meta])* $trait:ident::$method:ident -> $answer:ty = $yes:expr, for $([$($generics:tt)*] $type:ty),*;)*) => {$(
            $(#[$doc])*
            pub trait $trait: Sized {
                /// The answer.
                #[inline(always)]
                fn $method(self) -> $answer {
                    $yes
                }
            }
            $(impl<$($generics)*> $trait for Type<$type> {})*
        )*};
    }

    questions! {
        /// How to run a loop over it.
        CanJump::__omp_runner -> Shareable = Shareable, for [I: RandomAccess] I;
        /// Whether nothing can be changed through an immutable variable of it.
        IsShared::__omp_is_shared -> bool = true, for [T: Copy + Sync] T;
        /// Whether nothing can be changed by reading a mutable one.
        IsNumber::__omp_is_number -> bool = true, for [T: Number] T;
    }

    /// A variable that lends a row of plain elements.
    pub trait Row {
        /// Their address.
        fn start(&self) -> *const u8;
    }

    impl<T: Copy + Send + Sync> Row for &mut [T] {
        #[inline(always)]
        fn start(&self) -> *const u8 {
            self.as_ptr().cast()
        }
    }

    impl<T: Copy + Send + Sync> Row for &mut Vec<T> {
        #[inline(always)]
        fn start(&self) -> *const u8 {
            self.as_ptr().cast()
        }
    }

    #[cfg(feature = "ndarray")]
    impl<T: Copy + Send + Sync> Row for ndarray::ArrayViewMut1<'_, T> {
        #[inline(always)]
        fn start(&self) -> *const u8 {
            self.as_ptr().cast()
        }
    }

    /// Whether lanes can use different elements of a variable at once.
    pub trait IsRow<T>: Sized {
        /// The answer for this one.
        fn __omp_is_row(self, row: &T) -> bool;
    }

    impl<T: Row> IsRow<T> for Type<T> {
        #[inline(always)]
        fn __omp_is_row(self, row: &T) -> bool {
            has_team() && !intrinsics::is_local(row.start())
        }
    }
}

/// The second choices.
#[allow(missing_docs)]
impl<T: ?Sized> Type<T> {
    #[inline(always)]
    pub fn __omp_runner(&self) -> Serial {
        Serial
    }

    #[inline(always)]
    pub fn __omp_is_shared(&self) -> bool {
        false
    }

    #[inline(always)]
    pub fn __omp_is_number(&self) -> bool {
        false
    }

    #[inline(always)]
    pub fn __omp_is_row(&self, _row: &T) -> bool {
        false
    }
}
