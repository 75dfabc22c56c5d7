//! The vendor's layer: a small [`interface`], which NVIDIA's driver and a simulator implement.

#[cfg(omp_cuda)]
pub(crate) mod cuda;
#[cfg(any(omp_cuda, feature = "simulator"))]
mod images;
pub(crate) mod interface;
#[cfg(feature = "simulator")]
pub mod simulator;
