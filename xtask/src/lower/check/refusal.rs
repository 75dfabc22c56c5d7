//! Refuses, with the way that leads there, whatever a GPU cannot do.

use crate::lower::analysis::graph::Edge;
use crate::lower::analysis::hazard::Hazard;
use crate::lower::analysis::kernel::KernelInfo;
use crate::lower::analysis::names;
use crate::lower::describe::refusal::{Reason, Refusal};
use crate::lower::describe::roots::Refused;
use crate::lower::link::gather::Program;
use crate::lower::link::heap;
use crate::lower::link::survey::Survey;
use omp_device::abi::symbols;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Level, Location};
use crate::llvm::{Frame, Value};

/// The operations that depend on the kernel, and that its passes supply.
const SUPPLIED_LATER: [&str; 26] = [
    symbols::HEADER,
    symbols::HAS_TEAMS,
    symbols::DRAWS,
    symbols::FORMATS_PANICS,
    symbols::WITH_VALUES,
    symbols::STREAM,
    symbols::ARCH,
    symbols::HAS_COPIES,
    symbols::ARRAY,
    symbols::IS_LOCAL,
    symbols::BLOCK_MEMORY,
    symbols::TEAM_MEMORY,
    symbols::DYNAMIC_MEMORY,
    symbols::TEAM_SERIAL,
    symbols::PER_LANE,
    symbols::ITERATION,
    symbols::VARIANT,
    symbols::TILE_MASK,
    symbols::WITHIN,
    symbols::SAME_AS,
    symbols::RARE_PATH,
    symbols::MULTIPLE_OF,
    symbols::CONTROL,
    symbols::CONTEXT,
    symbols::SAVED_CONTEXT,
    symbols::SET_CONTEXT,
];

/// The hazard that `symbol` is, now that everything has been linked.
fn remaining(symbol: Value, survey: &Survey) -> Option<Hazard> {
    if !symbol.is_declaration() {
        let is_cyclic =
            symbol.is_variable() && survey.graph.is_on_cycle(symbol, |edge| edge.to.is_variable());
        return is_cyclic.then_some(Hazard::CyclicStatic);
    }
    let name = symbol.name();
    if symbol.is_intrinsic() || SUPPLIED_LATER.contains(&name.as_str()) || heap::is_request(&name) {
        return None;
    }
    Some(if name.starts_with(symbols::X86) { Hazard::Intrinsic } else { Hazard::Foreign })
}

/// What the kernel cannot do, and what to do instead.
fn explain(hazard: Hazard, name: &str) -> (String, &'static str) {
    const VARIANT: &str = "give the function that does this a version for the GPU, with \
                           `#[declare_variant(device = nohost)]`";
    match hazard {
        Hazard::Rayon => (
            "use rayon's threads".into(),
            "write `iter` for `par_iter` in the function that it calls, or move that chain into a \
             closure of the kernel's own chain",
        ),
        Hazard::Entropy => (
            "get random numbers from a thread or from the operating system".into(),
            "use `omp::rng()`, from the feature `rand`, in place of that generator or as its seed",
        ),
        Hazard::System => (
            "do I/O or call the operating system".into(),
            "do that before or after the loop; `omp::println!` prints from a kernel",
        ),
        Hazard::MutableStatic => (
            format!("use the mutable static `{name}`"),
            "copy its value into a variable before the loop; to update it, use `reduction` or \
             `#[atomic]` on a variable, and store that afterwards",
        ),
        Hazard::ThreadLocal => {
            ("use a thread-local variable".into(), "copy its value into a variable before the loop")
        }
        Hazard::CyclicStatic => (
            format!("use the static `{name}`, which refers to itself"),
            "link its parts by indices instead of references",
        ),
        Hazard::Foreign => (format!("use `{name}`, which is not written in Rust"), VARIANT),
        Hazard::Assembly => ("run inline assembly".into(), VARIANT),
        Hazard::Detection => ("ask which features the CPU has".into(), VARIANT),
        Hazard::Intrinsic => {
            let name = name.replace(symbols::X86, "llvm.x86.");
            (format!("use the CPU intrinsic `{name}`"), VARIANT)
        }
    }
}

