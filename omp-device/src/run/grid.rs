//! How a GPU's thread runs its iterations in a kernel's fast variants; see [`Grid`].

use super::kernel::{Body, Kernel, LoopSite};
use super::program::Outline;
use super::tiles::{self, Tiles, unrolled_up_to};
use crate::abi::{Grid, Site, Variant};
use crate::iterations::nest::Loops;
use crate::iterations::space::Space;
use crate::machine::intrinsics;
use crate::sharing::scalar_reduction::Folds;
use crate::views::capture::Capture;

impl<D, const N: usize, L, V, R, Q, F> Kernel<D, N, L, V, R, Q, F>
where
    D: LoopSite,
    L: Loops,
    V: Capture,
    R: Folds,
    Q: Tiles<V>,
    F: Body<L, V, R>,
{
    /// A tile's rows and columns.
    pub(super) const TILE: [u32; 2] = match Q::PRESENT && L::Inner::CONTIGUOUS {
        true => tiles::shape(L::DEPTH, V::WIDEST),
        false => [1, 1],
    };

    /// Whether the fast variants use the grid. Teams and schedules deal iterations in their own way.
    pub(super) const HAS_GRID: bool = !D::SITE.has(Site::TEAMS | Site::SCHEDULED);

    /// Whether a thread may have to run several units. Without a loop for that, it needs fewer registers.
    const REPEATS: bool = D::SITE.has(Site::FEW_THREADS) || size_of::<R::State>() > 0;

    /// Describes the loops, and notes where tiles would start.
    pub(super) fn describe(&mut self) -> Outline {
        let tile @ [rows, columns] = Self::TILE.map(u64::from);
        let (lead, mut is_aligned) = (self.nest.inner().phase(columns - 1), rows * columns > 1);
        self.tiles
            .each_pitch(&self.captures, |pitch| is_aligned &= pitch.0 as u64 & (columns - 1) == 0);
        self.lead = lead.unwrap_or(0);
        Outline {
            depth: L::DEPTH,
            extents: self.nest.0.extents(),
            tile: lead.filter(|_| is_aligned).map(|_| tile),
            lead: self.lead,
            needs_all_threads: Self::HAS_GRID && !Self::REPEATS,
        }
    }

    /// Runs the units that fall to this thread.
    ///
    /// # Safety
    /// Each thread of the launch makes this call once, and the header has the grid of this variant.
    #[inline(always)]
    pub(super) unsafe fn work_on_grid(&self, state: &mut R::State) {
        let (Grid { first, end, .. }, threads) = (self.header.grid, intrinsics::threads_x());
        let thread = intrinsics::block().wrapping_mul(threads).wrapping_add(intrinsics::thread_x());
        let mut unit = first.wrapping_add(thread);
        while unit < end {
            // SAFETY: threads differ modulo their number, so no other has this unit.
            unsafe { self.run_unit(unit, state) };
            if !Self::REPEATS {
                return;
            }
            unit = unit.wrapping_add(intrinsics::blocks().wrapping_mul(threads));
        }
    }

    /// # Safety
    /// The unit is in the grid, and runs only once.
    #[inline(always)]
    unsafe fn run_unit(&self, mut unit: u32, state: &mut R::State) {
        let (grid, depth) = (&self.header.grid, L::DEPTH);
        let is_tiled = const { Self::TILE[0] * Self::TILE[1] > 1 }
            && intrinsics::variant() == Variant::Tiled as u32;
        let [across, down] = if depth == 1 || is_tiled { [0; 2] } else { grid.patch };
        let mut take_bits = |bits: u32| {
            let rest = unit.wrapping_shr(bits);
            std::mem::replace(&mut unit, rest) ^ rest.wrapping_shl(bits)
        };
        let (column, row) = (take_bits(across), take_bits(down));
        let corner = L::gather(
            #[inline(always)]
            |at| match at {
                0 => unit.into(),
                _ => grid.radices[at.wrapping_sub(1)].take_digit(&mut unit).into(),
            },
        );
        let x = (corner[depth - 1] as u32).wrapping_shl(across) | column;
        let y = match depth {
            1 => 0,
            _ => (corner[depth.saturating_sub(2)] as u32).wrapping_shl(down) | row,
        };
        let mut run = std::convert::identity(
            #[inline(always)]
            |y: u32, x: u32| {
                let mut at = corner;
                at[depth.saturating_sub(2)] = y.into();
                at[depth - 1] = x.into();
                // SAFETY: each caller stays inside the loops, and units are disjoint.
                unsafe { self.iterate_on_gpu(at, state) };
            },
        );
        if const { Self::TILE[0] * Self::TILE[1] == 1 } || !is_tiled {
            if depth == 1 || (x < grid.right) & (y < grid.height) {
                run(y, x);
            }
            return;
        }

        let [rows, columns] = Self::TILE;
        self.tiles.each_pitch(
            &self.captures,
            // SAFETY: the runtime chooses tiles only if `describe` has found every pitch aligned.
            #[inline(always)]
            |pitch| unsafe { intrinsics::multiple_of(pitch.0, const { Self::TILE[1] }) },
        );
        let (y, x) = (y.wrapping_mul(rows), x.wrapping_mul(columns));
        let is_inside = |y: u32, x: u32| (x >= grid.left) & (x < grid.right) & (y < grid.height);
        if is_inside(y, x) & is_inside(y | (rows - 1), x | (columns - 1)) {
            let step = std::convert::identity(
                #[inline(always)]
                |cell: u32| run(y | (cell / columns), x | (cell % columns)),
            );
            match const { Self::TILE[0] * Self::TILE[1] } {
                2 => unrolled_up_to::<2>(2, step),
                4 => unrolled_up_to::<4>(4, step),
                8 => unrolled_up_to::<8>(8, step),
                _ => unrolled_up_to::<16>(rows * columns, step),
            }
            return;
        }
        let mut cell = 0;
        while u64::from(cell) < intrinsics::opaque((rows * columns).into()) {
            let (y, x) = (y | (cell / columns), x | (cell % columns));
            if is_inside(y, x) {
                run(y, x);
            }
            cell = cell.wrapping_add(1);
        }
    }
}
