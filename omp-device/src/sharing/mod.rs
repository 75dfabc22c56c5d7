//! The ways in which iterations may write the same place, a file for each.

pub mod array_reduction;
pub mod atomic;
pub mod compound;
pub mod critical;
pub mod extreme;
pub mod relaxed;
pub mod scalar_reduction;
pub mod shared;
pub mod sum;
