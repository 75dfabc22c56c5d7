//! The numbers of the GPU's address spaces.

/// Any memory; the hardware finds out which at each access.
pub const GENERIC: u32 = 0;

/// The device's main memory.
pub const GLOBAL: u32 = 1;

/// The memory that a block shares.
pub const SHARED: u32 = 3;

/// Memory that no kernel writes, and that has a cache of its own.
pub const CONSTANT: u32 = 4;

/// A thread's own stack.
pub const LOCAL: u32 = 5;
