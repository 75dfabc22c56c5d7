//! The GPU's threads, and what they can do together. Nothing here knows of loops or arrays.

pub(crate) mod collective;
#[cfg(omp_device)]
mod error_stubs;
pub(crate) mod fail;
#[cfg(omp_device)]
mod heap;
pub(crate) mod intrinsics;
pub(crate) mod lock;
#[cfg(omp_device)]
mod panic_stubs;
pub mod random;
pub(crate) mod team;
pub mod thread_id;

pub use self::intrinsics::ON_GPU;
