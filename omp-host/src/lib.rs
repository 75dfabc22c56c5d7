//! The runtime of `omp-offload`: devices, buffers, transfers and tasks.
//!
//! Applications depend on `omp-offload`, which re-exports the public part. Everything else here is
//! the target of macro expansions and may change in any release.
//!
//! Each module imports only from those before it: [`base`], `proof`, `record`, `driver`, [`gpu`],
//! `queue`, [`arrays`], `reach`, [`backend`], [`api`].

// Without CUDA, parts of the GPU back end are never used.
#![cfg_attr(not(omp_cuda), allow(dead_code))]

pub mod api;
pub mod arrays;
pub mod backend;
pub mod base;
mod driver;
pub mod gpu;
mod proof;
mod queue;
mod reach;
mod record;

#[cfg(feature = "simulator")]
pub use self::driver::simulator;
