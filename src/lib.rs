//! OpenMP-style GPU offloading for stable, safe Rust.
//!
//! Put [`#[target]`](target) on a function, and its outermost `for` loops or its rayon chains run on an
//! NVIDIA GPU, or on the host's threads where there is none. Build with `cargo omp` to include the GPU's code.
//!
//! ```
//! use omp::prelude::*;
//!
//! #[target(reduction(+: sum))]
//! fn dot(a: &[f64], b: &[f64]) -> f64 {
//!     let mut sum = 0.0;
//!     for (x, y) in a.iter().zip(b) {
//!         sum += x * y;
//!     }
//!     sum
//! }
//!
//! let ones = Buffer::filled(1000, 1.0);
//! assert_eq!(dot(&ones, &vec![2.0; 1000]), 2000.0);
//! ```
//!
//! These pages cover the types and functions, and [`target`] lists the clauses. The package's folder
//! `docs` has the manual: start with `rayon.md` or `guide.md`, and look up its words in `glossary.md`.

#[allow(unused_imports, reason = "it is empty without features")]
pub use omp_device::library::optional::*;
pub use omp_device::machine::thread_id::{
    is_initial_device, level, num_teams, num_threads, team_num, thread_num,
};
pub use omp_device::sharing::atomic::{Atomic, AtomicNumber};
pub use omp_device::value::{Number, Value};
pub use omp_host::api::batch::{batch, try_batch};
pub use omp_host::api::buffer::{Borrowed, Buffer, ReadOnly, target_data, target_data_ref};
pub use omp_host::api::data::{Data, DataMut};
pub use omp_host::api::dropped_tasks::taskwait;
pub use omp_host::api::interop::{Interop, interop};
pub use omp_host::api::resident::Resident;
pub use omp_host::api::task::Task;
pub use omp_host::api::view::View;
pub use omp_host::base::error::{Error, ErrorKind};
pub use omp_host::gpu::devices::{
    Device, default_device, memory_info, num_devices, release_memory, set_default_device,
};
pub use omp_macros::{declare_target, declare_variant, println, target};

/// The GPU's own operations. On the host, each falls back to the ordinary one.
pub mod cuda {
    pub use omp_device::library::fast_ops::*;
}

/// The traits that compile errors name when a loop cannot use a type. They say what it would take,
/// and are not for a program to implement or to call.
pub mod bounds {
    pub use omp_device::glue::type_errors::{AnyKernel, Captures};
    pub use omp_device::iterations::index_math::IndexTerm;
    pub use omp_device::iterations::range::IntRange;
    pub use omp_device::library::print::Printable;
    pub use omp_device::sharing::array_reduction::Reducible;
    pub use omp_device::value::Int;
    pub use omp_device::views::subscript::Subscript;
    pub use omp_host::api::array_types::{Readable, Writable};
}

/// Prefix sums, and scans with other operators.
pub mod scan {
    pub use omp_host::api::chains::scan::{exclusive_by, inclusive_by};
    pub use omp_host::api::scan::{exclusive, inclusive};
}

/// What most programs need.
pub mod prelude {
    pub use crate::{Atomic, Buffer, Resident, atomic, declare_target, declare_variant, target};
}

/// A variable, element or field as an [`&Atomic`](Atomic), which a kernel's iterations may share.
#[macro_export]
macro_rules! atomic {
    ($place:expr) => {
        $crate::Atomic::from_mut(&mut $place)
    };
}

