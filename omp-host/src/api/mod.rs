//! What users and expansions call.

pub mod array_types;
pub mod batch;
pub mod buffer;
pub mod capture;
pub mod capture_errors;
pub mod chains;
pub mod data;
pub mod deferred;
pub mod division;
mod dropped_queues;
pub mod dropped_tasks;
pub mod footprint;
pub mod interop;
#[cfg(feature = "ndarray")]
mod ndarray;
pub mod region;
pub mod resident;
pub mod scan;
mod stored;
pub mod task;
pub mod view;
pub mod wrappers;
