//! Lets a kernel make errors that ask for a backtrace, as those of `anyhow` do. It gets a disabled one.

use omp_device::abi::symbols::{BACKTRACE, DEBUG_BACKTRACE, DISPLAY_BACKTRACE};

/// Each function of the standard library, and omp-device's stub for it.
const STUBS: [(&str, &str); 4] = [
    ("<std::backtrace::Backtrace>::capture", BACKTRACE),
    ("<std::backtrace::Backtrace>::force_capture", BACKTRACE),
    ("<std::backtrace::Backtrace as core::fmt::Debug>::fmt", DEBUG_BACKTRACE),
    ("<std::backtrace::Backtrace as core::fmt::Display>::fmt", DISPLAY_BACKTRACE),
];

/// The stub that stands in for the function at `path`.
pub fn stub_for(path: &str) -> Option<&'static str> {
    STUBS.iter().find(|(own, _)| *own == path).map(|(_, stub)| *stub)
}
