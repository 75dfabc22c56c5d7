//! Raw handles on the arrays that a kernel uses, and the bounds checks on them.

use std::ops::{Deref, DerefMut, Index, IndexMut, Range, RangeBounds};

use crate::Value;
use crate::fault::{OUT_OF_BOUNDS, fail};
use crate::gpu::{self, ON_GPU};
use crate::space::resolve;

/// An array that subscripts of type `Ix` lead into.
///
/// # Safety
/// `locate` returns only memory that its holder may use, and different subscripts of one type
/// overlap only as their numbers do.
#[diagnostic::on_unimplemented(message = "this array cannot be indexed by a `{Ix}` in a kernel")]
pub unsafe trait Memory<Ix>: Handle {
    /// What a subscript selects.
    type Output: ?Sized;
    /// Its address, or a panic.
    #[track_caller]
    fn locate(self, index: Ix) -> *mut Self::Output;

    /// The same, for a use that only reads, which may be allowed more.
    #[inline(always)]
    #[track_caller]
    fn locate_to_read(self, index: Ix) -> *const Self::Output {
        self.locate(index)
    }
}

/// What every handle on an array can tell.
pub trait Handle: Copy {
    /// The length of the whole array.
    fn length(self) -> usize;
    /// Its name in the source.
    fn name(self) -> &'static str;
    /// Whether it is on the stack of a GPU thread, where other threads cannot reach it.
    fn on_stack(self) -> bool;
}

/// Which elements of an array exist on the device, and how the loop's body sees them.
pub trait Shape: Value {
    /// The view for reading.
    type Shared<'k, T: Value>: Copy;
    /// The view inside `#[critical]`.
    type Exclusive<'k, T: Value>: DerefMut;

    /// The length of the whole array.
    fn length(self) -> usize;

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
    unsafe fn shared<'k, T: Value>(array: Array<T, Self>) -> Self::Shared<'k, T>;

    /// # Safety
    /// Nothing else uses the array during `'k`.
    unsafe fn exclusive<'k, T: Value>(array: Array<T, Self>) -> Self::Exclusive<'k, T>;
}

/// A shape with one subscript.
pub trait Linear: Shape {}

/// A whole slice of this length.
#[derive(Clone, Copy)]
pub struct Whole(pub usize);

impl Shape for Whole {
    type Shared<'k, T: Value> = &'k [T];
    type Exclusive<'k, T: Value> = &'k mut [T];

    #[inline(always)]
    fn length(self) -> usize {
        self.0
    }

    #[inline(always)]
    unsafe fn shared<'k, T: Value>(array: Array<T, Self>) -> &'k [T] {
        // SAFETY: the caller's promise.
        unsafe { &*std::ptr::slice_from_raw_parts(array.base, array.shape.0) }
    }

    #[inline(always)]
    unsafe fn exclusive<'k, T: Value>(array: Array<T, Self>) -> &'k mut [T] {
        // SAFETY: the caller's promise.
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
    pub fn new(length: usize, bounds: impl RangeBounds<usize>) -> Self {
        let Range { start, end } = resolve(&bounds, length);
        Self { length, start, end }
    }
}

impl Shape for Section {
    type Shared<'k, T: Value> = Reader<Array<T, Self>>;
    type Exclusive<'k, T: Value> = Inline<Writer<Array<T, Self>>>;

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
    unsafe fn shared<'k, T: Value>(array: Array<T, Self>) -> Self::Shared<'k, T> {
        Reader(array)
    }

    #[inline(always)]
    unsafe fn exclusive<'k, T: Value>(array: Array<T, Self>) -> Self::Exclusive<'k, T> {
        Inline(Writer(array))
    }
}

impl Linear for Section {}

/// A single variable that the loop writes.
#[derive(Clone, Copy)]
pub struct Single;

impl Shape for Single {
    type Shared<'k, T: Value> = &'k T;
    type Exclusive<'k, T: Value> = &'k mut T;

    #[inline(always)]
    fn length(self) -> usize {
        1
    }

    #[inline(always)]
    unsafe fn shared<'k, T: Value>(array: Array<T, Self>) -> &'k T {
        // SAFETY: the caller's promise.
        unsafe { &*array.base }
    }

    #[inline(always)]
    unsafe fn exclusive<'k, T: Value>(array: Array<T, Self>) -> &'k mut T {
        // SAFETY: the caller's promise.
        unsafe { &mut *array.base }
    }
}

/// An array's address and shape. Only generated code holds one.
#[derive(Clone, Copy)]
pub struct Array<T, S> {
    pub(crate) base: *mut T,
    pub(crate) shape: S,
    pub(crate) name: &'static str,
}

impl<T: Value> Array<T, Single> {
    /// The variable's address.
    #[inline(always)]
    pub fn address(self) -> *mut T {
        self.base
    }
}

impl<T: Value, S: Shape> Handle for Array<T, S> {
    #[inline(always)]
    fn length(self) -> usize {
        self.shape.length()
    }

    #[inline(always)]
    fn name(self) -> &'static str {
        self.name
    }

    #[inline(always)]
    fn on_stack(self) -> bool {
        ON_GPU && gpu::is_local(self.base.cast())
    }
}

// SAFETY: the index is checked against the length and the section.
unsafe impl<T: Value, S: Linear> Memory<usize> for Array<T, S> {
    type Output = T;

