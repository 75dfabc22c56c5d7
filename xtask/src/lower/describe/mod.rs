//! Writes a kernel's copy plan from the descriptions of its types.
//!
//! The runtime copies memory by this plan, so whatever is not understood is refused. [`roots`] finds
//! the user's types in a kernel, and [`types`] describes each. [`containers`] has the rules for the
//! library types whose pointers say too little, and [`objects`] those for trait objects.

pub mod changes;
mod containers;
mod features;
pub mod objects;
mod parts;
pub mod refusal;
pub mod roots;
mod types;
