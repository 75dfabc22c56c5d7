//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};

use crate::arch::Arch;
use crate::commands::{cargo, doctor, init, ptx};
use crate::lower;

/// Cargo, with the step that compiles `#[target]` loops for NVIDIA GPUs.
#[derive(Parser)]
#[command(name = "cargo-omp", bin_name = "cargo omp", version)]
struct Cli {
    /// The oldest GPU to run on; newer ones run its code too [default: sm_70, or $CARGO_OMP_ARCH]
    #[arg(long, global = true, value_name = "sm_NN")]
    arch: Option<Arch>,
    #[command(subcommand)]
    command: Action,
}

#[derive(Args)]
struct ForCargo {
    /// Passed on to cargo
    #[arg(value_name = "CARGO OPTIONS")]
    arguments: Vec<OsString>,
}

#[derive(Subcommand)]
enum Action {
    /// `cargo build`, with PTX in every executable
    Build(ForCargo),
    /// `cargo run`, with PTX in the executable
    Run(ForCargo),
    /// `cargo test`, with PTX in the tests
    Test(ForCargo),
    /// `cargo bench`, with PTX in the benchmarks
    Bench(ForCargo),
    /// `cargo nextest`, with PTX in the tests
    Nextest(ForCargo),
    /// `cargo install`, with PTX in the executables
    Install(ForCargo),
    /// `cargo check`, with the CUDA back end included
    Check(ForCargo),
    /// `cargo clippy`, with the CUDA back end included
    Clippy(ForCargo),
    /// Build, write each kernel's PTX to a file, and list the kernels
    ///
    /// Where ptxas is found (on PATH, or under CUDA_HOME), each file is assembled, and the list
    /// shows its registers, stack and spills.
    Ptx {
        /// Where to write the files [default: target/omp/ptx]
        #[arg(long, value_name = "FOLDER")]
        out_dir: Option<PathBuf>,
        #[command(flatten)]
        cargo: ForCargo,
    },
    /// Edit .cargo/config.toml, so that plain cargo commands offload
    Init,
    /// Check the toolchain, the driver and the GPUs, and run a trial kernel
    Doctor,
    #[command(name = lower::SUBCOMMAND, hide = true)]
    Lower {
        #[arg(last = true)]
        job: PathBuf,
    },
    #[command(name = lower::trial::SUBCOMMAND, hide = true)]
    Trial,
    #[command(name = lower::single_pass::SUBCOMMAND, hide = true)]
    Pass(lower::single_pass::Request),
}

/// Moves this tool's options to the front, and cargo's behind a `--`. Users mix the two freely,
/// and a `--` of their own must reach cargo.
fn separate(arguments: Vec<OsString>) -> Vec<OsString> {
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    let (mut rest, mut subcommand) = (arguments.into_iter(), None);
    while let Some(argument) = rest.next() {
        let text = argument.to_string_lossy().into_owned();
        let option = text.split('=').next().unwrap_or_default();
        if option == "--arch" || option == "--out-dir" && subcommand.as_deref() == Some("ptx") {
            ours.push(argument);
            ours.extend((option == text).then(|| rest.next()).flatten());
        } else if subcommand.is_none() || text == "--help" || text == "-h" {
            ours.push(argument);
            subcommand = subcommand.or((!text.starts_with('-')).then_some(text));
        } else {
            theirs.push(argument);
            if text == "--" {
                theirs.extend(rest.by_ref());
            }
        }
    }
    if !theirs.is_empty() {
        ours.push("--".into());
    }
    [ours, theirs].concat()
}

/// Does what the user's `arguments` ask.
pub fn run(mut arguments: Vec<OsString>) -> Result<ExitCode> {
    // Cargo repeats the name of the subcommand.
    if arguments.first().is_some_and(|first| first == "omp") {
        arguments.remove(0);
    }
    let cli = Cli::parse_from(std::iter::once("cargo-omp".into()).chain(separate(arguments)));
    let arch = || cli.arch.map_or_else(cargo::configured_arch, Ok);
    let forward = |name, ForCargo { arguments }| cargo::hand_over(name, arguments, arch()?);
    match cli.command {
        Action::Build(rest) => forward("build", rest),
        Action::Run(ForCargo { arguments }) => {
            forward("run", ForCargo { arguments: cargo::with_examples_package(arguments)? })
        }
        Action::Test(rest) => forward("test", rest),
        Action::Bench(rest) => forward("bench", rest),
        Action::Nextest(rest) => forward("nextest", rest),
        Action::Install(rest) => forward("install", rest),
        Action::Check(rest) => forward("check", rest),
        Action::Clippy(rest) => forward("clippy", rest),
        Action::Ptx { out_dir, cargo } => ptx::run(out_dir, cargo.arguments, arch()?),
        Action::Init => init::run(cli.arch),
        Action::Doctor => Ok(doctor::run(arch()?)),
        Action::Lower { job } => lower::serve(&job),
        Action::Pass(request) => lower::single_pass::print(&request, arch()?),
        Action::Trial => lower::trial::print(arch()?),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn options_after_the_users_dashes_belong_to_the_program() {
        let words = |line: &str| line.split(' ').map(Into::into).collect::<Vec<_>>();
        assert_eq!(
            super::separate(words("run --release --arch sm_90 -- --arch x --help")),
            words("run --arch sm_90 -- --release -- --arch x --help"),
        );
    }
}
