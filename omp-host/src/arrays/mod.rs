//! Where each byte of an array is current, and what has to move before a launch.

pub(crate) mod coherence;
pub(crate) mod erased_array;
pub mod mapped;
pub(crate) mod order;
pub mod subscripts;
pub mod usage;
