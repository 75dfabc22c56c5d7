//! The passes that only make a kernel faster. It is right without any of them.

pub mod alignment;
pub mod arrays;
pub mod casts;
pub mod copies;
pub mod equal_indices;
pub mod fast_math;
pub mod head_counts;
pub mod long_copies;
pub mod pointer_calls;
pub mod proofs;
pub mod reached;
pub mod recursion;
pub mod registers;
pub mod sink_shared_stores;
pub mod wide_constants;
