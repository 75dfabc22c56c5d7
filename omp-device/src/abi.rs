//! The layouts and names that kernels, the runtime and the PTX step agree on.

use std::any::TypeId;
use std::sync::atomic::{AtomicU32, AtomicU64};

use bytemuck::{Pod, Zeroable};

/// The function whose calls tell the PTX step which kernels exist.
pub const MARKER: &str = "__omp_kernel";

/// The linker section that holds a program's kernels: a [`SectionHeader`], then an [`ImageHeader`]
/// and its text for each, with no padding.
pub const SECTION: &str = "omp_ptx";

/// A checksum of this crate's code. The tool and the library must agree on it.
pub const VERSION: u32 = include!(concat!(env!("OUT_DIR"), "/version.rs"));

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

/// The most threads in a block, on every CUDA device.
pub const MAX_THREADS: u32 = 1024;

/// The alignment of element 0 of every array on a GPU.
pub const ARRAY_ALIGN: usize = 256;

/// How many blocks of a kernel with [`Site::WAITS`] share a multiprocessor, at least.
pub const WAITING_BLOCKS: u32 = 3;

/// What the source says about a kernel.
#[derive(Debug)]
pub struct Site {
    /// The enclosing function.
    pub function: &'static str,
    /// The source file.
    pub file: &'static str,
    /// The loop's line.
    pub line: u32,
    /// The loop's column.
    pub column: u32,
    /// A combination of this type's constants.
    pub flags: u32,
    /// `num_threads`, if it is a constant; else 0.
    pub threads: u32,
}

impl Site {
    /// Floating-point arithmetic may be fused and approximated.
    pub const FAST_MATH: u32 = 1;
    /// Each iteration gets a team.
    pub const TEAMS: u32 = 2;
    /// The body is small and indexes its arrays by the loop's counters.
    pub const TILES: u32 = 4;
    /// The loop has a `schedule` clause.
    pub const SCHEDULED: u32 = 8;
    /// Blocks may have up to [`MAX_THREADS`] threads.
    pub const LARGE_BLOCKS: u32 = 16;
    /// Parts of the loop may run as separate launches.
    pub const DIVISIBLE: u32 = 32;
    /// No other kernel of the call will want the arrays, so they need not stay on the device.
    pub const ONLY_KERNEL: u32 = 64;
    /// The kernel takes exactly one block for each iteration, and reports its own result.
    pub const OWN_RESULT: u32 = 128;
    /// Blocks wait for each other, so registers must leave room for [`WAITING_BLOCKS`] of them.
    pub const WAITS: u32 = 256;

    /// Whether `flag` is set.
    pub const fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

/// The constant that a marker call carries. The PTX step reads it as bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Identity {
    /// The kernel's type.
    pub type_id: TypeId,
    /// The rest, which holds no pointer.
    pub facts: Facts,
}

/// The part of an [`Identity`] that is plain data.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Facts {
    /// [`VERSION`].
    pub version: u32,
    /// The kernel's size in bytes.
    pub size: u32,
    /// The kernel's alignment.
    pub align: u32,
    /// [`Site::line`].
    pub line: u32,
    /// [`Site::column`].
    pub column: u32,
    /// [`Site::flags`].
    pub flags: u32,
    /// [`Site::threads`].
    pub threads: u32,
    /// The length of the name in `function`.
    pub function_len: u32,
    /// The start of [`Site::function`].
    pub function: [u8; 96],
}

impl Identity {
    /// The identity of the kernel type `K` written at `site`.
    pub const fn of<K: 'static>(site: &Site) -> Self {
        let name = site.function.as_bytes();
        let mut function = [0; 96];
        let mut len = 0;
        while len < name.len() && len < function.len() {
            function[len] = name[len];
            len += 1;
        }
        let facts = Facts {
            version: VERSION,
            size: size_of::<K>() as u32,
            align: align_of::<K>() as u32,
            line: site.line,
            column: site.column,
            flags: site.flags,
            threads: site.threads,
            function_len: len as u32,
            function,
        };
        Self { type_id: TypeId::of::<K>(), facts }
    }

    /// The key under which the PTX step stored this kernel.
    pub fn key(&self) -> Key {
        // SAFETY: a `TypeId` is 16 initialised bytes, which the PTX step reads in the same way.
        let type_id = unsafe { std::mem::transmute::<TypeId, [u8; 16]>(self.type_id) };
        Key::new(type_id, &self.facts)
    }
}

/// Names a kernel in both compilations. Closures are numbered, so a type alone could mean a
/// different loop in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Key {
    type_id: [u8; 16],
    place_and_layout: [u32; 4],
}

