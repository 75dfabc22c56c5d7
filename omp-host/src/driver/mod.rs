//! The vendor's layer: a small [`interface`], which NVIDIA's driver and a simulator implement.

#[cfg(omp_cuda)]
pub(crate) mod cuda;
#[cfg(any(omp_cuda, feature = "simulator"))]
mod images;
pub(crate) mod interface;
#[cfg(feature = "simulator")]
pub mod simulator;

#[cfg(any(omp_cuda, feature = "simulator"))]
pub(crate) use self::images::copy_plan;

/// A program that can use no GPU has no copy plans.
#[cfg(not(any(omp_cuda, feature = "simulator")))]
pub(crate) fn copy_plan(
    _: omp_device::abi::Key,
) -> Option<&'static omp_device::abi::copy_plan::CopyPlan> {
    None
}
