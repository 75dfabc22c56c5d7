//! The handle through which a loop's body knows its launch.

use std::marker::PhantomData;

use crate::abi::{Control, MAX_DEPTH, Slot};

/// How many steps an iteration is into each loop of its nest, the outermost first, and then zeros.
pub type Position = [u64; MAX_DEPTH];

/// The token that a body yields. Only generated code makes one, so a `return` hidden in a macro
/// does not compile.
pub struct IterationEnd(());

/// What the body of a loop knows of its launch and its place in it.
#[derive(Clone, Copy)]
pub struct Iteration<'k> {
    pub(crate) slots: &'k [Slot],
    pub(crate) control: &'k Control,
    pub(crate) position: Position,
    /// How many iterations the serial loops would have run before it.
    pub(crate) number: u64,
    pub(crate) last: bool,
    /// On the host, the logical size of this iteration's team.
    pub(crate) team_threads: u64,
    /// `'k` is invariant, and only mapped memory lives that long: an inner loop that is bound by
    /// it cannot point into one lane's stack.
    pub(crate) brand: PhantomData<fn(&'k ()) -> &'k ()>,
}

impl<'k> Iteration<'k> {
    /// A reference that lasts as long as the kernel's arrays.
    #[inline(always)]
    pub fn scope(self) -> &'k () {
        &()
    }

    /// Ends the iteration.
    #[inline(always)]
    pub fn end(self) -> IterationEnd {
        IterationEnd(())
    }

    /// Whether the serial loop would end with this iteration.
    #[inline(always)]
    pub fn is_last(self) -> bool {
        self.last
    }
}
