//! Runs a chain inside a task of another.

use omp_device::chains::chain::Chain;
use omp_device::chains::ends::{End, Goal};
use omp_device::chains::lanes::{on_team, serially, suits_team};
use omp_device::machine::{ON_GPU, random};

use super::holds::Holds;
use super::par::{Items, Par};
use super::run::Run;

/// On the host, other threads may take parts of a chain that has more positions than this.
const MOST_ALONE: usize = 1 << 14;

/// With `SPLITS`, the task's team shares the chain.
pub struct Nested<const SPLITS: bool>(());

impl<const SPLITS: bool> Nested<SPLITS> {
    /// # Safety
    /// The chain's sources are [`Inside`](super::holds::Inside). With `SPLITS`, it is in no other
    /// that a team shares.
    #[inline(always)]
    pub unsafe fn new() -> Self {
        Self(())
    }
}

/// Passes between threads.
struct Shared<T>(T);

// SAFETY: a chain's positions may run on any threads, and its end's state may pass between them.
unsafe impl<T> Send for Shared<T> {}
// SAFETY: the same holds.
unsafe impl<T> Sync for Shared<T> {}

/// # Safety
/// As for [`serially`].
unsafe fn in_halves<C: Chain, E: End<C::Item>>(
    work: &Shared<(C, E)>,
    first: usize,
    end: usize,
) -> Shared<E::State> {
    let (Shared((chain, own)), middle) = (work, first.midpoint(end));
    // SAFETY: the halves are disjoint.
    Shared(unsafe {
        if end - first <= MOST_ALONE {
            serially(chain, own, first..end)
        } else {
            let (a, b) =
                rayon::join(|| in_halves(work, first, middle), || in_halves(work, middle, end));
            own.join(a.0, b.0)
        }
    })
}

impl<const SPLITS: bool> Run for Nested<SPLITS> {
    #[inline(always)]
    unsafe fn sweep<C: Chain + Copy, E: End<C::Item> + Copy>(
        self,
        par: Par<C, impl Holds>,
        end: E,
    ) -> E::State {
        let (chain, count) = (par.chain, par.chain.positions());
        // SAFETY: the caller answers for the end, and whoever made this for the team.
        end.finish(unsafe {
            if const { ON_GPU && SPLITS } && suits_team(&chain, &end) {
                on_team(chain, end)
            } else if const { !ON_GPU && matches!(E::GOAL, Goal::All) }
                && count > MOST_ALONE
                && !random::is_repeatable()
            {
                let work = &Shared((chain, end));
                crate::backend::thread_pool::install(|| in_halves(work, 0, count)).0
            } else {
                serially(&chain, &end, 0..count)
            }
        })
    }

    #[inline(always)]
    fn collect<C: Chain<Item: Send> + Copy, B: FromIterator<C::Item>>(
        self,
        par: Par<C, impl Holds>,
    ) -> B {
        // SAFETY: its sources are inside the kernel.
        unsafe { Items::of(par) }.collect()
    }

    #[inline(always)]
    fn extend<C: Chain<Item: Send> + Copy>(
        self,
        par: Par<C, impl Holds>,
        vector: &mut Vec<C::Item>,
    ) {
        // SAFETY: its sources are inside the kernel.
        vector.extend(unsafe { Items::of(par) });
    }

    #[inline(always)]
    fn unzip<C: Chain<Item = (A, B)> + Copy, A: Send, B: Send>(
        self,
        par: Par<C, impl Holds>,
    ) -> (Vec<A>, Vec<B>) {
        // SAFETY: its sources are inside the kernel.
        unsafe { Items::of(par) }.unzip()
    }
}
