//! Launches that follow each other without a wait between them.

pub(crate) mod batch;
pub(crate) mod kernels;
mod rhythm;
mod watchdog;