    #[inline(always)]
    fn locate(self, index: usize) -> *mut T {
        if index >= self.length() {
            fail(OUT_OF_BOUNDS, "", [index, self.length(), 0]);
        }
        self.shape.require_index(index, self.name);
        // Wrapping, because element 0 itself need not be mapped.
        self.base.wrapping_add(index)
    }
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        // SAFETY: the range is checked against the length and the section.
        unsafe impl<T: Value, S: Linear> Memory<$range> for Array<T, S> {
            type Output = [T];

            #[inline(always)]
            fn locate(self, bounds: $range) -> *mut [T] {
                let Range { start, end } = resolve(&bounds, self.length());
                self.shape.require(start..end, self.name);
                std::ptr::slice_from_raw_parts_mut(self.base.wrapping_add(start), end.wrapping_sub(start))
            }
        }
    )*};
}
ranges!(
    Range<usize>,
    std::ops::RangeInclusive<usize>,
    std::ops::RangeFrom<usize>,
    std::ops::RangeTo<usize>,
    std::ops::RangeToInclusive<usize>,
    std::ops::RangeFull
);

/// The address of element `index` of the array at `array`.
#[inline(always)]
#[track_caller]
pub fn element<T, const N: usize>(array: *mut [T; N], index: usize) -> *mut T {
    if index >= N {
        fail(OUT_OF_BOUNDS, "", [index, N, 0]);
    }
    array.cast::<T>().wrapping_add(index)
}

// SAFETY: each subscript is checked. This is what `a[i][j]` becomes under `collapse`.
unsafe impl<T: Value, S: Linear, const N: usize> Memory<[usize; 2]> for Array<[T; N], S> {
    type Output = T;

    #[inline(always)]
    fn locate(self, [i, j]: [usize; 2]) -> *mut T {
        element(self.locate(i), j)
    }
}

// SAFETY: each subscript is checked.
unsafe impl<T: Value, S: Linear, const M: usize, const N: usize> Memory<[usize; 3]>
    for Array<[[T; N]; M], S>
{
    type Output = T;

    #[inline(always)]
    fn locate(self, [i, j, k]: [usize; 3]) -> *mut T {
        element(element(self.locate(i), j), k)
    }
}

/// A view that reads `M`.
#[derive(Clone, Copy)]
pub struct Reader<M>(pub(crate) M);

/// A view that reads and writes `M`.
pub struct Writer<M>(pub(crate) M);

/// A view that writes wherever the user's `unsafe` code says.
#[derive(Clone, Copy)]
pub struct Unchecked<M>(M);

impl<M: Handle> Unchecked<M> {
    /// A view of `memory`.
    #[inline(always)]
    pub fn new(memory: M) -> Self {
        Self(memory)
    }

    /// See [`slice::get_unchecked`].
    ///
    /// # Safety
    /// No other iteration writes these elements.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn get_unchecked<Ix>(&self, index: Ix) -> &M::Output
    where
        M: Memory<Ix>,
    {
        // SAFETY: the caller's promise.
        unsafe { &*self.0.locate(index) }
    }

    /// See [`slice::get_unchecked_mut`].
    ///
    /// # Safety
    /// No other iteration uses these elements.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn get_unchecked_mut<Ix>(&mut self, index: Ix) -> &mut M::Output
    where
        M: Memory<Ix>,
    {
        // SAFETY: the caller's promise.
        unsafe { &mut *self.0.locate(index) }
    }
}

macro_rules! lengths {
    ($($view:ident)*) => {$(
        impl<M: Handle> $view<M> {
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
    )*};
}
lengths!(Reader Writer Unchecked);

impl<Ix, M: Memory<Ix>> Index<Ix> for Reader<M> {
    type Output = M::Output;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: Ix) -> &M::Output {
        // SAFETY: a reader is made only of memory that nothing writes meanwhile.
        unsafe { &*self.0.locate_to_read(index) }
    }
}

impl<Ix, M: Memory<Ix>> Index<Ix> for Writer<M> {
    type Output = M::Output;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: Ix) -> &M::Output {
        // SAFETY: nothing else writes the memory that a writer may read.
        unsafe { &*self.0.locate_to_read(index) }
    }
}

impl<Ix, M: Memory<Ix>> IndexMut<Ix> for Writer<M> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, index: Ix) -> &mut M::Output {
        // SAFETY: a writer is made only of memory that is its alone.
        unsafe { &mut *self.0.locate(index) }
    }
}

/// A view in the place of a reference to it.
#[derive(Clone, Copy)]
pub struct Inline<V>(pub(crate) V);

impl<V> Deref for Inline<V> {
    type Target = V;

    #[inline(always)]
    fn deref(&self) -> &V {
        &self.0
    }
}

impl<V> DerefMut for Inline<V> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut V {
        &mut self.0
    }
}

/// A handle on an array, or on an iteration's part of one.
pub trait Elements {
    /// What the array holds.
    type Element;
}

impl<T, S> Elements for Array<T, S> {
    type Element = T;
}

/// Stands for an element of `_array` in code that never runs, so that a value of the user's gets its
/// type from there.
pub fn any_element<A: Elements>(_array: A) -> A::Element {
    unreachable!("the call is only there for its type")
}
