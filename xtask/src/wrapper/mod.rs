//! The tool as cargo's `RUSTC_WRAPPER`.
//!
//! Most crates compile once, keeping their bitcode. One that is or depends on `omp-device` first
//! gets a [`twin`] for the GPU; if it is linked, the twins' kernels become PTX and join it.

mod embed;
mod freshness;
mod invocation;
mod libraries;
mod twin;

use std::ffi::OsString;
use std::io::Write;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus, Stdio};

use anyhow::{Context, Result};

use self::invocation::Invocation;
use crate::diagnostic::Diagnostic;

/// The variable that names the user's own wrapper, such as sccache.
pub const INNER_VARIABLE: &str = "CARGO_OMP_RUSTC_WRAPPER";

/// Whether `arguments` start with a compiler, and not with one of this tool's subcommands.
pub fn is_compiler_call(arguments: &[OsString]) -> bool {
    let is_program = |word: &OsString| {
        let is_option = word.as_encoded_bytes().starts_with(b"-");
        invocation::is_rustc(word) || !is_option && Path::new(word).components().count() > 1
    };
    arguments.first().is_some_and(is_program)
}

/// The code with which to pass on a child's `status`.
pub fn exit_code(status: ExitStatus) -> ExitCode {
    ExitCode::from(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
}

fn cannot_run(command: &Command) -> String {
    format!("cannot run `{}`", command.get_program().display())
}

fn status_of(mut command: Command) -> Result<ExitStatus> {
    command.status().with_context(|| cannot_run(&command))
}

fn hand_over(mut command: Command) -> Result<ExitCode> {
    Err(command.exec()).with_context(|| cannot_run(&command))
}

/// Does what cargo asks of the compiler in `arguments`.
pub fn run(arguments: Vec<OsString>) -> Result<ExitCode> {
    let mut call = Invocation::parse(arguments)?;
    if call.has("-vV") {
        return freshness::print_version(call.command());
    }
    // Cargo sees this too, when it asks which `cfg`s hold, and so builds the CUDA back end.
    call.push("--cfg=omp_cuda".into());
    let is_cargos = call.has("--out-dir") && call.has("--crate-name") && call.has("-Cmetadata");
    if !is_cargos || !call.lists("--emit", "link") || call.lists("--crate-type", "proc-macro") {
        return hand_over(call.command());
    }
    if call.value("--crate-name").is_some_and(|name| name.starts_with("build_script_")) {
        return build_script(call);
    }
    call.arguments.retain(|argument| argument.name != "-Cembed-bitcode");
    let libraries = libraries::record(&call)?;
    if !twin::is_needed(&call) {
        return hand_over(call.command());
    }
    let as_json = call.value("--error-format") == Some("json");
    compile_twice(call, &libraries).or_else(|errors| {
        errors.0.iter().for_each(|error| error.emit(as_json));
        Ok(ExitCode::FAILURE)
    })
}

/// The errors that stop a crate's build.
struct Errors(Vec<Diagnostic>);

impl<E: Into<anyhow::Error>> From<E> for Errors {
    fn from(error: E) -> Self {
        Self(vec![error.into().into()])
    }
}

fn compile_twice(
    mut call: Invocation,
    libraries: &[std::path::PathBuf],
) -> Result<ExitCode, Errors> {
    // The twin comes first, because cargo starts on dependants as soon as the host's metadata exists.
    let twin = match twin::compile(&call)? {
        Ok(twin) => twin,
        Err(messages) => return explain_failure(&call, &messages),
    };
    if call.is_linked() {
        let object = embed::object_file(&call, &twin, libraries)?;
        call.push(format!("-Clink-arg={}", object.display()));
    }
    let status = status_of(call.command())?;
    if status.success() {
        freshness::add_dependencies(&call)?;
    }
    Ok(exit_code(status))
}

/// A twin's errors are nearly always the host's too, and read better from there.
fn explain_failure(call: &Invocation, messages: &[u8]) -> Result<ExitCode, Errors> {
    let mut host = call.command();
    let output = host.output().with_context(|| cannot_run(&host))?;
    if !output.status.success() {
        std::io::stderr().write_all(&output.stderr)?;
        return Ok(exit_code(output.status));
    }
    std::io::stderr().write_all(messages)?;
    let message = "this crate compiles for the host, but not for the GPU".into();
    let help = Some("look at its `nohost` variants, and at code under `cfg(omp_device)`".into());
    Err(Errors(vec![Diagnostic { message, help, ..Diagnostic::default() }]))
}

/// Compiles a build script. Those of `cust` only search for a toolkit and link its `libcuda`, and
/// the runtime loads the driver itself, so they become empty.
fn build_script(mut call: Invocation) -> Result<ExitCode> {
    if !matches!(std::env::var("CARGO_PKG_NAME").as_deref(), Ok("cust" | "cust_raw")) {
        return hand_over(call.command());
    }
    call.arguments.retain(|argument| !argument.name.ends_with("build.rs"));
    let mut command = Command::new(call.rustc());
    command.args(call.arguments.iter().flat_map(|argument| argument.words())).arg("-");
    let mut rustc = command.stdin(Stdio::piped()).spawn().with_context(|| cannot_run(&command))?;
    rustc.stdin.take().context("rustc has no input")?.write_all(b"fn main() {}")?;
    Ok(exit_code(rustc.wait()?))
}
