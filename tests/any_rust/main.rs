//! Ordinary Rust in kernels, against the same code in a plain serial loop. The tests run on the
//! host's threads and on a GPU, and read no files.

#[macro_use]
mod twins;

mod cpu_features;
mod crates;
mod differential;
mod elements;
mod floats;
mod generator;
mod language;
mod layouts;
mod miscompilations;
mod panics;
mod printing;
mod recursion;
mod support;
mod variants;
