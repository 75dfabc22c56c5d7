//! The second stage: decides how a loop uses each variable from outside it, and refuses what could
//! race. [`modes::analyse`] is the entry.

pub mod claim;
pub mod formula;
pub mod index;
pub mod last;
pub mod modes;
mod remedy;
pub mod restate;
mod row;
mod stride;
pub mod task_loop;
mod trial;
pub mod update;
pub mod uses;
