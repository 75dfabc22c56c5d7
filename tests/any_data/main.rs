//! Kernels on a program's own data structures, against the plain serial loop. The tests run on the
//! host's threads, on a GPU, and on the simulator if that runs the GPU's code.

mod atomics;
mod crates;
mod errors;
mod heap;
mod objects;
mod random_numbers;
mod random_values;
mod reading;
mod resident;
mod spellings;
mod support;
mod transfers;
mod writing;