fn is_standard_library(file: &Path) -> bool {
    let text = file.to_string_lossy();
    ["/rustc/", "/rust/deps/"].iter().any(|start| text.starts_with(start))
        || text.contains("/rustlib/src/rust/library/")
}

/// The crate that `file` belongs to, if cargo fetched it.
fn fetched_crate(file: &Path) -> Option<String> {
    let parts = Vec::from_iter(file.iter().map(|part| part.to_string_lossy()));
    let name = parts.windows(4).find_map(|it| match [&*it[0], &*it[1]] {
        ["registry", "src"] => it[3].split_once('.')?.0.rsplit_once('-').map(|(name, _)| name),
        ["git", "checkouts"] => it[2].rsplit_once('-').map(|(name, _hash)| name),
        _ => None,
    });
    name.map(String::from)
}

/// The crate outside the workspace through which `path` leaves the user's `lines` for good, if any.
fn other_crate(path: &[Edge], lines: &[(Location, String)]) -> Option<String> {
    let outside = lines.iter().rev().take_while(|(at, _)| at.file.is_absolute());
    let by_file = outside.filter_map(|(at, _)| fetched_crate(&at.file)).last();
    // A crate that was built without source lines is known only by its symbols.
    let functions = path.iter().rev().map(|edge| edge.from).filter(|from| from.is_function());
    let unplaced =
        functions.take_while(|it| it.source_file().is_none_or(|at| is_standard_library(&at)));
    let crates = unplaced.filter(|it| it.source_file().is_none()).filter_map(|function| {
        let path = names::path_of(function);
        path.trim_start_matches(['<', '&']).split_once("::").map(|(name, _)| name.to_owned())
    });
    by_file.or(crates.filter(|name| !["core", "alloc", "std"].contains(&name.as_str())).last())
}

/// The lines on `path` that are neither the standard library's nor the runtime's.
fn lines_of(path: &[Edge]) -> Vec<(Location, String)> {
    let body = path.first().and_then(|edge| edge.from.source_file());
    // The body is in a folder of omp-device's `src`.
    let runtime = body.as_deref().and_then(|file| file.ancestors().nth(2));
    let here = std::env::current_dir().unwrap_or_default();
    let frames = path.iter().filter_map(|edge| edge.instruction).flat_map(Value::frames);
    let is_users = |frame: &Frame| {
        let is_runtime = runtime.is_some_and(|folder| frame.file.starts_with(folder))
            || frame.file.parent().is_some_and(|folder| folder.ends_with("src/api/chains"));
        frame.line > 0 && !is_runtime && !is_standard_library(&frame.file)
    };
    let line = |Frame { file, line, column, function }| {
        let file = file.strip_prefix(&here).unwrap_or(&file).to_owned();
        (Location { file, line, column: column.max(1) }, function)
    };
    frames.filter(is_users).map(line).collect()
}

fn refuse_hazard(kernel: &KernelInfo, hazard: Hazard, symbol: Value, path: &[Edge]) -> Diagnostic {
    let name = names::path_of(symbol);
    let (action, help) = explain(hazard, &name);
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
        way += &format!("\n`{}`", name.replace(symbols::X86, "llvm.x86."));
    }
    // These two always lie in another crate, and their own help is the better.
    let is_known = matches!(hazard, Hazard::Rayon | Hazard::Entropy);
    let help = other_crate(path, &lines).filter(|_| !is_known).map_or(help.into(), |name| {
        format!(
            "this happens inside the crate `{name}`: call it before or after the loop, look for a \
             function or a cargo feature of it that avoids this, or give your own function a \
             version for the GPU, with `#[declare_variant(device = nohost)]`"
        )
    });
    // A path inside the workspace is relative, and is one that the user can edit.
    let own = lines.into_iter().map(|(location, _)| location).rfind(|at| at.file.is_relative());
    Diagnostic {
        level: Level::Error,
        message: format!("a kernel cannot {action}"),
        location: Some(own.unwrap_or_else(|| kernel.location.clone())),
        notes: vec![way],
        help: Some(help),
    }
}

