//! What the runtime needs of anything that it launches.

use std::marker::PhantomData;

use crate::abi::{Identity, Site};
use crate::iterations::iteration::Position;
use crate::machine::intrinsics::{self, ON_GPU};
use crate::machine::thread_id::Context;
use crate::value::sealed::Trusted;

/// The work that one host thread takes from a launch.
#[derive(Clone)]
pub struct Share {
    /// Iterations; or with `logical`, threads (teams, in a `#[teams]` loop).
    pub range: std::ops::Range<u64>,
    /// The queries' answers. With `logical`, the numbers of thread and team follow from `range`.
    pub context: Context,
    /// Whether clauses fix which thread runs which iteration.
    pub logical: bool,
}

/// What the runtime needs in order to fill a loop's [`Grid`](crate::abi::Grid).
#[derive(Clone, Copy)]
pub struct Outline {
    /// How many loops the nest has.
    pub depth: usize,
    /// Their trip counts.
    pub extents: Position,
    /// The rows and columns of a tile, if the arrays' rows are aligned for tiles.
    pub tile: Option<[u64; 2]>,
    /// How far into its tile the innermost loop's first iteration falls.
    pub lead: u64,
    /// Whether the fast variants run just one unit of the grid in each thread.
    pub needs_all_threads: bool,
}

/// A value that is a whole launch.
///
/// # Safety
/// The type is `repr(C)`, and starts with a `Header` and then its `Slot`s.
pub unsafe trait Program: Copy + Trusted {
    /// Where it is in the source.
    const SITE: &'static Site;
    /// Its scalar results. They pass from thread to thread.
    type State;

    /// The results of no iterations.
    fn identity(&self) -> Self::State;

    /// Joins the results of two parts.
    fn combine(&self, a: Self::State, b: Self::State) -> Self::State;

    /// The shape of its loops, if it has any.
    fn outline(&mut self) -> Option<Outline> {
        None
    }

    /// Runs one thread of a GPU launch.
    ///
    /// # Safety
    /// The runtime has filled the header and the slots.
    unsafe fn run_on_gpu(&self);

    /// Runs a share of the launch on this host thread.
    ///
    /// # Safety
    /// The runtime has filled the header and the slots, and the launch's shares are disjoint.
    unsafe fn run_on_host(&self, share: &Share) -> Self::State;
}

/// Gives a kernel's identity. A `TypeId` needs a `'static` type, but does not depend on lifetimes.
trait Identified {
    fn identity(&self) -> &'static Identity
    where
        Self: 'static;
}

impl<K: Program> Identified for PhantomData<K> {
    #[inline(always)]
    fn identity(&self) -> &'static Identity
    where
        Self: 'static,
    {
        unsafe extern "C" fn entry<K: Program>(kernel: *const u8) {
            // The PTX step finds the type's description through this variable.
            // SAFETY: the runtime passes a `K` that it has filled.
            let __omp_program: &K = unsafe { &*kernel.cast() };
            // SAFETY: the runtime has filled its header and its slots.
            unsafe { __omp_program.run_on_gpu() }
        }
        if ON_GPU {
            intrinsics::kernel(
                entry::<K>,
                const { &Identity::of::<K>(K::SITE) },
                const { &{ K::SITE.file } },
            );
        }
        const { &Identity::of::<K>(K::SITE) }
    }
}

/// The identity of `K`. In the compilation for the GPU, this call is what makes `K` a kernel.
#[inline(always)]
pub fn identify<K: Program>() -> &'static Identity {
    let kernel: &dyn Identified = &PhantomData::<K>;
    // SAFETY: the object has no data, and its method keeps nothing of the type but its number.
    unsafe { std::mem::transmute::<&dyn Identified, &(dyn Identified + 'static)>(kernel) }
        .identity()
}
