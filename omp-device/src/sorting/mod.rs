//! The kernels that sort. Each pass moves the elements from one array to another of the same length.

pub mod merge;
pub mod radix;
mod wide;
