//! The part of an array that one iteration owns.
//!
//! Syntax only chooses the kind of claim. Each access then checks the value of its index, so a
//! macro that rebinds the loop's variable causes a panic, not a race. For honest code the index
//! and the claim are the same expression, and the check folds away.

use std::ops::{Range, RangeInclusive};

use super::access::Writer;
use super::array::{Handle, HasElement, Memory};
use super::disjoint::Columns;
use crate::iterations::index_math::Term;
use crate::iterations::iteration::Iteration;
use crate::machine::fail::fail;
use crate::value::sealed::{Trusted, trusted};

/// A set of subscripts.
#[diagnostic::on_unimplemented(
    message = "an iteration cannot own the elements `{Ix}` of an array that the loop writes",
    note = "write a row as `a[i * n..(i + 1) * n]`, or loop over `a.chunks_mut(n)`"
)]
pub trait Claim<Ix>: Copy + Trusted {
    /// Whether the set has `index`; else the number to report.
    fn check(self, index: &Ix) -> Result<(), usize>;
}

/// One index.
#[derive(Clone, Copy)]
pub struct Element(pub Term);

impl Claim<usize> for Element {
    #[inline(always)]
    fn check(self, &index: &usize) -> Result<(), usize> {
        if index == self.0.0 { Ok(()) } else { Err(index) }
    }
}

/// An inner loop may use the subscripts that follow the one that is claimed.
impl<const N: usize> Claim<[usize; N]> for Element {
    #[inline(always)]
    fn check(self, index: &[usize; N]) -> Result<(), usize> {
        self.check(&index[0])
    }
}

/// Consecutive indices: the first, and how many.
#[derive(Clone, Copy)]
pub struct Row(pub Term, pub usize);

/// Runs of indices at a fixed distance.
#[derive(Clone, Copy)]
pub struct Column {
    block_start: usize,
    offset: usize,
    columns: Columns,
}

impl Column {
    /// The column of `iteration`.
    #[inline(always)]
    pub fn new(columns: Columns, iteration: Iteration<'_>) -> Self {
        let (block_start, offset) = columns.locate(iteration.position);
        Self { block_start, offset, columns }
    }
}

/// A claim that is made of runs.
pub trait Runs: Copy + Trusted {
    /// Whether the `count` indices from `start` lie in one run.
    fn covers(self, start: usize, count: usize) -> bool;
}

impl Runs for Row {
    #[inline(always)]
    fn covers(self, start: usize, count: usize) -> bool {
        let offset = start.wrapping_sub(self.0.0);
        offset < self.1 && count <= self.1.wrapping_sub(offset)
    }
}

impl Runs for Column {
    #[inline(always)]
    fn covers(self, start: usize, count: usize) -> bool {
        let Columns { period, width, block, .. } = self.columns;
        let in_block = start.wrapping_sub(self.block_start) as u64;
        let in_period = in_block % period.max(1);
        let Some(in_run) = in_period.checked_sub(self.offset as u64) else { return false };
        let room = width.saturating_sub(in_run).min(period.wrapping_sub(in_period));
        // Runs as wide as their period join up.
        let room = if width == period { u64::MAX } else { room };
        count as u64 <= room.min(block.saturating_sub(in_block))
    }
}

impl<R: Runs> Claim<usize> for R {
    #[inline(always)]
    fn check(self, &index: &usize) -> Result<(), usize> {
        if self.covers(index, 1) { Ok(()) } else { Err(index) }
    }
}

impl<R: Runs, const N: usize> Claim<[usize; N]> for R {
    #[inline(always)]
    fn check(self, index: &[usize; N]) -> Result<(), usize> {
        self.check(&index[0])
    }
}

#[inline(always)]
fn check_range(runs: impl Runs, start: usize, end: usize) -> Result<(), usize> {
    if start >= end || runs.covers(start, end.wrapping_sub(start)) {
        Ok(())
    } else {
        Err(if runs.covers(start, 1) { end.wrapping_sub(1) } else { start })
    }
}

impl<R: Runs> Claim<Range<usize>> for R {
    #[inline(always)]
    fn check(self, range: &Range<usize>) -> Result<(), usize> {
        check_range(self, range.start, range.end)
    }
}

impl<R: Runs> Claim<RangeInclusive<usize>> for R {
    #[inline(always)]
    fn check(self, range: &RangeInclusive<usize>) -> Result<(), usize> {
        check_range(self, *range.start(), range.end().saturating_add(1))
    }
}

/// All indices, for a loop that runs on one thread.
#[derive(Clone, Copy)]
pub struct Everything;

impl<Ix> Claim<Ix> for Everything {
    #[inline(always)]
    fn check(self, _: &Ix) -> Result<(), usize> {
        Ok(())
    }
}

/// Several subscripts, some of them fixed.
#[derive(Clone, Copy)]
pub struct Subscripts<const N: usize>(pub [Option<Term>; N]);

impl<const N: usize> Claim<[usize; N]> for Subscripts<N> {
    #[inline(always)]
    fn check(self, index: &[usize; N]) -> Result<(), usize> {
        let mut dimension = 0;
        while dimension < N {
            if matches!(self.0[dimension], Some(own) if own.0 != index[dimension]) {
                return Err(index[dimension]);
            }
            dimension += 1;
        }
        Ok(())
    }
}

/// The part of `M` that `C` claims.
#[derive(Clone, Copy)]
pub struct Claimed<M, C>(pub(crate) M, C);

/// The view through which an iteration uses its part of `memory`.
///
/// # Safety
/// While the view lives, nothing else uses what `claim` covers.
#[inline(always)]
pub unsafe fn own<M: Handle, C: Copy>(memory: M, claim: C) -> Writer<Claimed<M, C>> {
    Writer(Claimed(memory, claim))
}

impl<M: HasElement, C> HasElement for Claimed<M, C> {
    type Element = M::Element;
}

impl<M: Handle, C: Copy> Handle for Claimed<M, C> {
    #[inline(always)]
    fn length(self) -> usize {
        self.0.length()
    }

    #[inline(always)]
    fn name(self) -> &'static str {
        self.0.name()
    }

    #[inline(always)]
    fn on_stack(self) -> bool {
        self.0.on_stack()
    }
}

// SAFETY: this only narrows what `M` allows.
unsafe impl<Ix: Clone, M: Memory<Ix>, C: Claim<Ix>> Memory<Ix> for Claimed<M, C> {
    type Output = M::Output;

    #[inline(always)]
    fn locate(self, index: Ix) -> *mut M::Output {
        // Bounds first: that is the panic of the serial loop.
        let address = self.0.locate(index.clone());
        require(self.1.check(&index), self.name());
        address
    }

    #[inline(always)]
    fn locate_to_read(self, index: Ix) -> *const M::Output {
        let address = self.0.locate_to_read(index.clone());
        require(self.1.check(&index), self.name());
        address
    }
}

/// Panics if a check of an index into `name` has failed.
#[inline(always)]
#[track_caller]
pub(crate) fn require(checked: Result<(), usize>, name: &'static str) {
    if let Err(index) = checked {
        fail("index $0 is outside this iteration's own part of `$n`", name, [index, 0, 0]);
    }
}

trusted! {
    [] Element;
    [] Row;
    [] Column;
    [] Everything;
    [const N: usize] Subscripts<N>;
    [M, C] Claimed<M, C>;
}
