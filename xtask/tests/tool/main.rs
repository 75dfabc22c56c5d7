//! `cargo omp` as a user meets it, on copies of the projects under `tests/fixtures`.
//!
//! No test needs a GPU: a stand-in for the driver shows which PTX a program would run. The ignored
//! tests are slow or need other tools; `cargo test -p cargo-omp -- --ignored` runs them.

mod builds;
mod commands;
mod formulas;
mod guards;
mod install;
mod layouts;
mod libraries;
mod miscompilations;
mod project;
mod refusals;
mod running;
mod shapes;
mod toolchains;
