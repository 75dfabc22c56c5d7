//! How a loop's body reaches arrays, and the checks that keep its iterations apart.

pub mod access;
pub mod array;
pub mod capture;
pub mod disjoint;
#[cfg(feature = "ndarray")]
pub mod lanes;
pub mod length;
pub mod measured_part;
#[cfg(feature = "ndarray")]
pub mod ndarray;
pub mod own_part;
pub mod referent;
pub mod relative;
pub mod shape;
pub mod subscript;
