//! A crate's second compilation: for the host's target, but with `cfg(omp_device)`, and only as far
//! as unoptimised bitcode.
//!
//! The twin has the crate's name and `-Cmetadata`, so layouts and `TypeId`s agree with the host's.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::invocation::Invocation;

const FOLDER: &str = "device";

/// The options that the twin sets for itself or does without.
const REPLACED: [&str; 25] = [
    "--out-dir",
    "--emit",
    "--crate-type",
    "--cap-lints",
    "--json",
    "-O",
    "-g",
    "-Copt-level",
    "-Cdebuginfo",
    "-Csplit-debuginfo",
    "-Cstrip",
    "-Cdebug-assertions",
    "-Coverflow-checks",
    "-Ccodegen-units",
    "-Cincremental",
    "-Clto",
    "-Clinker-plugin-lto",
    "-Cprefer-dynamic",
    "-Cinstrument-coverage",
    "-Cprofile-generate",
    "-Cprofile-use",
    "-Zcoverage-options",
    "-Zembed-metadata",
    "-Zsanitizer",
    "-Zsanitizer-memory-track-origins",
];

/// rustc optimises the MIR and states all it knows in attributes, but LLVM does nothing yet.
const ADDED: [&str; 7] = [
    "--cfg=omp_device",
    "--cap-lints=allow",
    "-Copt-level=3",
    "-Cno-prepopulate-passes",
    "-Ccodegen-units=1",
    "-Clinker-plugin-lto",
    "-Cdebuginfo=2",
];

fn beside(file: &Path) -> PathBuf {
    file.with_file_name(FOLDER).join(file.file_name().unwrap_or_default())
}

/// The twin of the library in `file`, if it has one.
pub fn of(file: &Path) -> Option<PathBuf> {
    Some(beside(file).with_extension("rlib")).filter(|twin| twin.exists())
}

/// Whether the crate can hold kernels or variants.
pub fn is_needed(call: &Invocation) -> bool {
    call.value("--crate-name") == Some("omp_device")
        || call.externs().any(|file| of(file).is_some())
}

/// Compiles the twin. Gives its rlib, or a program's bitcode; or else rustc's messages.
pub fn compile(call: &Invocation) -> Result<Result<PathBuf, Vec<u8>>> {
    let mut words = Vec::new();
    for argument in
        call.arguments.iter().filter(|argument| !REPLACED.contains(&argument.name.as_str()))
    {
        let pair = argument.value.as_deref().and_then(|value| value.split_once('='));
        match (argument.name.as_str(), pair) {
            ("--extern", Some((name, file))) if let Some(twin) = of(Path::new(file)) => {
                words.push(format!("--extern={name}={}", twin.display()));
            }
            ("-L", Some(("dependency", folder))) => {
                words.push(format!("-Ldependency={folder}/{FOLDER}"));
                words.extend_from_slice(argument.words());
            }
            _ => words.extend_from_slice(argument.words()),
        }
    }
    // These follow the level of optimisation unless they are given, and must be as on the host.
    let optimised = call.value("-Copt-level").map_or(call.has("-O"), |level| level != "0");
    let assertions =
        call.value("-Cdebug-assertions").unwrap_or(if optimised { "no" } else { "yes" });
    let overflow = call.value("-Coverflow-checks").unwrap_or(assertions);
    let mut rustc = Command::new(call.rustc());
    rustc.args(call.shorten(words, ".twin.args")?).args(ADDED);
    rustc.args([
        format!("-Cdebug-assertions={assertions}"),
        format!("-Coverflow-checks={overflow}"),
    ]);

    // Kernels need the types of the crates that they are written in. This one is large, and has none.
    if call.value("--crate-name") == Some("omp_host") && !call.is_executable() {
        rustc.arg("-Cdebuginfo=line-tables-only");
    }

    let output = if call.is_executable() {
        rustc.arg("--emit=llvm-bc");
        beside(&call.output("", ".bc"))
    } else {
        rustc.args(["--emit=link", "--crate-type=rlib"]);
        beside(&call.output("lib", ".rlib"))
    };
    let folder = output.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let result =
        rustc.arg("--out-dir").arg(folder).output().with_context(|| super::cannot_run(&rustc))?;
    Ok(if result.status.success() { Ok(output) } else { Err(result.stderr) })
}
