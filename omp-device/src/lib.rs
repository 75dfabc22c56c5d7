//! What runs inside an `omp-offload` kernel, on the GPU and on the host's threads alike.
//!
//! Applications depend on `omp-offload`, which re-exports the public part. Everything else here is
//! the target of macro expansions and may change in any release.
//!
//! The PTX step compiles this crate a second time with `--cfg omp_device`. That twin only ever
//! runs on a GPU, so `gpu::ON_GPU` tells the two sides apart at no cost.

// The GPU's pointers have 64 bits, and both sides must lay every type out alike.
#[cfg(not(target_pointer_width = "64"))]
compile_error!("omp-offload needs a 64-bit target");

pub mod abi;
pub mod affine;
pub mod atomic;
pub mod borrowed;
pub mod capture;
pub mod claim;
pub mod critical;
pub mod cuda;
pub mod division;
pub mod extent;
pub mod fault;
pub mod fold;
pub mod formula;
mod gpu;
#[cfg(feature = "ndarray")]
pub mod grid;
mod group;
pub mod kernel;
mod launch;
pub mod lend;
pub mod math;
pub mod memory;
pub mod nested;
pub mod number;
#[cfg(omp_device)]
mod panics;
pub mod print;
pub mod query;
pub mod relative;
pub mod relaxed;
pub mod scan;
pub mod schedule;
pub mod slice_reduction;
pub mod space;
pub mod subscript;
pub mod sum;
pub mod team;
mod tiles;
pub mod verdict;

/// What a kernel can capture by value, and what its arrays can hold.
///
/// Every `Copy + Send + Sync + 'static` type is one. The PTX step refuses those that hold a
/// pointer, because the GPU cannot follow it.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use a `{Self}`",
    label = "not `Copy + Send + Sync + 'static`"
)]
pub trait Value: Copy + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Copy + Send + Sync + 'static> Value for T {}

/// Stands for any kernel.
pub struct AnyKernel;

/// What a kernel does with a [`Value`]. Asked this way round, rustc gives one error, and does not
/// suggest a reference.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use a `{T}`",
    label = "this is or holds one, which is not `Copy + Send + Sync + 'static`",
    note = "name the fields that the loop needs, or copy them into variables before it",
    note = "an array's elements must be such values too: derive `Copy`, or lay nested arrays out flat",
    note = "to use an array inside one element, bind that element with `let` before the loop"
)]
pub trait Captures<T> {
    #[doc(hidden)]
    #[inline(always)]
    fn __omp_require<V>(verdict: verdict::Verdict<T, V>) -> V {
        verdict.0
    }
}

#[diagnostic::do_not_recommend]
impl<T: Value> Captures<T> for AnyKernel {}

/// Keeps the items for the side being compiled.
#[cfg(not(omp_device))]
#[doc(hidden)]
#[macro_export]
macro_rules! by_side {
    (host { $($host:tt)* } nohost { $($nohost:tt)* }) => { $($host)* };
}

/// Keeps the items for the side being compiled.
#[cfg(omp_device)]
#[doc(hidden)]
#[macro_export]
macro_rules! by_side {
    (host { $($host:tt)* } nohost { $($nohost:tt)* }) => { $($nohost)* };
}
