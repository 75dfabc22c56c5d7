//! A chain with its holds, and rayon's adaptors.
#![allow(missing_docs, reason = "each method is rayon's of that name")]

use std::ops::Range;

use omp_device::chains::adaptors::{
    Crossed, Enumerate, Filter, FilterMap, FlatMap, Fold, Map, MapInit, Picked, Zip,
};
use omp_device::chains::chain::{Chain, Indexed, Yield};
use omp_device::chains::sources::{Elements, Integers, Pieces};
use omp_device::iterations::range::IntRange;
use omp_device::value::Int;

use super::holds::Side;

/// A chain, and what it holds.
#[must_use]
pub struct Par<C, H> {
    pub(super) chain: C,
    pub(super) holds: H,
}

impl<C, H> Par<C, H> {
    #[inline(always)]
    #[track_caller]
    pub(super) fn then<D>(self, adapt: impl FnOnce(C) -> D) -> Par<D, H> {
        Par { chain: adapt(self.chain), holds: self.holds }
    }
}

impl<I: Int, H> Par<Integers<I>, H> {
    /// The same, for a range that is written as `0..end`.
    #[inline(always)]
    pub fn at_zero(self) -> Par<Integers<I, true>, H> {
        self.then(Integers::at_zero)
    }
}

impl<'a, T, const SLOT: usize, const WRITTEN: bool, H> Par<Elements<'a, T, SLOT, WRITTEN>, H> {
    #[inline(always)]
    #[track_caller]
    pub fn par_chunks(self, size: usize) -> Par<Pieces<Elements<'a, T, SLOT, WRITTEN>, false>, H> {
        Par { chain: self.chain.chunks(size), holds: self.holds }
    }

    #[inline(always)]
    #[track_caller]
    pub fn par_chunks_exact(
        self,
        size: usize,
    ) -> Par<Pieces<Elements<'a, T, SLOT, WRITTEN>, true>, H> {
        Par { chain: self.chain.chunks_exact(size), holds: self.holds }
    }

    #[inline(always)]
    #[track_caller]
    pub fn par_rchunks(
        self,
        size: usize,
    ) -> Par<Pieces<Elements<'a, T, SLOT, WRITTEN>, false, true>, H> {
        Par { chain: self.chain.rchunks(size), holds: self.holds }
    }

    #[inline(always)]
    #[track_caller]
    pub fn par_rchunks_exact(
        self,
        size: usize,
    ) -> Par<Pieces<Elements<'a, T, SLOT, WRITTEN>, true, true>, H> {
        Par { chain: self.chain.rchunks(size), holds: self.holds }
    }
}

impl<'a, T, const SLOT: usize, H> Par<Elements<'a, T, SLOT, false>, H> {
    #[inline(always)]
    #[track_caller]
    pub fn par_windows(self, size: usize) -> Par<Pieces<Elements<'a, T, SLOT, false>, true>, H> {
        Par { chain: self.chain.windows(size), holds: self.holds }
    }
}

/// A closure that this module has written, which gives an `R` for a `T`.
macro_rules! own {
    (($($input:ty),*) -> $output:ty) => { impl Fn($($input),*) -> $output + Copy + Sync };
}

impl<C: Chain, H> Par<C, H> {
    #[inline(always)]
    pub fn map<F: Fn(C::Item) -> R + Sync, R>(self, each: F) -> Par<Map<C, F>, H> {
        self.then(|chain| Map(chain, each))
    }

    #[inline(always)]
    pub fn map_init<I, F, T, R>(self, init: I, each: F) -> Par<MapInit<C, I, F>, H>
    where
        I: Fn() -> T + Sync,
        F: Fn(&mut T, C::Item) -> R + Sync,
    {
        self.then(|chain| MapInit(chain, init, each))
    }

