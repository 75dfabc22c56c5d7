//! A value that a kernel reads through a reference, because it is not `Copy`.

use std::marker::PhantomData;

use super::access::Inline;
use super::capture::{Capture, UnknownLength};
use crate::iterations::iteration::Iteration;
use crate::machine::intrinsics::{self, ON_GPU};
use crate::value::copy;
use crate::value::sealed::trusted;

/// Room for the bytes of a value.
type Room = [u128; 32];

/// A value that the launch borrows; with `REFERENCE`, the user's variable is a reference to it.
///
/// A GPU reads a small one from a copy in the kernel. Its lengths then cost no load from memory, and
/// the launch can prove the checks against them.
pub struct Referent<T, const REFERENCE: bool> {
    /// The runtime changes it, if the GPU needs it.
    address: *const T,
    /// The runtime fills it.
    copy: Room,
    marker: PhantomData<*mut T>,
}

impl<T, const REFERENCE: bool> Capture for Referent<T, REFERENCE> {}
impl<T, const REFERENCE: bool> UnknownLength for Referent<T, REFERENCE> {}

impl<T, const REFERENCE: bool> Referent<T, REFERENCE> {
    const FITS: bool = size_of::<T>() <= size_of::<Room>() && align_of::<T>() <= align_of::<Room>();

    /// A capture of `value`. It leads nowhere without a launch, which answers for the borrow.
    pub fn new(value: &T) -> Self {
        Self { address: value, copy: Room::default(), marker: PhantomData }
    }

    #[inline(always)]
    fn get(&self, _: Iteration<'_>) -> &T {
        let is_copied = ON_GPU && Self::FITS && intrinsics::has_copies();
        // SAFETY: the launch that has this iteration borrows the value, and has filled the copy.
        unsafe { &*if is_copied { self.copy.as_ptr().cast() } else { self.address } }
    }
}

impl<T> Referent<T, false> {
    /// What the body sees.
    #[inline(always)]
    pub fn view<'k>(&'k self, iteration: Iteration<'k>, _name: &'static str) -> &'k T {
        self.get(iteration)
    }
}

impl<T> Referent<T, true> {
    /// What the body sees.
    #[inline(always)]
    pub fn view<'k>(&'k self, iteration: Iteration<'k>, _name: &'static str) -> Inline<&'k T> {
        Inline(self.get(iteration))
    }
}

copy!([T, const REFERENCE: bool] Referent<T, REFERENCE>);
trusted!([T, const REFERENCE: bool] Referent<T, REFERENCE>);
