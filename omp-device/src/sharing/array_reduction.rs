//! Element-wise reductions on arrays, such as histograms.
//!
//! A GPU block accumulates into copies in shared memory where they fit, and straight into the array
//! where they do not; both atomically. A host thread has a copy of its own.

use std::marker::PhantomData;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use num_complex::Complex;

use super::atomic::{self, Atomic, AtomicNumber};
use super::scalar_reduction;
use crate::abi::Variant;
use crate::iterations::iteration::Iteration;
use crate::machine::collective::{self, WARP};
use crate::machine::intrinsics::{self, ON_GPU};
use crate::value::sealed::Sealed;
use crate::value::sealed::{Trusted, trusted};
use crate::value::{Int, Number, Value, copy};
use crate::views::array::{Array, Memory};
use crate::views::capture::{Capture, Span};
use crate::views::shape::Shape;

/// An element of an array that a loop reduces into: a number or, for the `BITWISE` operators `&`, `|`
/// and `^`, an integer or a `bool`.
#[diagnostic::on_unimplemented(
    message = "this operator cannot reduce the elements of an array of `{Self}`",
    note = "arrays of numbers can be reduced, and `+` takes any `Copy` type with `+=`; else give each field its own array"
)]
pub trait Reducible<const BITWISE: bool>: Sealed {
    crate::opens_verdicts!();
}

#[diagnostic::do_not_recommend]
impl<T: AtomicNumber> Reducible<false> for T {}
#[diagnostic::do_not_recommend]
impl<T: AtomicNumber + Int> Reducible<true> for T {}
#[diagnostic::do_not_recommend]
impl Reducible<true> for bool {}
impl Sealed for bool {}
#[diagnostic::do_not_recommend]
impl<T: AtomicNumber> Reducible<false> for Complex<T> {}
impl<T> Sealed for Complex<T> {}

/// A reduction operator on `T`.
pub trait Operator<T>: Value + Trusted {
    /// The value that changes nothing.
    fn identity() -> T;
    /// The operation.
    fn combine(a: T, b: T) -> T;
    /// The operation on the element at `address`.
    ///
    /// # Safety
    /// The element is used only in this way meanwhile.
    unsafe fn apply(address: *mut T, value: T);
}

/// What an integer overflow does. The macro implements this in the user's crate, so that its
/// profile decides and a panic has its line.
pub trait Overflow: Value {
    /// Overflows in the way of the operator, given [`u8::MAX`].
    fn overflow(most: u8);
}

/// Overflow that never panics.
#[derive(Clone, Copy)]
pub struct Wraps;

impl Overflow for Wraps {
    #[inline(always)]
    fn overflow(_: u8) {}
}

#[inline(always)]
fn checked<T, C: Overflow>((value, has_wrapped): (T, bool)) -> T {
    if has_wrapped {
        C::overflow(u8::MAX);
    }
    value
}

/// Stores `value` if it `beats` what the cell holds.
#[inline(always)]
fn store_if<T: AtomicNumber>(cell: &Atomic<T>, value: T, beats: impl Fn(&T, &T) -> bool) {
    let mut seen = cell.load();
    while beats(&value, &seen)
        && let Err(newer) = cell.compare_exchange(seen, value)
    {
        seen = newer;
    }
}

/// Whether `T` has a NaN, which `min` and `max` replace and a comparison keeps.
#[inline(always)]
fn has_nan<T: Number>() -> bool {
    T::YIELDING[0] != T::GREATEST
}

macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident $(<$checks:ident>)? [$($bounds:tt)*] $identity:expr, |$a:ident, $b:ident| $combine:expr, $apply:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name $(<$checks>(pub $checks))?;

        trusted!([$($checks)?] $name $(<$checks>)?);

        impl<T: AtomicNumber + $($bounds)*, $($checks: Overflow)?> Operator<T> for $name $(<$checks>)? {
            #[inline(always)]
            fn identity() -> T {
                $identity
            }

            #[inline(always)]
            fn combine($a: T, $b: T) -> T {
                $combine
            }

            #[inline(always)]
            unsafe fn apply(address: *mut T, value: T) {
                // SAFETY: the element is used only atomically meanwhile.
                $apply(unsafe { &*address.cast::<Atomic<T>>() }, value);
            }
        }
    )*};
}

