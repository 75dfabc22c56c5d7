//! Chains of parallel iterators, in rayon's spelling.
//!
//! `#[target]` renames a chain's source to a method of [`sources`], which gives a [`Par`](par::Par). That
//! has the adaptors and the [`ends`] under rayon's names. An end also takes what runs it: a
//! [`Kernel`](kernel::Kernel), or inside another chain a [`Nested`](nested::Nested).

pub mod captures;
mod collect;
pub mod ends;
pub mod holds;
pub mod imports;
pub mod kernel;
#[cfg(feature = "ndarray")]
pub mod ndarray;
pub mod nested;
pub mod par;
pub mod run;
pub mod scan;
pub mod sort;
pub mod sources;
