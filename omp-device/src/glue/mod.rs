//! Tricks of method resolution, by which an expansion learns what a macro cannot: a value's type.

pub mod iterate_vec;
pub mod object;
pub mod owners;
mod side;
pub mod type_errors;