/// What expansions call. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use omp_device::abi::{Schedule, Site};
    pub use omp_device::glue::iterate_vec;
    pub use omp_device::glue::object::Object;
    pub use omp_device::iterations::adaptors::Adapt;
    pub use omp_device::iterations::iteration::IterationEnd;
    pub use omp_device::iterations::nest::Nest;
    pub use omp_device::iterations::range::{Counted, Hull};
    pub use omp_device::iterations::{index_math, schedule};
    pub use omp_device::library::print;
    pub use omp_device::run::kernel::{Kernel, LoopSite};
    pub use omp_device::run::{inner_borrows, inner_loop};
    pub use omp_device::sharing::{
        array_reduction, atomic, critical, extreme, relaxed, scalar_reduction, shared, sum,
    };
    pub use omp_device::views::disjoint::Affine;
    pub use omp_device::views::{access, array, length, measured_part, own_part, relative};
    pub use omp_device::{by_side, symbol};
    pub use omp_host::api::capture::Probe;
    pub use omp_host::api::deferred::Deferred;
    pub use omp_host::api::region::Region;
    pub use omp_host::api::{batch, capture, capture_errors, division, task, wrappers};
    pub use omp_host::arrays::mapped::{self, Mapped};
    pub use omp_host::arrays::subscripts::{SliceSubscript, Within};
    pub use omp_host::backend::launch::Clauses;
    pub use omp_host::base::{settings, unwind};

    pub use crate::bounds::*;
    pub use crate::memory_info;

    /// What a chain of iterators becomes.
    pub mod chain {
        pub use omp_device::chains::captured::{Named, apply};
        pub use omp_device::chains::random_access::{Parallel, Type, zip};
        pub use omp_device::machine::ON_GPU;
        pub use omp_host::__use_rayon_imports as use_rayon_imports;
        pub use omp_host::api::chains::holds::{Inside, Source};
        #[allow(deprecated)]
        pub use omp_host::api::chains::imports::stays_on_the_host;
        pub use omp_host::api::chains::kernel::Kernel;
        pub use omp_host::api::chains::nested::Nested;
        pub use omp_host::api::chains::par::{Items, Repeatable};
        pub use omp_host::api::chains::sources::IntoSource;

        /// Traits without their names.
        pub mod methods {
            pub use omp_device::chains::captured::NamedCopy as _;
            pub use omp_device::chains::random_access::choices::{
                CanJump as _, IsNumber as _, IsRow as _, IsShared as _,
            };
            pub use omp_host::api::chains::captures::kinds::{
                CaptureArray as _, CaptureExclusive as _, CaptureReference as _, CaptureValue as _,
            };
            pub use omp_host::api::chains::sort::ByRadix as _;
            pub use omp_host::api::chains::sources::{
                ArrayChains as _, ListedSource as _, SliceSource as _, StoredSource as _,
            };
        }
    }

    /// Traits without their names, so that they cannot clash with the user's.
    pub mod methods {
        pub use omp_device::glue::iterate_vec::Unchanged as _;
        pub use omp_device::glue::type_errors::{Accept as _, Captures as _, Reject as _};
        pub use omp_device::run::inner_borrows::{
            Items as _, LendArray as _, MutableItems as _, SliceItems as _,
        };
        pub use omp_device::sharing::sum::choices::{
            ByNothing as _, BySub as _, BySubAssign as _, FromDefault as _, FromOperand as _,
            FromZero as _, OfIntegers as _, OfNumbers as _, OfOthers as _,
        };
        pub use omp_device::views::array::Memory as _;
        pub use omp_device::views::capture::UnknownLength as _;
        pub use omp_host::api::capture::kinds::{
            OverArray as _, OverMutable as _, OverRange as _, PassArray as _, PassOther as _,
            PassVec as _, ReadArray as _, ReadReference as _, ReadValue as _, WriteArray as _,
            WriteValue as _,
        };
        pub use omp_host::api::capture::{Hold as _, Reborrow as _, ReborrowMut as _};
        pub use omp_host::api::wrappers::{Indexed as _, Unwrap as _};
        pub use omp_host::arrays::subscripts::OtherSubscript as _;
    }
}

/// Compiles and runs the manual's snippets as doctests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    mod readme {}
    #[doc = include_str!("../docs/rayon.md")]
    mod rayon {}
    #[doc = include_str!("../docs/guide.md")]
    mod guide {}
    #[doc = include_str!("../docs/reference.md")]
    mod reference {}
    #[doc = include_str!("../docs/data.md")]
    mod data {}
    #[doc = include_str!("../docs/kernels.md")]
    mod kernels {}
    #[doc = include_str!("../docs/openmp.md")]
    mod openmp {}
    #[doc = include_str!("../docs/safety.md")]
    mod safety {}
    #[doc = include_str!("../docs/troubleshooting.md")]
    mod troubleshooting {}
    #[doc = include_str!("../docs/architecture.md")]
    mod architecture {}
}
