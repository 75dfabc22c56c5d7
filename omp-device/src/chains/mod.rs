//! Chains of parallel iterators, as kernels.
//!
//! A [`Chain`](chain::Chain) is a number of *positions*, each of which gives its items without the
//! others. [`sources`] start one, and [`adaptors`] wrap one, so a whole chain is one value and fuses by
//! itself. [`sweep`] is the kernel that gives all items to one of the [`ends`], and [`compact`] the one
//! that collects what a filter leaves. [`lanes`] shares a loop inside a task among a team.

pub mod adaptors;
pub mod captured;
pub mod chain;
pub mod compact;
pub mod ends;
pub mod lanes;
#[cfg(feature = "ndarray")]
pub mod ndarray;
pub mod random_access;
pub mod sources;
pub mod sweep;
