//! The language, against plain serial loops. The same tests run on the host, on the simulated
//! device (OMP_SIMULATOR=1) and on a GPU.

#![forbid(unsafe_op_in_unsafe_fn)]

mod atomics;
mod batches;
mod critical;
mod disguises;
mod everyday;
mod fusion;
mod idioms;
mod index_forms;
mod inference;
mod joins;
mod loops;
mod mapping;
mod names;
mod nesting;
mod nests;
mod proofs;
mod queued;
mod random_programs;
mod reductions;
mod spellings;
mod support;
mod tasks;
mod views;
mod writes;
