//! What users call in or beside their kernels.

pub mod assign;
pub mod describe;
pub mod fast_ops;
pub mod print;
#[cfg(feature = "rand")]
mod rng;
pub mod scan;

/// What the crate's features add to `omp`.
pub mod optional {
    #[cfg(feature = "rand")]
    pub use super::rng::{Rng, rng, seed};
}
