//! Tricks of method resolution, by which an expansion learns what a macro cannot: a value's type.

pub mod iterate_vec;
mod side;
pub mod type_errors;
