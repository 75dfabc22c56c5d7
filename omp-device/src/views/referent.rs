//! A value that a kernel reads through a reference, because it is not `Copy`.

use std::marker::PhantomData;

use super::access::Inline;
use super::capture::{Capture, UnknownLength};
use crate::iterations::iteration::Iteration;
use crate::machine::intrinsics::{self, ON_GPU};
use crate::value::copy;
use crate::value::sealed::trusted;

/// A value that the launch borrows; with `REFERENCE`, the user's variable is a reference to it.
///
/// A GPU reads a small one from a copy in the kernel. Its lengths then cost no load from memory, and
/// the launch can prove the checks against them. The kernel has `ROOM` times 16 bytes for that.
pub struct Referent<T, const REFERENCE: bool, const ROOM: usize = 32> {
    /// The runtime changes it, if the GPU needs it.
    address: *const T,
    /// The runtime fills it.
    copy: [u128; ROOM],
    marker: PhantomData<*mut T>,
}

impl<T, const REFERENCE: bool> Capture for Referent<T, REFERENCE> {}
impl<T, const REFERENCE: bool> UnknownLength for Referent<T, REFERENCE> {}

impl<T, const REFERENCE: bool, const ROOM: usize> Referent<T, REFERENCE, ROOM> {
    const FITS: bool = size_of::<T>() <= 16 * ROOM && align_of::<T>() <= align_of::<u128>();

    /// A capture of `value`. It leads nowhere without a launch, which answers for the borrow.
    #[inline(always)]
    pub fn new(value: &T) -> Self {
        Self { address: value, copy: [0; ROOM], marker: PhantomData }
    }

    /// Where the value is during a launch.
    #[inline(always)]
    pub(crate) fn address(&self) -> *const T {
        let is_copied = ON_GPU && Self::FITS && intrinsics::has_copies();
        if is_copied { self.copy.as_ptr().cast() } else { self.address }
    }

    #[inline(always)]
    fn get(&self, _: Iteration<'_>) -> &T {
        // SAFETY: the launch that has this iteration borrows the value, and has filled the copy.
        unsafe { &*self.address() }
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

copy!([T, const REFERENCE: bool, const ROOM: usize] Referent<T, REFERENCE, ROOM>);
trusted!([T, const REFERENCE: bool] Referent<T, REFERENCE>);
