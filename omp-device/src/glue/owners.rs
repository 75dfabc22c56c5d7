//! Lets a kernel pass an array to a function that takes a `&Vec<T>` or an `&Array2<T>`.
//!
//! The body sees a slice or a view. For such a call it gets an owner that is made of the same elements,
//! and never dropped.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;

/// The kind of any place that needs no such owner.
#[derive(Clone, Copy)]
pub struct Other;

impl Other {
    /// What passes the place on.
    #[inline(always)]
    pub fn owner<V>(self, _view: &V) -> Self {
        self
    }

    /// The place, as the body sees it.
    #[inline(always)]
    pub fn by_value<A>(&self, argument: A, _: i32) -> A {
        argument
    }

    /// A reference to that.
    #[inline(always)]
    pub fn by_reference<A>(&self, argument: A) -> A {
        argument
    }
}

/// The kind of a `Vec`, or of a reference to one.
#[derive(Clone, Copy)]
pub struct OfVec;

/// A vector that owns nothing.
pub struct Vector<'a, T>(ManuallyDrop<Vec<T>>, PhantomData<&'a [T]>);

/// # Safety
/// The result is only read, and only while the `len` elements at `start` are borrowed.
#[inline(always)]
unsafe fn vector<T>(start: *const T, len: usize) -> Vec<T> {
    // SAFETY: nothing frees the elements, or asks for more.
    unsafe { Vec::from_raw_parts(start.cast_mut(), len, len) }
}

impl OfVec {
    /// What passes the place on.
    #[inline(always)]
    pub fn owner<'a, T>(self, view: &&'a [T]) -> Vector<'a, T> {
        // SAFETY: the result has the borrow, and gives only shared references.
        Vector(ManuallyDrop::new(unsafe { vector(view.as_ptr(), view.len()) }), PhantomData)
    }
}

impl<T> Vector<'_, T> {
    /// A reference to the vector, which a function that takes a slice takes too.
    #[inline(always)]
    pub fn by_value<A>(&self, _: A, _: i32) -> &Vec<T> {
        &self.0
    }

    /// The same.
    #[inline(always)]
    pub fn by_reference<A>(&self, _: A) -> &Vec<T> {
        &self.0
    }
}

#[cfg(feature = "ndarray")]
pub use self::arrays::*;

#[cfg(feature = "ndarray")]
mod arrays {
    use ndarray::{Array, ArrayRef, ArrayView, Dimension};

    use super::*;

    /// The kind of a reference to an `ndarray` array that owns its elements.
    #[derive(Clone, Copy)]
    pub struct OfArray;

    /// An array that owns nothing.
    pub struct Whole<'a, T, D>(ManuallyDrop<Array<T, D>>, ArrayView<'a, T, D>);

    impl OfArray {
        /// What passes the place on.
        #[inline(always)]
        pub fn owner<'a, T, D: Dimension + Copy>(
            self,
            view: &ArrayView<'a, T, D>,
        ) -> Whole<'a, T, D> {
            assert!(view.is_standard_layout());
            // SAFETY: the elements are contiguous. The result has the borrow, and gives only shared
            // references.
            let array = unsafe {
                Array::from_shape_vec_unchecked(view.raw_dim(), vector(view.as_ptr(), view.len()))
            };
            Whole(ManuallyDrop::new(array), *view)
        }
    }

    /// Gives an `R`. If the function would take several, the integer `I` falls back to `i32`.
    pub trait Choose<I, R> {
        /// That.
        fn choose(self) -> R;
    }

    impl<'a, T, D: Copy> Choose<i32, ArrayView<'a, T, D>> for &Whole<'a, T, D> {
        #[inline(always)]
        fn choose(self) -> ArrayView<'a, T, D> {
            self.1
        }
    }

    impl<'w, T, D> Choose<u8, &'w Array<T, D>> for &'w Whole<'_, T, D> {
        #[inline(always)]
        fn choose(self) -> &'w Array<T, D> {
            &self.0
        }
    }

    impl<'w, T, D> Choose<u16, &'w ArrayRef<T, D>> for &'w Whole<'_, T, D> {
        #[inline(always)]
        fn choose(self) -> &'w ArrayRef<T, D> {
            &self.0
        }
    }

    impl<T, D> Whole<'_, T, D> {
        /// The view, or a reference to the array: whichever the function takes.
        #[inline(always)]
        pub fn by_value<'w, A, I, R>(&'w self, _: A, _: I) -> R
        where
            &'w Self: Choose<I, R>,
        {
            self.choose()
        }

        /// A reference to the view.
        #[inline(always)]
        pub fn by_reference<A>(&self, argument: A) -> A {
            argument
        }
    }
}