impl Key {
    /// The key of the kernel with these bytes for its `TypeId`.
    pub fn new(type_id: [u8; 16], facts: &Facts) -> Self {
        Self { type_id, place_and_layout: [facts.line, facts.column, facts.size, facts.align] }
    }
}

/// Starts [`SECTION`], even in a program with no kernels.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SectionHeader {
    /// [`VERSION`].
    pub version: u32,
    /// The oldest architecture that runs the PTX, such as 75.
    pub arch: u32,
    /// The oldest driver that reads it, as `cuDriverGetVersion` counts: 11080 for CUDA 11.8.
    pub driver: u32,
    /// How many kernels follow.
    pub kernels: u32,
}

/// Precedes a kernel's entry name and PTX in [`SECTION`]. Both end in a zero byte.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ImageHeader {
    /// Which kernel this is.
    pub key: Key,
    /// The length of the name, with its zero.
    pub name_len: u32,
    /// The length of the PTX, with its zero.
    pub ptx_len: u32,
    /// The size of a team's `#[shared]` variables.
    pub team_bytes: u32,
    /// If the kernel recurses or calls through pointers, a bound on its largest frame; else 0.
    pub frame_bytes: u32,
    /// Whether the kernel reaches `omp::println!`.
    pub prints: u32,
    /// The most threads that a block of this kernel may have.
    pub max_threads: u32,
}

/// The first field of every kernel: what the runtime decides at launch.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Header {
    /// The launch's scratch. The PTX step relies on this being first.
    pub control: *mut Control,
    /// The bytes of stack that recursion may use. The PTX step relies on this being second.
    pub stack_bytes: u64,
    /// The first iteration of this launch.
    pub first: u64,
    /// One past its last iteration.
    pub end: u64,
    /// How iterations are dealt, if [`Site::SCHEDULED`].
    pub schedule: crate::schedule::Schedule,
    /// Whether threads take aligned tiles of iterations.
    pub tiled: bool,
    /// How far into a tile iteration 0 falls.
    pub lead: u8,
    /// How many of `producers` are in use.
    pub producer_count: u8,
    /// The scratch of launches whose output this one reads.
    pub producers: [*const Control; PRODUCERS],
}

impl Header {
    /// A header that the runtime has yet to fill.
    pub const BLANK: Self = Self {
        control: std::ptr::null_mut(),
        stack_bytes: 0,
        first: 0,
        end: 0,
        schedule: crate::schedule::Schedule::Auto,
        tiled: false,
        lead: 0,
        producer_count: 0,
        producers: [std::ptr::null(); PRODUCERS],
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
    /// Not zero once a thread has failed.
    pub fault: AtomicU32,
    /// How many blocks have stored their partial results.
    pub arrived: AtomicU32,
    /// The next iteration of a dynamic or guided schedule.
    pub next: AtomicU64,
    /// How many lines the kernel has printed.
    pub printed: AtomicU32,
    /// One word for each name of `#[critical]`.
    pub locks: [AtomicU32; LOCKS],
}

/// A launch's scratch in host memory that the device writes to.
#[repr(C, align(256))]
pub struct Report {
    /// The scalar results.
    pub result: [u8; RESULT_BYTES],
    /// Why the launch failed, if it did.
    pub fault: FaultRecord,
    /// The address of [`crate::print::CAPACITY`] lines, if the kernel prints.
    pub log: usize,
    /// Not zero if lines did not fit.
    pub log_overflowed: u32,
}

/// The raw facts of a failure; the host formats them.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FaultRecord {
    /// 0, or one of this type's constants.
    pub kind: u32,
    /// The line of the panic, or 0 if it has none.
    pub line: u32,
    /// The column of the panic.
    pub column: u32,
    /// The numbers that the message mentions.
    pub values: [u64; 3],
    /// The source file.
    pub file: Text,
    /// The message.
    pub text: Text,
    /// An array's name, or more of the message.
    pub detail: Text,
}

impl FaultRecord {
    /// `text` is the message, and `detail` follows it.
    pub const LITERAL: u32 = 1;
    /// `text` is a pattern for [`crate::fault::render`], and `detail` is a name.
    pub const PATTERN: u32 = 2;
    /// A launch that this one depends on failed, so this one did not run.
    pub const PRODUCER_FAILED: u32 = 3;
}

/// A string cut to a fixed room.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Text {
    /// How many of `bytes` count.
    pub len: u32,
    /// UTF-8, but for a character cut in two at the end.
    pub bytes: [u8; 508],
}

impl Text {
    /// The string.
    pub fn as_str(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes[..self.bytes.len().min(self.len as usize)])
    }
}
