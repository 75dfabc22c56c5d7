//! The tiles that a GPU's threads can take in place of single iterations.
//!
//! A tile is a few neighbouring iterations, in straight-line code. Its first element is aligned in
//! each array, so the optimiser batches the loads and widens them to 16 bytes. That needs a body
//! without bounds checks, so only the variant whose checks have been proved has tiles.

use crate::iterations::index_math::Term;
use crate::value::Copyable;
use crate::value::sealed::{Trusted, trusted};

/// The bytes of the widest load.
const VECTOR_BYTES: u32 = 16;

/// The most iterations in a tile.
const MOST_ITERATIONS: u32 = 16;

/// Whether a loop with the captures `V` has tiles, and what they need of its indices.
pub trait Tiles<V>: Copyable + Trusted {
    /// Whether it has.
    const PRESENT: bool;

    /// Calls `visit` with each distance between the rows that an index walks along.
    fn each_pitch(&self, captures: &V, visit: impl FnMut(Term));
}

/// For a loop without tiles.
#[derive(Clone, Copy)]
pub struct Untiled;

/// For a loop whose body is small, and indexes its arrays by the counters. It gives the pitches.
#[derive(Clone, Copy)]
pub struct Tiled<P>(pub(super) P);

impl<V> Tiles<V> for Untiled {
    const PRESENT: bool = false;

    #[inline(always)]
    fn each_pitch(&self, _: &V, _: impl FnMut(Term)) {}
}

impl<V, P: Fn(&V) -> [Term; PITCHES] + Copyable, const PITCHES: usize> Tiles<V> for Tiled<P> {
    const PRESENT: bool = true;

    #[inline(always)]
    fn each_pitch(&self, captures: &V, mut visit: impl FnMut(Term)) {
        // The PTX step cannot follow a pitch through a loop.
        let pitches = (self.0)(captures);
        unrolled_up_to::<PITCHES>(
            MOST_ITERATIONS,
            #[inline(always)]
            |at| visit(pitches[at as usize]),
        );
        if const { PITCHES > MOST_ITERATIONS as usize } {
            pitches.into_iter().skip(MOST_ITERATIONS as usize).for_each(visit);
        }
    }
}

/// The rows and columns of a tile in a nest of `depth` loops, for elements of at most `bytes`.
pub(super) const fn shape(depth: usize, bytes: usize) -> [u32; 2] {
    let columns = match bytes {
        1 | 2 | 4 | 8 => VECTOR_BYTES / bytes as u32,
        _ => 1,
    };
    match depth {
        1 => [1, columns],
        _ if columns > 4 => [MOST_ITERATIONS / columns, columns],
        _ => [4, columns],
    }
}

/// Calls `step` with each number below `count`, which is at most 16, in straight-line code.
#[inline(always)]
pub(crate) fn unrolled(count: u32, step: impl FnMut(u32)) {
    unrolled_up_to::<16>(count, step);
}

/// The same, but it also stops at `MOST`, and the compiler writes no code for later steps.
#[inline(always)]
pub(super) fn unrolled_up_to<const MOST: usize>(count: u32, mut step: impl FnMut(u32)) {
    macro_rules! steps {
        ($($number:literal)*) => { $(if const { $number < MOST } && $number < count { step($number) })* };
    }
    steps!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}

/// [`unrolled`], for a `count` of at most 32.
#[inline(always)]
#[expect(clippy::redundant_closure, reason = "a call through `&mut` might not be inlined")]
pub(crate) fn unrolled_twice(count: u32, mut step: impl FnMut(u32)) {
    unrolled(
        count,
        #[inline(always)]
        |number| step(number),
    );
    unrolled(
        count.saturating_sub(16),
        #[inline(always)]
        |number| step(number | 16),
    );
}

trusted!([] Untiled; [P] Tiled<P>);
