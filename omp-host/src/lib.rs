//! The runtime of `omp-offload`: devices, buffers, transfers and tasks.
//!
//! Applications depend on `omp-offload`, which re-exports the public part. Everything else here is
//! the target of macro expansions and may change in any release.
//!
//! A call goes from a [`region`] through [`launch`] to one of two back ends: `threads` or `gpu`.
//! The GPU back end works through a small driver interface, which `cuda` and `simulator` implement.

// Without CUDA, parts of the GPU back end are never used.
#![cfg_attr(not(omp_cuda), allow(dead_code))]

mod blob;
pub mod buffer;
#[cfg(omp_cuda)]
mod cuda;
pub mod data;
pub mod device;
pub mod divide;
pub mod error;
mod fork;
mod gpu;
#[cfg(feature = "ndarray")]
mod grid;
pub mod interop;
pub mod launch;
pub mod mapped;
pub mod orphans;
mod pool;
pub mod probe;
mod probes;
pub mod raise;
pub mod region;
pub mod scan;
pub mod settings;
#[cfg(feature = "simulator")]
pub mod simulator;
mod storage;
pub mod task;
mod threads;
mod trace;
