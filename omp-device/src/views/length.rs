//! The size of an array that the loop writes, which every iteration may ask for.

use super::access::Reading;
use super::array::Array;
use super::own_part::Claimed;
use super::shape::{Section, Shape, Single, Whole};

/// Stands for the array in `a.len()`. It borrows nothing, so it may appear in an index of `a`.
#[derive(Clone, Copy)]
pub struct Extent<S>(pub(crate) S);

impl<S: Shape> Extent<S> {
    /// The length of the whole array.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.length()
    }

    /// Whether the whole array is empty.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.length() == 0
    }
}

/// A handle on an array whose size no iteration can change.
#[diagnostic::on_unimplemented(
    message = "the loop writes this value, so its length may change",
    note = "ask for the length inside the critical section"
)]
pub trait Measured {
    /// The array's shape.
    type Shape;
    /// Its size.
    fn extent(self) -> Extent<Self::Shape>;
}

macro_rules! measured {
    ($([$($generics:tt)*] $type:ty: $shape:ty, |$this:pat_param| $extent:expr;)*) => {$(
        impl<$($generics)*> Measured for $type {
            type Shape = $shape;

            #[inline(always)]
            fn extent(self) -> Extent<$shape> {
                let $this = self;
                $extent
            }
        }
    )*};
}

measured! {
    [T] Array<T, Whole>: Whole, |array| Extent(array.shape);
    [T] Array<T, Section>: Section, |array| Extent(array.shape);
    [T, const N: usize] Array<[T; N], Single>: Whole, |_| Extent(Whole(N));
    [M: Measured, C] Claimed<M, C>: M::Shape, |part| part.0.extent();
    [M: Measured + Copy] &Reading<M>: M::Shape, |view| view.0.0.extent();
}
