//! Lets a kernel's body iterate over `&vec`.
//!
//! The body sees a captured `Vec` as a `&[T]`, and a reference to that is not iterable.

/// A reference to a captured place.
pub struct Borrowed<R>(pub R);

impl<'a, T> Borrowed<&&'a [T]> {
    /// The slice itself.
    #[inline(always)]
    pub fn __omp_iterable(self) -> &'a [T] {
        self.0
    }
}

/// What a method call falls back on for any other type.
pub trait Unchanged<R> {
    /// The reference as it was written.
    fn __omp_iterable(self) -> R;
}

impl<R> Unchanged<R> for Borrowed<R> {
    #[inline(always)]
    fn __omp_iterable(self) -> R {
        self.0
    }
}
