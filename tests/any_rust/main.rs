//! Ordinary Rust in kernels, against the same code in a plain serial loop. The tests run on the
//! host's threads and on a GPU, and read no files.

mod crates;
mod differential;
mod floats;
mod grammar;
mod language;
mod layouts;
mod panics;
mod printing;
#[path = "../common/skip.rs"]
mod skip;
mod support;
mod variants;
