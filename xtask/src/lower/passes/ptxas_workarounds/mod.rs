//! Keeps from NVIDIA's assembler the code that it is known to get wrong.

pub mod conversions;
pub mod exits;
pub mod instructions;
pub mod masks;
