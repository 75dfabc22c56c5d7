//! The tool as cargo's `RUSTC_WRAPPER`.
//!
//! Most crates compile once, keeping their bitcode. One that is or depends on `omp-device` first
//! gets a [`twin`] for the GPU; if it is a program or a library for C, the twins' kernels become PTX and join it.

mod cust;
mod embed;
mod freshness;
mod invocation;
mod libraries;
mod staticlib;
mod twin;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus, Output, Stdio};

use anyhow::{Context, Result};

use self::invocation::Invocation;
use crate::diagnostic::{Diagnostic, Level};
use crate::platform::{self, exit_code};

/// The variable that names the user's own wrapper, such as sccache.
pub const INNER_VARIABLE: &str = "CARGO_OMP_RUSTC_WRAPPER";

/// The variable that tells a build by `cargo omp` from a plain one after `init`.
pub const ASKED_VARIABLE: &str = "CARGO_OMP_ASKED";

/// Whether `arguments` start with a compiler, and not with one of this tool's subcommands.
pub fn is_compiler_call(arguments: &[OsString]) -> bool {
    let is_program = |word: &OsString| {
        let is_option = word.as_encoded_bytes().starts_with(b"-");
        invocation::is_rustc(word) || !is_option && Path::new(word).components().count() > 1
    };
    arguments.first().is_some_and(is_program)
}

fn cannot_run(command: &Command) -> String {
    format!("cannot run `{}`", command.get_program().display())
}

fn status_of(mut command: Command) -> Result<ExitStatus> {
    command.status().with_context(|| cannot_run(&command))
}

fn hand_over(call: &Invocation) -> Result<ExitCode> {
    let mut command = call.command()?;
    platform::hand_over(&mut command).with_context(|| cannot_run(&command))
}

/// Does what cargo asks of the compiler in `arguments`.
pub fn run(arguments: Vec<OsString>) -> Result<ExitCode> {
    let mut call = Invocation::parse(arguments)?;
    if call.has("-vV") {
        return freshness::print_version(call.command()?);
    }
    if let Err(reason) = platform::processor(call.value("--target")) {
        return for_the_host_alone(&call, reason.into());
    }
    // Cargo sees this too, when it asks which `cfg`s hold, and so builds the CUDA back end.
    call.push("--cfg=omp_cuda".into());
    let is_cargos = call.has("--out-dir") && call.has("--crate-name") && call.has("-Cmetadata");
    if !is_cargos || !call.lists("--emit", "link") || call.lists("--crate-type", "proc-macro") {
        return hand_over(&call);
    }
    if call.value("--crate-name").is_some_and(|name| name.starts_with("build_script_")) {
        return match cust::replacement() {
            Some(source) => cust::compile(call, &source),
            None => hand_over(&call),
        };
    }
    call.arguments.retain(|argument| argument.name != "-Cembed-bitcode");
    let libraries = libraries::record(&call)?;
    if !twin::is_needed(&call) {
        return hand_over(&call);
    }
    let as_json = call.wants_json();
    let compiled =
        if call.is_whole() { compile_whole(call, &libraries) } else { compile_library(&call) };
    Ok(compiled.unwrap_or_else(|errors| errors.emit(as_json)))
}

/// Compiles as plain cargo does, since no PTX can be added, for this `reason`.
fn for_the_host_alone(call: &Invocation, reason: Diagnostic) -> Result<ExitCode> {
    let is_omp = |file: &Path| {
        file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"libomp-"))
    };
    if call.lists("--emit", "link")
        && call.externs().any(is_omp)
        && let Err(errors) = do_without_gpu(call, reason)
    {
        return Ok(errors.emit(call.wants_json()));
    }
    hand_over(call)
}

/// Reports the `reason` why this machine cannot add PTX. That stops `cargo omp`; but a workspace
/// that `init` has configured must build wherever it is checked out, so plain cargo only warns.
fn do_without_gpu(call: &Invocation, reason: Diagnostic) -> Result<(), Errors> {
    if std::env::var_os(ASKED_VARIABLE).is_some() {
        let help =
            Some("plain `cargo build` gives a program that runs on the host's threads".into());
        return Err(Errors(vec![Diagnostic { help, ..reason }]));
    }
    let help = Some("the program gets no GPU code, and runs on the host's threads".into());
    Diagnostic { level: Level::Warning, help, ..reason }.emit(call.wants_json());
    Ok(())
}

/// The errors that stop a crate's build.
struct Errors(Vec<Diagnostic>);

impl Errors {
    fn emit(self, as_json: bool) -> ExitCode {
        self.0.iter().for_each(|error| error.emit(as_json));
        ExitCode::FAILURE
    }
}

impl<E: Into<anyhow::Error>> From<E> for Errors {
    fn from(error: E) -> Self {
        Self(vec![error.into().into()])
    }
}

/// Compiles a library and its twin at the same time.
fn compile_library(call: &Invocation) -> Result<ExitCode, Errors> {
    // Cargo starts on dependants as soon as it hears of the host's metadata, so that waits for the twin.
    let mut host = call.command()?;
    let mut child = host.stderr(Stdio::piped()).spawn().with_context(|| cannot_run(&host))?;
    let twin = twin::compile(call);
    if let Ok(Ok(_)) = twin {
        let passed_on =
            child.stderr.take().map(|mut it| std::io::copy(&mut it, &mut std::io::stderr()));
        let status = child.wait()?;
        passed_on.transpose()?;
        return Ok(exit_code(status));
    }
    let output = child.wait_with_output()?;
    explain_failure(&output, &twin?.err().unwrap_or_default())
}

/// Compiles a program or a library for C, with the PTX of its twin and of its `libraries`.
fn compile_whole(mut call: Invocation, libraries: &[PathBuf]) -> Result<ExitCode, Errors> {
    let twin = match twin::compile(&call)? {
        Ok(twin) => twin,
        Err(messages) => {
            let mut host = call.command()?;
            return explain_failure(&host.output().with_context(|| cannot_run(&host))?, &messages);
        }
    };
    let files = embed::files(&call, &twin, libraries)?;
    if let Some(files) = files.as_ref().filter(|_| call.is_linked()) {
        files.link_arguments().iter().for_each(|word| call.push(format!("-Clink-arg={word}")));
    }
    let status = status_of(call.command()?)?;
    if status.success() {
        if let Some(files) = files.filter(|_| call.is_staticlib()) {
            staticlib::add(&call.output("lib", ".a"), &files.ptx)?;
        }
        freshness::add_dependencies(&call)?;
    }
    Ok(exit_code(status))
}

/// A twin's errors are nearly always the host's too, and read better from there.
fn explain_failure(host: &Output, messages: &[u8]) -> Result<ExitCode, Errors> {
    if !host.status.success() {
        std::io::stderr().write_all(&host.stderr)?;
        return Ok(exit_code(host.status));
    }
    std::io::stderr().write_all(messages)?;
    let message = "this crate compiles for the host, but not for the GPU".into();
    let help = Some("look at its `nohost` variants, and at code under `cfg(omp_device)`".into());
    Err(Errors(vec![Diagnostic { message, help, ..Diagnostic::default() }]))
}
