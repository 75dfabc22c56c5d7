//! `omp::rng()`.

use rand_core::{RngCore, impls};

use crate::machine::random;
pub use crate::machine::random::seed;

/// The generator that [`rng`] gives. It is fast and sound for statistics, but not for cryptography.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Rng;

/// Stands in for `rand::rng()`, in a kernel or on the host.
///
/// Each iteration of a kernel has a stream of its own. The numbers differ from run to run, unless the
/// thread that starts the kernel has called [`seed`].
#[inline]
pub fn rng() -> Rng {
    Rng
}

impl RngCore for Rng {
    #[inline]
    fn next_u32(&mut self) -> u32 {
        random::draw() as u32
    }

    #[inline]
    fn next_u64(&mut self) -> u64 {
        random::draw()
    }

    #[inline]
    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        impls::fill_bytes_via_next(self, bytes);
    }
}
