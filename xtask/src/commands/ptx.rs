//! `cargo omp ptx`: writes out and lists the kernels of whatever cargo builds.

use std::ffi::OsString;
use std::fs;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};

use anyhow::{Context, Result};
use omp_device::abi::Variant;
use rayon::prelude::*;
use serde::Deserialize;

use super::cargo;
use crate::arch::Arch;
use crate::diagnostic::Diagnostic;
use crate::ptxas::Ptxas;
use crate::section::{self, Image};

/// Cargo's message about a file that it has built.
#[derive(Deserialize)]
struct Artifact {
    target: Target,
    profile: Profile,
    filenames: Vec<PathBuf>,
    executable: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

#[derive(Deserialize)]
struct Profile {
    test: bool,
}

impl Artifact {
    /// The file, if it is one that holds PTX.
    fn program(&self) -> Option<&PathBuf> {
        let is_whole = |file: &&PathBuf| file.extension().is_some_and(|it| it == "so" || it == "a");
        self.executable.as_ref().or_else(|| self.filenames.iter().find(is_whole))
    }

    /// A name that tells it from the package's other targets.
    fn label(&self) -> String {
        let kind = self.target.kind.first().map_or("", String::as_str);
        let harness =
            if self.profile.test && !matches!(kind, "test" | "bench") { "-test" } else { "" };
        format!("{kind}{harness}-{}", self.target.name)
    }
}

/// Makes `folder`, without the PTX of an earlier run.
fn prepare(folder: &Path) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|ending| ending == "ptx") {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

/// Builds with cargo's `arguments`, and writes the PTX under `folder`.
pub fn run(folder: Option<PathBuf>, arguments: Vec<OsString>, arch: Arch) -> Result<ExitCode> {
    let subcommand = ["build", "--message-format=json-render-diagnostics"];
    let (mut build, target) = cargo::command(&subcommand, arguments, arch)?;
    let built = build.stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    if !built.status.success() {
        return Ok(crate::platform::exit_code(built.status));
    }
    let root = folder.or(target.map(|target| target.join("ptx"))).context("name an --out-dir")?;
    let messages = String::from_utf8_lossy(&built.stdout);
    let mut artifacts: Vec<Artifact> = messages.lines().flat_map(serde_json::from_str).collect();
    artifacts.sort_by_key(Artifact::label);

    let ptxas = Ptxas::find();
    let (mut folders, mut outcome) = (Vec::new(), ExitCode::SUCCESS);
    for artifact in &artifacts {
        let Some(program) = artifact.program() else { continue };
        let contents = section::read(&fs::read(program)?)
            .with_context(|| format!("cannot read the PTX in {}", program.display()))?;
        let Some((_, images)) = contents.filter(|(_, images)| !images.is_empty()) else { continue };
        // Two packages of a workspace may have targets of one name.
        let [checked, fast] = [&root, &root.join("fast")].map(|it| it.join(artifact.label()));
        for folder in [&checked, &fast] {
            if !folders.contains(folder) {
                prepare(folder).with_context(|| format!("cannot write to {}", folder.display()))?;
                folders.push(folder.clone());
            }
        }
        writeln!(stdout(), "{}", program.display())?;
        let write_and_measure = |image: &Image| {
            let folder = if image.header.variant == Variant::Checked { &checked } else { &fast };
            let path = folder.join(format!("{}.ptx", image.name.replace('$', "-")));
            fs::write(&path, &image.ptx)
                .with_context(|| format!("cannot write {}", path.display()))?;
            Ok((ptxas.as_ref().map(|ptxas| ptxas.measure(&path, arch)), path))
        };
        let measured: Vec<_> =
            images.par_iter().with_max_len(1).map(write_and_measure).collect::<Result<_>>()?;
        for (image, (usage, path)) in images.iter().zip(measured) {
            let usage = match usage {
                Some(Ok(usage)) => format!("  {usage}"),
                Some(Err(error)) => {
                    Diagnostic::from(error).emit(false);
                    outcome = ExitCode::FAILURE;
                    String::new()
                }
                None => String::new(),
            };
            writeln!(
                stdout(),
                "  {}  {}{usage}\n    {}",
                image.name,
                image.source(),
                path.display()
            )?;
        }
    }
    if folders.is_empty() {
        eprintln!("note: these targets link no kernels; try --examples, --tests or --all-targets");
    } else if ptxas.is_none() {
        eprintln!("note: registers and spills need ptxas, which is not on PATH or under CUDA_HOME");
    }
    Ok(outcome)
}
