//! Every name by which this crate, the runtime and the PTX step find each other's code.
//!
//! Each is a constant here. An attribute needs a literal, so `symbol!(NAME)` gives the same as one.

macro_rules! symbols {
    ($($(#[$doc:meta])* $constant:ident = $name:literal;)*) => {
        $(
            $(#[$doc])*
            #[doc = concat!("\n\n`", $name, "`")]
            pub const $constant: &str = $name;
        )*

        /// All of them.
        pub const ALL: &[&str] = &[$($constant),*];

        /// One of [`ALL`], as a literal.
        #[doc(hidden)]
        #[macro_export]
        macro_rules! symbol {
            $(($constant) => { $name };)*
        }
    };
}

symbols! {
    // The marker, and the sections.
    /// Its calls tell the PTX step which kernels exist.
    MARKER = "__omp_kernel";
    /// The method by which a trait object tells its type.
    OBJECT_KEY = "__omp_object_key";
    /// Holds a program's PTX.
    SECTION = "omp_ptx";
    /// Where that begins.
    SECTION_START = "__start_omp_ptx";
    /// Where it ends.
    SECTION_STOP = "__stop_omp_ptx";
    /// Holds the formats of `omp::println!`.
    FORMATS = "omp_formats";
    /// Where that begins.
    FORMATS_START = "__start_omp_formats";
    /// Where it ends.
    FORMATS_STOP = "__stop_omp_formats";
    /// Holds an [`Emulation`](super::Emulation) of each kernel, if the build asked for them.
    EMULATIONS = "omp_emulations";
    /// Where that begins.
    EMULATIONS_START = "__start_omp_emulations";
    /// Where it ends.
    EMULATIONS_STOP = "__stop_omp_emulations";

    // Operations that depend on the kernel, which its passes supply.
    /// The architecture that the kernel is compiled for.
    ARCH = "__omp_arch";
    /// Takes an array's address, its slot and whether it is read-only, and gives the address.
    ARRAY = "__omp_array";
    /// The kernel's [`has_copies`](super::copy_plan::CopyPlan::has_copies).
    HAS_COPIES = "__omp_has_copies";
    /// Whether an address is on the thread's own stack.
    IS_LOCAL = "__omp_is_local";
    /// Memory that the block shares.
    BLOCK_MEMORY = "__omp_block_memory";
    /// Memory that the team shares.
    TEAM_MEMORY = "__omp_team_memory";
    /// The shared memory whose size the runtime chooses. The teams' memory comes first in it.
    DYNAMIC_MEMORY = "__omp_dynamic_memory";
    /// Marks the function that is a team's serial part.
    TEAM_SERIAL = "__omp_team_serial";
    /// Marks a function that each lane runs for itself.
    PER_LANE = "__omp_per_lane";
    /// Marks the function that runs one iteration.
    ITERATION = "__omp_iteration";
    /// The [`Variant`](super::Variant) that is being compiled.
    VARIANT = "__omp_variant";
    /// Gives its operand in the variant with tiles, and else 0.
    TILE_MASK = "__omp_tile_mask";
    /// Takes a number and a range that it is in, and gives the number.
    WITHIN = "__omp_within";
    /// Takes a number and a plainer way to compute it, and gives the number.
    SAME_AS = "__omp_same_as";
    /// Marks a path that the fast variants leave out.
    RARE_PATH = "__omp_rare_path";
    /// Says that a number is a multiple of a power of two.
    MULTIPLE_OF = "__omp_multiple_of";
    /// The launch's scratch.
    CONTROL = "__omp_control";
    /// The launch's header.
    HEADER = "__omp_header";
    /// Whether each iteration has a team.
    HAS_TEAMS = "__omp_has_teams";
    /// Whether the kernel reaches `omp::rng()`.
    DRAWS = "__omp_draws";
    /// Whether a panic's message is formatted with its values.
    FORMATS_PANICS = "__omp_formats_panics";
    /// [`FORMAT_PANIC`], if it is.
    WITH_VALUES = "__omp_with_values";
    /// 32 bytes that are the thread's own, for its stream of random numbers.
    STREAM = "__omp_stream";
    /// The thread's level, number and count.
    CONTEXT = "__omp_context";
    /// The same, read only to be put back later.
    SAVED_CONTEXT = "__omp_saved_context";
    /// Sets them.
    SET_CONTEXT = "__omp_set_context";

    // Operations that are the same in every kernel, which `primitives.ll` defines.
    OPAQUE = "__omp_opaque";
    IS_CONSTANT = "__omp_is_constant";
    THREAD_X = "__omp_thread_x";
    THREAD_Y = "__omp_thread_y";
    THREADS_X = "__omp_threads_x";
    THREADS_Y = "__omp_threads_y";
    BLOCK = "__omp_block";
    BLOCKS = "__omp_blocks";
    LANE = "__omp_lane";
    ACTIVE_LANES = "__omp_active_lanes";
    BALLOT = "__omp_ballot";
    SYNC_WARP = "__omp_sync_warp";
    BARRIER = "__omp_barrier";
    SHUFFLE = "__omp_shuffle";
    FENCE = "__omp_fence";
    EXIT = "__omp_exit";
    ATOMIC_ADD_F32 = "__omp_atomic_add_f32";
    ATOMIC_ADD_F64 = "__omp_atomic_add_f64";
    RECIPROCAL_ESTIMATE = "__omp_reciprocal_estimate";
    RSQRT_ESTIMATE = "__omp_rsqrt_estimate";
    RECIPROCAL_F32 = "__omp_reciprocal_f32";
    SATURATE = "__omp_saturate";
    RSQRT_F32 = "__omp_rsqrt_f32";
    RSQRT_F64 = "__omp_rsqrt_f64";
    FAST_EXP2 = "__omp_fast_exp2";
    FAST_LOG2 = "__omp_fast_log2";
    FAST_SIN = "__omp_fast_sin";
    FAST_COS = "__omp_fast_cos";
    CLOCK = "__omp_clock";

    // What `stack.ll` defines.
    /// Notes how deep the stack may grow.
    LIMIT_STACK = "__omp_limit_stack";
    /// Fails if it has grown deeper.
    CHECK_STACK = "__omp_check_stack";
    /// Sets a block of the stack aside, for the frames of the loops that were recursion.
    RESERVE_FRAMES = "__omp_reserve_frames";
    /// The address below which that block is free, less a gap, and with an alignment.
    FREE_FRAMES = "__omp_free_frames";
    /// Changes that address, for a frame of at most the given size.
    USE_FRAMES = "__omp_use_frames";
    /// Fails if an address is below the block.
    CHECK_FRAMES = "__omp_check_frames";

    // Functions of this crate that passes call or look for.
    /// Goes before an effect of a team's serial part.
    ONCE_BEGIN = "__omp_once_begin";
    /// Goes after it.
    ONCE_END = "__omp_once_end";
    /// Records a line of `omp::println!`.
    PRINT = "__omp_print";
    /// Takes the next random number.
    DRAW = "__omp_draw";
    /// Takes a block from the launch's heap.
    ALLOCATE = "__omp_allocate";
    /// The same, with zeros in it.
    ALLOCATE_ZEROED = "__omp_allocate_zeroed";
    /// Changes a block's size.
    REALLOCATE = "__omp_reallocate";
    /// Gives a block back.
    FREE = "__omp_free";
    /// Stands in for the making of a hash map's random keys.
    HASH_KEYS = "__omp_hash_keys";
    /// Stands in for the capture of a backtrace.
    BACKTRACE = "__omp_backtrace";
    /// Its `Debug::fmt`.
    DEBUG_BACKTRACE = "__omp_debug_backtrace";
    /// Its `Display::fmt`.
    DISPLAY_BACKTRACE = "__omp_display_backtrace";
    /// Records a panic whose message has values.
    FORMAT_PANIC = "__omp_format_panic";
    /// Where every stub of a panic ends.
    RECORD_FAULT = "__omp_record_fault";
    /// Records a failure of which nothing more is known.
    ABORT = "__omp_abort";
    /// Records that the stack has grown too deep.
    STACK_OVERFLOW = "__omp_stack_overflow";
    PANIC_FMT = "__omp_panic_fmt";
    PANIC_NOUNWIND_FMT = "__omp_panic_nounwind_fmt";
    PANIC_STR = "__omp_panic_str";
    UNWRAP_FAILED = "__omp_unwrap_failed";
    PANIC_BOUNDS_CHECK = "__omp_panic_bounds_check";
    SLICE_INDEX_FAIL = "__omp_slice_index_fail";
    ASSERT_FAILED = "__omp_assert_failed";

    // What starts a family of names.
    /// A function of the math library; its C name follows.
    MATH = "__omp_math_";
    /// An SSE operation; LLVM's name for it follows.
    X86 = "__omp_x86.";
}
