//! What a thread accumulates in a `+` reduction of one variable.
//!
//! A thread's share need not be a value of the variable's type. That of an integer may lie outside
//! its range while the total does not, and a type of the user's may have no negatives, or no zero
//! that is known: glam's `Mat3::default()` is the identity matrix. So there are three kinds of
//! [`Share`], and the first trait of [`choices`] that fits the variable picks one.

use std::marker::PhantomData;
use std::ops::{Add, Sub, SubAssign};

use crate::machine::fail::fail;
use crate::value::{Copyable, Int, Number};

/// What a share can start from, if an operand is its first.
pub enum Start<T> {
    /// The operand, which is a `T` or refers to one.
    Operand(T),
    /// A zero, to apply an operand of another type to.
    Zero(T),
    /// Nothing, since the type's `Default` is not zero.
    Unknown,
}

/// A thread's part of a sum. `plus` is always the variable's own `+`, as the user's crate has it.
pub trait Share: Copyable {
    /// The variable's type.
    type Total: Copyable;

    /// The share of no iterations.
    fn emptied(&self) -> Self;

    /// Adds `operand`, or with `subtracts` takes it off. `update` is the user's statement.
    #[track_caller]
    fn update<E>(
        &mut self,
        subtracts: bool,
        start: Start<Self::Total>,
        operand: E,
        update: impl FnOnce(&mut Self::Total, E),
    );

    /// Two shares as one.
    fn join(self, other: Self, plus: impl Fn(Self::Total, Self::Total) -> Self::Total) -> Self;

    /// The variable's value after the loop, if it was `earlier` before.
    #[track_caller]
    fn total(
        self,
        earlier: Self::Total,
        plus: impl Fn(Self::Total, Self::Total) -> Self::Total,
        minus: Minus<Self::Total>,
    ) -> Self::Total;
}

/// A type's subtraction, if it has one.
pub type Minus<T> = Option<fn(T, T) -> T>;

/// A share that is a number like the total.
#[derive(Clone, Copy)]
pub struct Plain<T>(T);

impl<T: Number> Share for Plain<T> {
    type Total = T;

    #[inline(always)]
    fn emptied(&self) -> Self {
        Self(T::default())
    }

    #[inline(always)]
    fn update<E>(&mut self, _: bool, _: Start<T>, operand: E, update: impl FnOnce(&mut T, E)) {
        update(&mut self.0, operand);
    }

    #[inline(always)]
    fn join(self, other: Self, plus: impl Fn(T, T) -> T) -> Self {
        Self(plus(self.0, other.0))
    }

    #[inline(always)]
    fn total(self, earlier: T, plus: impl Fn(T, T) -> T, _: Minus<T>) -> T {
        plus(earlier, self.0)
    }
}

/// An integer share that counts how often it has wrapped, so that only the total can overflow.
#[derive(Clone, Copy, Default)]
pub struct Carried<T> {
    low: T,
    carries: i64,
}

impl<T: Int + Number> Carried<T> {
    #[inline(always)]
    fn moved(self, subtracts: bool, by: T) -> Self {
        let (low, wrapped) = match subtracts {
            true => self.low.overflowing_difference(by),
            false => self.low.overflowing_sum(by),
        };
        let carry = if subtracts == (by < T::default()) { 1 } else { -1 };
        Self { low, carries: self.carries.wrapping_add(if wrapped { carry } else { 0 }) }
    }
}

impl<T: Int + Number> Share for Carried<T> {
    type Total = T;

    #[inline(always)]
    fn emptied(&self) -> Self {
        Self::default()
    }

    #[inline(always)]
    fn update<E>(
        &mut self,
        subtracts: bool,
        start: Start<T>,
        operand: E,
        update: impl FnOnce(&mut T, E),
    ) {
        match start {
            Start::Operand(by) => *self = self.moved(subtracts, by),
            _ => update(&mut self.low, operand),
        }
    }

    #[inline(always)]
    fn join(self, other: Self, _: impl Fn(T, T) -> T) -> Self {
        Self { carries: self.carries.wrapping_add(other.carries), ..self }.moved(false, other.low)
    }

    #[inline(always)]
    fn total(self, earlier: T, plus: impl Fn(T, T) -> T, _: Minus<T>) -> T {
        let Self { low, carries } = self.moved(false, earlier);
        if carries != 0 {
            // This panics if the user's crate checks for overflow.
            plus(T::GREATEST, T::ONE);
        }
        low
    }
}

/// A share of any other type: what was added and, if `SIDES` is 2, what was taken off.
#[derive(Clone, Copy)]
pub struct Ledger<T, const SIDES: usize>([Option<T>; SIDES]);

#[inline(always)]
fn either<T>(a: Option<T>, b: Option<T>, plus: impl Fn(T, T) -> T) -> Option<T> {
    match (a, b) {
        (Some(a), Some(b)) => Some(plus(a, b)),
        (a, b) => a.or(b),
    }
}

impl<T: Copyable + Add<Output = T>, const SIDES: usize> Share for Ledger<T, SIDES> {
    type Total = T;

    #[inline(always)]
    fn emptied(&self) -> Self {
        Self([None; SIDES])
    }

