//! Cuts a nest of loops into the units that the threads of a fast variant take; see [`Grid`].

use std::ops::Range;

use omp_device::abi::{Grid, Radix};
use omp_device::run::program::Outline;

/// A patch's rows and columns. A warp still reads a run of neighbouring elements.
const PATCH: [u64; 2] = [8, 32];

/// Patches are used only if at most one in so many of their threads would have nothing to do.
const WASTE: u64 = 8;

/// What a thread takes at once, and how a block's threads are arranged.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cut {
    /// Iterations, in the serial loop's order.
    Rows,
    /// Iterations, in patches if those fit the loops.
    Patches,
    Tiles,
}

/// The grid for `iterations` of the loops, unless there are too many. Only a single loop is ever
/// launched in parts.
pub(super) fn of(outline: &Outline, cut: Cut, iterations: Range<u64>) -> Option<Grid> {
    let Outline { depth, mut extents, .. } = *outline;
    let ([rows, columns], lead) = match cut {
        Cut::Tiles => (outline.tile?, outline.lead),
        _ => ([1, 1], 0),
    };
    let (left, right, height) = match depth {
        1 => (iterations.start + lead, iterations.end + lead, 1),
        _ => (lead, extents[depth - 1] + lead, extents[depth - 2]),
    };
    if right.max(height) >= Grid::LIMIT {
        return None;
    }
    let padded = height.next_multiple_of(PATCH[0]) * right.next_multiple_of(PATCH[1]);
    let has_patches = cut == Cut::Patches && depth > 1 && padded - height * right <= padded / WASTE;
    let [down, across] = if has_patches { PATCH } else { [1, 1] };
    extents[depth.saturating_sub(2)] = height.div_ceil(rows * down);
    extents[depth - 1] = right.div_ceil(columns * across);
    let end = extents.into_iter().try_fold(down * across, u64::checked_mul)?;
    (end < Grid::LIMIT).then(|| {
        let mut grid = Grid {
            first: (left / columns) as u32,
            end: end as u32,
            left: left as u32,
            right: right as u32,
            height: height as u32,
            patch: [across.ilog2(), down.ilog2()],
            ..Grid::BLANK
        };
        for (radix, &extent) in grid.radices.iter_mut().zip(&extents[1..depth]) {
            *radix = Radix::new(extent as u32);
        }
        grid
    })
}
