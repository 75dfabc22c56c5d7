//! Collapsed loops as one space.

use super::iteration::{Iteration, Position};
use super::space::{Item, Space, Yields, checked_trips};
use crate::abi::MAX_DEPTH;
use crate::value::sealed::{Trusted, trusted};

/// A tuple of nested loops, the outermost first.
pub trait Loops: for<'k> Yields<'k> + Copy + Trusted {
    /// The tuple of their counters.
    type Counters: Copy;
    /// That of their integers.
    type Integers;
    /// The innermost loop.
    type Inner: Space;
    /// How many loops there are.
    const DEPTH: usize;

    /// Each loop's trip count, and then ones.
    fn extents(&self) -> Position;

    /// The counters at `position`.
    fn counters(&self, position: Position) -> Self::Counters;

    /// The integers at `position`.
    fn integers(&self, position: Position) -> Self::Integers;

    /// The items at `position`.
    ///
    /// # Safety
    /// Each loop has that position, and the nest is not asked for it twice.
    unsafe fn items<'k>(&self, position: Position, iteration: Iteration<'k>) -> Item<'k, Self>;

    /// The innermost loop.
    fn inner(&mut self) -> &mut Self::Inner;

    /// The position that has `digit(d)` for each loop `d`, asked from the innermost loop out.
    fn gather(digit: impl FnMut(usize) -> u64) -> Position;
}

/// Nested loops.
#[derive(Clone, Copy)]
pub struct Nest<L>(pub L);

impl<A: Space> Nest<(A,)> {
    /// A single loop.
    #[inline(always)]
    pub fn new(space: A) -> Self {
        Self((space,))
    }
}

/// Implements [`Loops`] for the tuple of the outer loops, which are listed from the inside out too,
/// and the inner one.
macro_rules! loops {
    ([$($outer:ident $at:tt),*] [$($back:tt)*] $inner:ident $last:tt) => {
        impl<'k, $($outer: Space,)* $inner: Space> Yields<'k> for ($($outer,)* $inner,) {
            type Item = ($(Item<'k, $outer>,)* Item<'k, $inner>,);
        }

        impl<$($outer: Space,)* $inner: Space> Loops for ($($outer,)* $inner,) {
            type Counters = ($($outer::Counters,)* $inner::Counters,);
            type Integers = ($($outer::Integers,)* $inner::Integers,);
            type Inner = $inner;
            const DEPTH: usize = $last + 1;

            #[inline(always)]
            fn extents(&self) -> Position {
                let mut extents = [1; MAX_DEPTH];
                $(extents[$at] = self.$at.count();)*
                extents[$last] = self.$last.count();
                extents
            }

            #[inline(always)]
            fn counters(&self, at: Position) -> Self::Counters {
                ($(self.$at.counters(at[$at]),)* self.$last.counters(at[$last]),)
            }

            #[inline(always)]
            fn integers(&self, at: Position) -> Self::Integers {
                ($(self.$at.integers(at[$at]),)* self.$last.integers(at[$last]),)
            }

            #[inline(always)]
            unsafe fn items<'k>(&self, at: Position, iteration: Iteration<'k>) -> Item<'k, Self> {
                // SAFETY: each position is below its loop's count, and the iteration is asked for
                // once. With more than one loop, the items are integers.
                unsafe { ($(self.$at.item(at[$at], iteration),)* self.$last.item(at[$last], iteration),) }
            }

            #[inline(always)]
            fn inner(&mut self) -> &mut $inner {
                &mut self.$last
            }

            #[inline(always)]
            fn gather(mut digit: impl FnMut(usize) -> u64) -> Position {
                let mut position = [0; MAX_DEPTH];
                position[$last] = digit($last);
                $(position[$back] = digit($back);)*
                position
            }
        }

        loops!(@collapse [$($outer $at),*] $inner);
    };
    (@collapse [] $inner:ident) => {};
    (@collapse [$($outer:ident $at:tt),+] $inner:ident) => {
        impl<$($outer: Space),+> Nest<($($outer,)+)> {
            /// Adds a loop inside. As in serial code, its range is not evaluated if it is never
            /// reached. Only integer ranges have a `Default`, so no `&mut` item is handed out twice.
            #[inline(always)]
            #[track_caller]
            pub fn collapse<$inner>(self, inner: impl FnOnce() -> $inner) -> Nest<($($outer,)+ $inner)>
            where
                $($outer: Default,)+
                $inner: Space + Default,
            {
                let trips = self.trips();
                let inner = if trips == 0 { $inner::default() } else { inner() };
                checked_trips(trips.checked_mul(inner.count()));
                Nest(($(self.0.$at,)+ inner))
            }
        }
    };
}
loops!([] [] A 0);
loops!([A 0] [0] B 1);
loops!([A 0, B 1] [1 0] C 2);
loops!([A 0, B 1, C 2] [2 1 0] D 3);
loops!([A 0, B 1, C 2, D 3] [3 2 1 0] E 4);
loops!([A 0, B 1, C 2, D 3, E 4] [4 3 2 1 0] F 5);

impl<L: Loops> Nest<L> {
    /// The number of iterations.
    #[inline(always)]
    pub fn trips(&self) -> u64 {
        let [a, b, c, d, e, f] = self.0.extents();
        a.wrapping_mul(b).wrapping_mul(c).wrapping_mul(d).wrapping_mul(e).wrapping_mul(f)
    }

    /// The innermost loop.
    #[inline(always)]
    pub(crate) fn inner(&self) -> L::Inner {
        *{ self.0 }.inner()
    }

    /// The position of iteration number `number` in each loop.
    #[inline(always)]
    pub(crate) fn position(&self, mut number: u64) -> Position {
        let extents = self.0.extents();
        L::gather(
            #[inline(always)]
            |depth| match depth {
                0 => number,
                _ => {
                    let (extent, whole) = (extents[depth].max(1), number);
                    number = whole / extent;
                    whole % extent
                }
            },
        )
    }

    /// `launch`, as the iteration at `position` sees it.
    #[inline(always)]
    pub(crate) fn place<'k>(&self, launch: Iteration<'k>, position: Position) -> Iteration<'k> {
        let (extents, mut number, mut stride) = (self.0.extents(), 0u64, 1u64);
        let mut last = true;
        L::gather(
            #[inline(always)]
            |depth| {
                number = number.wrapping_add(position[depth].wrapping_mul(stride));
                stride = stride.wrapping_mul(extents[depth]);
                last &= position[depth].wrapping_add(1) == extents[depth];
                0
            },
        );
        Iteration { position, number, last, ..launch }
    }

    /// Visits the positions of iterations `first..end` in order, a row at a time.
    #[inline(always)]
    pub(crate) fn walk(&self, mut first: u64, end: u64, mut visit: impl FnMut(Position)) {
        while first < end {
            let mut position = self.position(first);
            let start = position[L::DEPTH - 1];
            let run = end.wrapping_sub(first).min(self.inner().count().wrapping_sub(start));
            for column in start..start.wrapping_add(run) {
                position[L::DEPTH - 1] = column;
                visit(position);
            }
            first = first.wrapping_add(run);
        }
    }
}

trusted! {
    [A] (A,);
    [A, B, C] (A, B, C);
    [A, B, C, D] (A, B, C, D);
    [A, B, C, D, E] (A, B, C, D, E);
    [A, B, C, D, E, F] (A, B, C, D, E, F);
}