    #[inline(always)]
    fn update<E>(
        &mut self,
        subtracts: bool,
        start: Start<T>,
        operand: E,
        update: impl FnOnce(&mut T, E),
    ) {
        match (&mut self.0[0], start) {
            (_, Start::Operand(debit)) if subtracts => {
                self.0[SIDES - 1] = either(self.0[SIDES - 1], Some(debit), T::add);
            }
            (Some(added), _) => update(added, operand),
            (added, Start::Operand(first)) => *added = Some(first),
            (added, Start::Zero(zero)) => update(added.insert(zero), operand),
            (_, Start::Unknown) => fail(
                "this sum's `Default` is not zero; add values of the sum's own type, or name the \
                 zero, as in `reduction(add: sum = ZERO)`",
                "",
                [0; 3],
            ),
        }
    }

    #[inline(always)]
    fn join(mut self, other: Self, plus: impl Fn(T, T) -> T) -> Self {
        self.0[0] = either(self.0[0], other.0[0], &plus);
        if SIDES > 1 {
            self.0[SIDES - 1] = either(self.0[SIDES - 1], other.0[SIDES - 1], &plus);
        }
        self
    }

    #[inline(always)]
    fn total(self, earlier: T, plus: impl Fn(T, T) -> T, minus: Minus<T>) -> T {
        let added = self.0[0].map_or(earlier, |added| plus(earlier, added));
        match (self.0[SIDES - 1].filter(|_| SIDES > 1), minus) {
            (None, _) => added,
            (Some(debit), Some(minus)) => minus(added, debit),
            (Some(_), None) => fail("this sum's type needs `Sub` or `SubAssign`", "", [0; 3]),
        }
    }
}

/// The type of a reduced variable. `SIDES` is 2 if the loop subtracts, and `EXACT` says that
/// integers are to count their carries.
pub struct Variable<T, const SIDES: usize, const EXACT: bool>(PhantomData<T>);

impl<T, const SIDES: usize, const EXACT: bool> Variable<T, SIDES, EXACT> {
    /// The type of `_variable`.
    #[inline(always)]
    pub fn of(_variable: &T) -> Self {
        Self(PhantomData)
    }
}

/// An operand of a sum of `T`.
pub struct Operand<'a, T, E>(PhantomData<T>, &'a E);

impl<'a, T, E> Operand<'a, T, E> {
    /// `operand`, which goes to `_share`.
    #[inline(always)]
    pub fn of(_share: &impl Share<Total = T>, operand: &'a E) -> Self {
        Self(PhantomData, operand)
    }
}

/// Traits with the same methods, of which a call on `&&&value` finds the first that applies.
pub mod choices {
    use super::*;

    macro_rules! choices {
        ($($trait:ident::$method:ident for $([$($generics:tt)*] $type:ty, |$this:pat_param| -> $output:ty $value:block)+;)*) => {$(
            #[allow(missing_docs)]
            pub trait $trait {
                type Output;
                fn $method(&self) -> Self::Output;
            }

            $(impl<$($generics)*> $trait for $type {
                type Output = $output;

                #[inline(always)]
                fn $method(&self) -> $output {
                    let $this = self;
                    $value
                }
            })+
        )*};
    }

    choices! {
        OfIntegers::__omp_share for [T: Int, const S: usize] &&Variable<T, S, true>,
            |_| -> Carried<T> { Carried::default() };
        OfNumbers::__omp_share for [T: Number, const S: usize, const E: bool] &Variable<T, S, E>,
            |_| -> Plain<T> { Plain(T::default()) };
        OfOthers::__omp_share for [T: Copy, const S: usize, const E: bool] Variable<T, S, E>,
            |_| -> Ledger<T, S> { Ledger([None; S]) };

        FromOperand::__omp_start for
            [T: Copy] &&Operand<'_, T, T>, |operand| -> Start<T> { Start::Operand(*operand.1) }
            [T: Copy] &&Operand<'_, T, &T>, |operand| -> Start<T> { Start::Operand(**operand.1) };
        FromZero::__omp_start for [T: Copy + Default + PartialEq + Add<Output = T>, E] &Operand<'_, T, E>,
            |_| -> Start<T> {
                let zero = T::default();
                // A value with a NaN in it equals nothing, so the test cannot judge it.
                #[allow(clippy::eq_op)]
                if zero + zero == zero || zero != zero { Start::Zero(zero) } else { Start::Unknown }
            };
        FromDefault::__omp_start for [T: Default, E] Operand<'_, T, E>,
            |_| -> Start<T> { Start::Zero(T::default()) };

        BySubAssign::__omp_minus for [T: SubAssign, const E: bool] &&Variable<T, 2, E>,
            |_| -> Minus<T> { Some(|mut total, debit| { total -= debit; total }) };
        BySub::__omp_minus for [T: Sub<Output = T>, const E: bool] &Variable<T, 2, E>,
            |_| -> Minus<T> { Some(T::sub) };
        ByNothing::__omp_minus for [T, const S: usize, const E: bool] Variable<T, S, E>,
            |_| -> Minus<T> { None };
    }
}
