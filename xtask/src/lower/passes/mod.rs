//! The passes without which a kernel would not assemble, or would be wrong.

pub mod entry;
pub mod heap;
pub mod inlining;
pub mod legal_names;
pub mod local_atomics;
pub mod locality;
pub mod odd_variables;
pub mod parameter_address;
pub mod primitives;
pub mod ptxas_workarounds;
pub mod shared;
pub mod stack;
pub mod teams;
pub mod thread_state;
mod unit;
pub mod variants;
pub mod wrapped_indices;

pub use self::unit::Unit;
