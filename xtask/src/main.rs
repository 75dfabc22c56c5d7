//! `cargo omp`: cargo, with the step that turns `#[target]` loops into PTX.
//!
//! One executable plays three parts. The user runs its [`commands`], which start cargo. Cargo runs
//! it as the compiler's [`wrapper`]. The wrapper runs it once more to [`lower`] bitcode to PTX.

mod arch;
mod archive;
mod cli;
mod commands;
mod diagnostic;
mod llvm;
mod lower;
mod platform;
mod ptxas;
mod section;
mod toolchain;
mod wrapper;

use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let outcome = if wrapper::is_compiler_call(&arguments) {
        wrapper::run(arguments)
    } else {
        cli::run(arguments)
    };
    outcome.unwrap_or_else(|error| {
        diagnostic::Diagnostic::from(error).emit(false);
        ExitCode::FAILURE
    })
}