operators! {
    /// `+`.
    Sum<C> [] T::default(), |a, b| checked::<T, C>(a.overflowing_sum(b)),
        |cell: &Atomic<T>, value| Self::combine(cell.fetch_add(value), value);
    /// `*`.
    Product<C> [] T::ONE, |a, b| checked::<T, C>(a.overflowing_product(b)),
        |cell, value| atomic::update(cell, |old: T| Self::combine(old, value));
    /// `min`.
    Min [] T::YIELDING[0], |a, b| scalar_reduction::min(a, b), Atomic::fetch_min;
    /// `max`.
    Max [] T::YIELDING[1], |a, b| scalar_reduction::max(a, b), Atomic::fetch_max;
    /// `if e < v { v = e }`.
    Lesser [] T::GREATEST, |a, b| if b < a { b } else { a },
        |cell: &Atomic<T>, value| if has_nan::<T>() { store_if(cell, value, T::lt) } else { cell.fetch_min(value); };
    /// `if e > v { v = e }`.
    Greater [] T::LEAST, |a, b| if b > a { b } else { a },
        |cell: &Atomic<T>, value| if has_nan::<T>() { store_if(cell, value, T::gt) } else { cell.fetch_max(value); };
    /// `&`.
    And [Int + BitAnd<Output = T> + Not<Output = T>] !T::default(), |a, b| a & b, Atomic::fetch_and;
    /// `|`.
    Or [Int + BitOr<Output = T>] T::default(), |a, b| a | b, Atomic::fetch_or;
    /// `^`.
    Xor [Int + BitXor<Output = T>] T::default(), |a, b| a ^ b, Atomic::fetch_xor;
}

/// The two parts are summed apart.
impl<T: AtomicNumber, C: Overflow> Operator<Complex<T>> for Sum<C> {
    #[inline(always)]
    fn identity() -> Complex<T> {
        Complex::new(T::default(), T::default())
    }

    #[inline(always)]
    fn combine(a: Complex<T>, b: Complex<T>) -> Complex<T> {
        Complex::new(
            <Self as Operator<T>>::combine(a.re, b.re),
            <Self as Operator<T>>::combine(a.im, b.im),
        )
    }

    #[inline(always)]
    unsafe fn apply(address: *mut Complex<T>, value: Complex<T>) {
        // SAFETY: the element is used only atomically meanwhile, and so are its parts.
        unsafe {
            <Self as Operator<T>>::apply(&raw mut (*address).re, value.re);
            <Self as Operator<T>>::apply(&raw mut (*address).im, value.im);
        }
    }
}

/// Combines `value` into the element at `address`.
///
/// # Safety
/// The element is used only in this way meanwhile.
#[inline(always)]
pub unsafe fn apply<T, O: Operator<T>>(_: O, address: *mut T, value: T) {
    // SAFETY: nothing uses the element in another way.
    unsafe { O::apply(address, value) }
}

