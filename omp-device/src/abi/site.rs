//! A kernel's identity: its place in the source, and the key under which its PTX is stored.

use std::any::TypeId;

use bytemuck::{Pod, Zeroable};

/// A checksum of this crate's code. The tool and the library must agree on it.
pub const VERSION: u32 = include!(concat!(env!("OUT_DIR"), "/version.rs"));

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
    /// The loop has a `schedule` clause.
    pub const SCHEDULED: u32 = 4;
    /// Blocks may have up to [`MAX_THREADS`](super::MAX_THREADS) threads.
    pub const LARGE_BLOCKS: u32 = 8;
    /// Parts of the loop may run as separate launches.
    pub const DIVISIBLE: u32 = 16;
    /// No other kernel of the call will want the arrays, so they need not stay on the device.
    pub const ONLY_KERNEL: u32 = 32;
    /// The kernel takes exactly one block for each iteration, and reports its own result, if it has one.
    pub const OWN_RESULT: u32 = 64;
    /// Blocks wait for each other, so registers must leave room for [`WAITING_BLOCKS`] of them.
    pub const WAITS: u32 = 128;
    /// The launch may have fewer threads than iterations, for a reduction's sake or a clause's.
    pub const FEW_THREADS: u32 = 256;
    /// It is a chain of iterators. Its blocks are whole warps.
    pub const CHAIN: u32 = 512;
    /// That chain's closures are short, so a thread may take a tile of positions.
    pub const SHORT: u32 = 1024;
    /// The flags have this once for each loop that is fused into the kernel, after the first.
    pub const FUSED: u32 = 1 << 16;

    /// The site of a loop in `function`, at a file, a line and a column.
    pub const fn new(
        function: &'static str,
        (file, line, column): (&'static str, u32, u32),
        flags: u32,
        threads: u32,
    ) -> Self {
        Self { function, file, line, column, flags, threads }
    }

    /// The same place, with more `flags`, and a constant number of `threads` or 0.
    pub const fn with(&self, flags: u32, threads: u32) -> Self {
        Self { flags: self.flags | flags, threads, ..*self }
    }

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
    pub facts: SiteFacts,
}

/// The part of an [`Identity`] that is plain data.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SiteFacts {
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
        let facts = SiteFacts {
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Key {
    type_id: [u8; 16],
    place_and_layout: [u32; 4],
}

impl Key {
    /// The key of the kernel with these bytes for its `TypeId`.
    pub fn new(type_id: [u8; 16], facts: &SiteFacts) -> Self {
        Self { type_id, place_and_layout: [facts.line, facts.column, facts.size, facts.align] }
    }
}
