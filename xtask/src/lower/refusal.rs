//! Refuses, with the way that leads there, whatever a GPU cannot do.

use std::path::Path;

use super::gather::{Program, Survey};
use super::graph::Edge;
use super::kernel::Kernel;
use super::pointers::Pointer;
use super::{names, primitives};
use crate::diagnostic::{Diagnostic, Level, Location};
use crate::llvm::{Frame, Value};

/// A call of this function marks inline assembly.
pub const ASSEMBLY: &str = "inline assembly";

/// Something that a kernel cannot use.
#[derive(Clone, Copy, PartialEq)]
pub enum Hazard {
    /// The allocator.
    Heap,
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
    /// `is_x86_feature_detected!` and its like.
    Detection,
}

/// What starts the paths of each hazard's functions. The first match counts.
const PATHS: [(Hazard, &[&str]); 5] = [
    (
        Hazard::Heap,
        &[
            "__rustc::__rust_alloc",
            "__rustc::__rust_dealloc",
            "__rustc::__rust_realloc",
            "__rustc::__rust_no_alloc",
            "alloc::alloc::",
            "alloc::raw_vec::",
            "alloc::fmt::format",
        ],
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
            "std::backtrace",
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

impl Hazard {
    /// The hazard that `symbol` is by its name or its kind.
    pub fn of(symbol: Value) -> Option<Self> {
        let path = names::path_of(symbol);
        if path.starts_with("std_detect::detect::cache::") {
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
        PATHS.iter().find(|(_, starts)| matches(starts)).map(|(hazard, _)| *hazard)
    }

    /// The hazard that `symbol` is, now that everything has been linked.
    fn remaining(symbol: Value, survey: &Survey) -> Option<Self> {
        if !symbol.is_declaration() {
            let is_cyclic = symbol.is_variable()
                && survey.graph.is_on_cycle(symbol, |edge| edge.to.is_variable());
            return is_cyclic.then_some(Self::CyclicStatic);
        }
        let name = symbol.name();
        if symbol.is_intrinsic() || primitives::LATE.contains(&name.as_str()) {
            return None;
        }
        Some(if name.starts_with("__omp_x86.") { Self::Intrinsic } else { Self::Foreign })
    }

    /// What the kernel cannot do, and what to do instead.
    fn explain(self, name: &str) -> (String, &'static str) {
        const VARIANT: &str = "give the function that does this a version for the GPU, with \
                               `#[declare_variant(device = nohost)]`";
        match self {
            Self::Heap => (
                "use the heap".into(),
                "use an array of fixed size, or allocate before the loop and let it use a slice",
            ),
            Self::System => (
                "do I/O or call the operating system".into(),
                "do that before or after the loop; `omp::println!` prints from a kernel",
            ),
            Self::MutableStatic => (
                format!("use the mutable static `{name}`"),
                "copy its value into a variable before the loop; to update it, use `reduction` or \
                 `#[atomic]` on a variable, and store that afterwards",
            ),
            Self::ThreadLocal => (
                "use a thread-local variable".into(),
                "copy its value into a variable before the loop",
            ),
            Self::CyclicStatic => (
                format!("use the static `{name}`, which refers to itself"),
                "link its parts by indices instead of references",
            ),
            Self::Foreign => (format!("use `{name}`, which is not written in Rust"), VARIANT),
            Self::Assembly => ("run inline assembly".into(), VARIANT),
            Self::Detection => ("ask which features the CPU has".into(), VARIANT),
            Self::Intrinsic => {
                let name = name.replace("__omp_x86.", "llvm.x86.");
                (format!("use the CPU intrinsic `{name}`"), VARIANT)
            }
        }
    }
}

fn is_standard_library(file: &Path) -> bool {
    let text = file.to_string_lossy();
    ["/rustc/", "/rust/deps/"].iter().any(|start| text.starts_with(start))
        || text.contains("/rustlib/src/rust/library/")
}

/// The lines on `path` that are neither the standard library's nor the runtime's.
fn lines_of(path: &[Edge]) -> Vec<(Location, String)> {
    let body = path.first().and_then(|edge| edge.from.source_file());
    let runtime = body.as_deref().and_then(Path::parent);
    let here = std::env::current_dir().unwrap_or_default();
    let frames = path.iter().filter_map(|edge| edge.instruction).flat_map(Value::frames);
    let is_users = |frame: &Frame| {
        let is_runtime = runtime.is_some_and(|folder| frame.file.starts_with(folder));
        frame.line > 0 && !is_runtime && !is_standard_library(&frame.file)
    };
    let line = |Frame { file, line, column, function }| {
        let file = file.strip_prefix(&here).unwrap_or(&file).to_owned();
        (Location { file, line, column: column.max(1) }, function)
    };
    frames.filter(is_users).map(line).collect()
}

fn refuse_hazard(kernel: &Kernel, hazard: Hazard, symbol: Value, path: &[Edge]) -> Diagnostic {
    let name = names::path_of(symbol);
    let (action, help) = hazard.explain(&name);
    let lines = lines_of(path);
    let mut way = format!("{kernel} gets there through");
    for (location, function) in &lines {
        // Type arguments can fill a screen.
        let function = function.split('<').next().unwrap_or_default();
        let is_closure = function.starts_with("{closure");
        way += &if is_closure {
            format!("\n{location}")
        } else {
            format!("\n{location}, in `{function}`")
        };
    }
    if hazard != Hazard::Assembly {
        way += &format!("\n`{}`", name.replace("__omp_x86.", "llvm.x86."));
    }
    // A path inside the workspace is relative, and is one that the user can edit.
    let own = lines.into_iter().map(|(location, _)| location).rfind(|at| at.file.is_relative());
    Diagnostic {
        level: Level::Error,
        message: format!("a kernel cannot {action}"),
        location: Some(own.unwrap_or_else(|| kernel.location.clone())),
        notes: vec![way],
        help: Some(help.into()),
    }
}

fn refuse_pointer(
    kernel: &Kernel,
    Pointer { in_element, holder, path, ty }: &Pointer,
) -> Diagnostic {
    let what = if *in_element { "use an array of" } else { "capture a" };
    let (holder, part) = if holder.starts_with("{closure") {
        ("closure".into(), "variable")
    } else {
        (format!("`{holder}`"), "field")
    };
    let message = match path.strip_prefix('.') {
        Some(field) => {
            format!("a kernel cannot {what} {holder} whose {part} `{field}` is a `{ty}`")
        }
        None => format!("a kernel cannot {what} {holder}"),
    };
    Diagnostic {
        level: Level::Error,
        message,
        location: Some(kernel.location.clone()),
        notes: vec![format!(
            "{kernel} would get a pointer to the host's memory, which a GPU cannot follow"
        )],
        help: Some(
            "store an index or the value itself, or name only the fields that the loop needs; \
             a closure holds references unless it is `move`"
                .into(),
        ),
    }
}

/// The errors in `program`: each kernel's pointers, and the nearest of its hazards.
pub fn check(program: &Program) -> Vec<Diagnostic> {
    let (survey, mut errors) = (program.survey(), Vec::<Diagnostic>::new());
    for kernel in &program.kernels {
        let reach = survey.reach(&program.roots(kernel));
        let nearest = reach.symbols.iter().find_map(|&symbol| {
            let known = survey.hazards.get(&symbol).copied();
            let hazard = known.or_else(|| Hazard::remaining(symbol, &survey))?;
            Some(refuse_hazard(kernel, hazard, symbol, &reach.path(symbol)))
        });
        let pointers = kernel.pointers.iter().map(|pointer| refuse_pointer(kernel, pointer));
        // A generic loop is many kernels, and needs one error.
        for error in pointers.chain(nearest) {
            if !errors.contains(&error) {
                errors.push(error);
            }
        }
    }
    errors
}
