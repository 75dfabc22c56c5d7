//! Tells cargo what else its artefacts depend on, so that it never reuses a stale one.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use super::cust;
use super::invocation::Invocation;
use crate::arch;
use crate::lower::{CUBINS_VARIABLE, EMULATE_VARIABLE, SKIP_VARIABLE};
use crate::toolchain::{LLVM_VARIABLE, output_of};

/// Adds a line to the compiler's version. Cargo then takes this for another compiler, and does not
/// reuse what a plain build left in the same folder, which has no bitcode and no twins; nor what a
/// tool with another script for `cust` left.
pub fn print_version(mut rustc: Command) -> Result<ExitCode> {
    let version = output_of(&mut rustc)?;
    let mut script = DefaultHasher::new();
    cust::raw_script().hash(&mut script);
    let (own, script) = (env!("CARGO_PKG_VERSION"), script.finish());
    writeln!(std::io::stdout(), "{version}cargo-omp: {own} {script:016x}")?;
    Ok(ExitCode::SUCCESS)
}

/// Adds this tool and its variables to what rustc has listed as the inputs of a crate with PTX.
pub fn add_dependencies(call: &Invocation) -> Result<()> {
    if !call.is_whole() || !call.lists("--emit", "dep-info") {
        return Ok(());
    }
    let path = call.output("", ".d");
    let listed =
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    // Cargo reads only the first rule.
    let (rule, rest) = listed.split_once('\n').unwrap_or((&listed, ""));
    let tool = std::env::current_exe()?.display().to_string().replace(' ', "\\ ");
    let variables =
        [arch::VARIABLE, LLVM_VARIABLE, SKIP_VARIABLE, EMULATE_VARIABLE, CUBINS_VARIABLE];
    let variables = variables.map(|name| {
        let value = std::env::var(name).map(|value| format!("={value}")).unwrap_or_default();
        format!("# env-dep:{name}{value}\n")
    });
    let amended = format!("{rule} {tool}\n{rest}\n{}", variables.concat());
    fs::write(&path, amended).with_context(|| format!("cannot write {}", path.display()))
}
