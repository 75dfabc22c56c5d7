//! NVIDIA's assembler, where a toolkit is installed.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::arch::Arch;
use crate::toolchain::output_of;

/// The assembler's executable.
pub struct Ptxas {
    path: PathBuf,
    /// Its `--help`, which names the architectures that it knows.
    help: String,
}

/// What a kernel needs of the GPU.
#[derive(Debug, PartialEq)]
pub struct Usage {
    registers: u32,
    stack_bytes: u32,
    spilled_bytes: u32,
}

impl Ptxas {
    /// Looks on `PATH`, then in the toolkit's folder.
    pub fn find() -> Option<Self> {
        let toolkits = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(std::env::var_os);
        let mut installed = toolkits.map(|toolkit| Path::new(&toolkit).join("bin/ptxas"));
        let path = which::which("ptxas").ok().or_else(|| installed.find(|path| path.is_file()))?;
        let help = output_of(Command::new(&path).arg("--help")).unwrap_or_default();
        Some(Self { path, help })
    }

    /// Assembles the file `ptx` for `arch`, and gives the cubin and the report.
    pub fn assemble(&self, ptx: &Path, arch: Arch) -> Result<(Vec<u8>, String)> {
        let folder = tempfile::tempdir()?;
        let (mut command, cubin) = (Command::new(&self.path), folder.path().join("kernel.cubin"));
        command.args(["--verbose", "--gpu-name", &arch.to_string()]).arg(ptx);
        command.arg("--output-file").arg(&cubin);
        let output =
            command.output().with_context(|| format!("cannot run {}", self.path.display()))?;
        let report = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "ptxas rejects {}:\n{report}", ptx.display());
        Ok((std::fs::read(cubin)?, report.into()))
    }

    /// What the kernel in the file `ptx` needs.
    pub fn measure(&self, ptx: &Path, arch: Arch) -> Result<Usage> {
        // CUDA 13 has dropped the oldest GPUs, but still reads their PTX for the next one.
        let known = arch.and_later().find(|arch| self.help.contains(&format!("'{arch}'")));
        Ok(Usage::from_report(&self.assemble(ptx, known.unwrap_or(arch))?.1))
    }
}

impl Usage {
    /// The largest figures in `report`, which has some for each function.
    fn from_report(report: &str) -> Self {
        let largest = |unit: &str| {
            let number = |(at, _)| report[..at].rsplit(' ').next()?.parse().ok();
            report.match_indices(unit).filter_map(number).max().unwrap_or(0)
        };
        Self {
            registers: largest(" registers"),
            stack_bytes: largest(" bytes stack frame"),
            spilled_bytes: largest(" bytes spill stores"),
        }
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { registers, stack_bytes, spilled_bytes } = self;
        write!(
            formatter,
            "{registers} registers, {stack_bytes} B of stack, {spilled_bytes} B spilled"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::Usage;

    #[test]
    fn the_largest_frame_counts() {
        let report = "    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n\
                      ptxas info    : Used 24 registers, used 1 barriers\n    \
                      48 bytes stack frame, 16 bytes spill stores, 20 bytes spill loads\n";
        let expected = Usage { registers: 24, stack_bytes: 48, spilled_bytes: 16 };
        assert_eq!(Usage::from_report(report), expected);
    }
}
