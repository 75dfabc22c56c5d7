//! Where chains start: ranges, and the elements of arrays.

use std::marker::PhantomData;

use super::chain::{Layout, indexed};
use crate::iterations::range::{Count, IntRange};
use crate::iterations::space::Space;
use crate::machine::fail::fail;
use crate::machine::intrinsics::{self, ON_GPU};
use crate::value::{Int, copy};

/// Stands for the slot of an array that a chain inside a kernel has the address of.
pub const NO_SLOT: usize = 9999;

/// The slot that a chain's end may write its output to.
pub const OUTPUT_SLOT: usize = 0;

/// The integers of a range. If it is known to start `AT_ZERO`, a tile's elements are known to be aligned.
#[derive(Clone, Copy)]
pub struct Integers<I, const AT_ZERO: bool = false>(Count<I>);

impl<I: Int> Integers<I> {
    /// Those of `range`.
    #[inline(always)]
    #[track_caller]
    pub fn of(range: &impl IntRange<Int = I>) -> Self {
        Self(range.space())
    }

    /// As many, from 0 on.
    #[inline(always)]
    pub fn at_zero(self) -> Integers<I, true> {
        Integers(self.0)
    }
}

indexed! {
    [I: Int, const AT_ZERO: bool] Integers<I, AT_ZERO> => I, (), 0;
    |this| this.0.count() as usize, Layout::default();
    |_, at| if AT_ZERO { I::default().plus(at as u64) } else { this.0.integers(at as u64) }
}

/// The array in a slot. On a GPU, the runtime puts its address here.
pub struct Cells<T, const SLOT: usize, const WRITTEN: bool> {
    address: *mut T,
    len: usize,
}

impl<T, const SLOT: usize, const WRITTEN: bool> Cells<T, SLOT, WRITTEN> {
    /// # Safety
    /// While a chain runs, this address or the slot's leads to `len` elements. The chain borrows them,
    /// exclusively if `WRITTEN`.
    #[inline(always)]
    pub unsafe fn new(address: *mut T, len: usize) -> Self {
        Self { address, len }
    }

    /// How many elements it has.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.len
    }

    /// The address of element `at`.
    #[inline(always)]
    pub(crate) fn at(&self, at: usize) -> *mut T {
        let start = match const { ON_GPU && SLOT != NO_SLOT } {
            true => {
                intrinsics::array(self.address.cast(), SLOT as u32, !WRITTEN, size_of::<T>()).cast()
            }
            false => self.address,
        };
        start.wrapping_add(at)
    }

    /// The layout of a chain whose positions each have so many of the elements.
    #[inline(always)]
    pub(crate) fn layout(&self, width: usize) -> Layout {
        let may_be_local = const { ON_GPU && WRITTEN && SLOT == NO_SLOT };
        let writes_stack = may_be_local && intrinsics::is_local(self.address.cast());
        Layout { width, writes_stack }
    }
}

/// The array in [`OUTPUT_SLOT`], whose elements a kernel makes; or one in another slot.
pub struct Output<T, const SLOT: usize = OUTPUT_SLOT>(pub Cells<T, SLOT, true>);

/// A reference to each element.
pub struct Elements<'a, T, const SLOT: usize, const WRITTEN: bool> {
    cells: Cells<T, SLOT, WRITTEN>,
    borrow: PhantomData<&'a ()>,
}

impl<T, const SLOT: usize, const WRITTEN: bool> Elements<'_, T, SLOT, WRITTEN> {
    /// # Safety
    /// The elements are borrowed for its lifetime.
    #[inline(always)]
    pub unsafe fn new(cells: Cells<T, SLOT, WRITTEN>) -> Self {
        Self { cells, borrow: PhantomData }
    }

    #[inline(always)]
    #[track_caller]
    fn pieces<const EXACT: bool>(self, size: usize, step: usize) -> Pieces<Self, EXACT> {
        if size == 0 {
            fail("the size of a chunk or window must be above zero", "", [0; 3]);
        }
        let count = match EXACT {
            true => self.cells.len.checked_sub(size).map_or(0, |rest| rest / step + 1),
            false => self.cells.len.div_ceil(size),
        };
        Pieces { elements: self, size, step, count }
    }

    /// See [`slice::chunks`].
    #[inline(always)]
    #[track_caller]
    pub fn chunks(self, size: usize) -> Pieces<Self, false> {
        self.pieces(size, size)
    }

    /// See [`slice::chunks_exact`].
    #[inline(always)]
    #[track_caller]
    pub fn chunks_exact(self, size: usize) -> Pieces<Self, true> {
        self.pieces(size, size)
    }

    /// See [`slice::rchunks`], and with `EXACT` [`slice::rchunks_exact`].
    #[inline(always)]
    #[track_caller]
    pub fn rchunks<const EXACT: bool>(self, size: usize) -> Pieces<Self, EXACT, true> {
        let Pieces { elements, size, step, count } = self.pieces::<EXACT>(size, size);
        Pieces { elements, size, step, count }
    }
}

