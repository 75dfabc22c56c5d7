//! What runs inside an `omp-offload` kernel, on the GPU and on the host's threads alike.
//!
//! Applications depend on `omp-offload`, which re-exports the public part. Everything else here is
//! the target of macro expansions and may change in any release.
//!
//! The PTX step compiles this crate a second time with `--cfg omp_device`. That twin only ever
//! runs on a GPU, so the constant `ON_GPU` tells the two sides apart at no cost.
//!
//! Each module imports only from those before it: [`value`], [`glue`], [`abi`], [`machine`],
//! `math`, [`iterations`], [`views`], [`sharing`], [`run`], [`library`], [`chains`], [`sorting`].

// The GPU's pointers have 64 bits, and both sides must lay every type out alike.
#[cfg(not(target_pointer_width = "64"))]
compile_error!("omp-offload needs a 64-bit target");

#[macro_use]
pub mod abi;
pub mod chains;
pub mod glue;
pub mod iterations;
pub mod library;
pub mod machine;
#[cfg(any(omp_device, test))]
mod math;
pub mod run;
pub mod sharing;
pub mod sorting;
pub mod value;
pub mod views;
