//! What an end needs of whatever runs its chain.

use omp_device::chains::chain::Chain;
use omp_device::chains::ends::End;

use super::holds::Holds;
use super::par::Par;

/// Runs chains.
pub trait Run: Sized {
    /// Gives each item to `end`.
    ///
    /// # Safety
    /// The end was made for the chain, and its state may pass between threads.
    #[track_caller]
    unsafe fn sweep<C: Chain + Copy, E: End<C::Item> + Copy>(
        self,
        par: Par<C, impl Holds>,
        end: E,
    ) -> E::State;

    /// `collect`.
    #[track_caller]
    fn collect<C: Chain<Item: Send> + Copy, B: FromIterator<C::Item>>(
        self,
        par: Par<C, impl Holds>,
    ) -> B;

    /// Adds the items to a `vector`.
    #[track_caller]
    fn extend<C: Chain<Item: Send> + Copy>(
        self,
        par: Par<C, impl Holds>,
        vector: &mut Vec<C::Item>,
    );

    /// `unzip`.
    #[track_caller]
    fn unzip<C: Chain<Item = (A, B)> + Copy, A: Send, B: Send>(
        self,
        par: Par<C, impl Holds>,
    ) -> (Vec<A>, Vec<B>);
}
