//! What every part of the runtime uses. Nothing here knows of a device.

pub(crate) mod bytes;
pub(crate) mod erased_kernel;
pub mod error;
pub(crate) mod fork;
pub(crate) mod log;
pub mod settings;
pub mod unwind;
