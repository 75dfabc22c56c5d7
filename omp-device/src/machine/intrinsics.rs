//! The GPU's own operations. The PTX step supplies their bodies.

use crate::abi::{Control, Header, Identity};

/// Whether this is the compilation that runs on a GPU.
pub const ON_GPU: bool = cfg!(omp_device);

/// Declares functions that exist only on a GPU; callers test [`ON_GPU`] first.
macro_rules! primitives {
    ($($(#[$doc:meta])* $safety:ident fn $name:ident($($arg:ident: $ty:ty),*) $(-> $out:ty)? = $symbol:ident;)*) => {$(
        #[cfg(omp_device)]
        #[allow(improper_ctypes)]
        unsafe extern "C" {
            $(#[$doc])*
            #[link_name = symbol!($symbol)]
            pub(crate) $safety fn $name($($arg: $ty),*) $(-> $out)?;
        }
        #[cfg(not(omp_device))]
        primitives!(@absent $safety $name($($ty),*) $(-> $out)?);
    )*};
    (@absent safe $name:ident($($ty:ty),*) $(-> $out:ty)?) => {
        #[allow(dead_code)]
        pub(crate) fn $name($(_: $ty),*) $(-> $out)? { unreachable!("only on a GPU") }
    };
    (@absent unsafe $name:ident($($ty:ty),*) $(-> $out:ty)?) => {
        pub(crate) unsafe fn $name($(_: $ty),*) $(-> $out)? { unreachable!("only on a GPU") }
    };
}

primitives! {
    /// Names a kernel and its source file to the PTX step. The arguments must be constants.
    safe fn kernel(
        entry: unsafe extern "C" fn(*const u8),
        identity: &'static Identity,
        file: &'static &'static str
    ) = MARKER;
    /// Marks the calling function as a team's serial part.
    safe fn team_serial() = TEAM_SERIAL;
    /// Marks the calling function as one that every lane of a team runs for itself.
    safe fn per_lane() = PER_LANE;
    /// Marks the calling function as the one that runs an iteration. Its first parameter is the
    /// kernel, which is final from byte `fixed_from` on when the runtime chooses a variant. A tile has
    /// `tile_size` iterations. The arguments must be constants.
    safe fn iteration(fixed_from: usize, tile_size: u32) = ITERATION;
    /// The number of the variant that is being compiled.
    safe fn variant() -> u32 = VARIANT;
    /// `mask` in the variant with tiles, and else 0.
    safe fn tile_mask(mask: u64) -> u64 = TILE_MASK;
    /// `value`, which must be in `start..end`. The proof of the kernel's checks starts from this.
    unsafe fn within(value: u64, start: u64, end: u64) -> u64 = WITHIN;
    /// `value`, which must equal `model`. The proof reads that, and the kernel does not compute it.
    unsafe fn same_as(value: u64, model: u64) -> u64 = SAME_AS;
    /// Starts a path that the fast variants leave out, as they do a panic's, if it is never taken.
    safe fn rare_path() = RARE_PATH;
    /// Says that `value`, which is the same in all threads, is a multiple of the constant `power` of two.
    unsafe fn multiple_of(value: usize, power: u32) = MULTIPLE_OF;
    /// Tells the optimiser that `base` is array number `slot`, in global memory. It is aligned to
    /// `VECTOR_ALIGN`; in the checked variant, only as far as that divides `stride`.
    safe fn array(base: *mut u8, slot: u32, read_only: bool, stride: usize) -> *mut u8 = ARRAY;
    /// Whether a value that the kernel takes by reference is read from the kernel's own copy.
    safe fn has_copies() -> bool = HAS_COPIES;
    /// Shared memory of this call's own. The arguments must be constants.
    safe fn block_memory(size: usize, align: usize) -> *mut u8 = BLOCK_MEMORY;
    /// The same, from the part of shared memory that may exceed 48 KB.
    safe fn team_memory(size: usize, align: usize) -> *mut u8 = TEAM_MEMORY;
    /// The start of that part.
    safe fn dynamic_memory() -> *mut u8 = DYNAMIC_MEMORY;
    /// The running launch's scratch.
    safe fn control() -> *mut Control = CONTROL;
    /// Its header.
    safe fn header() -> *const Header = HEADER;
    /// Whether each of its iterations has a team.
    safe fn has_teams() -> bool = HAS_TEAMS;
    /// Whether it reaches `omp::rng()`.
    safe fn draws() -> bool = DRAWS;
    /// Whether it formats the values in a panic's message.
    safe fn formats_panics() -> bool = FORMATS_PANICS;
    /// 32 bytes that are the thread's own, for its stream of random numbers.
    safe fn stream() -> *mut u8 = STREAM;
    /// The thread's packed level, number and count.
    safe fn context() -> u32 = CONTEXT;
    /// The same, to restore later; this does not count as asking.
    safe fn saved_context() -> u32 = SAVED_CONTEXT;
    /// Sets them, unless the kernel never asks.
    safe fn set_context(context: u32) = SET_CONTEXT;

    /// `value`, hidden from the optimiser so that a rare loop is not unrolled.
    safe fn opaque(value: u64) -> u64 = OPAQUE;
    /// Whether the optimiser knows `value`, once the kernel is inlined.
    safe fn is_constant(value: u64) -> bool = IS_CONSTANT;

    safe fn thread_x() -> u32 = THREAD_X;
    safe fn thread_y() -> u32 = THREAD_Y;
    safe fn threads_x() -> u32 = THREADS_X;
    safe fn threads_y() -> u32 = THREADS_Y;
    safe fn block() -> u32 = BLOCK;
    safe fn blocks() -> u32 = BLOCKS;
    safe fn lane() -> u32 = LANE;
    safe fn active_lanes() -> u32 = ACTIVE_LANES;
    safe fn ballot(mask: u32, vote: bool) -> u32 = BALLOT;
    safe fn sync_warp(mask: u32) = SYNC_WARP;
    /// Waits for the block's living threads, and counts them.
    safe fn barrier() -> u32 = BARRIER;
    /// Copies the word at `from` in lane `lane` to `to`. It need not be initialised.
    unsafe fn shuffle(mask: u32, from: *const u32, to: *mut u32, lane: u32) = SHUFFLE;
    safe fn is_local(address: *const u8) -> bool = IS_LOCAL;
    safe fn fence() = FENCE;
    safe fn exit() -> ! = EXIT;

    unsafe fn atomic_add_f32(at: *mut f32, value: f32) -> f32 = ATOMIC_ADD_F32;
    unsafe fn atomic_add_f64(at: *mut f64, value: f64) -> f64 = ATOMIC_ADD_F64;
    safe fn reciprocal_estimate(x: f64) -> f64 = RECIPROCAL_ESTIMATE;
    safe fn rsqrt_estimate(x: f64) -> f64 = RSQRT_ESTIMATE;
    safe fn reciprocal_f32(x: f32) -> f32 = RECIPROCAL_F32;
    safe fn saturate(x: f32) -> f32 = SATURATE;
    safe fn rsqrt_f32(x: f32) -> f32 = RSQRT_F32;
    safe fn rsqrt_f64(x: f64) -> f64 = RSQRT_F64;
    safe fn fast_exp2(x: f32) -> f32 = FAST_EXP2;
    safe fn fast_log2(x: f32) -> f32 = FAST_LOG2;
    safe fn fast_sin(x: f32) -> f32 = FAST_SIN;
    safe fn fast_cos(x: f32) -> f32 = FAST_COS;
    safe fn clock() -> u64 = CLOCK;
    safe fn arch() -> u32 = ARCH;
}
