//! The things that a kernel cannot use, and how to know them by name.

use super::names;
use crate::llvm::Value;

/// A call of this function marks inline assembly.
pub const ASSEMBLY: &str = "inline assembly";

/// Something that a kernel cannot use.
#[derive(Clone, Copy, PartialEq)]
pub enum Hazard {
    /// Rayon's threads.
    Rayon,
    /// A generator of random numbers that belongs to a thread, or that the operating system seeds.
    Entropy,
    /// The operating system.
    System,
    /// A static that can change.
    MutableStatic,
    /// A variable of each host thread's.
    ThreadLocal,
    /// A static that holds its own address, however indirectly.
    CyclicStatic,
    /// A symbol with no Rust definition.
    Foreign,
    /// `asm!`.
    Assembly,
    /// An operation of the CPU's.
    Intrinsic,
    /// The standard library's way of finding the CPU's features, if a release has changed the way in.
    Detection,
}

/// What starts the paths of each hazard's functions. The first match counts.
const PATHS: [(Hazard, &[&str]); 6] = [
    (Hazard::Rayon, &["rayon::", "rayon_core::"]),
    (
        Hazard::Entropy,
        &["rand::rngs::thread::", "rand_core::os::", "getrandom::", "fastrand::global_rng::"],
    ),
    (Hazard::ThreadLocal, &["std::thread::local::", "std::sys::thread_local::"]),
    (
        Hazard::System,
        &[
            "std::io::stdio::",
            "std::fs::",
            "std::net::",
            "std::process::",
            "std::env::",
            "std::thread::",
            "std::time::",
            "std::os::",
            "std::sys::",
            "std::backtrace_rs::",
        ],
    ),
    (Hazard::Assembly, &[ASSEMBLY]),
    (
        Hazard::Intrinsic,
        &[
            "llvm.aarch64.",
            "llvm.returnaddress",
            "llvm.frameaddress",
            "llvm.va_",
            "llvm.read_register",
            "llvm.readcyclecounter",
        ],
    ),
];

/// What starts the paths in those modules that only compute. They lie there since systems differ in them.
const HARMLESS: [&str; 3] = ["std::sys::io::error::", "std::sys::os_str::", "std::sys::path::"];

impl Hazard {
    /// The hazard that `symbol` is by its name or its kind.
    pub fn of(symbol: Value) -> Option<Self> {
        let path = names::path_of(symbol);
        if path.starts_with("std_detect::detect::os::") {
            return Some(Self::Detection);
        }
        if symbol.is_variable() {
            if symbol.is_thread_local() {
                return Some(Self::ThreadLocal);
            }
            return (symbol.is_mutable() && !symbol.is_declaration())
                .then_some(Self::MutableStatic);
        }
        let path = path.trim_start_matches(['<', '&']);
        let matches = |starts: &[&str]| starts.iter().any(|start| path.starts_with(start));
        let found = PATHS.iter().find(|(_, starts)| matches(starts) && !matches(&HARMLESS));
        found.map(|(hazard, _)| *hazard)
    }
}