/// The elements that a reduction can subtract from.
#[diagnostic::on_unimplemented(
    message = "a reduction cannot subtract from the elements of an array of `{Self}`",
    note = "add the negated value, or use `#[atomic]` in place of the clause"
)]
pub trait Signed {
    /// What to add in order to subtract this.
    fn negated(self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Number> Signed for T {
    #[inline(always)]
    fn negated(self) -> T {
        T::default().difference(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Number> Signed for Complex<T> {
    #[inline(always)]
    fn negated(self) -> Self {
        Self::new(self.re.negated(), self.im.negated())
    }
}

macro_rules! logical_operators {
    ($($name:ident $identity:literal $fetch:ident $operator:tt;)*) => {$(
        /// The same on `bool`, for `&&` and `||`.
        impl Operator<bool> for $name {
            #[inline(always)]
            fn identity() -> bool {
                $identity
            }

            #[inline(always)]
            fn combine(a: bool, b: bool) -> bool {
                a $operator b
            }

            #[inline(always)]
            unsafe fn apply(address: *mut bool, value: bool) {
                // SAFETY: the element is used only atomically meanwhile, and the byte stays 0 or 1.
                unsafe { &*address.cast::<Atomic<u8>>() }.$fetch(value.into());
            }
        }
    )*};
}
logical_operators! {
    And true fetch_and &;
    Or false fetch_or |;
    Xor false fetch_xor ^;
}

/// An array that the operator `O` reduces into.
pub struct Reduced<T, S, O, const SLOT: usize> {
    span: Span<T, S, SLOT, true>,
    window: [usize; 2],
    operator: PhantomData<O>,
}

impl<T: Value, S: Shape, O: Operator<T>, const SLOT: usize> Reduced<T, S, O, SLOT> {
    /// A reduction into `span`.
    pub fn new(span: Span<T, S, SLOT, true>, _: O) -> Self {
        let window = span.shape.window();
        Self { span, window: [window.start, window.len()], operator: PhantomData }
    }

    /// The length of the array.
    #[inline(always)]
    pub fn length(&self) -> usize {
        self.span.length()
    }

    /// The same, for a probe.
    pub fn __omp_length(&self) -> Option<usize> {
        Some(self.length())
    }

    /// The raw handle.
    #[inline(always)]
    pub fn memory(&self, iteration: Iteration<'_>, name: &'static str) -> Array<T, S> {
        self.span.memory(iteration, name)
    }

    /// The block's copies, and how many there are.
    #[inline(always)]
    fn copies(&self, launch: Iteration<'_>) -> (*mut T, usize) {
        let slot = launch.slots[SLOT];
        (
            intrinsics::dynamic_memory().wrapping_add(slot.private_offset as usize).cast(),
            slot.private_copies as usize,
        )
    }

    /// Combines `value` into element `index`.
    #[inline(always)]
    #[track_caller]
    pub fn update<Ix>(&self, iteration: Iteration<'_>, name: &'static str, value: T, index: Ix)
    where
        Array<T, S>: Memory<Ix, Output = T>,
    {
        let array = self.span.memory(iteration, name);
        let element = array.locate(index);
        // SAFETY: the index is inside the window, which each copy covers. On the host the slot
        // holds this thread's own copy.
        unsafe {
            if !ON_GPU {
                *element = O::combine(*element, value);
                return;
            }
            let [start, len] = self.window;
            match self.copies(iteration) {
                // The runtime chooses tiles only with copies. Without this branch, their loads widen.
                (_, 0) if intrinsics::variant() != Variant::Tiled as u32 => {
                    O::apply(element, value)
                }
                (copies, count) => {
                    let copy = (collective::flat_thread() / WARP) as usize & count.wrapping_sub(1);
                    let first = copies.add(copy.wrapping_mul(len)).wrapping_sub(start);
                    let offset = element.addr().wrapping_sub(array.base.addr());
                    O::apply(first.wrapping_byte_add(offset), value);
                }
            }
        }
    }
}

/// Calls `visit` with this thread's share of `0..count`.
#[inline(always)]
fn across_block(count: usize, mut visit: impl FnMut(usize)) {
    let mut index = collective::flat_thread() as usize;
    while index < count {
        visit(index);
        index = index
            .wrapping_add(intrinsics::threads_x().wrapping_mul(intrinsics::threads_y()) as usize);
    }
}

impl<T: Value + PartialEq, S: Shape, O: Operator<T>, const SLOT: usize> Capture
    for Reduced<T, S, O, SLOT>
{
    #[inline(always)]
    unsafe fn open(&self, launch: Iteration<'_>) {
        let (copies, count) = self.copies(launch);
        // SAFETY: the runtime reserved this much, and each thread has its own elements.
        across_block(count.wrapping_mul(self.window[1]), |index| unsafe {
            copies.add(index).write(O::identity())
        });
        collective::meet_block();
    }

    #[inline(always)]
    unsafe fn close(&self, launch: Iteration<'_>) {
        let (copies, count) = self.copies(launch);
        let [start, len] = self.window;
        let array = self.span.memory(launch, "").base.wrapping_add(start);
        collective::meet_block();
        across_block(if count == 0 { 0 } else { len }, |index| {
            // SAFETY: the copies are final, and the array is updated only atomically.
            unsafe {
                let copy = |copy: usize| copies.add(copy.wrapping_mul(len)).add(index).read();
                let total = (1..count).map(copy).fold(copy(0), O::combine);
                // A NaN that is the identity changes nothing either.
                #[allow(clippy::eq_op)]
                if total != O::identity() && (total == total || O::identity() == O::identity()) {
                    O::apply(array.add(index), total);
                }
            }
        });
    }
}

copy!([T, S: Copy, O, const SLOT: usize] Reduced<T, S, O, SLOT>);
trusted!([T, S, O, const SLOT: usize] Reduced<T, S, O, SLOT>);