    #[inline(always)]
    pub fn copied<'a, T: Copy + 'a>(self) -> Par<Map<C, own!((&'a T) -> T)>, H>
    where
        C: Chain<Item = &'a T>,
    {
        self.map(|item: &'a T| *item)
    }

    #[inline(always)]
    pub fn cloned<'a, T: Clone + 'a>(self) -> Par<Map<C, own!((&'a T) -> T)>, H>
    where
        C: Chain<Item = &'a T>,
    {
        self.map(|item: &'a T| item.clone())
    }

    #[inline(always)]
    #[expect(clippy::type_complexity, reason = "the closure's type cannot have an alias")]
    pub fn inspect(
        self,
        look: impl Fn(&C::Item) + Copy + Sync,
    ) -> Par<Map<C, own!((C::Item) -> C::Item)>, H> {
        self.map(move |item| {
            look(&item);
            item
        })
    }

    #[inline(always)]
    pub fn filter<F: Fn(&C::Item) -> bool + Sync>(self, keeps: F) -> Par<Filter<C, F>, H> {
        self.then(|chain| Filter(chain, keeps))
    }

    #[inline(always)]
    pub fn filter_map<F: Fn(C::Item) -> Option<R> + Sync, R>(
        self,
        each: F,
    ) -> Par<FilterMap<C, F>, H> {
        self.then(|chain| FilterMap(chain, each))
    }

    #[inline(always)]
    pub fn flat_map_iter<F: Fn(C::Item) -> I + Sync, I: IntoIterator>(
        self,
        each: F,
    ) -> Par<FlatMap<C, F>, H> {
        self.then(|chain| FlatMap(chain, each))
    }

    #[inline(always)]
    #[expect(clippy::type_complexity, reason = "the closure's type cannot have an alias")]
    pub fn flatten_iter(self) -> Par<FlatMap<C, own!((C::Item) -> C::Item)>, H>
    where
        C::Item: IntoIterator,
    {
        self.flat_map_iter(|item| item)
    }

    #[inline(always)]
    pub fn fold<I, F, T, const SLOT: usize>(
        self,
        start: I,
        add: F,
        side: impl Side<SLOT>,
    ) -> Par<Fold<C, I, F>, H>
    where
        I: Fn() -> T + Sync,
        F: Fn(T, C::Item) -> T + Sync,
    {
        let (positions, (runs, key)) = (self.chain.positions(), side.runs::<T>());
        let size = positions.div_ceil(runs).max(1);
        self.then(|chain| Fold {
            chain,
            count: positions.div_ceil(size).max(1),
            size,
            key,
            start,
            add,
        })
    }
}

impl<C: Indexed, H> Par<C, H> {
    #[inline(always)]
    pub fn zip<D: Indexed, G>(self, other: Par<D, G>) -> Par<Zip<C, D>, (H, G)> {
        Par { chain: Zip(self.chain, other.chain), holds: (self.holds, other.holds) }
    }

    #[inline(always)]
    #[track_caller]
    pub fn zip_eq<D: Indexed, G>(self, other: Par<D, G>) -> Par<Zip<C, D>, (H, G)> {
        assert_eq!(
            self.chain.positions(),
            other.chain.positions(),
            "iterators must have the same length"
        );
        self.zip(other)
    }

    #[inline(always)]
    pub fn enumerate(self) -> Par<Enumerate<C>, H> {
        self.then(Enumerate)
    }

    #[inline(always)]
    pub fn rev(self) -> Par<Picked<C, -1>, H> {
        let count = self.chain.positions();
        // SAFETY: these are all the positions.
        self.then(|chain| unsafe { Picked::new(chain, count.wrapping_sub(1), 1, count) })
    }

    #[inline(always)]
    pub fn skip(self, count: usize) -> Par<Picked<C, 1>, H> {
        let rest = self.chain.positions().saturating_sub(count);
        // SAFETY: these are the last positions.
        self.then(|chain| unsafe { Picked::new(chain, count, 1, rest) })
    }

    #[inline(always)]
    pub fn take(self, count: usize) -> Par<Picked<C, 1>, H> {
        let count = self.chain.positions().min(count);
        // SAFETY: these are the first positions.
        self.then(|chain| unsafe { Picked::new(chain, 0, 1, count) })
    }

    #[inline(always)]
    #[track_caller]
    pub fn step_by(self, step: usize) -> Par<Picked<C, 0>, H> {
        assert!(step != 0, "the step of `step_by` must be above zero");
        let count = self.chain.positions().div_ceil(step);
        // SAFETY: the last of them is below the number of positions.
        self.then(|chain| unsafe { Picked::new(chain, 0, step, count) })
    }

    #[inline(always)]
    pub fn with_min_len(self, _: usize) -> Self {
        self
    }

    #[inline(always)]
    pub fn with_max_len(self, _: usize) -> Self {
        self
    }

    #[inline(always)]
    #[track_caller]
    pub fn fold_chunks<I, F, T>(self, size: usize, start: I, add: F) -> Par<Fold<C, I, F>, H>
    where
        I: Fn() -> T + Sync,
        F: Fn(T, C::Item) -> T + Sync,
    {
        assert!(size != 0, "the size of a chunk must be above zero");
        let count = self.chain.positions().div_ceil(size);
        self.then(|chain| Fold { chain, count, size, key: None, start, add })
    }

    #[inline(always)]
    #[track_caller]
    #[allow(clippy::type_complexity)]
    pub fn chunks(
        self,
        size: usize,
    ) -> Par<Fold<C, own!(() -> Vec<C::Item>), own!((Vec<C::Item>, C::Item) -> Vec<C::Item>)>, H>
    {
        let room = size.min(self.chain.positions());
        self.fold_chunks(size, move || Vec::with_capacity(room), pushed)
    }

    /// `flat_map` over a `range` that is the same for all items, which gives each item with each integer.
    #[track_caller]
    pub fn crossed<R: IntRange>(
        self,
        _: Repeatable,
        range: impl FnOnce() -> R,
    ) -> Par<Crossed<C, Integers<R::Int>>, H> {
        let none = || Integers::of(&(R::Int::default()..R::Int::default()));
        let inner = if self.chain.positions() == 0 { none() } else { Integers::of(&range()) };
        let all = self.chain.positions().checked_mul(inner.positions());
        assert!(all.is_some_and(|all| all <= 1 << 62), "a chain can have at most 2^62 items");
        // SAFETY: making such an item again changes nothing.
        self.then(|chain| unsafe { Crossed::new(chain, inner) })
    }
}

/// Says that a chain can give an item more than once.
pub struct Repeatable(());

impl Repeatable {
    /// # Safety
    /// The chain has no closures, and its items are integers and shared references.
    pub unsafe fn new() -> Self {
        Self(())
    }
}

/// `items` with one more.
#[inline(always)]
pub(super) fn pushed<T>(mut items: Vec<T>, item: T) -> Vec<T> {
    items.push(item);
    items
}

/// The items of a chain inside a kernel, one after the other.
pub struct Items<C: Chain, H> {
    chain: C,
    local: C::Local,
    positions: Range<usize>,
    /// What is left of the last position's items, in reverse, if it may have several.
    rest: Vec<C::Item>,
    _holds: H,
}

impl<C: Chain, H> Items<C, H> {
    /// # Safety
    /// The chain's arrays are where it takes them to be, as they are inside a kernel.
    #[inline(always)]
    pub unsafe fn of(Par { chain, holds }: Par<C, H>) -> Self {
        Self {
            positions: 0..chain.positions(),
            chain,
            local: Default::default(),
            rest: Vec::new(),
            _holds: holds,
        }
    }
}

impl<C: Chain, H> Iterator for Items<C, H> {
    type Item = C::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<C::Item> {
        let Self { chain, local, positions, rest, .. } = self;
        // SAFETY: each position is taken once.
        unsafe {
            if const { !matches!(C::YIELD, Yield::Any) } {
                return positions.find_map(|at| chain.last(local, at));
            }
            while rest.is_empty() {
                chain.feed(local, positions.next()?, (), |(), item| rest.push(item));
                rest.reverse();
            }
        }
        rest.pop()
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.positions.len();
        (if C::YIELD == Yield::One { left } else { 0 }, (C::YIELD != Yield::Any).then_some(left))
    }
}
