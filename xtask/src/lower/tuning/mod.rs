//! The passes that only make a kernel faster. It is right without any of them.

pub mod arrays;
pub mod copies;
pub mod fast_math;
pub mod registers;
pub mod sink_shared_stores;
