//! Tools for Rust's syntax, which know nothing of kernels.

pub mod attributes;
pub mod chain;
pub mod errors;
pub mod expr;
pub mod groups;
pub mod macros;
pub mod names;
pub mod scope;
pub mod search;
pub mod walk;
