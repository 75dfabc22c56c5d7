//! What users call in or beside their kernels.

pub mod assign;
pub mod describe;
pub mod fast_ops;
pub mod print;
pub mod scan;
