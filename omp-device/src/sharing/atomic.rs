//! Atomic access to ordinary numbers.

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ops::AddAssign;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use super::compound::Compound;
use crate::abi::LOCKS;
use crate::glue::type_errors::{Accept, Reject, Verdict};
use crate::machine::fail::fail;
use crate::machine::intrinsics::{self, ON_GPU};
use crate::machine::lock;
use crate::value::{Int, Number};

/// A number that many iterations update at once; `atomic!(place)` gives a reference to one.
///
/// Every operation is relaxed: it is indivisible, but orders no other memory. Integer arithmetic
/// wraps.
#[repr(transparent)]
pub struct Atomic<T>(UnsafeCell<T>);

// SAFETY: every access is atomic.
unsafe impl<T: AtomicNumber> Sync for Atomic<T> {}

/// The read-modify-write operations.
#[derive(Clone, Copy)]
pub enum Operation {
    /// Stores the operand.
    Swap,
    /// Adds it.
    Add,
    /// Subtracts it.
    Sub,
    /// Keeps the lesser.
    Min,
    /// Keeps the greater.
    Max,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
}

/// A primitive integer, `f32` or `f64`: what an [`Atomic`] can hold.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot be updated atomically",
    note = "a `Copy` type can be, by its own `+=` and `-=`; else update its fields one by one, or use `#[critical]`"
)]
pub trait AtomicNumber: Number {
    #[doc(hidden)]
    #[inline(always)]
    fn __omp_require_atomic<V>(verdict: Verdict<Self, V>) -> V {
        verdict.0
    }

    #[doc(hidden)]
    fn load(cell: &Atomic<Self>) -> Self;
    #[doc(hidden)]
    fn store(cell: &Atomic<Self>, value: Self);
    #[doc(hidden)]
    fn exchange(cell: &Atomic<Self>, current: Self, new: Self) -> Result<Self, Self>;
    #[doc(hidden)]
    fn apply(cell: &Atomic<Self>, operation: Operation, value: Self) -> Self;
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident $operation:ident)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(&self, value: T) -> T {
            T::apply(self, Operation::$operation, value)
        }
    )*};
}

impl<T: AtomicNumber> Atomic<T> {
    /// Treats `value` as atomic for as long as it is borrowed.
    #[inline(always)]
    pub fn from_mut(value: &mut T) -> &Self {
        // SAFETY: the layouts are the same, and the borrow is exclusive.
        unsafe { &*std::ptr::from_mut(value).cast() }
    }

    /// The value.
    #[inline(always)]
    pub fn load(&self) -> T {
        T::load(self)
    }

    /// Sets the value.
    #[inline(always)]
    pub fn store(&self, value: T) {
        T::store(self, value);
    }

    /// Stores `new` if the value has the bits of `current`. Returns the value that it found, as
    /// `Ok` if it stored.
    #[inline(always)]
    pub fn compare_exchange(&self, current: T, new: T) -> Result<T, T> {
        T::exchange(self, current, new)
    }

    operations! {
        /// Stores `value`, and returns the earlier one.
        swap Swap
        /// Adds `value`, and returns the earlier one.
        fetch_add Add
        /// Subtracts `value`, and returns the earlier one.
        fetch_sub Sub
        /// Keeps the lesser value, and returns the earlier one. Floats ignore NaN, as `min` does.
        fetch_min Min
        /// Keeps the greater value, and returns the earlier one. Floats ignore NaN, as `max` does.
        fetch_max Max
    }
}

impl<T: AtomicNumber + Int> Atomic<T> {
    operations! {
        /// Keeps the bits that are also in `value`, and returns the earlier value.
        fetch_and And
        /// Sets the bits of `value`, and returns the earlier value.
        fetch_or Or
        /// Flips the bits of `value`, and returns the earlier value.
        fetch_xor Xor
    }
}

impl<T: AtomicNumber + std::fmt::Debug> std::fmt::Debug for Atomic<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.load().fmt(formatter)
    }
}

/// Replaces the value of `cell` by `change` of it, and returns the earlier one.
#[inline(always)]
pub fn update<T: AtomicNumber>(cell: &Atomic<T>, change: impl Fn(T) -> T) -> T {
    let mut seen = cell.load();
    loop {
        match cell.compare_exchange(seen, change(seen)) {
            Ok(earlier) => return earlier,
            Err(newer) => seen = newer,
        }
    }
}

