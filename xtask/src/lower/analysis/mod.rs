//! Questions about a module. Nothing here changes one.

pub mod arithmetic;
pub mod constants;
pub mod control_flow;
mod formatting;
mod frames;
pub mod graph;
pub mod hazard;
pub mod kernel;
pub mod names;
pub mod origin;
pub mod stack;
pub mod variables;
