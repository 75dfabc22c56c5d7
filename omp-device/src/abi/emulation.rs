//! How the simulator runs a kernel whose lowered code has been compiled for the CPU.
//!
//! Such code is one lane's. For all that involves the GPU itself, it calls the simulator.

use std::sync::atomic::AtomicPtr;

use super::conditions::Variant;
use super::site::Key;

/// One kernel in the section [`EMULATIONS`](super::symbols::EMULATIONS).
#[repr(C)]
pub struct Emulation {
    /// Which kernel this is.
    pub key: Key,
    /// Which of its forms.
    pub variant: Variant,
    /// Runs one lane, given the kernel's value.
    pub entry: unsafe extern "C" fn(*const u8),
    /// Where the simulator puts its [`Answer`] before it calls `entry`.
    pub answer: AtomicPtr<()>,
}

/// Serves a [`Request`] with three operands, for the lane that is running.
pub type Answer = extern "C" fn(Request, u64, u64, u64) -> u64;

/// The shared memory that an emulated block can have.
pub const EMULATED_SHARED_BYTES: usize = 96 << 10;

macro_rules! requests {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What a lane asks of the simulator.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[repr(u32)]
        pub enum Request {
            $($(#[$doc])* $name,)*
        }

        impl Request {
            /// All of them.
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

requests! {
    /// The thread's column in its block.
    ThreadX,
    /// Its row.
    ThreadY,
    /// The block's columns.
    ThreadsX,
    /// Its rows.
    ThreadsY,
    /// The block's number.
    Block,
    /// How many blocks there are.
    Blocks,
    /// The thread's number in its warp.
    Lane,
    /// A count that rises.
    Clock,
    /// The mask of the checks that the runtime has proved.
    ProvedChecks,
    /// The address at which the lane's stack starts.
    StackBase,
    /// Whether the operand is an address on the lane's stack.
    IsLocal,
    /// The lanes that are at this place together. The operand tells places apart.
    ActiveLanes,
    /// Takes a mask and a vote, and gives the votes of those lanes.
    Ballot,
    /// Waits for the lanes of a mask.
    SyncWarp,
    /// Takes a mask, a value and a lane, and gives that lane's value.
    Shuffle,
    /// Waits for the block's living threads, and counts them.
    Barrier,
    /// Lets the other lanes run, since this one may be waiting for them in a loop.
    Yield,
    /// Ends the lane.
    Exit,
    /// Ends the use of the device, since an address is less aligned than its access says.
    Misaligned,
}