/// `old * factor`, which wraps as every atomic operation does. The factor may be a reference.
#[inline(always)]
pub fn product<T: AtomicNumber + std::ops::MulAssign<F>, F>(old: T, factor: F) -> T {
    let mut plain = T::ONE;
    plain *= factor;
    old.product(plain)
}

/// The number at `address` as an atomic.
///
/// # Safety
/// It is in an array that is used only atomically while `_scope` lives.
#[inline(always)]
#[track_caller]
pub unsafe fn at<T: AtomicNumber>(address: *mut T, _scope: &()) -> &Atomic<T> {
    if !address.is_aligned() {
        fail("an atomic must be aligned; this one is in a packed struct", "", [0; 3]);
    }
    // SAFETY: the address is aligned, and used only atomically while `_scope` lives.
    unsafe { &*address.cast() }
}

/// Wraps an element while a field of it is named. Nothing packed can be borrowed, so a path that
/// would run the user's `DerefMut` does not compile.
#[repr(C, packed)]
pub struct Packed<T>(pub T);

/// `address`, as a [`Packed`].
#[inline(always)]
pub fn packed<T>(address: *mut T) -> *mut Packed<T> {
    address.cast()
}

macro_rules! native {
    ($($int:ty: $atomic:ident),*) => {$(
        impl Atomic<$int> {
            #[inline(always)]
            fn native(&self) -> &std::sync::atomic::$atomic {
                // SAFETY: on the supported 64-bit hosts, the two have one layout.
                unsafe { &*self.0.get().cast() }
            }
        }

        impl AtomicNumber for $int {
            #[inline(always)]
            fn load(cell: &Atomic<Self>) -> Self {
                cell.native().load(Relaxed)
            }

            #[inline(always)]
            fn store(cell: &Atomic<Self>, value: Self) {
                cell.native().store(value, Relaxed);
            }

            #[inline(always)]
            fn exchange(cell: &Atomic<Self>, current: Self, new: Self) -> Result<Self, Self> {
                cell.native().compare_exchange(current, new, Relaxed, Relaxed)
            }

            #[inline(always)]
            fn apply(cell: &Atomic<Self>, operation: Operation, value: Self) -> Self {
                let cell = cell.native();
                match operation {
                    Operation::Swap => cell.swap(value, Relaxed),
                    Operation::Add => cell.fetch_add(value, Relaxed),
                    Operation::Sub => cell.fetch_sub(value, Relaxed),
                    Operation::Min => cell.fetch_min(value, Relaxed),
                    Operation::Max => cell.fetch_max(value, Relaxed),
                    Operation::And => cell.fetch_and(value, Relaxed),
                    Operation::Or => cell.fetch_or(value, Relaxed),
                    Operation::Xor => cell.fetch_xor(value, Relaxed),
                }
            }
        }
    )*};
}
native!(u8: AtomicU8, u16: AtomicU16, u32: AtomicU32, u64: AtomicU64, usize: AtomicUsize);
native!(i8: AtomicI8, i16: AtomicI16, i32: AtomicI32, i64: AtomicI64, isize: AtomicIsize);

macro_rules! floats {
    ($($float:ty: $bits:ty, $add:ident);*) => {$(
        impl Atomic<$float> {
            #[inline(always)]
            fn bits(&self) -> &Atomic<$bits> {
                // SAFETY: the two have one layout, and every pattern is a value of both.
                unsafe { &*self.0.get().cast() }
            }
        }

        impl AtomicNumber for $float {
            #[inline(always)]
            fn load(cell: &Atomic<Self>) -> Self {
                Self::from_bits(cell.bits().load())
            }

            #[inline(always)]
            fn store(cell: &Atomic<Self>, value: Self) {
                cell.bits().store(value.to_bits());
            }

            #[inline(always)]
            fn exchange(cell: &Atomic<Self>, current: Self, new: Self) -> Result<Self, Self> {
                let found = cell.bits().compare_exchange(current.to_bits(), new.to_bits());
                found.map(Self::from_bits).map_err(Self::from_bits)
            }

            #[inline(always)]
            fn apply(cell: &Atomic<Self>, operation: Operation, value: Self) -> Self {
                match operation {
                    Operation::Swap => Self::from_bits(cell.bits().swap(value.to_bits())),
                    Operation::Add | Operation::Sub => {
                        let value = if matches!(operation, Operation::Sub) { -value } else { value };
                        if ON_GPU {
                            // SAFETY: the cell is aligned, and used only atomically.
                            unsafe { intrinsics::$add(cell.0.get(), value) }
                        } else {
                            update(cell, |old| old + value)
                        }
                    }
                    // `Min` or `Max`: floats have no bitwise operations. Most calls change nothing.
                    _ => {
                        let mut seen = cell.load();
                        loop {
                            let better = if matches!(operation, Operation::Min) { value < seen } else { value > seen };
                            if !(better || seen.is_nan()) {
                                return seen;
                            }
                            match cell.compare_exchange(seen, value) {
                                Ok(earlier) => return earlier,
                                Err(newer) => seen = newer,
                            }
                        }
                    }
                }
            }
        }
    )*};
}
floats!(f32: u32, atomic_add_f32; f64: u64, atomic_add_f64);

