//! What the runtime hands to a launch, and the scratch through which the launch answers.

use std::sync::atomic::{AtomicU32, AtomicU64};

use super::conditions::Reciprocal;
use super::fault::FaultRecord;
use super::grid::Grid;
use super::heap::Heap;

/// The largest kernel passed as a parameter; a larger one is passed by pointer.
pub const MAX_PARAMETER_BYTES: usize = 4000;

/// The room for a launch's scalar reductions and `lastprivate` variables.
pub const RESULT_BYTES: usize = 4096;

/// The room for every block's partial results.
pub const PARTIAL_BYTES: usize = 64 << 10;

/// How many locks a launch has. The last one serves 128-bit atomics.
pub const LOCKS: usize = 16;

/// How many unfinished producers a launch can watch for failure.
pub const PRODUCERS: usize = 4;

/// How many divisors a kernel can turn into multiplications.
pub const DIVISORS: usize = 4;

/// The most threads in a block, on every CUDA device.
pub const MAX_THREADS: u32 = 1024;

/// The alignment of element 0 of every whole array on a GPU.
pub const ARRAY_ALIGN: usize = 256;

/// The alignment that the fast variants need of element 0. A view may have less.
pub const VECTOR_ALIGN: usize = 16;

/// The first field of every kernel: what the runtime decides at launch.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Header {
    /// The launch's scratch. The PTX step relies on this being first.
    pub control: *mut Control,
    /// The bytes that each [part](super::StackNeeds::rooms) of the stack may use. The PTX step relies on this
    /// being second.
    pub stack_bytes: [u32; 2],
    /// The first iteration of this launch.
    pub first: u64,
    /// One past its last iteration.
    pub end: u64,
    /// How iterations are dealt, if [`SCHEDULED`](super::Site::SCHEDULED).
    pub schedule: self::Schedule,
    /// For the fast variants, the same iterations in 32 bits.
    pub grid: Grid,
    /// For those too, the reciprocals of divisors that are the same in all iterations.
    pub reciprocals: [Reciprocal; DIVISORS],
    /// The scratch of launches that this one depends on. Those that are not in use come last, and
    /// are null.
    pub producers: [*const Control; PRODUCERS],
    /// For each, the largest [`Control::fault`] that does not concern this launch. It is how many
    /// launches of the producer's queue come after the one that this launch really needs.
    pub tolerances: [u16; PRODUCERS],
    /// Where the kernel allocates, if it does.
    pub heap: Heap,
    /// What its iterations' random numbers are made from.
    pub seed: u64,
}

impl Header {
    /// A header that the runtime has yet to fill.
    pub const BLANK: Self = Self {
        control: std::ptr::null_mut(),
        stack_bytes: [0; 2],
        first: 0,
        end: 0,
        schedule: self::Schedule::Auto,
        grid: Grid::BLANK,
        reciprocals: [Reciprocal { multiplier: 0, shift: 0 }; DIVISORS],
        producers: [std::ptr::null(); PRODUCERS],
        tolerances: [0; PRODUCERS],
        heap: Heap::NONE,
        seed: 0,
    };
}

/// Where one captured array is during a launch.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Slot {
    /// The address of element 0, which need not be mapped itself.
    pub base: *mut u8,
    /// For a slice reduction: where its private copies start in shared memory.
    pub private_offset: u32,
    /// For a slice reduction: how many private copies there are; 0 or a power of two.
    pub private_copies: u32,
}

impl Slot {
    /// A slot that the runtime has yet to fill.
    pub const BLANK: Self =
        Self { base: std::ptr::null_mut(), private_offset: 0, private_copies: 0 };
}

/// A launch's scratch in device memory. A launch that succeeds leaves it as it found it, apart
/// from `next` and `printed`.
#[derive(Default)]
#[repr(C, align(256))]
pub struct Control {
    /// The address of the launch's [`Report`].
    pub report: usize,
    /// The number of GPUs, for `omp::num_devices`.
    pub devices: usize,
    /// 1 once a thread has failed. A launch that is skipped makes it one more than its producer's,
    /// so that it counts the launches from the failed one on.
    pub fault: AtomicU32,
    /// How many blocks have stored their partial results.
    pub arrived: AtomicU32,
    /// The next iteration of a dynamic or guided schedule.
    pub next: AtomicU64,
    /// How many lines the kernel has printed.
    pub printed: AtomicU32,
    /// One word for each name of `#[critical]`.
    pub locks: [AtomicU32; LOCKS],
    /// The locks of values that no atomic instruction can update. An address picks one.
    pub stripes: [[AtomicU32; 32]; 32],
}

/// A launch's scratch in host memory that the device writes to.
#[repr(C, align(256))]
pub struct Report {
    /// The scalar results.
    pub result: [u8; RESULT_BYTES],
    /// Why the launch failed, if it did.
    pub fault: FaultRecord,
    /// What the last launch that was skipped made of [`Control::fault`].
    pub unfinished: u32,
    /// The address of the log of `omp::println!`, if the kernel prints.
    pub log: usize,
    /// Not zero if lines did not fit.
    pub log_overflowed: u32,
}

/// A `schedule` clause. Each chunk size is at least 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Schedule {
    /// The back end's choice.
    Auto,
    /// At most one near-equal chunk for each thread.
    Static,
    /// Chunks dealt in turn.
    Cyclic(u64),
    /// Chunks taken on demand.
    Dynamic(u64),
    /// Chunks taken on demand, which shrink to this size.
    Guided(u64),
}
