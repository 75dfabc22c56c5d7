//! Chooses the fastest variant of a kernel that is right for a launch.
//!
//! The choice depends only on the launch's own values, so that a reduction repeats bit for bit.

use omp_device::abi::{Grid, ImageHeader, MAX_THREADS, Site, VECTOR_ALIGN, Variant};

use super::geometry::{self, THREADS};
use super::grid::{self, Cut};
use super::launch::{Clauses, Launch};
use crate::base::error::Result;
use crate::base::settings::settings;
use crate::driver::interface::{Flavour, Function};
use crate::gpu::Gpu;
use crate::gpu::functions::KernelCode;
use crate::proof::Prover;
use crate::reach::lent;

/// The code that runs a launch.
pub(super) struct Choice {
    pub function: Function,
    /// How its threads take their iterations, if by a grid.
    pub cut: Option<Cut>,
    /// What the log says of it.
    pub remark: &'static str,
}

/// Whether each array starts where the fast variants take it to. A view need not.
fn is_aligned(launch: &Launch<'_>) -> bool {
    launch.arrays().all(|(.., array)| array.extent().start % VECTOR_ALIGN == 0)
}

/// What is known of the code of `launch`. Its kernel then has all that a proof reads.
pub(super) fn code_of(gpu: &Gpu, launch: &Launch<'_>) -> Result<&'static KernelCode> {
    let code = gpu.code(&launch.kernel.vtable)?;
    // SAFETY: the launch borrows its kernel, and what that takes by reference.
    code.copy_plan.inspect(|plan| unsafe { lent::fill_copies(plan, launch.kernel) });
    Ok(code)
}

/// Whether `launch` may turn out to have code that cannot fail. This compiles nothing.
pub(super) fn may_be_infallible(code: &KernelCode, launch: &Launch<'_>) -> bool {
    // Atomics would show the order of the iterations of fused loops, and random numbers their streams.
    if code.copy_plan.is_some_and(|plan| plan.has_atomics) || code.has(ImageHeader::DRAWS) {
        return false;
    }
    // SAFETY: the launch borrows its kernel.
    let read = |offset, size| unsafe { launch.kernel.number_at(offset, size) };
    let is_proved = |prover: &Prover| is_aligned(launch) && prover.prove(0, read).is_whole;
    code.is_infallible && code.prover.as_ref().is_none_or(is_proved)
}

/// Loads the code for `launch`, and gives the kernel what that needs of the proof.
pub(super) fn choose(gpu: &Gpu, code: &KernelCode, launch: &Launch<'_>) -> Result<Choice> {
    let (kernel, site) = (launch.kernel, launch.site());
    let has_warp_teams = !code.has_team_memory && geometry::has_warp_teams(launch)?;
    let load = |flavour| gpu.function(&kernel.vtable, code, Flavour { has_warp_teams, ..flavour });
    let (Some(prover), Some(outline)) = (&code.prover, &launch.outline) else {
        return Ok(Choice { function: load(Flavour::CHECKED)?, cut: None, remark: "" });
    };
    let prove = |tile_mask| {
        // SAFETY: the launch borrows its kernel, and nothing runs it yet.
        unsafe {
            let proof = prover.prove(tile_mask, |offset, size| kernel.number_at(offset, size));
            (*kernel.header()).reciprocals = proof.reciprocals;
            proof
        }
    };
    let Clauses { teams, threads, schedule, .. } = launch.clauses;
    let is_free = teams.is_none() && threads.is_none() && schedule.is_none();
    let is_limited = settings()?.teams.is_some() || code.has(ImageHeader::ALLOCATES);
    let has_threads = teams.is_none_or(|teams| teams < Grid::LIMIT / u64::from(MAX_THREADS))
        && !(outline.needs_all_threads && is_limited);
    let grid = |cut| grid::of(outline, cut, 0..launch.trips).filter(|_| has_threads);

    let is_aligned = is_aligned(launch);

    // Too few tiles would leave the GPU idle, and those of a narrow nest would be all edge.
    let least = gpu.context.info.multiprocessors * THREADS;
    if let Some([rows, columns]) = outline.tile.filter(|_| code.has_tiles && is_free && is_aligned)
        && launch.trips >= least
        && let Some(Grid { end, right, height, .. }) = grid(Cut::Tiles)
        && u64::from(end) >= least
        && u64::from(right) >= 32 * columns
        && (rows == 1 || u64::from(height) >= 4 * rows)
        && prove(columns - 1).is_whole
    {
        let function = load(Flavour::of(Variant::Tiled))?;
        if geometry::private_copies(gpu.context, launch, &function, |_, _, _| ()).are_all {
            return Ok(Choice { function, cut: Some(Cut::Tiles), remark: ", proved, in tiles" });
        }
    }
    let cut = if is_free { Cut::Patches } else { Cut::Rows };
    let cut = Some(cut).filter(|_| !site.has(Site::TEAMS | Site::SCHEDULED));
    let proof = prove(0);
    // Patches add only a few units, so most launches need not work their grid out twice.
    let fits = |cut| has_threads && launch.trips < Grid::LIMIT / 2 || grid(cut).is_some();
    Ok(match proof.is_whole && is_aligned && cut.is_none_or(fits) {
        true => Choice { function: load(Flavour::of(Variant::Proved))?, cut, remark: ", proved" },
        false => {
            let function = load(Flavour { proved: proof.checks, ..Flavour::CHECKED })?;
            Choice { function, cut: None, remark: ", checked" }
        }
    })
}
