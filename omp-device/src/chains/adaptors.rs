//! Chains that are made from others.

use super::chain::{Chain, Indexed, Layout, Yield, indexed, wider};
use crate::machine::random::Key;

/// Defines a chain that passes each item of another through a closure.
macro_rules! stages {
    ($(
        $(#[$doc:meta])*
        $name:ident, $yield:ident, [$($generics:tt)*] $item:ty,
        |$each:ident, $input:ident, $state:ident, $step:ident| $apply:expr;
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<C, F>(pub C, pub F);

        // SAFETY: the positions are the other chain's, and the closure is `Sync`.
        unsafe impl<C: Chain, $($generics)*> Chain for $name<C, F> {
            type Item = $item;
            type Local = C::Local;
            const YIELD: Yield = C::YIELD.then(Yield::$yield);
            const WIDEST: usize = C::WIDEST;

            #[inline(always)]
            fn positions(&self) -> usize {
                self.0.positions()
            }

            #[inline(always)]
            fn layout(&self) -> Layout {
                self.0.layout()
            }

            #[inline(always)]
            unsafe fn feed<S>(
                &self,
                local: &mut C::Local,
                at: usize,
                state: S,
                mut $step: impl FnMut(S, Self::Item) -> S,
            ) -> S {
                let $each = &self.1;
                // SAFETY: the caller answers for the position.
                unsafe { self.0.feed(local, at, state, #[inline(always)] |$state, $input| $apply) }
            }
        }
    )*};
}

stages! {
    /// `map`.
    Map, One, [F: Sync + Fn(C::Item) -> R, R] R, |each, item, state, step| step(state, each(item));
    /// `filter`.
    Filter, AtMostOne, [F: Sync + Fn(&C::Item) -> bool] C::Item,
        |each, item, state, step| if each(&item) { step(state, item) } else { state };
    /// `filter_map`.
    FilterMap, AtMostOne, [F: Sync + Fn(C::Item) -> Option<R>, R] R,
        |each, item, state, step| match each(item) {
        Some(item) => step(state, item),
        None => state,
    };
    /// `flat_map_iter`.
    FlatMap, Any, [F: Sync + Fn(C::Item) -> I, I: IntoIterator] I::Item,
        |each, item, state, step| each(item).into_iter().fold(state, &mut step);
}

// SAFETY: it gives an item for each of the other's.
unsafe impl<C: Indexed, F: Sync + Fn(C::Item) -> R, R> Indexed for Map<C, F> {}

/// `map_init`: a chain, what makes a thread's value, and what uses that.
#[derive(Clone, Copy)]
pub struct MapInit<C, I, F>(pub C, pub I, pub F);

// SAFETY: the positions are the other chain's, and the closures are `Sync`.
unsafe impl<C: Chain, I, F, T, R> Chain for MapInit<C, I, F>
where
    I: Sync + Fn() -> T,
    F: Sync + Fn(&mut T, C::Item) -> R,
{
    type Item = R;
    type Local = (C::Local, Option<T>);
    const YIELD: Yield = C::YIELD;
    const WIDEST: usize = usize::MAX;

    #[inline(always)]
    fn positions(&self) -> usize {
        self.0.positions()
    }

    #[inline(always)]
    fn layout(&self) -> Layout {
        self.0.layout()
    }

    #[inline(always)]
    unsafe fn feed<S>(
        &self,
        (local, own): &mut Self::Local,
        at: usize,
        state: S,
        mut step: impl FnMut(S, R) -> S,
    ) -> S {
        let each = |state, item| step(state, self.2(own.get_or_insert_with(&self.1), item));
        // SAFETY: the caller answers for the position.
        unsafe { self.0.feed(local, at, state, each) }
    }
}

// SAFETY: it gives an item for each of the other's.
unsafe impl<C: Indexed, I, F, T, R> Indexed for MapInit<C, I, F>
where
    I: Sync + Fn() -> T,
    F: Sync + Fn(&mut T, C::Item) -> R,
{
}

/// `fold`, and `chunks`: each position folds `size` of another chain's.
#[derive(Clone, Copy)]
pub struct Fold<C, I, F> {
    /// That chain.
    pub chain: C,
    /// How many positions this has.
    pub count: usize,
    /// How many each stands for.
    pub size: usize,
    /// If it is set, each of those has a stream of random numbers.
    pub key: Option<Key>,
    /// Makes an accumulator.
    pub start: I,
    /// Adds an item to one.
    pub add: F,
}

indexed! {
    [C: Chain, I: Sync + Fn() -> T, F: Sync + Fn(T, C::Item) -> T, T] Fold<C, I, F> => T, C::Local, usize::MAX;
    |this| this.count, Layout { width: 0, ..this.chain.layout() };
    |local, at| {
        let first = at.wrapping_mul(this.size);
        let end = first.saturating_add(this.size).min(this.chain.positions());
        (first..end).fold((this.start)(), |state, at| {
            this.key.inspect(|key| key.begin(at as u64));
            this.chain.feed(local, at, state, &this.add)
        })
    }
}

/// `zip`.
#[derive(Clone, Copy)]
pub struct Zip<A, B>(pub A, pub B);

indexed! {
    [A: Indexed, B: Indexed] Zip<A, B>
        => (A::Item, B::Item), (A::Local, B::Local), wider(A::WIDEST, B::WIDEST);
    |this| this.0.positions().min(this.1.positions()), this.0.layout().beside(this.1.layout());
    |local, at| (this.0.item(&mut local.0, at), this.1.item(&mut local.1, at))
}

/// `enumerate`.
#[derive(Clone, Copy)]
pub struct Enumerate<C>(pub C);

indexed! {
    [C: Indexed] Enumerate<C> => (usize, C::Item), C::Local, C::WIDEST;
    |this| this.0.positions(), this.0.layout();
    |local, at| (at, this.0.item(local, at))
}

/// Some of a chain's positions: `count` from `first` on, `STEP` apart; or `step` apart, if that is 0.
#[derive(Clone, Copy)]
pub struct Picked<C, const STEP: isize> {
    chain: C,
    first: usize,
    step: usize,
    count: usize,
}

impl<C, const STEP: isize> Picked<C, STEP> {
    /// # Safety
    /// The chain has those positions, and `step` is not 0.
    #[inline(always)]
    pub unsafe fn new(chain: C, first: usize, step: usize, count: usize) -> Self {
        Self { chain, first, step, count }
    }
}

indexed! {
    [C: Indexed, const STEP: isize] Picked<C, STEP> => C::Item, C::Local, C::WIDEST;
    |this| this.count, this.chain.layout();
    |local, at| {
        let step = if STEP == 0 { this.step } else { STEP as usize };
        this.chain.item(local, this.first.wrapping_add(at.wrapping_mul(step)))
    }
}

/// Each item of one chain with each of another's: a `flat_map` over a range that never changes.
#[derive(Clone, Copy)]
pub struct Crossed<A, B>(A, B);

impl<A, B> Crossed<A, B> {
    /// # Safety
    /// The positions of both may be asked for more than once, and their product does not overflow.
    pub unsafe fn new(outer: A, inner: B) -> Self {
        Self(outer, inner)
    }
}

indexed! {
    [A: Indexed, B: Indexed] Crossed<A, B> => (A::Item, B::Item), (A::Local, B::Local), usize::MAX;
    |this| this.0.positions().wrapping_mul(this.1.positions()), Layout::default();
    |local, at| {
        let columns = this.1.positions().max(1);
        (this.0.item(&mut local.0, at / columns), this.1.item(&mut local.1, at % columns))
    }
}
