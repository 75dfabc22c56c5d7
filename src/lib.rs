//! OpenMP-style GPU offloading for stable, safe Rust.
//!
//! Put [`#[target]`](target) on a function, and its outermost `for` loops run on an NVIDIA GPU, or
//! on the host's threads where there is none. Build with `cargo omp` to include the GPU's code.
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
//! These pages cover the types and functions. The attributes' clauses are in `docs/reference.md` in
//! the repository, beside a guide.

pub use omp_device::Value;
pub use omp_device::atomic::{Atomic, AtomicNumber};
pub use omp_device::number::Number;
pub use omp_device::query::{
    is_initial_device, level, num_teams, num_threads, team_num, thread_num,
};
pub use omp_host::buffer::{Borrowed, Buffer, target_data};
pub use omp_host::data::{Data, DataMut};
pub use omp_host::device::{Device, default_device, num_devices, release_memory};
pub use omp_host::error::{Error, ErrorKind};
pub use omp_host::interop::{Interop, interop};
pub use omp_host::orphans::taskwait;
pub use omp_host::task::Task;
pub use omp_macros::{declare_variant, println, target};

/// The GPU's own operations. On the host, each falls back to the ordinary one.
pub mod cuda {
    pub use omp_device::cuda::*;
}

/// The traits that compile errors name when a loop cannot use a type. They say what it would take,
/// and are not for a program to implement or to call.
pub mod bounds {
    pub use omp_device::formula::IndexTerm;
    pub use omp_device::number::Int;
    pub use omp_device::print::Printable;
    pub use omp_device::slice_reduction::Reducible;
    pub use omp_device::space::IntRange;
    pub use omp_device::subscript::Subscript;
    pub use omp_device::{AnyKernel, Captures};
    pub use omp_host::probe::{Readable, Writable};
}

/// Prefix sums.
pub mod scan {
    pub use omp_host::scan::{exclusive, inclusive};
}

/// What most programs need.
pub mod prelude {
    pub use crate::{Atomic, Buffer, atomic, declare_variant, target};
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
    pub use omp_device::{
        abi, affine, atomic, borrowed, by_side, claim, critical, division, extent, fold, formula,
        kernel, lend, memory, nested, print, relative, relaxed, schedule, slice_reduction, space,
        sum, team, verdict,
    };
    pub use omp_host::device::memory_info;
    pub use omp_host::{divide, launch, mapped, probe, raise, region, settings, task};

    /// Traits without their names, so that they cannot clash with the user's.
    pub mod methods {
        pub use omp_device::borrowed::Unchanged as _;
        pub use omp_device::capture::UnknownLength as _;
        pub use omp_device::lend::{
            Items as _, LendArray as _, MutableItems as _, SliceItems as _,
        };
        pub use omp_device::memory::Memory as _;
        pub use omp_device::sum::choices::{
            ByNothing as _, BySub as _, BySubAssign as _, FromDefault as _, FromOperand as _,
            FromZero as _, OfIntegers as _, OfNumbers as _, OfOthers as _,
        };
        pub use omp_device::verdict::Accept as _;
        pub use omp_host::probe::kinds::{
            OverArray as _, OverMutable as _, OverRange as _, ReadArray as _, ReadReference as _,
            ReadValue as _, WriteArray as _, WriteValue as _,
        };
        pub use omp_host::probe::{Hold as _, Reborrow as _, ReborrowMut as _};
    }
}

/// Compiles and runs the manual's snippets as doctests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    mod readme {}
    #[doc = include_str!("../docs/guide.md")]
    mod guide {}
    #[doc = include_str!("../docs/reference.md")]
    mod reference {}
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
