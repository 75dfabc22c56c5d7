//! Element-wise reductions on arrays, such as histograms.
//!
//! A GPU block accumulates into copies in shared memory where they fit, and straight into the array
//! where they do not; both atomically. A host thread has a copy of its own.

use std::marker::PhantomData;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::Value;
use crate::atomic::{self, Atomic, AtomicNumber};
use crate::capture::{Capture, Span};
use crate::gpu::{self, ON_GPU};
use crate::group::{self, WARP};
use crate::kernel::Iteration;
use crate::memory::{Array, Linear, Memory};
use crate::number::Int;

/// A reduction operator on `T`.
#[diagnostic::on_unimplemented(
    message = "this operator cannot reduce the elements of an array of `{T}`",
    note = "arrays of integers and floats can be reduced; give each field of a struct its own array"
)]
pub trait Operator<T>: Value {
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

macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident [$($bounds:tt)*] $identity:expr, |$a:ident, $b:ident| $combine:expr, $apply:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name;

        impl<T: AtomicNumber + $($bounds)*> Operator<T> for $name {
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
                // SAFETY: the caller's promise.
                $apply(unsafe { &*address.cast::<Atomic<T>>() }, value);
            }
        }
    )*};
}

operators! {
    /// `+`.
    Sum [] T::default(), |a, b| a.sum(b), Atomic::fetch_add;
    /// `*`.
    Product [] T::ONE, |a, b| a.product(b), |cell, value| atomic::update(cell, |old: T| old.product(value));
    /// `min`.
    Min [] T::GREATEST, |a, b| if b < a { b } else { a }, Atomic::fetch_min;
    /// `max`.
    Max [] T::LEAST, |a, b| if b > a { b } else { a }, Atomic::fetch_max;
    /// `&`.
    And [Int + BitAnd<Output = T> + Not<Output = T>] !T::default(), |a, b| a & b, Atomic::fetch_and;
    /// `|`.
    Or [Int + BitOr<Output = T>] T::default(), |a, b| a | b, Atomic::fetch_or;
    /// `^`.
    Xor [Int + BitXor<Output = T>] T::default(), |a, b| a ^ b, Atomic::fetch_xor;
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
                // SAFETY: the caller's promise; the byte stays 0 or 1.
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
#[derive(Clone, Copy)]
pub struct Reduced<T, S, O, const SLOT: usize> {
    span: Span<T, S, SLOT, true>,
    window: [usize; 2],
    operator: PhantomData<O>,
}

impl<T: Value, S: Linear, O: Operator<T>, const SLOT: usize> Reduced<T, S, O, SLOT> {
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
            gpu::dynamic_memory().wrapping_add(slot.private_offset as usize).cast(),
            slot.private_copies as usize,
        )
    }

    /// Combines `value` into element `index`.
    #[inline(always)]
    #[track_caller]
    pub fn update(&self, iteration: Iteration<'_>, name: &'static str, value: T, index: usize) {
        let element = self.span.memory(iteration, name).locate(index);
        // SAFETY: the index is inside the window, which each copy covers. On the host the slot
        // holds this thread's own copy.
        unsafe {
            if !ON_GPU {
                *element = O::combine(*element, value);
                return;
            }
            let [start, len] = self.window;
            match self.copies(iteration) {
                (_, 0) => O::apply(element, value),
                (copies, count) => {
                    let copy = (group::flat_thread() / WARP) as usize & count.wrapping_sub(1);
                    O::apply(
                        copies.add(copy.wrapping_mul(len)).add(index.wrapping_sub(start)),
                        value,
                    );
                }
            }
        }
    }
}

/// Calls `visit` with this thread's share of `0..count`.
#[inline(always)]
fn across_block(count: usize, mut visit: impl FnMut(usize)) {
    let mut index = group::flat_thread() as usize;
    while index < count {
        visit(index);
        index = index.wrapping_add(gpu::threads_x().wrapping_mul(gpu::threads_y()) as usize);
    }
}

impl<T: Value + PartialEq, S: Linear, O: Operator<T>, const SLOT: usize> Capture
    for Reduced<T, S, O, SLOT>
{
    #[inline(always)]
    unsafe fn open(&self, launch: Iteration<'_>) {
        let (copies, count) = self.copies(launch);
        // SAFETY: the runtime reserved this much, and each thread has its own elements.
        across_block(count.wrapping_mul(self.window[1]), |index| unsafe {
            copies.add(index).write(O::identity())
        });
        group::meet_block();
    }

    #[inline(always)]
    unsafe fn close(&self, launch: Iteration<'_>) {
        let (copies, count) = self.copies(launch);
        let [start, len] = self.window;
        let array = self.span.memory(launch, "").base.wrapping_add(start);
        group::meet_block();
        across_block(if count == 0 { 0 } else { len }, |index| {
            // SAFETY: the copies are final, and the array is updated only atomically.
            unsafe {
                let copy = |copy: usize| copies.add(copy.wrapping_mul(len)).add(index).read();
                let total = (1..count).map(copy).fold(copy(0), O::combine);
                if total != O::identity() {
                    O::apply(array.add(index), total);
                }
            }
        });
    }
}
