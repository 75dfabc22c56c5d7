//! Runs a chain as a kernel.

use std::marker::PhantomData;

use omp_device::abi::{Header, ImageHeader, Site};
use omp_device::chains::chain::Chain;
use omp_device::chains::ends::End;
use omp_device::chains::sweep::Sweep;
use omp_device::machine::ON_GPU;
use omp_device::machine::random::Key;
use omp_device::run::kernel::LoopSite;
use omp_device::run::program::Program;

use super::holds::{self, Holds};
use super::par::Par;
use super::run::Run;
use crate::api::region::{Region, Target};
use crate::arrays::usage::Use;
use crate::backend::launch::{Clauses, Launch};
use crate::backend::threads;
use crate::base::error::Result;
use crate::queue::batch;
use crate::record::profile;

/// The sizes that a task's team may have.
const WARP: usize = 32;
const MOST_THREADS: usize = 256;

/// Runs the chain at `D`, which has `N` slots. With `SPLITS`, a team could share a loop in its tasks.
pub struct Kernel<'a, D, const N: usize, const SPLITS: bool> {
    pub(super) target: Target,
    /// Those of the arrays that its closures capture.
    pub(super) uses: [Use<'a>; N],
    pub(super) key: Key,
    site: PhantomData<D>,
}

impl<'a, D: LoopSite, const N: usize, const SPLITS: bool> Kernel<'a, D, N, SPLITS> {
    /// # Safety
    /// The chain's sources and captures were made for this `target`, and each has a slot of its own from 2
    /// on. The captures' holds are `captured`.
    pub unsafe fn new(target: Target, captured: &'a impl Holds) -> Self {
        let (target, mut uses) = (target.for_chains(), [Use::NONE; N]);
        captured.list(&mut uses);
        Self { target, uses, key: holds::key(target), site: PhantomData }
    }

    /// Runs `kernel`, which has the arrays of `holds`, and those of `own` in its first slots.
    ///
    /// # Safety
    /// That is true.
    #[track_caller]
    pub(super) unsafe fn launch<K: Program>(
        &self,
        (kernel, clauses): (K, Clauses),
        mut holds: impl Holds,
        own: &[Use<'_>],
    ) -> K::State {
        let mut uses = self.uses.clone();
        uses[..own.len()].clone_from_slice(own);
        holds.list(&mut uses);
        // SAFETY: a program starts with its header.
        let runs = unsafe { (*(&raw const kernel).cast::<Header>()).end } > 0;
        let mut region = Region::on(self.target);
        // SAFETY: the uses are those of the kernel's slots.
        let state = unsafe { region.launch_keyed(kernel, (clauses, self.key), &uses) };
        region.wait();
        if runs && self.target.is_gpu() {
            holds.offloaded();
        }
        state
    }

    /// Gives each item to `end` on the host's threads, so that no GPU code is made for it.
    ///
    /// # Safety
    /// The end was made for the chain, whose arrays are on the host.
    pub(super) unsafe fn on_host<C: Chain + Copy, E: End<C::Item> + Copy>(
        &self,
        chain: C,
        end: E,
    ) -> Result<E::State> {
        if const { ON_GPU } {
            unreachable!("a kernel runs its chains by itself");
        }
        // SAFETY: the host's threads use no slot of a chain.
        unsafe {
            let (mut kernel, mut state) =
                (Sweep::<D, N, C, E, false>::new(chain, end), end.empty());
            let launch = Launch::new(&mut kernel, Clauses::NONE, &[], &mut state).keyed(self.key);
            batch::settle()
                .and_then(|()| if launch.trips > 0 { threads::run(&launch) } else { Ok(()) })?;
            Ok(state)
        }
    }

    /// The clauses that give each of `count` tasks of this `width` a team, if that will pay.
    fn teams(&self, count: usize, width: usize) -> Option<Clauses> {
        let capacity = self.target.gpu?.context.info.resident_threads() as usize;
        let (is_few, is_known) = (count * WARP <= 2 * capacity, width > 0);
        (width >= WARP || is_few && (!is_known || width >= 4)).then_some(())?;
        let most = if is_known { width.next_power_of_two() } else { MOST_THREADS };
        let threads = (4 * capacity).div_ceil(count.max(1)).next_power_of_two().min(most);
        Some(Clauses { threads: Some(threads.clamp(WARP, MOST_THREADS) as u64), ..Clauses::NONE })
    }

    /// Gives each item to `end`, whose arrays are `own`.
    ///
    /// # Safety
    /// The end was made for the chain.
    #[track_caller]
    pub(super) unsafe fn sweep_into<C: Chain + Copy, E: End<C::Item> + Copy>(
        &self,
        Par { chain, holds }: Par<C, impl Holds>,
        end: E,
        own: &[Use<'_>],
    ) -> E::State {
        let width = chain.layout().width;
        // SAFETY: the caller answers for the end, and the macro for the slots.
        unsafe {
            if const { SPLITS }
                && let Some(clauses) = self.teams(chain.positions(), width)
            {
                let kernel = Sweep::<D, N, C, E, true>::new(chain, end);
                if self.target.code_of(kernel).is_some_and(|code| code.has(ImageHeader::SPLITS)) {
                    return self.launch((kernel, clauses), holds, own);
                }
            }
            if self.target.is_gpu() && (width > 0 || !D::SITE.has(Site::SHORT)) {
                profile::left_alone(D::SITE, width);
            }
            self.launch((Sweep::<D, N, C, E, false>::new(chain, end), Clauses::NONE), holds, own)
        }
    }
}

impl<D: LoopSite, const N: usize, const SPLITS: bool> Run for Kernel<'_, D, N, SPLITS> {
    unsafe fn sweep<C: Chain + Copy, E: End<C::Item> + Copy>(
        self,
        par: Par<C, impl Holds>,
        end: E,
    ) -> E::State {
        // SAFETY: the end was made for the chain.
        let all = unsafe { self.sweep_into(par, end, &[]) };
        if self.target.is_gpu() { all } else { end.finish(all) }
    }

    fn collect<C: Chain<Item: Send> + Copy, B: FromIterator<C::Item>>(
        self,
        par: Par<C, impl Holds>,
    ) -> B {
        self.collect_into_any(par)
    }

    fn extend<C: Chain<Item: Send> + Copy>(
        self,
        par: Par<C, impl Holds>,
        vector: &mut Vec<C::Item>,
    ) {
        self.append(par, vector);
    }

    fn unzip<C: Chain<Item = (A, B)> + Copy, A: Send, B: Send>(
        self,
        par: Par<C, impl Holds>,
    ) -> (Vec<A>, Vec<B>) {
        self.collect_halves(par)
    }
}
