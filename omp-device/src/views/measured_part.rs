//! An array that is divided among a kernel's iterations by what the launch has measured.
//!
//! A [`Division`] gives each index at most one owner, whatever its numbers are, so a wrong
//! measurement ends in a panic and never in a race. Where no division fits the loop, each element
//! has a word in a table instead, in which the first iteration to use it leaves its number.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::access::Writer;
use super::array::{Array, Handle, HasElement, Memory};
use super::capture::{Capture, InSlot};
use super::disjoint::{FAR, Strides, along};
use super::length::{Extent, Measured};
use super::own_part::require;
use super::shape::Shape;
use super::subscript::Consecutive;
use crate::abi::MAX_DEPTH;
use crate::iterations::iteration::{Iteration, Position};
use crate::iterations::slices::Base;
use crate::machine::intrinsics::{self, ON_GPU};
use crate::value::copy;
use crate::value::sealed::trusted;

/// How one loop of a nest divides what the loops with longer strides have left of an index.
#[derive(Clone, Copy, Default)]
pub struct Level {
    /// The index is first reduced modulo this, unless it is 0.
    period: u64,
    /// `u64::MAX / period`.
    reciprocal: u64,
    /// An iteration then owns this many, from `first + Σ strides[d] * position[d]`.
    width: u64,
    first: usize,
    strides: Strides,
}

impl Level {
    /// The level of a loop that takes no step.
    pub const WHOLE: Self =
        Self { period: 0, reciprocal: 0, width: FAR, first: 0, strides: [0; MAX_DEPTH] };

    /// The level of loop `dimension`, which has `extent` iterations, if they stay clear of overflow.
    pub fn new(dimension: usize, extent: u64, stride: isize, period: u64) -> Option<Self> {
        let width = stride.unsigned_abs() as u64;
        let reach = width.checked_mul(extent).filter(|reach| (1..=FAR).contains(reach))?;
        let mut strides = [0; MAX_DEPTH];
        strides[dimension] = stride as usize;
        let first = if stride < 0 { (reach - width) as usize } else { 0 };
        Some(Self {
            period,
            reciprocal: u64::MAX.checked_div(period).unwrap_or(0),
            width,
            first,
            strides,
        })
    }

    /// Where the part of the iteration at `position` starts.
    #[inline(always)]
    pub fn start(&self, position: Position) -> u64 {
        along(self.first, self.strides, position) as u64
    }

    /// Where `offset` lies in the part that begins at `start`, and how much of the part is left from
    /// there, which is 0 if it lies outside.
    #[inline(always)]
    pub fn narrow(&self, mut offset: u64, start: u64) -> (u64, u64) {
        let mut room = u64::MAX;
        if self.period != 0 {
            let whole = offset;
            // The quotient is right, or one too small.
            let quotient = (u128::from(offset) * u128::from(self.reciprocal)) >> 64;
            offset = offset.wrapping_sub((quotient as u64).wrapping_mul(self.period));
            offset = offset.min(offset.wrapping_sub(self.period));
            if ON_GPU {
                // SAFETY: the lines above compute just that.
                offset = unsafe { intrinsics::same_as(offset, whole % self.period) };
            }
            room = self.period.wrapping_sub(offset);
        }
        let within = offset.wrapping_sub(start);
        (within, if within < self.width { room.min(self.width.wrapping_sub(within)) } else { 0 })
    }
}

/// Which of `LOOPS` nested loops' iterations owns each element of an array.
#[derive(Clone, Copy)]
pub struct Division<const LOOPS: usize> {
    /// The first element that may be written, and how many follow. Any iteration may read the rest.
    written: (usize, usize),
    levels: [Level; LOOPS],
    /// Whether the table decides.
    is_tracked: bool,
}

impl<const LOOPS: usize> Division<LOOPS> {
    /// Divides the elements from `first` on, or `count` of them, by `levels`, the longest stride
    /// first. `first` may lie before the array.
    ///
    /// # Safety
    /// Each loop that takes a step has a level, made with its extent.
    pub unsafe fn new(first: i64, count: Option<u64>, levels: [Level; LOOPS]) -> Self {
        let written = (first as usize, count.unwrap_or(FAR).min(FAR) as usize);
        Self { written, levels, is_tracked: false }
    }

    /// Leaves every element to the table.
    ///
    /// # Safety
    /// The launch maps a table of zeros as long as the array.
    pub unsafe fn tracked() -> Self {
        Self { written: (0, usize::MAX), levels: [Level::default(); LOOPS], is_tracked: true }
    }
}

/// The table of owners, whose address will be in slot `SLOT`.
#[derive(Clone, Copy)]
pub struct Table<const SLOT: usize>;

impl<const SLOT: usize> Capture for Table<SLOT> {}

/// The low bits of a word of the table. The others are the number of the one iteration.
const READ_BY_ONE: u64 = 1;
const WRITTEN: u64 = 2;
const READ_BY_SEVERAL: u64 = 3;

