//! Any value, with a copy that stays on the device.

use std::alloc::Layout;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use omp_device::library::describe::Describe;
use omp_device::machine::ON_GPU;
use omp_device::run::program::identify;
use omp_device::views::shape::{Shape, Whole};

use super::array_types::{ArraySink, HoldOn, storage_of};
use crate::arrays::mapped::Mapped;
use crate::base::unwind::or_raise;
use crate::driver::copy_plan;
use crate::queue::batch;
use crate::reach::residence::Residence;

/// A value whose heap memory stays on the device between calls.
///
/// It dereferences to the value. A kernel that gets a reference or a slice into it finds that on the
/// device, until the host next borrows the value mutably. Kernels can also write a resident `Vec`, boxed
/// slice or `ndarray` array; the host gets the result when it next dereferences that.
///
/// What the value only borrows, and whatever holds an atomic, is still copied for each launch.
pub struct Resident<T> {
    /// It is dropped first, since the table must not have memory that is freed.
    state: State,
    pub(super) value: T,
}

struct State {
    residence: Arc<Residence>,
    /// Whether a kernel may have written the value since the host last looked.
    is_stale: AtomicBool,
}

impl Drop for State {
    fn drop(&mut self) {
        self.residence.close();
    }
}

impl<T: Sync> Resident<T> {
    /// Keeps `value`. Nothing moves until a kernel needs it.
    pub fn new(value: T) -> Self {
        let residence =
            Residence::new(copy_plan(identify::<Describe<T>>().key()), Layout::new::<T>());
        Self { value, state: State { residence, is_stale: false.into() } }
    }
}

impl<T> Resident<T> {
    /// The value, with all that kernels have written.
    #[track_caller]
    pub fn into_inner(self) -> T {
        self.refresh();
        drop(self.state);
        self.value
    }

    #[inline]
    #[track_caller]
    fn refresh(&self) {
        if self.state.is_stale.load(Acquire) {
            or_raise(batch::settle().and_then(|()| self.state.residence.flush()));
            self.state.is_stale.store(false, Release);
        }
    }

    #[inline]
    fn enter(&self) {
        // SAFETY: the value leaves before it is borrowed mutably, moved out or dropped.
        unsafe { self.state.residence.enter((&raw const self.value).cast()) };
    }
}

impl<T> Deref for Resident<T> {
    type Target = T;

    #[inline]
    #[track_caller]
    fn deref(&self) -> &T {
        if !ON_GPU {
            self.refresh();
            self.enter();
        }
        &self.value
    }
}

impl<T> DerefMut for Resident<T> {
    #[inline]
    #[track_caller]
    fn deref_mut(&mut self) -> &mut T {
        self.refresh();
        self.state.residence.leave();
        &mut self.value
    }
}

/// An array that owns its elements, which a kernel can write where they are resident.
pub trait Elements: ArraySink {
    /// Their address and their shape.
    #[track_caller]
    fn elements(&self) -> (*const Self::Element, Self::Shape);

    /// How many there are.
    fn count(&self) -> usize {
        self.elements().1.length()
    }
}

impl<T> Elements for Vec<T> {
    fn elements(&self) -> (*const T, Whole) {
        (self.as_ptr(), Whole(self.len()))
    }
}

impl<T> Elements for Box<[T]> {
    fn elements(&self) -> (*const T, Whole) {
        (self.as_ptr(), Whole(self.len()))
    }
}

impl<A: Elements> Resident<A> {
    /// The number of elements. This moves nothing and waits for nothing.
    pub fn len(&self) -> usize {
        self.value.count()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A hold on the elements where they are resident, if they are plain bytes.
    #[track_caller]
    fn stored<'a, const MUTABLE: bool>(&self) -> Option<Mapped<'a, A::Element, A::Shape, MUTABLE>> {
        self.enter();
        let (start, shape) = self.value.elements();
        // SAFETY: the storage has the elements. The callers give the hold the lifetime of their borrow.
        storage_of(start, shape.length()).map(|stored| unsafe { Mapped::resident(stored, shape) })
    }

    #[track_caller]
    pub(super) fn source(&self) -> HoldOn<'_, A, false> {
        self.stored().unwrap_or_else(|| (**self).__omp_source())
    }

    #[track_caller]
    pub(super) fn sink(&mut self) -> HoldOn<'_, A, true> {
        // Elements with a destructor must be current when they are dropped.
        let hold = if std::mem::needs_drop::<A::Element>() { None } else { self.stored() };
        let Some(hold) = hold else { return (**self).__omp_sink() };
        *self.state.is_stale.get_mut() = true;
        hold
    }
}

impl<T: Sync> From<T> for Resident<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T: Sync + Default> Default for Resident<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

/// The copy is made on the host.
impl<T: Sync + Clone> Clone for Resident<T> {
    fn clone(&self) -> Self {
        Self::new((**self).clone())
    }
}

impl<T: PartialEq> PartialEq for Resident<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: fmt::Debug> fmt::Debug for Resident<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}
