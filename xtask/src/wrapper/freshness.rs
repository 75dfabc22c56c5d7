//! Tells cargo what else its artefacts depend on, so that it never reuses a stale one.

use std::fs;
use std::io::Write;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use super::invocation::Invocation;
use crate::arch;
use crate::toolchain::output_of;

/// Adds a line to the compiler's version. Cargo then takes this for another compiler, and does not
/// reuse what a plain build left in the same folder, which has no bitcode and no twins.
pub fn print_version(mut rustc: Command) -> Result<ExitCode> {
    let version = output_of(&mut rustc)?;
    writeln!(std::io::stdout(), "{version}cargo-omp: {}", env!("CARGO_PKG_VERSION"))?;
    Ok(ExitCode::SUCCESS)
}

/// Adds this tool and the architecture to what rustc has listed as a linked crate's inputs.
pub fn add_dependencies(call: &Invocation) -> Result<()> {
    if !call.is_linked() || !call.lists("--emit", "dep-info") {
        return Ok(());
    }
    let path = call.output("", ".d");
    let listed =
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    // Cargo reads only the first rule.
    let (rule, rest) = listed.split_once('\n').unwrap_or((&listed, ""));
    let tool = std::env::current_exe()?.display().to_string().replace(' ', "\\ ");
    let value = std::env::var(arch::VARIABLE).map(|value| format!("={value}")).unwrap_or_default();
    let amended = format!("{rule} {tool}\n{rest}\n# env-dep:{}{value}\n", arch::VARIABLE);
    fs::write(&path, amended).with_context(|| format!("cannot write {}", path.display()))
}