/// Runs `access` under the lock that stands in for 128-bit instructions.
#[inline(always)]
fn locked<T, R>(cell: &Atomic<T>, access: impl FnOnce(&mut T) -> R) -> R {
    static ON_HOST: Mutex<()> = Mutex::new(());
    // SAFETY: every access to the cell is under this lock, and the scratch outlives the launch.
    unsafe {
        if !ON_GPU {
            let _guard = ON_HOST.lock();
            return access(&mut *cell.0.get());
        }
        let control = &*intrinsics::control();
        lock::acquire(control, &control.locks[LOCKS - 1]);
        let result = access(&mut *cell.0.get());
        lock::release(&control.locks[LOCKS - 1]);
        result
    }
}

macro_rules! wide {
    ($($int:ty)*) => {$(
        impl AtomicNumber for $int {
            #[inline]
            fn load(cell: &Atomic<Self>) -> Self {
                locked(cell, |value| *value)
            }

            #[inline]
            fn store(cell: &Atomic<Self>, new: Self) {
                locked(cell, |value| *value = new);
            }

            #[inline]
            fn exchange(cell: &Atomic<Self>, current: Self, new: Self) -> Result<Self, Self> {
                locked(cell, |value| if *value == current { Ok(std::mem::replace(value, new)) } else { Err(*value) })
            }

            #[inline]
            fn apply(cell: &Atomic<Self>, operation: Operation, operand: Self) -> Self {
                locked(cell, |value| {
                    let new = match operation {
                        Operation::Swap => operand,
                        Operation::Add => value.wrapping_add(operand),
                        Operation::Sub => value.wrapping_sub(operand),
                        Operation::Min => operand.min(*value),
                        Operation::Max => operand.max(*value),
                        Operation::And => *value & operand,
                        Operation::Or => *value | operand,
                        Operation::Xor => *value ^ operand,
                    };
                    std::mem::replace(value, new)
                })
            }
        }
    )*};
}
wide!(u128 i128);

/// The address of what is updated atomically.
pub struct Updated<T>(pub *mut T);

/// The same, of a type that can be.
pub struct AtomicAddress<T>(*mut T);

impl<T: AtomicNumber> AtomicAddress<T> {
    /// The number as an atomic.
    ///
    /// # Safety
    /// As for [`at`].
    #[inline(always)]
    #[track_caller]
    pub unsafe fn at(self, scope: &()) -> &Atomic<T> {
        // SAFETY: the number is used only atomically while `scope` lives.
        unsafe { at(self.0, scope) }
    }
}

/// The same, of a value that has its own `+=`.
pub struct CompoundAddress<T>(*mut T);

impl<T: Copy> CompoundAddress<T> {
    /// The value, to update it.
    ///
    /// # Safety
    /// As for [`at`].
    #[inline(always)]
    #[track_caller]
    pub unsafe fn at(self, scope: &()) -> Compound<'_, T> {
        // SAFETY: the value is used only atomically while `scope` lives.
        unsafe { Compound::at(self.0, scope) }
    }
}

impl<T: AtomicNumber> Accept for Updated<T> {
    type Subject = T;
    type Output = AtomicAddress<T>;

    #[inline(always)]
    fn __omp_checked(self) -> Verdict<T, AtomicAddress<T>> {
        Verdict(AtomicAddress(self.0), PhantomData)
    }
}

impl<T: Copy + AddAssign> Updated<T> {
    /// The second choice. Its verdict is that on a number.
    #[inline(always)]
    pub fn __omp_checked(&self) -> Verdict<u8, CompoundAddress<T>> {
        Verdict(CompoundAddress(self.0), PhantomData)
    }
}

impl<T> Reject for Updated<T> {
    type Subject = T;
}
