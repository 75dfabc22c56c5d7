//! What a run reports of itself: the file of OMP_TRACE, and the tables of OMP_PROFILE.

mod hints;
pub(crate) mod profile;
mod tables;
pub(crate) mod trace;
