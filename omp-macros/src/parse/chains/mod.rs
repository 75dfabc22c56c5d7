//! Chains of parallel iterators: which of a function's are kernels, and what each is made of.

mod crossing;
pub mod links;
pub mod marking;
mod methods;
