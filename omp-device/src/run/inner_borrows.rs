//! How an iteration lends its variables to an inner parallel loop.
//!
//! The loop's body gets raw handles, which any lane may use. A [`Loan`] stays behind until the loop
//! ends, so that the borrow checker still sees each borrow.

use std::marker::PhantomData;
use std::ops::Deref;

use crate::iterations::range::{Count, IntRange};
use crate::iterations::slices::{Direct, Elements};
use crate::machine::intrinsics::{self, ON_GPU};
use crate::views::access::{Reader, Reading, Writer};
use crate::views::array::{Array, Handle};
use crate::views::shape::{Single, Whole};

/// A borrow, and the handle that stands for it.
pub struct Loan<'a, H>(H, PhantomData<&'a mut ()>);

impl<H: Copy> Loan<'_, H> {
    /// # Safety
    /// The handle is not used after [`Self::end`].
    #[inline(always)]
    pub unsafe fn handle(&self) -> Lent<H> {
        Lent(self.0)
    }

    /// Ends the borrow.
    #[inline(always)]
    pub fn end(self) {}
}

/// A handle that other lanes may use.
#[derive(Clone, Copy)]
pub struct Lent<H>(H);

// SAFETY: only generated code has one, and makes views of it that follow the write rules.
unsafe impl<H> Send for Lent<H> {}

impl<H> Deref for Lent<H> {
    type Target = H;

    #[inline(always)]
    fn deref(&self) -> &H {
        &self.0
    }
}

/// Keeps all other code from using `_variable`.
#[inline(always)]
pub fn reserve<T>(_variable: &mut T) -> Loan<'_, ()> {
    Loan((), PhantomData)
}

/// An array that an inner loop writes.
#[diagnostic::on_unimplemented(
    message = "an inner parallel loop cannot write the elements of a `{Self}`",
    note = "use an array or a mutable slice"
)]
pub trait Lendable {
    /// Its handle.
    type Memory: Handle;
    /// Lends it.
    fn lend(&mut self, name: &'static str) -> Loan<'_, Self::Memory>;
}

/// [`Lendable`] as a method of every type, so that a call never goes through the user's `DerefMut`
/// to a slice whose indices may mean something else.
pub trait LendArray {
    /// Lends it.
    #[inline(always)]
    fn __omp_lend(&mut self, name: &'static str) -> Loan<'_, Self::Memory>
    where
        Self: Lendable,
    {
        self.lend(name)
    }
}

impl<A: ?Sized> LendArray for A {}

impl<A: Lendable + ?Sized> Lendable for &mut A {
    type Memory = A::Memory;

    #[inline(always)]
    fn lend(&mut self, name: &'static str) -> Loan<'_, Self::Memory> {
        A::lend(self, name)
    }
}

impl<T: Send + Sync, const N: usize> Lendable for [T; N] {
    type Memory = Array<T, Whole>;

    #[inline(always)]
    fn lend(&mut self, name: &'static str) -> Loan<'_, Self::Memory> {
        self.as_mut_slice().lend(name)
    }
}

impl<T: Send + Sync> Lendable for [T] {
    type Memory = Array<T, Whole>;

    #[inline(always)]
    fn lend(&mut self, name: &'static str) -> Loan<'_, Self::Memory> {
        Loan(Array { base: self.as_mut_ptr(), shape: Whole(self.len()), name }, PhantomData)
    }
}

impl<T: Send + Sync> Lendable for Vec<T> {
    type Memory = Array<T, Whole>;

    #[inline(always)]
    fn lend(&mut self, name: &'static str) -> Loan<'_, Self::Memory> {
        self.as_mut_slice().lend(name)
    }
}

impl<M: Handle> Lendable for Writer<M> {
    type Memory = M;

