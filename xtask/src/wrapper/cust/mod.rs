//! Replaces the build scripts of `cust` and `cust_raw`, which need a toolkit and link its `libcuda`.
//!
//! The other files in this folder are not part of the tool, but source that it hands to rustc.

use std::io::Write;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result};

use super::invocation::Invocation;
use super::{cannot_run, exit_code};

/// The source of the script for `cust_raw`.
pub fn raw_script() -> String {
    let forwarders = include_str!("forwarders.rs");
    format!("{}\nconst FORWARDERS: &str = {forwarders:?};\n", include_str!("script.rs"))
}

/// What replaces the build script that cargo is compiling, if anything does.
pub fn replacement() -> Option<String> {
    match std::env::var("CARGO_PKG_NAME").ok()?.as_str() {
        "cust" => Some("fn main() {}".into()),
        "cust_raw" => Some(raw_script()),
        _ => None,
    }
}

/// Compiles `source` in place of the build script of `call`.
pub fn compile(mut call: Invocation, source: &str) -> Result<ExitCode> {
    call.arguments.retain(|argument| !argument.name.ends_with("build.rs"));
    let mut command = Command::new(call.rustc());
    command.args(call.words()).arg("-");
    let mut rustc = command.stdin(Stdio::piped()).spawn().with_context(|| cannot_run(&command))?;
    rustc.stdin.take().context("rustc has no input")?.write_all(source.as_bytes())?;
    Ok(exit_code(rustc.wait()?))
}
