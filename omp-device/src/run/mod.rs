//! Running a loop: as a kernel, or inside one.

mod grid;
pub mod inner_borrows;
pub mod inner_loop;
pub mod kernel;
pub mod producers;
pub mod program;
mod results;
pub mod tiles;
