//! Makes the object file that carries a program's PTX.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::Context;

use super::invocation::Invocation;
use super::{Errors, do_without_gpu, twin};
use crate::arch::{self, Arch};
use crate::diagnostic::Diagnostic;
use crate::lower::{self, Job};
use crate::section;
use crate::toolchain::Toolchain;

/// The files that join a program.
pub struct Embedded {
    /// The object file with its PTX.
    pub ptx: PathBuf,
    /// The archive of its kernels' emulations, if they are wanted.
    emulations: Option<PathBuf>,
}

impl Embedded {
    /// What has the linker add them.
    pub fn link_arguments(&self) -> Vec<String> {
        let whole = |archive: &PathBuf| {
            let archive = archive.display().to_string();
            ["-Wl,--whole-archive".into(), archive, "-Wl,--no-whole-archive".into()]
        };
        let emulations = self.emulations.iter().flat_map(whole);
        std::iter::once(self.ptx.display().to_string()).chain(emulations).collect()
    }
}

/// Lowers the kernels in the crate's own `twin` and in its `libraries`. Gives the files,
/// unless the toolchain cannot write PTX and the build may do without.
pub fn files(
    call: &Invocation,
    twin: &Path,
    libraries: &[PathBuf],
) -> Result<Option<Embedded>, Errors> {
    let choice = |name| Some(format!("{name}={}", call.value(name)?));
    let options: Vec<_> = ["--target", "--sysroot"].into_iter().filter_map(choice).collect();
    let toolchain = Toolchain::query(call.rustc(), &options)?;

    let twins = libraries.iter().filter_map(|library| twin::of(library));
    let plain = libraries.iter().filter(|library| twin::of(library).is_none() && library.exists());
    let names_it =
        |name: &str| name.trim() == "1" || Some(name.trim()) == call.value("--crate-name");
    let is_emulated =
        std::env::var(lower::EMULATE_VARIABLE).is_ok_and(|it| it.split(',').any(names_it));
    let job = Job {
        arch: Arch::from_variable(std::env::var_os(arch::VARIABLE))?,
        twins: std::iter::once(twin.to_owned()).chain(twins).collect(),
        libraries: plain.cloned().chain(toolchain.standard_libraries()).collect(),
        output: twin.with_extension("section"),
        triple: toolchain.triple.clone(),
        emulations: is_emulated.then(|| twin.with_extension("emulations.a")),
    };
    let job_file = twin.with_extension("job");
    fs::write(&job_file, serde_json::to_vec(&job)?)?;
    let mut lowering = match toolchain.with_llvm(lower::SUBCOMMAND) {
        Ok(found) => found,
        Err(error) => return do_without_gpu(call, error.into()).map(|()| None),
    };
    let outcome = lowering.arg(&job_file).output().context("cannot start the PTX step")?;
    let (mut errors, mut unfinished, mut is_usable) = (Vec::new(), Vec::new(), true);
    for event in String::from_utf8_lossy(&outcome.stdout).lines().flat_map(serde_json::from_str) {
        match event {
            lower::Event::Started(kernel) => unfinished.push(kernel),
            lower::Event::Finished(kernel) => unfinished.retain(|other| *other != kernel),
            lower::Event::Warned(text) => Diagnostic::warning(text).emit(call.wants_json()),
            lower::Event::Unusable => is_usable = false,
            lower::Event::Failed(error) if is_usable => errors.push(error),
            lower::Event::Failed(error) => return do_without_gpu(call, error).map(|()| None),
        }
    }
    if !outcome.status.success() {
        errors.extend(errors.is_empty().then(|| crash(&outcome, &unfinished)));
        return Err(Errors(errors));
    }
    let object = twin.with_extension("ptx.o");
    fs::write(&object, section::object_file(&toolchain.triple, &fs::read(&job.output)?)?)?;
    Ok(Some(Embedded { ptx: object, emulations: job.emulations }))
}

/// The error for a lowering that crashed while it was at the `unfinished` kernels.
fn crash(outcome: &Output, unfinished: &[String]) -> Diagnostic {
    let mut notes: Vec<_> =
        unfinished.iter().map(|kernel| format!("it was compiling {kernel}")).collect();
    let said = String::from_utf8_lossy(&outcome.stderr);
    notes.extend((!said.is_empty()).then(|| said.lines().take(20).collect::<Vec<_>>().join("\n")));
    let help = "`cargo omp doctor` checks the toolchain; if that is sound, this is a bug in \
                cargo-omp, and plain `cargo build` still gives a program for the host";
    Diagnostic {
        message: format!("the PTX step stopped unexpectedly ({})", outcome.status),
        notes,
        help: Some(help.into()),
        ..Diagnostic::default()
    }
}
