//! Which elements of an array exist on the device.

use std::ops::{DerefMut, Range, RangeBounds};

use super::access::{Inline, Reader, Writer};
use super::array::Array;
use crate::iterations::bounds::resolve;
use crate::machine::fail::fail;
use crate::value::Value;
use crate::value::sealed::{Trusted, trusted};

/// Which elements of an array exist on the device, and how the loop's body sees them.
pub trait Shape: Value + Trusted {
    /// The view for reading.
    type Shared<'k, T: 'k>: Copy;
    /// The view inside `#[critical]`.
    type Exclusive<'k, T: 'k>: DerefMut;

    /// The length of the whole array.
    fn length(self) -> usize;

    /// The length of a row, if it has rows; else 0.
    #[inline(always)]
    fn pitch(self) -> usize {
        0
    }

    /// How many elements precede the one that `subscripts` select, or the one that they lead into.
    #[inline(always)]
    fn flat(self, subscripts: &[usize]) -> usize {
        subscripts[0]
    }

    /// The elements that are mapped.
    #[inline(always)]
    fn window(self) -> Range<usize> {
        0..self.length()
    }

    /// Panics unless `range`, which is inside the array, is mapped.
    #[inline(always)]
    #[track_caller]
    fn require(self, _range: Range<usize>, _name: &'static str) {}

    /// Panics unless `index`, which is inside the array, is mapped.
    #[inline(always)]
    #[track_caller]
    fn require_index(self, _index: usize, _name: &'static str) {}

    /// # Safety
    /// Nothing writes the array during `'k`.
    unsafe fn shared<'k, T: 'k>(array: Array<T, Self>) -> Self::Shared<'k, T>;

    /// # Safety
    /// Nothing else uses the array during `'k`.
    unsafe fn exclusive<'k, T: 'k>(array: Array<T, Self>) -> Self::Exclusive<'k, T>;
}

/// A shape with one subscript.
pub trait Linear: Shape {}

/// A whole slice of this length.
#[derive(Clone, Copy)]
pub struct Whole(pub usize);

impl Shape for Whole {
    type Shared<'k, T: 'k> = &'k [T];
    type Exclusive<'k, T: 'k> = &'k mut [T];

    #[inline(always)]
    fn length(self) -> usize {
        self.0
    }

    #[inline(always)]
    unsafe fn shared<'k, T: 'k>(array: Array<T, Self>) -> &'k [T] {
        // SAFETY: all the elements are mapped, and nothing writes them during `'k`.
        unsafe { &*std::ptr::slice_from_raw_parts(array.base, array.shape.0) }
    }

    #[inline(always)]
    unsafe fn exclusive<'k, T: 'k>(array: Array<T, Self>) -> &'k mut [T] {
        // SAFETY: all the elements are mapped, and nothing else uses them during `'k`.
        unsafe { &mut *std::ptr::slice_from_raw_parts_mut(array.base, array.shape.0) }
    }
}

impl Linear for Whole {}

/// The part of a slice that a `map` clause names.
#[derive(Clone, Copy)]
pub struct Section {
    length: usize,
    start: usize,
    end: usize,
}

impl Section {
    /// The part `bounds` of a slice of `length` elements.
    #[track_caller]
    pub fn new(length: usize, bounds: &impl RangeBounds<usize>) -> Self {
        let Range { start, end } = resolve(bounds, length);
        Self { length, start, end }
    }
}

impl Shape for Section {
    type Shared<'k, T: 'k> = Reader<Array<T, Self>>;
    type Exclusive<'k, T: 'k> = Inline<Writer<Array<T, Self>>>;

    #[inline(always)]
    fn length(self) -> usize {
        self.length
    }

    #[inline(always)]
    fn window(self) -> Range<usize> {
        self.start..self.end
    }

    #[inline(always)]
    fn require(self, range: Range<usize>, name: &'static str) {
        if range.start != range.end {
            self.require_index(range.start, name);
            self.require_index(range.end.wrapping_sub(1), name);
        }
    }

    #[inline(always)]
    fn require_index(self, index: usize, name: &'static str) {
        if !((index >= self.start) & (index < self.end)) {
            let pattern = "index $0 is outside the mapped section `$n[$1..$2]`";
            fail(pattern, name, [index, self.start, self.end]);
        }
    }

    #[inline(always)]
    unsafe fn shared<'k, T: 'k>(array: Array<T, Self>) -> Self::Shared<'k, T> {
        Reader(array)
    }

    #[inline(always)]
    unsafe fn exclusive<'k, T: 'k>(array: Array<T, Self>) -> Self::Exclusive<'k, T> {
        Inline(Writer(array))
    }
}

impl Linear for Section {}

/// A single variable that the loop writes.
#[derive(Clone, Copy)]
pub struct Single;

impl Shape for Single {
    type Shared<'k, T: 'k> = &'k T;
    type Exclusive<'k, T: 'k> = &'k mut T;

    #[inline(always)]
    fn length(self) -> usize {
        1
    }

    #[inline(always)]
    unsafe fn shared<'k, T: 'k>(array: Array<T, Self>) -> &'k T {
        // SAFETY: the variable is mapped, and nothing writes it during `'k`.
        unsafe { &*array.base }
    }

    #[inline(always)]
    unsafe fn exclusive<'k, T: 'k>(array: Array<T, Self>) -> &'k mut T {
        // SAFETY: the variable is mapped, and nothing else uses it during `'k`.
        unsafe { &mut *array.base }
    }
}

trusted! {
    [] Whole;
    [] Section;
    [] Single;
}