impl<'a, T, const SLOT: usize> Elements<'a, T, SLOT, false> {
    /// See [`slice::windows`].
    #[inline(always)]
    #[track_caller]
    pub fn windows(self, size: usize) -> Pieces<Self, true> {
        self.pieces(size, 1)
    }

    /// All of them.
    #[inline(always)]
    pub(crate) fn as_slice(&self) -> &'a [T] {
        // SAFETY: they are borrowed for `'a`.
        unsafe { &*std::ptr::slice_from_raw_parts(self.cells.at(0), self.cells.len) }
    }
}

/// Runs of `size` elements, `step` apart, from the start or from the `BACK`. Unless they are `EXACT`,
/// the last may be short.
#[derive(Clone, Copy)]
pub struct Pieces<E, const EXACT: bool, const BACK: bool = false> {
    elements: E,
    size: usize,
    step: usize,
    count: usize,
}

impl<T, const SLOT: usize, const WRITTEN: bool, const EXACT: bool, const BACK: bool>
    Pieces<Elements<'_, T, SLOT, WRITTEN>, EXACT, BACK>
{
    #[inline(always)]
    fn piece(&self, at: usize) -> *mut [T] {
        let (cells, skipped) = (&self.elements.cells, at.wrapping_mul(self.step));
        let rest = cells.len.wrapping_sub(skipped);
        let len = if EXACT { self.size } else { self.size.min(rest) };
        let first = if BACK { rest.wrapping_sub(len) } else { skipped };
        std::ptr::slice_from_raw_parts_mut(cells.at(first), len)
    }
}

macro_rules! borrowed {
    ($written:literal, $bound:ident $(, $mut:tt)?) => {
        indexed! {
            ['a, T: $bound + 'a, const SLOT: usize] Elements<'a, T, SLOT, $written>
                => &'a $($mut)? T, (), size_of::<T>();
            |this| this.cells.len, this.cells.layout(0);
            |_, at| &$($mut)? *this.cells.at(at)
        }

        indexed! {
            ['a, T: $bound + 'a, const SLOT: usize, const EXACT: bool, const BACK: bool]
                Pieces<Elements<'a, T, SLOT, $written>, EXACT, BACK> => &'a $($mut)? [T], (), usize::MAX;
            |this| this.count, this.elements.cells.layout(this.size.min(this.elements.cells.len));
            |_, at| &$($mut)? *this.piece(at)
        }
    };
}
borrowed!(false, Sync);
borrowed!(true, Send, mut);

/// Each element of a vector, by value.
pub struct Taken<T, const SLOT: usize> {
    cells: Cells<T, SLOT, true>,
    /// Unless it is 0, the address of a `bool` for each element, which says that it has been taken.
    marks: usize,
}

impl<T, const SLOT: usize> Taken<T, SLOT> {
    /// # Safety
    /// The chain owns the elements that it takes. `marks` is null, or as long as they are.
    #[inline(always)]
    pub unsafe fn new(cells: Cells<T, SLOT, true>, marks: *mut bool) -> Self {
        Self { cells, marks: marks as usize }
    }
}

indexed! {
    [T: Send, const SLOT: usize] Taken<T, SLOT> => T, (), size_of::<T>();
    |this| this.cells.len, Layout { writes_stack: SLOT == NO_SLOT, ..Layout::default() };
    |_, at| {
        if std::mem::needs_drop::<T>() && this.marks != 0 {
            (this.marks as *mut bool).add(at).write(true);
        }
        this.cells.at(at).read()
    }
}

copy! {
    [T, const SLOT: usize, const WRITTEN: bool] Cells<T, SLOT, WRITTEN>;
    [T, const SLOT: usize, const WRITTEN: bool] Elements<'_, T, SLOT, WRITTEN>;
    [T, const SLOT: usize] Output<T, SLOT>;
    [T, const SLOT: usize] Taken<T, SLOT>;
}
