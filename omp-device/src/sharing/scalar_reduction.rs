//! Scalar reductions and `lastprivate`: what each thread accumulates, and how the parts join.

use std::ops::Mul;

use crate::iterations::iteration::Iteration;
use crate::value::Copyable;
use crate::value::sealed::{Trusted, trusted};

/// One reduction, or a list `(first, rest)` of them.
pub trait Folds: Copyable + Trusted {
    /// A thread's accumulators.
    type State: Copyable;
    /// What they start as.
    fn identity(&self) -> Self::State;
    /// Joins two threads' accumulators.
    fn combine(&self, a: Self::State, b: Self::State) -> Self::State;
}

impl Folds for () {
    type State = ();

    #[inline(always)]
    fn identity(&self) {}

    #[inline(always)]
    fn combine(&self, (): (), (): ()) {}
}

impl<A: Folds, B: Folds> Folds for (A, B) {
    type State = (A::State, B::State);

    #[inline(always)]
    fn identity(&self) -> Self::State {
        (self.0.identity(), self.1.identity())
    }

    #[inline(always)]
    fn combine(&self, a: Self::State, b: Self::State) -> Self::State {
        (self.0.combine(a.0, b.0), self.1.combine(a.1, b.1))
    }
}

/// A reduction of one variable.
#[derive(Clone, Copy)]
pub struct Fold<T, F> {
    captured: T,
    combine: F,
}

impl<T: Copyable, F: Fn(T, T) -> T + Copyable> Fold<T, F> {
    /// A reduction that starts from `identity`. `_variable` gives the type.
    #[inline(always)]
    pub fn new(_variable: &T, identity: T, combine: F) -> Self {
        Self::of(identity, combine)
    }

    /// The same, for accumulators of another type than the variable's.
    #[inline(always)]
    pub fn of(identity: T, combine: F) -> Self {
        Self { captured: identity, combine }
    }

    /// Joins the loop's result to the variable's earlier value.
    #[inline(always)]
    pub fn finish(&self, variable: &mut T, result: T) {
        *variable = (self.combine)(*variable, result);
    }
}

impl<T: Copyable, F: Fn(T, T) -> T + Copyable> Folds for Fold<T, F> {
    type State = T;

    #[inline(always)]
    fn identity(&self) -> T {
        self.captured
    }

    #[inline(always)]
    fn combine(&self, a: T, b: T) -> T {
        (self.combine)(a, b)
    }
}

/// The identity of `*`.
#[inline(always)]
pub fn one<T: num_traits::One + Mul<Output = T>>() -> T {
    T::one()
}

/// The lesser of two results. As for `f64::min`, a NaN gives way.
#[inline(always)]
pub fn min<T: PartialOrd>(a: T, b: T) -> T {
    if b < a || a.partial_cmp(&a).is_none() { b } else { a }
}

/// The greater of two results.
#[inline(always)]
pub fn max<T: PartialOrd>(a: T, b: T) -> T {
    if b > a || a.partial_cmp(&a).is_none() { b } else { a }
}

/// Lets `a.max(b)` compile while rustc knows only that `a` is some float.
pub trait Extremes {
    /// The float's own method.
    fn min(self, other: Self) -> Self;
    /// The float's own method.
    fn max(self, other: Self) -> Self;
}

macro_rules! extremes {
    ($($float:ty)*) => {$(
        impl Extremes for $float {
            #[inline(always)]
            fn min(self, other: Self) -> Self { <$float>::min(self, other) }
            #[inline(always)]
            fn max(self, other: Self) -> Self { <$float>::max(self, other) }
        }
    )*};
}
extremes!(f32 f64);

/// A `lastprivate` variable, as a reduction in which only the last iteration has a value.
#[derive(Clone, Copy)]
pub struct Last<T>([T; 0]);

impl<T: Copyable> Last<T> {
    /// `_variable` gives the type.
    #[inline(always)]
    pub fn new(_variable: &T) -> Self {
        Self([])
    }

    /// Stores the last iteration's value.
    #[inline(always)]
    pub fn finish(&self, variable: &mut T, result: Option<T>) {
        *variable = result.unwrap_or(*variable);
    }
}

impl<T: Copyable> Folds for Last<T> {
    type State = Option<T>;

    #[inline(always)]
    fn identity(&self) -> Option<T> {
        None
    }

    #[inline(always)]
    fn combine(&self, a: Option<T>, b: Option<T>) -> Option<T> {
        b.or(a)
    }
}

/// A `lastprivate` variable that not every iteration assigns. The latest that does so wins.
#[derive(Clone, Copy)]
pub struct Latest<T>([T; 0]);

/// A value, and the number of the iteration that assigned it.
pub type Assigned<T> = Option<(u64, T)>;

impl<T: Copyable> Latest<T> {
    /// `_variable` gives the type.
    #[inline(always)]
    pub fn new(_variable: &T) -> Self {
        Self([])
    }

    /// Notes that `iteration` has assigned `value`.
    #[inline(always)]
    pub fn record(state: &mut Assigned<T>, iteration: Iteration<'_>, value: T) {
        *state = Self([]).combine(*state, Some((iteration.number, value)));
    }

    /// Stores the latest value.
    #[inline(always)]
    pub fn finish(&self, variable: &mut T, result: Assigned<T>) {
        *variable = result.map_or(*variable, |(_, value)| value);
    }
}

impl<T: Copyable> Folds for Latest<T> {
    type State = Assigned<T>;

    #[inline(always)]
    fn identity(&self) -> Assigned<T> {
        None
    }

    #[inline(always)]
    fn combine(&self, a: Assigned<T>, b: Assigned<T>) -> Assigned<T> {
        let order = |state: Assigned<T>| state.map(|(number, _)| number);
        if order(b) >= order(a) { b } else { a }
    }
}

trusted! {
    [T, F] Fold<T, F>;
    [T] Last<T>;
    [T] Latest<T>;
}
