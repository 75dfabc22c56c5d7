//! The methods that run a chain. Each takes rayon's arguments, and then what runs it.
#![allow(missing_docs, reason = "each method is rayon's of that name")]

use std::cmp::Ordering;
use std::iter;
use std::marker::PhantomData;
use std::ops::ControlFlow;

use omp_device::chains::chain::{Chain, Indexed};
use omp_device::chains::ends::{Discard, End, Extreme, Find, Goal, Product, Reduce, Sum};

use super::holds::Holds;
use super::par::Par;
use super::run::Run;

/// What a closure of `try_for_each` gives.
#[diagnostic::on_unimplemented(
    message = "this closure must give a `Result<(), _>` or an `Option<()>`, not a `{Self}`"
)]
pub trait Outcome: Send {
    /// The one that lets the chain go on.
    const SUCCESS: Self;

    fn is_failure(&self) -> bool;
}

macro_rules! outcomes {
    ($([$($generics:tt)*] $type:ty = $success:expr, $test:ident;)*) => {$(
        impl<$($generics)*> Outcome for $type {
            const SUCCESS: Self = $success;

            #[inline(always)]
            fn is_failure(&self) -> bool {
                self.$test()
            }
        }
    )*};
}

outcomes! {
    [E: Send] Result<(), E> = Ok(()), is_err;
    [] Option<()> = Some(()), is_none;
    [B: Send] ControlFlow<B> = ControlFlow::Continue(()), is_break;
}

/// The three searches of each family.
macro_rules! searches {
    ($($goal:ident: $find:ident $find_map:ident $position:ident;)*) => {$(
        impl<C: Chain + Copy, H: Holds> Par<C, H> {
            #[inline(always)]
            #[track_caller]
            pub fn $find(self, wants: impl Fn(&C::Item) -> bool + Sync + Copy, run: impl Run) -> Option<C::Item>
            where
                C::Item: Send,
            {
                self.filter(wants).found::<{ Goal::$goal as u8 }>(run)
            }

            #[inline(always)]
            #[track_caller]
            pub fn $find_map<R: Send>(self, each: impl Fn(C::Item) -> Option<R> + Sync + Copy, run: impl Run) -> Option<R> {
                self.filter_map(each).found::<{ Goal::$goal as u8 }>(run)
            }

            #[inline(always)]
            #[track_caller]
            pub fn $position(self, wants: impl Fn(C::Item) -> bool + Sync + Copy, run: impl Run) -> Option<usize>
            where
                C: Indexed,
            {
                self.enumerate().$find_map(move |(at, item)| wants(item).then_some(at), run)
            }
        }
    )*};
}

searches! {
    Any: find_any find_map_any position_any;
    First: find_first find_map_first position_first;
    Last: find_last find_map_last position_last;
}

macro_rules! extremes {
    ($($greatest:literal: $plain:ident $by:ident $by_key:ident;)*) => {$(
        impl<C: Chain<Item: Send> + Copy, H: Holds> Par<C, H> {
            #[inline(always)]
            #[track_caller]
            pub fn $plain(self, run: impl Run) -> Option<C::Item>
            where
                C::Item: Ord,
            {
                self.$by(|a, b| a.cmp(b), run)
            }

            #[inline(always)]
            #[track_caller]
            pub fn $by(self, order: impl Fn(&C::Item, &C::Item) -> Ordering + Sync + Copy, run: impl Run) -> Option<C::Item> {
                self.end(Extreme::<_, $greatest>(order), run).map(|(_, item)| item)
            }

            #[inline(always)]
            #[track_caller]
            pub fn $by_key<K: Ord + Send>(self, key: impl Fn(&C::Item) -> K + Sync + Copy, run: impl Run) -> Option<C::Item> {
                self.map(move |item| (key(&item), item)).$by(|a, b| a.0.cmp(&b.0), run).map(|(_, item)| item)
            }
        }
    )*};
}

extremes! {
    false: min min_by min_by_key;
    true: max max_by max_by_key;
}

impl<C: Chain + Copy, H: Holds> Par<C, H> {
    /// Runs the chain to an end that has no arrays.
    #[inline(always)]
    #[track_caller]
    fn end<E: End<C::Item, State: Send> + Copy>(self, end: E, run: impl Run) -> E::State {
        // SAFETY: such an end takes any chain.
        unsafe { run.sweep(self, end) }
    }

    #[inline(always)]
    #[track_caller]
    fn found<const GOAL: u8>(self, run: impl Run) -> Option<C::Item>
    where
        C::Item: Send,
    {
        self.end(Find::<GOAL>, run).map(|(_, item)| item)
    }

