//! What every chain can do.

/// How many items a position gives.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Yield {
    /// Exactly one.
    One,
    /// One or none.
    AtMostOne,
    /// Any number.
    Any,
}

impl Yield {
    /// That of a stage which follows one with this.
    pub const fn then(self, next: Self) -> Self {
        if next as u8 > self as u8 { next } else { self }
    }
}

/// What a chain's sources tell of it.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    /// The elements in a position's row or chunk, or 0 if it has none.
    pub width: usize,
    /// Whether it lends memory on a GPU thread's stack for writing.
    pub writes_stack: bool,
}

impl Layout {
    /// That of two chains side by side.
    #[inline(always)]
    pub fn beside(self, other: Self) -> Self {
        Self {
            width: self.width.max(other.width),
            writes_stack: self.writes_stack | other.writes_stack,
        }
    }
}

/// A parallel iterator.
///
/// # Safety
/// Different positions may run on different threads at once, and each gives what `YIELD` says.
pub unsafe trait Chain {
    /// What it gives.
    type Item;
    /// What a thread keeps from one position to the next.
    type Local: Default;
    /// How many items a position gives.
    const YIELD: Yield;
    /// The size of the largest element in its sources' arrays, or 0 if they have none.
    const WIDEST: usize;

    /// How many positions it has.
    fn positions(&self) -> usize;

    /// What its sources tell.
    fn layout(&self) -> Layout;

    /// Folds the items at position `at` into `state`.
    ///
    /// # Safety
    /// That position exists, and is asked for only once.
    unsafe fn feed<S>(
        &self,
        local: &mut Self::Local,
        at: usize,
        state: S,
        step: impl FnMut(S, Self::Item) -> S,
    ) -> S;

    /// The last item at position `at`.
    ///
    /// # Safety
    /// As for [`feed`](Self::feed).
    #[inline(always)]
    unsafe fn last(&self, local: &mut Self::Local, at: usize) -> Option<Self::Item> {
        // SAFETY: the caller answers for the position.
        unsafe { self.feed(local, at, None, |_, item| Some(item)) }
    }
}

/// A chain with one item at each position.
///
/// # Safety
/// Its `YIELD` is `One`.
#[diagnostic::on_unimplemented(
    message = "this method needs a chain whose length is known",
    note = "as in rayon, it cannot follow `filter`, `filter_map`, `flat_map` or `fold`; move it before them"
)]
pub unsafe trait Indexed: Chain {
    /// The item at position `at`.
    ///
    /// # Safety
    /// As for [`feed`](Chain::feed).
    #[inline(always)]
    unsafe fn item(&self, local: &mut Self::Local, at: usize) -> Self::Item {
        // SAFETY: the caller answers for the position, which has an item.
        unsafe { self.last(local, at).unwrap_unchecked() }
    }
}

/// The larger of two sizes.
pub const fn wider(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

/// Implements [`Chain`] and [`Indexed`] for a type, from the item at a position.
macro_rules! indexed {
    (
        [$($generics:tt)*] $type:ty => $item:ty, $local_type:ty, $widest:expr;
        |$this:ident| $positions:expr, $layout:expr;
        |$local:pat_param, $at:ident| $get:expr
    ) => {
        // SAFETY: each use gives different positions different elements.
        unsafe impl<$($generics)*> $crate::chains::chain::Chain for $type {
            type Item = $item;
            type Local = $local_type;
            const YIELD: $crate::chains::chain::Yield = $crate::chains::chain::Yield::One;
            const WIDEST: usize = $widest;

            #[inline(always)]
            fn positions(&self) -> usize {
                let $this = self;
                $positions
            }

            #[inline(always)]
            #[allow(unused_variables)]
            fn layout(&self) -> $crate::chains::chain::Layout {
                let $this = self;
                $layout
            }

            #[inline(always)]
            #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
            unsafe fn feed<State>(
                &self,
                $local: &mut Self::Local,
                $at: usize,
                state: State,
                mut step: impl FnMut(State, Self::Item) -> State,
            ) -> State {
                let $this = self;
                // SAFETY: the position exists and is asked for once, and so is each that it stands for.
                step(state, unsafe { $get })
            }
        }

        // SAFETY: it has just been given one item at each position.
        unsafe impl<$($generics)*> $crate::chains::chain::Indexed for $type {}
    };
}
pub(crate) use indexed;
