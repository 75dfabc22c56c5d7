//! Deciding how a loop uses each variable from outside it, and refusing what could race.

pub mod claim;
pub mod formula;
pub mod hygiene;
pub mod index;
pub mod last;
mod remedy;
pub mod restate;
mod row;
pub mod scan;
mod stride;
mod trial;
pub mod update;
pub mod ways;