/// Notes in `word` that iteration `number` uses its element, unless that would race.
#[inline(always)]
fn admit(word: &AtomicU64, number: u64, writes: bool) -> bool {
    let (read, written) = (number << 2 | READ_BY_ONE, number << 2 | WRITTEN);
    let mut seen = word.load(Relaxed);
    loop {
        let wanted = match writes {
            _ if seen == written => return true,
            true if seen == 0 || seen == read => written,
            false if seen == read || seen == READ_BY_SEVERAL => return true,
            false if seen == 0 => read,
            false if seen & 3 == READ_BY_ONE => READ_BY_SEVERAL,
            _ => return false,
        };
        match word.compare_exchange(seen, wanted, Relaxed, Relaxed) {
            Ok(_) => return true,
            Err(newer) => seen = newer,
        }
    }
}

/// What one iteration may use of an array.
pub struct Divided<T, S, const LOOPS: usize> {
    array: Array<T, S>,
    division: Division<LOOPS>,
    position: Position,
    number: u64,
    table: *const AtomicU64,
}

/// The view through which `iteration` uses its part of `array`.
///
/// # Safety
/// The launch uses the array only through such views, all with this division and table.
#[inline(always)]
pub unsafe fn own<T: Sync, S: Shape, const LOOPS: usize, const SLOT: usize>(
    array: Array<T, S>,
    (division, _, iteration): (Division<LOOPS>, &Table<SLOT>, Iteration<'_>),
) -> Writer<Divided<T, S, LOOPS>> {
    let table = InSlot::<SLOT, true>.address(iteration);
    let Iteration { position, number, .. } = iteration;
    Writer(Divided { array, division, position, number, table })
}

impl<T, S: Shape, const LOOPS: usize> Divided<T, S, LOOPS> {
    /// Whether the iteration may use `elements`, which are in bounds; else the index to report.
    #[inline(always)]
    fn check(&self, elements: Range<usize>, writes: bool) -> Result<(), usize> {
        let Division { written: (first, count), levels, is_tracked } = &self.division;
        let wanted = elements.end.wrapping_sub(elements.start) as u64;
        let mut offset = elements.start.wrapping_sub(*first) as u64;
        let is_inside = offset < *count as u64;
        let mut room = if is_inside { (*count as u64).wrapping_sub(offset) } else { 0 };
        let mut level = 0;
        while level < LOOPS {
            let left;
            (offset, left) = levels[level].narrow(offset, levels[level].start(self.position));
            (room, level) = (room.min(left), level.wrapping_add(1));
        }
        let is_only_read = !is_inside & ((elements.start >= *first) | (elements.end <= *first));
        if (wanted <= room) | (!writes & is_only_read) {
            return Ok(());
        } else if ON_GPU {
            intrinsics::rare_path();
        }
        if !is_tracked {
            return Err(elements.start.wrapping_add(room as usize));
        }
        for index in elements {
            // SAFETY: the table has a word for each element, and is used only atomically.
            if !admit(unsafe { &*self.table.add(index) }, self.number, writes) {
                return Err(index);
            }
        }
        Ok(())
    }
}

// SAFETY: this only narrows what the array allows, to elements that no other iteration writes.
unsafe impl<T, S: Shape, const LOOPS: usize, Ix: Consecutive> Memory<Ix> for Divided<T, S, LOOPS>
where
    Array<T, S>: Memory<Ix>,
{
    type Output = <Array<T, S> as Memory<Ix>>::Output;

    #[inline(always)]
    fn locate(self, index: Ix) -> *mut Self::Output {
        let address = self.array.locate(index.clone());
        require(self.check(index.elements(self.array.shape), true), self.name());
        address
    }

    #[inline(always)]
    fn locate_to_read(self, index: Ix) -> *const Self::Output {
        let address = self.array.locate(index.clone());
        require(self.check(index.elements(self.array.shape), false), self.name());
        address
    }
}

impl<T, S: Shape, const LOOPS: usize> Handle for Divided<T, S, LOOPS> {
    #[inline(always)]
    fn length(self) -> usize {
        self.array.length()
    }

    #[inline(always)]
    fn name(self) -> &'static str {
        self.array.name
    }

    #[inline(always)]
    fn on_stack(self) -> bool {
        false
    }
}

impl<T, S, const LOOPS: usize> HasElement for Divided<T, S, LOOPS> {
    type Element = T;
}

impl<T, S, const LOOPS: usize> Measured for Divided<T, S, LOOPS>
where
    Array<T, S>: Measured,
{
    type Shape = <Array<T, S> as Measured>::Shape;

    #[inline(always)]
    fn extent(self) -> Extent<Self::Shape> {
        self.array.extent()
    }
}

copy!([T, S: Copy, const LOOPS: usize] Divided<T, S, LOOPS>);
trusted! {
    [const SLOT: usize] Table<SLOT>;
    [T, S, const LOOPS: usize] Divided<T, S, LOOPS>;
}
