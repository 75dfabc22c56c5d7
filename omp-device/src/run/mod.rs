//! Running a loop: as a kernel, or inside one.

mod grid;
pub mod inner_borrows;
pub mod inner_loop;
pub mod kernel;
pub(crate) mod look_back;
pub(crate) mod ordered;
pub mod producers;
pub mod program;
pub(crate) mod results;
pub mod tiles;
