//! The Rust toolchain in use, and its LLVM.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The variable that names a libLLVM to use instead of the toolchain's.
pub const LLVM_VARIABLE: &str = "CARGO_OMP_LLVM";

/// Where one rustc keeps its files.
pub struct Toolchain {
    sysroot: PathBuf,
    /// The target's name, such as `x86_64-unknown-linux-gnu`.
    pub triple: String,
    standard_library: PathBuf,
}

/// Runs `command` to its end, and returns what it printed.
pub fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().with_context(|| format!("cannot run `{program}`"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    let errors = errors.trim().trim_start_matches("error: ");
    ensure!(output.status.success(), "`{program}` failed ({}): {errors}", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The files in `folder`, which need not exist.
fn files_in(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
}

impl Toolchain {
    /// Asks `rustc` about itself. `options` may choose a target and a sysroot.
    pub fn query(rustc: &OsStr, options: &[String]) -> Result<Self> {
        let questions = ["--print=sysroot", "--print=target-libdir"];
        let answers = output_of(Command::new(rustc).args(options).args(questions))?;
        let (sysroot, library) =
            answers.trim_end().split_once('\n').context("rustc named no sysroot")?;
        let standard_library = PathBuf::from(library);
        let triple = standard_library.parent().and_then(Path::file_name).unwrap_or_default();
        let triple = triple.to_string_lossy().into_owned();
        Ok(Self { sysroot: sysroot.into(), triple, standard_library })
    }

    /// The rlibs of the standard library that kernels may draw on. The compiler's built-ins are
    /// left out, since they implement for a CPU what the GPU has its own versions of.
    pub fn standard_libraries(&self) -> Vec<PathBuf> {
        let files = files_in(&self.standard_library);
        let usable =
            files.filter(|(name, _)| name.ends_with(".rlib") && !name.contains("_builtins-"));
        let mut libraries: Vec<_> = usable.map(|(_, path)| path).collect();
        libraries.sort();
        libraries
    }

    /// The library that the system's loader gives rustc. A distribution keeps it outside the
    /// sysroot, and may have others beside it.
    fn linked_llvm(&self) -> Option<PathBuf> {
        let listing = output_of(Command::new("ldd").arg(self.sysroot.join("bin/rustc"))).ok()?;
        let line = listing.lines().find(|line| line.trim_start().starts_with("libLLVM"))?;
        Some(line.split_once(" => ")?.1.rsplit_once(" (")?.0.into())
    }

    /// The library in the sysroot. Beside it lies a linker script of a similar name.
    fn own_llvm(&self) -> Option<PathBuf> {
        let files = files_in(&self.sysroot.join("lib"));
        let candidates = files.filter(|(name, _)| name.starts_with("libLLVM"));
        let size = |path: &PathBuf| path.metadata().map_or(0, |metadata| metadata.len());
        candidates.map(|(_, path)| path).max_by_key(size)
    }

    /// The shared library of LLVM.
    pub fn llvm(&self) -> Result<PathBuf> {
        if let Some(named) = std::env::var_os(LLVM_VARIABLE).filter(|named| !named.is_empty()) {
            let missing = || format!("{LLVM_VARIABLE} names no file: {}", named.display());
            return fs::canonicalize(&named).with_context(missing);
        }
        self.linked_llvm().or_else(|| self.own_llvm()).with_context(|| {
            format!(
                "this Rust toolchain has no libLLVM in {}, and PTX comes from that shared library; \
                 use a toolchain from rustup (`rustup toolchain install stable`)",
                self.sysroot.display()
            )
        })
    }

    /// Runs one of this tool's own subcommands, and tells it which LLVM to load.
    pub fn with_llvm(&self, subcommand: &str) -> Result<Command> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(subcommand).env(LLVM_VARIABLE, self.llvm()?);
        Ok(command)
    }
}
