//! What a parallel loop runs over, and which thread gets which iteration.

pub mod adaptors;
pub(crate) mod bounds;
pub mod index_math;
pub mod iteration;
pub mod nest;
pub mod range;
pub mod schedule;
pub mod slices;
pub mod space;
