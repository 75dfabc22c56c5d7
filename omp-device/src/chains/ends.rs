//! What becomes of a chain's items.

use std::cmp::Ordering;
use std::iter::{empty, once};
use std::marker::PhantomData;

use super::sources::Output;
use crate::machine::ON_GPU;
use crate::value::copy;

/// How much of a chain has to run.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// All of it.
    All,
    /// Its positions until one has an item.
    Any,
    /// Those up to the first that has one.
    First,
    /// The same, from the back.
    Last,
}

/// Folds the items of each run of positions into a state, and joins those in order.
pub trait End<T> {
    /// The state.
    type State;
    /// How much has to run.
    const GOAL: Goal = Goal::All;
    /// The size of the largest element that it writes to an array.
    const WIDEST: usize = 0;
    /// Whether it has a [`finish`](Self::finish), which must run even for no items.
    const FINISHES: bool = false;

    /// The state of no items.
    fn empty(&self) -> Self::State;

    /// Adds an item of the position that comes at this `rank`.
    ///
    /// # Safety
    /// The chain has that position, and is the one that this end was made for.
    unsafe fn add(&self, state: Self::State, rank: usize, item: T) -> Self::State;

    /// Joins two states.
    fn join(&self, earlier: Self::State, later: Self::State) -> Self::State;

    /// The result, from the state of all items.
    #[inline(always)]
    fn finish(&self, all: Self::State) -> Self::State {
        all
    }

    /// Whether they may come in any order.
    #[inline(always)]
    fn commutes(&self) -> bool {
        true
    }

    /// Whether a search has found an item.
    #[inline(always)]
    fn has_found(_state: &Self::State) -> bool {
        false
    }
}

/// Drops the items.
#[derive(Clone, Copy)]
pub struct Discard;

impl<T> End<T> for Discard {
    type State = ();

    #[inline(always)]
    fn empty(&self) {}

    #[inline(always)]
    unsafe fn add(&self, (): (), _: usize, _: T) {}

    #[inline(always)]
    fn join(&self, (): (), (): ()) {}
}

/// Stores the item of each position in an array that is as long as the chain.
impl<T, const SLOT: usize> End<T> for Output<T, SLOT> {
    type State = ();
    const WIDEST: usize = size_of::<T>();

    #[inline(always)]
    fn empty(&self) {}

    #[inline(always)]
    unsafe fn add(&self, (): (), rank: usize, item: T) {
        // SAFETY: the array has an element for each position, which gives one item.
        unsafe { self.0.at(rank).write(item) };
    }

    #[inline(always)]
    fn join(&self, (): (), (): ()) {}
}

/// Stores each half of an item in an array of its own.
impl<A, B> End<(A, B)> for (Output<A>, Output<B, 1>) {
    type State = ();
    const WIDEST: usize = super::chain::wider(size_of::<A>(), size_of::<B>());

    #[inline(always)]
    fn empty(&self) {}

    #[inline(always)]
    unsafe fn add(&self, (): (), rank: usize, (a, b): (A, B)) {
        // SAFETY: both were made for this chain.
        unsafe { (self.0.add((), rank, a), self.1.add((), rank, b)) };
    }

    #[inline(always)]
    fn join(&self, (): (), (): ()) {}
}

/// Whether `T` is a primitive number. The optimiser knows the answer.
#[inline(always)]
fn is_number<T>() -> bool {
    macro_rules! any {
        ($($number:ty)*) => { $(typeid::of::<T>() == typeid::of::<$number>())||* };
    }
    any!(f32 f64 u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize)
}

