//! The layouts and names that kernels, the runtime and the PTX step agree on.

mod conditions;
pub mod copy_plan;
mod emulation;
mod fault;
mod grid;
mod heap;
mod launch;
mod section;
mod site;
#[macro_use]
pub mod symbols;

pub use self::conditions::*;
pub use self::emulation::*;
pub use self::fault::*;
pub use self::grid::*;
pub use self::heap::*;
pub use self::launch::*;
pub use self::section::*;
pub use self::site::*;
