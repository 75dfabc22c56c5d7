//! What users and expansions call.

pub mod array_types;
pub mod buffer;
pub mod capture;
pub mod capture_errors;
pub mod data;
pub mod division;
pub mod dropped_tasks;
pub mod footprint;
pub mod interop;
#[cfg(feature = "ndarray")]
mod ndarray;
pub mod region;
pub mod scan;
pub mod task;
