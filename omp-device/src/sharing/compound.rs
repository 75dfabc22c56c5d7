//! Indivisible updates of values that are no numbers, such as vectors, by their own `+=` and `-=`.

use std::marker::PhantomData;
use std::ops::{AddAssign, SubAssign};
use std::sync::atomic::AtomicU32;

use super::critical;
use crate::iterations::iteration::Iteration;
use crate::machine::fail::fail;
use crate::machine::intrinsics::{self, ON_GPU};
use crate::machine::lock;
use crate::value::copy;
use crate::value::sealed::trusted;
use crate::views::array::{Array, Memory};
use crate::views::capture::{Capture, Span};
use crate::views::shape::Shape;

/// A value that many iterations update at once.
pub struct Compound<'a, T>(*mut T, PhantomData<&'a ()>);

impl<'a, T: Copy> Compound<'a, T> {
    /// The one at `address`.
    ///
    /// # Safety
    /// It is used only in this way while `_scope` lives.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn at(address: *mut T, _scope: &'a ()) -> Self {
        if !address.is_aligned() {
            fail("an atomic must be aligned; this one is in a packed struct", "", [0; 3]);
        }
        Self(address, PhantomData)
    }

    /// Runs `change` under the lock that the address picks, and gives the earlier value.
    #[inline(always)]
    fn update(self, change: impl FnOnce(&mut T)) -> T {
        static ON_HOST: [AtomicU32; 1024] = [const { AtomicU32::new(0) }; 1024];
        let number = self.0.addr() / size_of::<T>().max(1);
        // SAFETY: every access to the value is under this lock, and the scratch outlives the launch.
        unsafe {
            let section = || {
                let earlier = *self.0;
                change(&mut *self.0);
                earlier
            };
            if !ON_GPU {
                return critical::on_host(&ON_HOST[number % ON_HOST.len()], section);
            }
            let control = &*intrinsics::control();
            let locks = control.stripes.as_flattened();
            lock::acquire(control, &locks[number % locks.len()]);
            let earlier = section();
            lock::release(&locks[number % locks.len()]);
            earlier
        }
    }

    /// Adds `value`, and gives the earlier value.
    #[inline(always)]
    pub fn fetch_add<E>(self, value: E) -> T
    where
        T: AddAssign<E>,
    {
        self.update(|total| *total += value)
    }

    /// The same, but it subtracts.
    #[inline(always)]
    pub fn fetch_sub<E>(self, value: E) -> T
    where
        T: SubAssign<E>,
    {
        self.update(|total| *total -= value)
    }
}

/// An array of such values that a loop adds into. Their zero is not known, so it has no private copies.
pub struct Summed<T, S, const SLOT: usize>(pub Span<T, S, SLOT, true>);

impl<T, S: Shape, const SLOT: usize> Capture for Summed<T, S, SLOT> {}

impl<T: Copy + AddAssign, S: Shape, const SLOT: usize> Summed<T, S, SLOT> {
    /// The length of the array.
    #[inline(always)]
    pub fn length(&self) -> usize {
        self.0.length()
    }

    /// The same, for a probe.
    pub fn __omp_length(&self) -> Option<usize> {
        Some(self.length())
    }

    /// The raw handle.
    #[inline(always)]
    pub fn memory(&self, iteration: Iteration<'_>, name: &'static str) -> Array<T, S> {
        self.0.memory(iteration, name)
    }

    /// Adds `value` to element `index`.
    #[inline(always)]
    #[track_caller]
    pub fn update<Ix>(&self, iteration: Iteration<'_>, name: &'static str, value: T, index: Ix)
    where
        Array<T, S>: Memory<Ix, Output = T>,
    {
        // SAFETY: the loop uses the array only through this method.
        unsafe { Compound::at(self.memory(iteration, name).locate(index), &()) }.fetch_add(value);
    }
}

copy!([T, S: Copy, const SLOT: usize] Summed<T, S, SLOT>);
trusted!([T, S, const SLOT: usize] Summed<T, S, SLOT>);
