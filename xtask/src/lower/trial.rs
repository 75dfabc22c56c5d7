//! The small kernel with which `cargo omp doctor` tries LLVM and the GPU.

use std::ffi::CStr;
use std::process::ExitCode;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::arch::Arch;
use crate::llvm::{self, Context, Machine};

/// The hidden subcommand that prints its PTX.
pub const SUBCOMMAND: &str = "__trial";

/// Its name. Each of its threads stores the square of its number.
pub const ENTRY: &CStr = c"trial";

/// What [`SUBCOMMAND`] prints.
#[derive(Serialize, Deserialize)]
pub struct Trial {
    /// The PTX of [`ENTRY`].
    pub ptx: String,
    /// What a build with this LLVM would warn of.
    pub warning: Option<String>,
}

/// Prints a [`Trial`].
pub fn print(arch: Arch) -> Result<ExitCode> {
    let warning = llvm::load()?;
    let machine = Machine::new(arch)?;
    let module = Context::create().parse(include_str!("trial.ll"))?;
    machine.adopt(&module);
    println!("{}", serde_json::to_string(&Trial { ptx: machine.emit(&module)?, warning })?);
    Ok(ExitCode::SUCCESS)
}