    #[inline(always)]
    fn lend(&mut self, _: &'static str) -> Loan<'_, M> {
        Loan(self.0, PhantomData)
    }
}

/// Lends a variable that an inner loop writes as a whole.
#[inline(always)]
pub fn variable<'a, T: Send + Sync>(
    variable: &'a mut T,
    name: &'static str,
) -> Loan<'a, Array<T, Single>> {
    Loan(Array { base: variable, shape: Single, name }, PhantomData)
}

/// Lends an iteration's own part of an array for reading.
#[inline(always)]
pub fn part<M: Handle>(view: &impl AsReader<M>) -> Loan<'_, Reader<M>> {
    Loan(view.as_reader(), PhantomData)
}

/// A view of an iteration's own part.
pub trait AsReader<M> {
    #[doc(hidden)]
    fn as_reader(&self) -> Reader<M>;
}

impl<M: Handle> AsReader<M> for Writer<M> {
    #[inline(always)]
    fn as_reader(&self) -> Reader<M> {
        Reader(self.0)
    }
}

impl<M: Handle> AsReader<M> for Reading<M> {
    #[inline(always)]
    fn as_reader(&self) -> Reader<M> {
        self.0
    }
}

/// A reference without a lifetime.
pub struct Pointer<T: ?Sized>(*const T);

impl<T: ?Sized> Clone for Pointer<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Pointer<T> {}

impl<T: ?Sized> Pointer<T> {
    /// Whether it points into the stack of a GPU thread.
    #[inline(always)]
    pub fn on_stack(pointer: Self) -> bool {
        ON_GPU && intrinsics::is_local(pointer.0.cast())
    }
}

impl<T: ?Sized> Deref for Pointer<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: a pointer is used only during its loan.
        unsafe { &*self.0 }
    }
}

/// Lends for reading what is not on a lane's stack: team memory, or an item of `iter_mut`.
#[inline(always)]
pub fn shared<T: ?Sized + Sync>(value: &T) -> Loan<'_, Pointer<T>> {
    Loan(Pointer(value), PhantomData)
}

/// Lends the slice that an inner loop runs over.
#[inline(always)]
pub fn elements<T: Sync>(slice: &[T]) -> Loan<'_, Elements<T, Direct, false>> {
    Loan(Elements::new(Direct(slice.as_ptr().cast_mut().cast()), 0..slice.len()), PhantomData)
}

/// Lends the slice that an inner loop runs over and writes.
#[inline(always)]
pub fn elements_mut<T: Send>(slice: &mut [T]) -> Loan<'_, Elements<T, Direct, true>> {
    Loan(Elements::new(Direct(slice.as_mut_ptr().cast()), 0..slice.len()), PhantomData)
}

/// A range that an inner loop runs over, where the macro cannot tell it from a slice.
pub trait Items {
    /// Its space.
    type Space;
    /// Lends it.
    fn __omp_items(&self) -> Loan<'_, Self::Space>;
}

impl<R: IntRange> Items for R {
    type Space = Count<R::Int>;

    #[inline(always)]
    fn __omp_items(&self) -> Loan<'_, Self::Space> {
        Loan(self.space(), PhantomData)
    }
}

/// The same for whatever iterates as a slice does. A type's own iterator comes before its `Deref`.
pub trait SliceItems<'a, T> {
    /// Lends it.
    fn __omp_items(&'a self) -> Loan<'a, Elements<T, Direct, false>>;
}

impl<'a, T: Sync + 'a, A: ?Sized + 'a> SliceItems<'a, T> for A
where
    &'a A: IntoIterator<IntoIter = std::slice::Iter<'a, T>>,
{
    #[inline(always)]
    fn __omp_items(&'a self) -> Loan<'a, Elements<T, Direct, false>> {
        elements(self.into_iter().as_slice())
    }
}

/// What is left to lend once a name has been reborrowed: a `&mut` gives mutable items.
pub trait MutableItems<'a, T> {
    /// Lends it.
    fn __omp_items(self) -> Loan<'a, Elements<T, Direct, true>>;
}

impl<'a, T: Send + 'a, A: ?Sized> MutableItems<'a, T> for Reborrowed<&'a mut A>
where
    &'a mut A: IntoIterator<IntoIter = std::slice::IterMut<'a, T>>,
{
    #[inline(always)]
    fn __omp_items(self) -> Loan<'a, Elements<T, Direct, true>> {
        elements_mut(self.0.into_iter().into_slice())
    }
}

/// A reference to a name whose items the loop may write. A shared one is used through `Deref`.
pub struct Reborrowed<R>(pub R);

impl<R: Deref> Deref for Reborrowed<R> {
    type Target = R::Target;

    #[inline(always)]
    fn deref(&self) -> &R::Target {
        &self.0
    }
}
