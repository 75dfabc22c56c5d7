//! Chains over the elements of `ndarray` arrays, or over views of their parts.

use std::marker::PhantomData;

use ndarray::{ArrayView, ArrayViewMut, Axis, Dimension, Ix1, RemoveAxis, ShapeBuilder};

use super::chain::{Layout, indexed};
use super::sources::Cells;
use crate::value::copy;

/// The lengths of some axes, and their strides, which are not negative.
#[derive(Clone, Copy)]
pub struct Axes<D> {
    /// The lengths.
    pub lengths: D,
    /// The strides.
    pub strides: D,
}

impl<D: Dimension> Axes<D> {
    /// The subscripts of the element with this `number`, in row-major order.
    #[inline(always)]
    fn subscripts(&self, mut number: usize) -> D {
        let mut subscripts = self.lengths.clone();
        for axis in (0..self.lengths.ndim()).rev() {
            let length = self.lengths[axis].max(1);
            (subscripts[axis], number) =
                if axis == 0 { (number, 0) } else { (number % length, number / length) };
        }
        subscripts
    }

    #[inline(always)]
    fn offset(&self, number: usize) -> usize {
        let subscripts = self.subscripts(number);
        (0..subscripts.ndim()).fold(0, |sum, axis| {
            sum.wrapping_add(subscripts[axis].wrapping_mul(self.strides[axis]))
        })
    }

    /// One `axis`, and the others.
    #[inline(always)]
    #[track_caller]
    pub fn split(&self, axis: Axis) -> (Axes<Ix1>, Axes<D::Smaller>)
    where
        D: RemoveAxis,
    {
        let one = Axes { lengths: Ix1(self.lengths[axis.0]), strides: Ix1(self.strides[axis.0]) };
        (
            one,
            Axes {
                lengths: self.lengths.remove_axis(axis),
                strides: self.strides.remove_axis(axis),
            },
        )
    }
}

/// A position for each subscript of the axes `D`. Its item is an element if `P` is `()`, and else the
/// view that has the axes `P` there.
pub struct Parts<'a, T, D, P, const SLOT: usize, const WRITTEN: bool> {
    cells: Cells<T, SLOT, WRITTEN>,
    outer: Axes<D>,
    /// Whether the positions are one element apart.
    is_dense: bool,
    part: P,
    borrow: PhantomData<&'a ()>,
}

impl<'a, T, D: Dimension, const SLOT: usize, const WRITTEN: bool>
    Parts<'a, T, D, (), SLOT, WRITTEN>
{
    /// # Safety
    /// The axes reach different elements among the cells, which are borrowed for its lifetime.
    #[inline(always)]
    pub unsafe fn new(cells: Cells<T, SLOT, WRITTEN>, outer: Axes<D>) -> Self {
        let is_dense = outer.strides == outer.lengths.default_strides();
        Self { cells, outer, is_dense, part: (), borrow: PhantomData }
    }

    /// A view for each subscript of `axis`.
    #[inline(always)]
    #[track_caller]
    pub fn along(self, axis: Axis) -> Parts<'a, T, Ix1, Axes<D::Smaller>, SLOT, WRITTEN>
    where
        D: RemoveAxis,
    {
        let (outer, part) = self.outer.split(axis);
        Parts { cells: self.cells, outer, is_dense: false, part, borrow: PhantomData }
    }

    /// A view for each line of elements in the direction of `axis`.
    #[inline(always)]
    #[track_caller]
    pub fn lanes(self, axis: Axis) -> Parts<'a, T, D::Smaller, Axes<Ix1>, SLOT, WRITTEN>
    where
        D: RemoveAxis,
    {
        let (part, outer) = self.outer.split(axis);
        Parts { cells: self.cells, outer, is_dense: false, part, borrow: PhantomData }
    }
}

impl<T, D: Dimension, P, const SLOT: usize, const WRITTEN: bool> Parts<'_, T, D, P, SLOT, WRITTEN> {
    #[inline(always)]
    fn start(&self, at: usize) -> *mut T {
        self.cells.at(if self.is_dense { at } else { self.outer.offset(at) })
    }
}

macro_rules! borrowed {
    ($written:literal, $bound:ident, $view:ident $(, $mut:tt)?) => {
        indexed! {
            ['a, T: $bound + 'a, D: Dimension, const SLOT: usize] Parts<'a, T, D, (), SLOT, $written>
                => &'a $($mut)? T, (), size_of::<T>();
            |this| this.outer.lengths.size(), this.cells.layout(0);
            |_, at| &$($mut)? *this.start(at)
        }

        indexed! {
            ['a, T: $bound + 'a, D: Dimension, E: Dimension, const SLOT: usize]
                Parts<'a, T, D, Axes<E>, SLOT, $written> => $view<'a, T, E>, (), usize::MAX;
            |this| this.outer.lengths.size(), this.cells.layout(this.part.lengths.size());
            |_, at| {
                let Axes { lengths, strides } = this.part.clone();
                $view::from_shape_ptr(lengths.strides(strides), this.start(at))
            }
        }
    };
}
borrowed!(false, Sync, ArrayView);
borrowed!(true, Send, ArrayViewMut, mut);

/// The subscripts of each element of an array with these lengths.
#[derive(Clone, Copy)]
pub struct Subscripts<D>(pub D);

indexed! {
    [D: Dimension] Subscripts<D> => D::Pattern, (), 0;
    |this| this.0.size(), Layout::default();
    |_, at| Axes { lengths: this.0.clone(), strides: this.0.clone() }.subscripts(at).into_pattern()
}

/// A chain whose positions are those of an array, so that a `Zip` takes it.
pub trait Shaped {
    /// That array's axes.
    type Dim: Dimension;

    /// Their lengths.
    fn lengths(&self) -> Self::Dim;
}

impl<T, D: Dimension, P, const SLOT: usize, const WRITTEN: bool> Shaped
    for Parts<'_, T, D, P, SLOT, WRITTEN>
{
    type Dim = D;

    fn lengths(&self) -> D {
        self.outer.lengths.clone()
    }
}

impl<T, const SLOT: usize, const WRITTEN: bool> Shaped
    for super::sources::Elements<'_, T, SLOT, WRITTEN>
where
    Self: super::chain::Chain,
{
    type Dim = Ix1;

    fn lengths(&self) -> Ix1 {
        Ix1(super::chain::Chain::positions(self))
    }
}

impl<A, B: Shaped> Shaped for super::adaptors::Zip<A, B> {
    type Dim = B::Dim;

    fn lengths(&self) -> B::Dim {
        self.1.lengths()
    }
}

copy!([T, D: Copy, P: Copy, const SLOT: usize, const WRITTEN: bool] Parts<'_, T, D, P, SLOT, WRITTEN>);
