//! Gives each GPU thread a small aligned tile of iterations.
//!
//! A bounds check is an exit that loads cannot be moved across. So a thread first asks whether all
//! of its tile is in bounds. If so, the checks in the unrolled body fold away, and the optimiser
//! batches the loads and widens them to 16 bytes. If not, the iterations run one by one and fail
//! exactly where the serial loop would.

use super::kernel::{Body, Kernel, LoopSite};
use super::program::Tiling;
use crate::abi::Header;
use crate::iterations::index_math::Term;
use crate::iterations::iteration::Iteration;
use crate::iterations::nest::{Counters, Nest};
use crate::iterations::space::Space;
use crate::sharing::scalar_reduction::Folds;
use crate::value::Value;
use crate::value::sealed::{Trusted, trusted};
use crate::views::capture::Capture;

/// What tiles need to know of a loop with the counters `N` and the captures `V`.
pub trait TileCheck<N, V>: Value + Trusted {
    /// Whether the loop has tiles at all.
    const PRESENT: bool;

    /// Will the indices of this iteration pass their bounds checks? A wrong answer only costs time.
    fn in_bounds(&self, counters: N, captures: &V) -> bool;

    /// Calls `visit` with each distance between the rows that an index walks along.
    fn each_pitch(&self, captures: &V, visit: impl FnMut(Term));
}

/// The check of a loop without tiles.
#[derive(Clone, Copy)]
pub struct Untiled;

/// The check of a loop whose body is small, and indexes its arrays by the counters.
#[derive(Clone, Copy)]
pub struct Tiled<I, P> {
    pub(super) in_bounds: I,
    pub(super) pitches: P,
}

trusted!([] Untiled; [I, P] Tiled<I, P>);

impl<N, V> TileCheck<N, V> for Untiled {
    const PRESENT: bool = false;

    #[inline(always)]
    fn in_bounds(&self, _: N, _: &V) -> bool {
        false
    }

    #[inline(always)]
    fn each_pitch(&self, _: &V, _: impl FnMut(Term)) {}
}

impl<N, V, I, P, const PITCHES: usize> TileCheck<N, V> for Tiled<I, P>
where
    I: Fn(N, &V) -> bool + Value,
    P: Fn(&V) -> [Term; PITCHES] + Value,
{
    const PRESENT: bool = true;

    #[inline(always)]
    fn in_bounds(&self, counters: N, captures: &V) -> bool {
        (self.in_bounds)(counters, captures)
    }

    #[inline(always)]
    fn each_pitch(&self, captures: &V, mut visit: impl FnMut(Term)) {
        for pitch in (self.pitches)(captures) {
            visit(pitch);
        }
    }
}

/// Calls `step` with each number below `count`, which is at most 4, in straight-line code.
#[inline(always)]
fn unrolled(count: u64, mut step: impl FnMut(u64)) {
    step(0);
    if count > 1 {
        step(1);
    }
    if count > 2 {
        step(2);
        step(3);
    }
}

impl<D, const N: usize, A, B, C, V, R, Q, F> Kernel<D, N, Nest<A, B, C>, V, R, Q, F>
where
    D: LoopSite,
    A: Space,
    B: Space,
    C: Space,
    V: Capture,
    R: Folds,
    Q: TileCheck<Counters<A, B, C>, V>,
    F: Body<A, B, C, V, R>,
{
    /// A tile's rows and columns.
    pub(crate) const TILE: [u64; 2] = if Q::PRESENT && C::CONTIGUOUS {
        let columns = match V::WIDEST {
            1 | 2 | 4 => 4,
            8 => 2,
            _ => 1,
        };
        [if B::PRESENT { 4 } else { 1 }, columns]
    } else {
        [1, 1]
    };

    /// How tiles cover this loop, if they can.
    pub(crate) fn tiles(&self) -> Option<Tiling> {
        let [rows, columns] = Self::TILE;
        let mask = columns - 1;
        let [depth, height, width] = self.nest.extents();
        // Narrow nests would be all edge.
        let roomy =
            rows * columns > 1 && width >= 32 * columns && (rows == 1 || height >= 4 * rows);
        let mut is_aligned = true;
        self.tile_check
            .each_pitch(&self.captures, |pitch| is_aligned &= pitch.0 as u64 & mask == 0);
        if !roomy || !is_aligned {
            return None;
        }
        let lead = self.nest.2.phase(mask)?;
        let count = depth * height.div_ceil(rows) * (width + lead).div_ceil(columns);
        Some(Tiling { size: rows * columns, count, lead: lead as u8 })
    }

    /// # Safety
    /// Each worker makes this call once, and the header is as [`Self::tiles`] allows.
    #[inline(always)]
    pub(crate) unsafe fn work_in_tiles<'k>(
        &'k self,
        launch: Iteration<'k>,
        (worker, workers): (u64, u64),
        state: &mut R::State,
    ) {
        let [rows, columns] = Self::TILE;
        let mask = columns - 1;
        self.tile_check.each_pitch(
            &self.captures,
            // SAFETY: the header is tiled only if `tiles` has found every pitch aligned.
            #[inline(always)]
            |pitch| unsafe { std::hint::assert_unchecked(pitch.0 & mask as usize == 0) },
        );
        let Header { first, end, lead, .. } = self.header;
        let lead = u64::from(lead);
        // In `aligned`, column `x` of the loop is `x + lead`.
        let aligned = Nest(self.nest.0, self.nest.1, self.nest.2.aligned(mask));
        let [depth, height, width] = self.nest.extents();
        let (left, right) = if B::PRESENT { (0, width) } else { (first, end) };
        let (left, right) = (left.wrapping_add(lead), right.wrapping_add(lead));
        let tiles = [depth, height.div_ceil(rows), right.wrapping_add(mask) / columns];
        let count = tiles[0].wrapping_mul(tiles[1]).wrapping_mul(tiles[2]);

        let mut tile = worker.wrapping_add(left / columns);
        while tile < count {
            let [z, y, x] = Nest::<A, B, C>::split(tile, tiles);
            let (y, x) = (y.wrapping_mul(rows), x.wrapping_mul(columns));
            let mut run = std::convert::identity(
                #[inline(always)]
                |row: u64, column: u64| {
                    let at = [z, y | row, x | column];
                    // SAFETY: both callers stay inside the loop, and tiles are disjoint.
                    unsafe {
                        self.iterate(
                            launch,
                            [z, at[1], at[2].wrapping_sub(lead)],
                            (&aligned, at),
                            state,
                        )
                    };
                },
            );
            let mut whole = (x >= left) & (x | mask < right) & (y | (rows - 1) < height);
            unrolled(
                rows,
                #[inline(always)]
                |row| {
                    unrolled(
                        columns,
                        #[inline(always)]
                        |column| {
                            let counters = aligned.counters([z, y | row, x | column]);
                            whole &= self.tile_check.in_bounds(counters, &self.captures);
                        },
                    );
                },
            );
            if whole {
                unrolled(
                    rows,
                    #[inline(always)]
                    |row| {
                        unrolled(
                            columns,
                            #[inline(always)]
                            |column| run(row, column),
                        )
                    },
                );
            } else {
                let mut cell = 0;
                while cell < crate::machine::intrinsics::opaque(rows * columns) {
                    let (row, column) = (cell / columns, cell % columns);
                    if y | row < height && x | column >= left && x | column < right {
                        run(row, column);
                    }
                    cell = cell.wrapping_add(1);
                }
            }
            tile = tile.wrapping_add(workers);
        }
    }
}