/// Why a part of a kernel's data cannot be copied, and what to do instead.
fn explain_data(reason: Reason) -> [&'static str; 2] {
    const FIELDS: &str =
        "name only the fields that the loop needs, or copy them into variables before it";
    match reason {
        Reason::Unknown => [
            "would get a pointer to the host's memory, and nothing says how much that leads to",
            "keep the data in a `Vec`, a `HashMap` or a slice, or name only the fields that the loop needs",
        ],
        Reason::Cell => [
            "could change its copy of that, and the change would be lost",
            "take the data out of its lock before the loop, by `get_mut` or as a clone; let a chain \
             `collect` what it would add to it; or name only the fields that the loop needs",
        ],
        Reason::System => ["cannot use the operating system", FIELDS],
        Reason::Function => [
            "would get a pointer to the host's code, which a GPU cannot run",
            "take an `impl Fn`, or store an index and `match` on it",
        ],
        Reason::Object => [
            "would get a pointer to the host's code, and nothing says of which types",
            "put `#[omp::declare_target]` on the trait; for a closure, drop the `Box` or the `dyn`, and take an \
             `impl Fn` or a type parameter",
        ],
        Reason::Features => [
            "would read it in another form than the host, which has chosen one for its CPU's features",
            "make that value inside the loop, from plain data such as its key",
        ],
        Reason::NotFlat => [
            "can have only plain bytes in a reduction, a `lastprivate` variable and this use of a `Buffer`",
            "store an index or the value itself",
        ],
    }
}

fn refuse_data(
    kernel: &KernelInfo,
    Refused { is_element, holder, refusal }: &Refused,
) -> Diagnostic {
    let Refusal { path, ty, reason } = refusal;
    let what = if *is_element { "use an array of" } else { "capture a" };
    let (holder, part) = if holder.starts_with("{closure") {
        ("closure".into(), "variable")
    } else {
        (format!("`{holder}`"), "field")
    };
    let message = match path.trim_start_matches('.') {
        "" => format!("a kernel cannot {what} {holder}"),
        field => format!("a kernel cannot {what} {holder} whose {part} `{field}` is a `{ty}`"),
    };
    let [problem, help] = explain_data(*reason);
    Diagnostic {
        level: Level::Error,
        message: message.replace(", alloc::alloc::Global", ""),
        location: Some(kernel.location.clone()),
        notes: vec![format!("{kernel} {problem}")],
        help: Some(help.into()),
    }
}

/// The hazard that `symbol` is, if it is one.
pub fn hazard_of(symbol: Value, survey: &Survey) -> Option<Hazard> {
    survey.hazards.get(&symbol).copied().or_else(|| remaining(symbol, survey))
}

/// The errors in `program`: what each kernel cannot copy, or else the nearest of its hazards.
pub fn check(program: &Program) -> Vec<Diagnostic> {
    let (survey, mut errors) = (Survey::of(&program.module), Vec::<Diagnostic>::new());
    for kernel in &program.kernels {
        let reach = survey.reach(&program.roots(kernel));
        let nearest = reach.symbols.iter().find_map(|&symbol| {
            let hazard = hazard_of(symbol, &survey)?;
            Some(refuse_hazard(kernel, hazard, symbol, &reach.path(symbol)))
        });
        let refused = &program.refused[&kernel.key];
        let data = refused.iter().map(|it| refuse_data(kernel, it));
        // A generic loop is many kernels, and needs one error.
        for error in data.chain(nearest.filter(|_| refused.is_empty())) {
            if !errors.contains(&error) {
                errors.push(error);
            }
        }
    }
    errors
}
