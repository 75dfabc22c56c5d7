//! Runs one launch: on the host's threads, or on a GPU.

mod chunks;
mod geometry;
pub(crate) mod gpu;
mod grid;
pub mod launch;
pub(crate) mod thread_pool;
pub(crate) mod threads;
mod variant;
pub(crate) mod work;
