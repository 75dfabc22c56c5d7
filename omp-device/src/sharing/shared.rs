//! `#[shared]`: a variable that a team's threads have in common.

use std::ops::{Deref, DerefMut};

#[cfg(omp_device)]
use crate::machine::{intrinsics, team::meet};
use crate::value::Value;

/// A `#[shared]` variable. `ID` tells those of one kernel apart.
pub struct Shared<T, const ID: usize> {
    #[cfg(omp_device)]
    value: *mut T,
    #[cfg(not(omp_device))]
    value: T,
}

#[cfg(not(omp_device))]
impl<T: Value, const ID: usize> Shared<T, ID> {
    /// The variable `build(element)`.
    ///
    /// # Safety
    /// `build` only repeats `element` in arrays, and the call is in a team's serial part.
    #[inline(always)]
    pub unsafe fn new<E: Value>(element: E, build: impl FnOnce(E) -> T) -> Self {
        Self { value: build(element) }
    }

    #[inline(always)]
    fn address(&self) -> *const T {
        &self.value
    }

    #[inline(always)]
    fn address_mut(&mut self) -> *mut T {
        &mut self.value
    }
}

#[cfg(omp_device)]
impl<T: Value, const ID: usize> Shared<T, ID> {
    /// The variable `build(element)`, which the team fills together.
    ///
    /// # Safety
    /// `build` only repeats `element` in arrays, and the call is in a team's serial part.
    #[inline(never)]
    pub unsafe fn new<E: Value>(element: E, _build: impl FnOnce(E) -> T) -> Self {
        intrinsics::per_lane();
        let value = intrinsics::team_memory(const { size_of::<T>() }, const { align_of::<T>() })
            .cast::<T>();
        meet();
        let mut index = intrinsics::thread_x() as usize;
        while index < size_of::<T>() / size_of::<E>().max(1) {
            // SAFETY: a `T` is that many `E`s, and each lane has its own.
            unsafe { value.cast::<E>().add(index).write(element) };
            index = index.wrapping_add(intrinsics::threads_x() as usize);
        }
        meet();
        Self { value }
    }

    #[inline(always)]
    fn address(&self) -> *const T {
        self.value
    }

    #[inline(always)]
    fn address_mut(&mut self) -> *mut T {
        self.value
    }
}

impl<T: Value, const ID: usize> Deref for Shared<T, ID> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the variable is initialised, and this handle is its only owner.
        unsafe { &*self.address() }
    }
}

impl<T: Value, const ID: usize> DerefMut for Shared<T, ID> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the variable is initialised, and this handle is its only owner.
        unsafe { &mut *self.address_mut() }
    }
}
