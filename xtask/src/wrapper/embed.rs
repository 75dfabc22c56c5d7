//! Makes the object file that carries a program's PTX.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::Context;

use super::invocation::Invocation;
use super::{Errors, twin};
use crate::arch::{self, Arch};
use crate::diagnostic::Diagnostic;
use crate::lower::{self, Job};
use crate::section;
use crate::toolchain::Toolchain;

/// Lowers the kernels in the crate's own `twin` and in its `libraries`. Gives the file's path.
pub fn object_file(
    call: &Invocation,
    twin: &Path,
    libraries: &[PathBuf],
) -> Result<PathBuf, Errors> {
    let choice = |name| Some(format!("{name}={}", call.value(name)?));
    let options: Vec<_> = ["--target", "--sysroot"].into_iter().filter_map(choice).collect();
    let toolchain = Toolchain::query(call.rustc(), &options)?;

    let twins = libraries.iter().filter_map(|library| twin::of(library));
    let plain = libraries.iter().filter(|library| twin::of(library).is_none() && library.exists());
    let job = Job {
        arch: Arch::from_variable(std::env::var_os(arch::VARIABLE))?,
        twins: std::iter::once(twin.to_owned()).chain(twins).collect(),
        libraries: plain.cloned().chain(toolchain.standard_libraries()).collect(),
        output: twin.with_extension("section"),
    };
    let job_file = twin.with_extension("job");
    fs::write(&job_file, serde_json::to_vec(&job)?)?;
    let (mut lowering, _library) = toolchain.with_llvm(lower::SUBCOMMAND)?;
    let outcome = lowering.arg(&job_file).output().context("cannot start the PTX step")?;
    if !outcome.status.success() {
        return Err(Errors(errors_of(&outcome)));
    }
    let object = twin.with_extension("ptx.o");
    fs::write(&object, section::object_file(&toolchain.triple, &fs::read(&job.output)?)?)?;
    Ok(object)
}

/// The errors that the lowering reported; or if it crashed, what it was doing.
fn errors_of(outcome: &Output) -> Vec<Diagnostic> {
    let (mut errors, mut unfinished) = (Vec::new(), Vec::new());
    for event in String::from_utf8_lossy(&outcome.stdout).lines().flat_map(serde_json::from_str) {
        match event {
            lower::Event::Started(kernel) => unfinished.push(kernel),
            lower::Event::Finished(kernel) => unfinished.retain(|other| *other != kernel),
            lower::Event::Failed(error) => errors.push(error),
        }
    }
    if errors.is_empty() {
        let mut notes: Vec<_> =
            unfinished.iter().map(|kernel| format!("it was compiling {kernel}")).collect();
        let said = String::from_utf8_lossy(&outcome.stderr);
        notes.extend(
            (!said.is_empty()).then(|| said.lines().take(20).collect::<Vec<_>>().join("\n")),
        );
        errors.push(Diagnostic {
            message: format!("the PTX step stopped unexpectedly ({})", outcome.status),
            location: None,
            notes,
            help: Some(
                "`cargo omp doctor` checks the toolchain; if that is sound, this is a bug in \
                 cargo-omp, and plain `cargo build` still gives a program for the host"
                    .into(),
            ),
        });
    }
    errors
}
