//! Running cargo with this tool as the compiler's wrapper.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use cargo_config2::Config;
use serde::Deserialize;

use crate::arch::{self, Arch};
use crate::toolchain::output_of;
use crate::{platform, wrapper};

/// Where a workspace is.
#[derive(Deserialize)]
pub struct Workspace {
    /// The folder of its manifest.
    pub workspace_root: PathBuf,
    target_directory: PathBuf,
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    targets: Vec<Named>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

impl Workspace {
    /// The workspace that cargo would use, given its `options`.
    pub fn find(options: &[OsString]) -> Result<Self> {
        let mut metadata = cargo();
        metadata.args(["metadata", "--no-deps", "--format-version=1"]);
        for name in ["--manifest-path", "--config"] {
            let mut options = options.to_vec();
            while let Some(value) = take_option(&mut options, name) {
                metadata.arg(name).arg(value);
            }
        }
        Ok(serde_json::from_str(&output_of(&mut metadata)?)?)
    }
}

/// Removes the first `name value` or `name=value` that is meant for cargo, and returns the value.
fn take_option(arguments: &mut Vec<OsString>, name: &str) -> Option<OsString> {
    let joined = |argument: &OsString| {
        Some(argument.to_str()?.strip_prefix(name)?.strip_prefix('=')?.into())
    };
    let mut options = arguments.iter().take_while(|argument| *argument != "--");
    let at = options.position(|argument| argument == name || joined(argument).is_some())?;
    if let Some(value) = joined(&arguments[at]) {
        arguments.remove(at);
        return Some(value);
    }
    (at + 1 < arguments.len()).then(|| arguments.drain(at..=at + 1).next_back())?
}

/// Under `cargo xtask`, adds to the `arguments` of `run` the package that has their example. Cargo would
/// otherwise build it with all the features that this repository's tests need.
pub fn with_examples_package(mut arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    let option = |name| take_option(&mut arguments.clone(), name);
    let is_xtask =
        std::env::var_os("CARGO_PKG_NAME").is_some_and(|it| it == env!("CARGO_PKG_NAME"));
    let is_open = is_xtask && option("--package").or(option("-p")).is_none();
    if let Some(example) = option("--example").filter(|_| is_open) {
        let has_it = |it: &Package| it.targets.iter().any(|target| *target.name == example);
        let owner = Workspace::find(&arguments)?.packages.into_iter().find(has_it);
        arguments.splice(..0, owner.map(|it| format!("--package={}", it.name).into()));
    }
    Ok(arguments)
}

fn config() -> Result<Config> {
    Config::load().context("cannot read cargo's configuration")
}

/// The architecture that the environment names, or else cargo's configuration, as `init` leaves it.
pub fn configured_arch() -> Result<Arch> {
    let configured = config()?.env.remove(arch::VARIABLE).map(|entry| entry.value);
    Arch::from_variable(std::env::var_os(arch::VARIABLE).or(configured))
}

/// The wrapper that the user has configured, such as sccache, unless it is this tool.
pub fn users_wrapper() -> Result<Option<PathBuf>> {
    let is_foreign = |path: &PathBuf| !path.as_os_str().is_empty() && !path.ends_with("cargo-omp");
    Ok(config()?.build.rustc_wrapper.filter(is_foreign))
}

/// The folder that plain cargo would build in, unless that is a temporary one.
fn plain_target(subcommand: &str, arguments: &mut Vec<OsString>) -> Result<Option<PathBuf>> {
    if let Some(folder) = take_option(arguments, "--target-dir") {
        return Ok(Some(std::path::absolute(Path::new(&folder))?));
    }
    let mut options = arguments.clone();
    if subcommand == "install" {
        let Some(package) = take_option(&mut options, "--path") else {
            return Ok(std::env::var_os("CARGO_TARGET_DIR")
                .map(std::path::absolute)
                .transpose()?);
        };
        options.extend(["--manifest-path".into(), Path::new(&package).join("Cargo.toml").into()]);
    }
    Ok(Some(Workspace::find(&options)?.target_directory))
}

/// The command `cargo subcommand arguments` with the PTX step, and the folder that it builds in.
/// Only `install` may have none.
pub fn command(
    subcommand: &[&str],
    mut arguments: Vec<OsString>,
    arch: Arch,
) -> Result<(Command, Option<PathBuf>)> {
    // In a folder of their own, these builds and plain ones do not replace each other's programs.
    let target = plain_target(subcommand[0], &mut arguments)?.map(|plain| plain.join("omp"));
    let mut command = cargo();
    command.args(subcommand).args(arguments);
    command.envs(target.iter().map(|target| ("CARGO_TARGET_DIR", target)));
    command.env(arch::VARIABLE, arch.to_string()).env(wrapper::ASKED_VARIABLE, "1");
    command.env("RUSTC_WRAPPER", std::env::current_exe()?);
    command.envs(users_wrapper()?.map(|path| (wrapper::INNER_VARIABLE, path)));
    Ok((command, target))
}

/// Becomes that command, so that its output, signals and exit status are the user's.
pub fn hand_over(subcommand: &str, arguments: Vec<OsString>, arch: Arch) -> Result<ExitCode> {
    platform::hand_over(&mut command(&[subcommand], arguments, arch)?.0).context("cannot run cargo")
}