macro_rules! totals {
    ($($(#[$doc:meta])* $name:ident::$method:ident;)*) => {$(
        $(#[$doc])*
        pub struct $name<S>(pub PhantomData<S>);

        impl<T, S: std::iter::$name<T> + std::iter::$name<S>> End<T> for $name<S> {
            type State = S;

            #[inline(always)]
            fn empty(&self) -> S {
                empty::<T>().$method()
            }

            #[inline(always)]
            unsafe fn add(&self, state: S, _: usize, item: T) -> S {
                End::<T>::join(self, state, once(item).$method())
            }

            #[inline(always)]
            fn join(&self, earlier: S, later: S) -> S {
                once(earlier).chain(once(later)).$method()
            }

            #[inline(always)]
            fn commutes(&self) -> bool {
                is_number::<S>()
            }
        }

        copy!([S] $name<S>);
    )*};
}

totals! {
    /// `sum`.
    Sum::sum;
    /// `product`.
    Product::product;
}

/// `reduce` and `reduce_with`: what joins two items, and what may give an identity.
///
/// As with rayon, that takes part. It shows if it is only a bound, such as 0 for `max`.
#[derive(Clone, Copy)]
pub struct Reduce<F, I>(pub F, pub I);

/// What `join` makes of two values, or else the one that there is.
#[inline(always)]
fn either<T>(earlier: Option<T>, later: Option<T>, join: impl FnOnce(T, T) -> T) -> Option<T> {
    match (earlier, later) {
        (Some(earlier), Some(later)) => Some(join(earlier, later)),
        (one, None) | (None, one) => one,
    }
}

impl<T, F: Sync + Fn(T, T) -> T, I: Sync + Fn() -> Option<T>> End<T> for Reduce<F, I> {
    type State = Option<T>;
    const FINISHES: bool = true;

    #[inline(always)]
    fn finish(&self, all: Option<T>) -> Option<T> {
        either(self.1(), all, &self.0)
    }

    #[inline(always)]
    fn empty(&self) -> Option<T> {
        None
    }

    #[inline(always)]
    unsafe fn add(&self, state: Option<T>, _: usize, item: T) -> Option<T> {
        either(state, Some(item), &self.0)
    }

    #[inline(always)]
    fn join(&self, earlier: Option<T>, later: Option<T>) -> Option<T> {
        either(earlier, later, &self.0)
    }

    #[inline(always)]
    fn commutes(&self) -> bool {
        false
    }
}

/// An item, and the rank of its position.
pub type Ranked<T> = Option<(usize, T)>;

/// The first of the least items; or with `GREATEST`, the last of the greatest.
#[derive(Clone, Copy)]
pub struct Extreme<F, const GREATEST: bool>(pub F);

impl<F, const GREATEST: bool> Extreme<F, GREATEST> {
    #[inline(always)]
    fn pick<T>(&self, earlier: (usize, T), later: (usize, T)) -> (usize, T)
    where
        F: Fn(&T, &T) -> Ordering,
    {
        if self.0(&earlier.1, &later.1).is_gt() == GREATEST { earlier } else { later }
    }
}

impl<T, F: Sync + Fn(&T, &T) -> Ordering, const GREATEST: bool> End<T> for Extreme<F, GREATEST> {
    type State = Ranked<T>;

    #[inline(always)]
    fn empty(&self) -> Ranked<T> {
        None
    }

    #[inline(always)]
    unsafe fn add(&self, state: Ranked<T>, rank: usize, item: T) -> Ranked<T> {
        if const { ON_GPU } {
            return either(state, Some((rank, item)), |a, b| self.pick(a, b));
        }
        // The host joins its states in order, and needs no ranks. It runs ahead past a branch that is rarely
        // taken, where a choice between two values would make each item wait for the last.
        match state {
            Some(best) if self.0(&best.1, &item).is_gt() == GREATEST => Some(best),
            _ => {
                std::hint::cold_path();
                Some((0, item))
            }
        }
    }

    #[inline(always)]
    fn join(&self, a: Ranked<T>, b: Ranked<T>) -> Ranked<T> {
        either(a, b, |a, b| if a.0 <= b.0 { self.pick(a, b) } else { self.pick(b, a) })
    }
}

/// Keeps one item: the one that the [`Goal`] with this number asks for.
#[derive(Clone, Copy)]
pub struct Find<const GOAL: u8>;

impl<T, const GOAL: u8> End<T> for Find<GOAL> {
    type State = Ranked<T>;
    const GOAL: Goal = [Goal::All, Goal::Any, Goal::First, Goal::Last][GOAL as usize];

    #[inline(always)]
    fn empty(&self) -> Ranked<T> {
        None
    }

    #[inline(always)]
    unsafe fn add(&self, state: Ranked<T>, rank: usize, item: T) -> Ranked<T> {
        let is_replaced = |own: usize| GOAL == Goal::Last as u8 && own == rank;
        state.filter(|own| !is_replaced(own.0)).or(Some((rank, item)))
    }

    #[inline(always)]
    fn join(&self, a: Ranked<T>, b: Ranked<T>) -> Ranked<T> {
        either(a, b, |a, b| if a.0 < b.0 { a } else { b })
    }

    #[inline(always)]
    fn has_found(state: &Ranked<T>) -> bool {
        state.is_some()
    }
}

/// Lists the items, in a vector for each run of positions.
#[derive(Clone, Copy)]
pub struct Gather;

impl<T> End<T> for Gather {
    /// The earlier runs and the last. In a box, they are not copied for each item.
    type State = Box<(Vec<Vec<T>>, Vec<T>)>;

    fn empty(&self) -> Self::State {
        Default::default()
    }

    #[inline(always)]
    unsafe fn add(&self, mut state: Self::State, _: usize, item: T) -> Self::State {
        state.1.push(item);
        state
    }

    fn join(&self, mut earlier: Self::State, later: Self::State) -> Self::State {
        let own = std::mem::replace(&mut earlier.1, later.1);
        earlier.0.extend(once(own).chain(later.0));
        earlier
    }

    fn commutes(&self) -> bool {
        false
    }
}
