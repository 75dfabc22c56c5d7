//! Copies to a GPU all that a kernel's data reaches, by the plan that the PTX step has written.
//!
//! [`walk`] goes through values and reports their pointers. [`survey`] lists what those lead to, and
//! [`arena`] packs that into one block with its pointers changed. [`restore`] brings back what the
//! kernel has written, and asks [`outside`] about the pointers in it that leave the arena. [`residence`] keeps the copies of values that stay on the GPU, and [`lent`] does
//! all this for one launch.

mod arena;
mod buffers;
pub(crate) mod lent;
mod outside;
pub(crate) mod residence;
mod restore;
mod survey;
mod walk;