    #[inline(always)]
    #[track_caller]
    pub fn for_each(self, each: impl Fn(C::Item) + Sync + Copy, run: impl Run) {
        self.map(each).end(Discard, run);
    }

    #[inline(always)]
    #[track_caller]
    pub fn for_each_init<T>(
        self,
        init: impl Fn() -> T + Sync + Copy,
        each: impl Fn(&mut T, C::Item) + Sync + Copy,
        run: impl Run,
    ) {
        self.map_init(init, each).end(Discard, run);
    }

    #[inline(always)]
    #[track_caller]
    pub fn try_for_each<R: Outcome>(
        self,
        each: impl Fn(C::Item) -> R + Sync + Copy,
        run: impl Run,
    ) -> R {
        self.map(each).find_any(|outcome| outcome.is_failure(), run).unwrap_or(R::SUCCESS)
    }

    #[inline(always)]
    #[track_caller]
    pub fn try_for_each_init<T, R: Outcome>(
        self,
        init: impl Fn() -> T + Sync + Copy,
        each: impl Fn(&mut T, C::Item) -> R + Sync + Copy,
        run: impl Run,
    ) -> R {
        self.map_init(init, each).try_for_each(|outcome| outcome, run)
    }

    #[inline(always)]
    #[track_caller]
    pub fn sum<S: Send + iter::Sum<C::Item> + iter::Sum<S>>(self, run: impl Run) -> S {
        self.end(Sum(PhantomData), run)
    }

    #[inline(always)]
    #[track_caller]
    pub fn product<P: Send + iter::Product<C::Item> + iter::Product<P>>(self, run: impl Run) -> P {
        self.end(Product(PhantomData), run)
    }

    #[inline(always)]
    #[track_caller]
    pub fn count(self, run: impl Run) -> usize {
        self.map(|_| 1usize).sum(run)
    }

    #[inline(always)]
    #[track_caller]
    pub fn any(self, wants: impl Fn(C::Item) -> bool + Sync + Copy, run: impl Run) -> bool {
        self.find_map_any(move |item| wants(item).then_some(()), run).is_some()
    }

    #[inline(always)]
    #[track_caller]
    pub fn all(self, accepts: impl Fn(C::Item) -> bool + Sync + Copy, run: impl Run) -> bool {
        !self.any(move |item| !accepts(item), run)
    }
}

impl<C: Chain<Item: Send> + Copy, H: Holds> Par<C, H> {
    #[inline(always)]
    #[track_caller]
    pub fn reduce_with(
        self,
        join: impl Fn(C::Item, C::Item) -> C::Item + Sync + Copy,
        run: impl Run,
    ) -> Option<C::Item> {
        self.end(Reduce(join, || None), run)
    }

    #[inline(always)]
    #[track_caller]
    pub fn reduce(
        self,
        identity: impl Fn() -> C::Item + Sync + Copy,
        join: impl Fn(C::Item, C::Item) -> C::Item + Sync + Copy,
        run: impl Run,
    ) -> C::Item {
        self.end(Reduce(join, move || Some(identity())), run).expect("the identity is there")
    }

    #[inline(always)]
    #[track_caller]
    pub fn collect<B: FromIterator<C::Item>>(self, run: impl Run) -> B {
        run.collect(self)
    }

    #[inline(always)]
    #[track_caller]
    pub fn collect_into_vec(self, vector: &mut Vec<C::Item>, run: impl Run) {
        vector.clear();
        run.extend(self, vector);
    }

    /// `par_extend`, whose receiver takes the result.
    #[inline(always)]
    #[track_caller]
    pub fn extension(self, run: impl Run) -> Vec<C::Item> {
        run.collect(self)
    }

    #[inline(always)]
    #[track_caller]
    pub fn unzip<A: Send, B: Send, FromA, FromB>(self, run: impl Run) -> (FromA, FromB)
    where
        C: Chain<Item = (A, B)>,
        FromA: FromIterator<A>,
        FromB: FromIterator<B>,
    {
        let (first, second) = run.unzip(self);
        (first.into_iter().collect(), second.into_iter().collect())
    }

    #[inline(always)]
    #[track_caller]
    pub fn partition<A, B>(
        self,
        is_first: impl Fn(&C::Item) -> bool + Sync + Copy,
        run: impl Run,
    ) -> (A, B)
    where
        A: Default + Extend<C::Item>,
        B: Default + Extend<C::Item>,
    {
        let mut parts = (A::default(), B::default());
        for (is_first, item) in self.map(move |item| (is_first(&item), item)).extension(run) {
            if is_first { parts.0.extend([item]) } else { parts.1.extend([item]) }
        }
        parts
    }
}
