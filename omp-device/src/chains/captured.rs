//! What a chain's closures hold of the function around them.
//!
//! A closure that borrows has pointers to the host's stack, which each launch would have to upload, and
//! behind which it could prove nothing. So `#[target]` has it hold these instead.

use std::marker::PhantomData;

use super::sources::Elements;
use crate::value::copy;
use crate::views::access::Inline;
use crate::views::referent::Referent;

/// A value that is borrowed for `'a`; with `REFERENCE`, the user's variable is a reference to it.
pub struct Captured<'a, T, const REFERENCE: bool, const ROOM: usize> {
    value: Referent<T, REFERENCE, ROOM>,
    borrow: PhantomData<&'a ()>,
}

impl<'a, T, const REFERENCE: bool, const ROOM: usize> Captured<'a, T, REFERENCE, ROOM> {
    /// # Safety
    /// Only the kernel of a chain reads it, where the launch has put it.
    #[inline(always)]
    pub unsafe fn new(value: &'a T) -> Self {
        Self { value: Referent::new(value), borrow: PhantomData }
    }
}

impl<'a, T: 'a, const ROOM: usize> Captured<'a, T, false, ROOM> {
    /// What dereferences to the user's variable.
    #[inline(always)]
    pub fn get(&self) -> &'a T {
        // SAFETY: it is the borrowed value, or a copy that lasts as long as the launch. A kernel that
        // gives references has no such copies.
        unsafe { &*self.value.address() }
    }
}

impl<'a, T: 'a, const ROOM: usize> Captured<'a, T, true, ROOM> {
    /// The same.
    #[inline(always)]
    pub fn get(&self) -> Inline<&'a T> {
        // SAFETY: the same holds.
        Inline(unsafe { &*self.value.address() })
    }
}

/// An array that has a slot.
pub struct CapturedArray<'a, T, const SLOT: usize>(pub Elements<'a, T, SLOT, false>);

impl<'a, T, const SLOT: usize> CapturedArray<'a, T, SLOT> {
    /// What dereferences to a slice of it.
    #[inline(always)]
    pub fn get(&self) -> Inline<&'a [T]> {
        Inline(self.0.as_slice())
    }
}

// SAFETY: it stands for a `&T`.
unsafe impl<T: Sync, const REFERENCE: bool, const ROOM: usize> Sync
    for Captured<'_, T, REFERENCE, ROOM>
{
}
// SAFETY: it stands for a `&[T]`.
unsafe impl<T: Sync, const SLOT: usize> Sync for CapturedArray<'_, T, SLOT> {}

copy! {
    [T, const REFERENCE: bool, const ROOM: usize] Captured<'_, T, REFERENCE, ROOM>;
    [T, const SLOT: usize] CapturedArray<'_, T, SLOT>;
}

/// A variable that a macro names, and that therefore must keep its name. Its method gives the value if
/// that is `Copy`, and else a reference.
pub struct Named<'a, T>(pub &'a T);

/// The first choice for a [`Named`].
pub trait NamedCopy<T> {
    /// The value.
    fn __omp_value(self) -> T;
}

impl<T: Copy> NamedCopy<T> for Named<'_, T> {
    #[inline(always)]
    fn __omp_value(self) -> T {
        *self.0
    }
}

impl<'a, T> Named<'a, T> {
    /// The second choice.
    #[inline(always)]
    pub fn __omp_value(&self) -> &'a T {
        self.0
    }
}

/// `function(value)`, where that is a closure whose parameter has no type.
#[inline(always)]
pub fn apply<T, R>(value: T, function: impl FnOnce(T) -> R) -> R {
    function(value)
}
