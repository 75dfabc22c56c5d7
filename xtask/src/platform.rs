//! Where the tool can offload from, and what differs between the systems that it runs on.
//!
//! It must build and run on every system, since a workspace that `init` has configured calls it
//! for each compilation, wherever that workspace is checked out.

use std::io;
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Result, bail, ensure};
use object::Architecture;

/// The processor of the target `triple`, or of this machine; an error if no PTX can be added there.
pub fn processor(triple: Option<&str>) -> Result<Architecture> {
    use std::env::consts::{ARCH, OS};
    ensure!(OS == "linux", "the PTX step runs only on Linux, not on `{OS}`");
    let own = format!("{ARCH}-{OS}");
    let triple = triple.unwrap_or(&own);
    let is_served = triple.contains("linux") && !triple.ends_with("32");
    match triple.split('-').next() {
        Some("x86_64") if is_served => Ok(Architecture::X86_64),
        Some("aarch64") if is_served => Ok(Architecture::Aarch64),
        _ => bail!("cannot offload from `{triple}`, only from Linux on x86_64 or aarch64"),
    }
}

/// The code with which to pass on a child's `status`.
pub fn exit_code(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ExitCode::from(128 + signal as u8);
    }
    ExitCode::from(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
}

/// Becomes `command`, so that its output, signals and exit status are this process's.
pub fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(command));
    #[cfg(not(unix))]
    command.status().map(exit_code)
}
