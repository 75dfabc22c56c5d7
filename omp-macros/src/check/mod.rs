//! Deciding how a loop uses each variable from outside it, and refusing what could race.

pub mod claim;
pub mod formula;
pub mod hygiene;
pub mod scan;
pub mod update;
pub mod ways;
