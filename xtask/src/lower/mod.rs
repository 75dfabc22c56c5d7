//! From the twins' bitcode to one PTX module for each kernel.
//!
//! [`gather`] finds the kernels and links what they reach into one module, which [`refusal`]
//! checks. Each kernel then goes through the passes that [`compile`] lists, on a thread of its own,
//! unless the [`cache`] has it from the last build.

mod arrays;
mod assembler_faults;
mod atomics;
mod cache;
mod compile;
mod copies;
mod dead_branches;
mod entry;
mod exits;
mod fast_math;
mod gather;
mod graph;
mod inlining;
mod kernel;
mod late_stores;
mod libraries;
mod math;
mod names;
mod odd_variables;
mod origin;
mod own_stack;
mod panics;
mod pointers;
mod primitives;
mod profiling;
mod refusal;
mod registers;
mod retarget;
mod shared;
mod stack;
mod teams;
mod thread_state;
mod wrapped_indices;

use std::ffi::CStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::cache::Cache;
use self::gather::{Lines, Program};
use self::kernel::Kernel;
use self::libraries::Libraries;
use crate::arch::Arch;
use crate::diagnostic::Diagnostic;
use crate::llvm::{self, Context, Machine};
use crate::section::{self, Image};

/// The hidden subcommand that runs a [`Job`].
pub const SUBCOMMAND: &str = "__lower";

/// The hidden subcommand that prints the PTX of a trial kernel.
pub const TRIAL_SUBCOMMAND: &str = "__trial";

/// That kernel, in which each thread stores the square of its number.
pub const TRIAL_ENTRY: &CStr = c"trial";

/// How many kernels share one excerpt of the program. If each read the symbols of all others, the
/// time would grow with the square of their number.
const BATCH: usize = 16;

/// LLVM recurses deeply on long expressions.
const STACK_BYTES: usize = 64 << 20;

/// The inputs and the output for one program.
#[derive(Serialize, Deserialize)]
pub struct Job {
    /// What to write PTX for.
    pub arch: Arch,
    /// The twins: the program's own, then its libraries'.
    pub twins: Vec<PathBuf>,
    /// The other rlibs that it links.
    pub libraries: Vec<PathBuf>,
    /// Where the contents of the section go.
    pub output: PathBuf,
}

/// A line of JSON that tells the wrapper how a job is going, in case LLVM ends the process.
#[derive(Serialize, Deserialize)]
pub enum Event {
    /// Work on this kernel has begun.
    Started(String),
    /// It has ended.
    Finished(String),
    /// The user should know this, and the build goes on.
    Warned(String),
    /// The failure that follows is the toolchain's, not the program's.
    Unusable,
    /// The build must stop.
    Failed(Diagnostic),
}

impl Event {
    fn send(&self) {
        println!("{}", serde_json::to_string(self).expect("paths came from UTF-8"));
    }
}

/// The errors in `program`. Few programs need their dead branches removed to have none.
fn refusals(program: &Program) -> Result<Vec<Diagnostic>> {
    if refusal::check(program).is_empty() {
        return Ok(Vec::new());
    }
    dead_branches::remove(program)?;
    Ok(refusal::check(program))
}

/// The program's kernels, or the reasons why some cannot run on a GPU.
fn lower(job: &Job) -> Result<Result<Vec<Image>, Vec<Diagnostic>>> {
    match llvm::load() {
        Ok(warning) => warning.into_iter().for_each(|text| Event::Warned(text).send()),
        Err(error) => {
            Event::Unusable.send();
            return Err(error);
        }
    }
    let libraries = Libraries::open(job)?;
    let program = gather::gather(&libraries, job.arch, Lines::Drop)?;
    if !refusals(&program)?.is_empty() {
        // Source lines slow every step down, and only errors need them.
        return Ok(Err(refusals(&gather::gather(&libraries, job.arch, Lines::Keep)?)?));
    }
    let (bitcode, kernels) = (program.bitcode()?, &program.kernels);
    let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
    let cache = Cache::open(job.output.with_extension("kernels"), job.arch)?;
    let batches =
        kernels.par_chunks(BATCH).map(|batch| compile_batch(&bitcode, batch, job.arch, &cache));
    let batches: Vec<_> = threads.install(|| batches.collect::<Result<_>>())?;
    cache.prune()?;
    Ok(Ok(batches.into_iter().flatten().collect()))
}

fn compile_batch(
    bitcode: &[u8],
    kernels: &[Kernel],
    arch: Arch,
    cache: &Cache,
) -> Result<Vec<Image>> {
    let bitcode = gather::excerpt(bitcode, kernels, arch)?;
    let images = kernels.par_iter().map(|kernel| {
        Event::Started(kernel.to_string()).send();
        let own = gather::excerpt(&bitcode, std::slice::from_ref(kernel), arch)?;
        let image = cache.get_or(kernel, &own, || compile::compile(&own, kernel, arch));
        Event::Finished(kernel.to_string()).send();
        image.with_context(|| format!("cannot compile {kernel} for the GPU"))
    });
    images.collect()
}

/// Runs the job in `file`.
pub fn serve(file: &Path) -> Result<ExitCode> {
    let job: Job = serde_json::from_slice(&fs::read(file)?)?;
    match lower(&job).unwrap_or_else(|error| Err(vec![error.into()])) {
        Ok(images) => {
            fs::write(&job.output, section::encode(job.arch, &images))?;
            Ok(ExitCode::SUCCESS)
        }
        Err(errors) => {
            errors.into_iter().for_each(|error| Event::Failed(error).send());
            Ok(ExitCode::FAILURE)
        }
    }
}

/// What [`TRIAL_SUBCOMMAND`] prints.
#[derive(Serialize, Deserialize)]
pub struct Trial {
    /// The PTX of [`TRIAL_ENTRY`].
    pub ptx: String,
    /// What a build with this LLVM would warn of.
    pub warning: Option<String>,
}

/// Prints a [`Trial`].
pub fn print_trial(arch: Arch) -> Result<ExitCode> {
    let warning = llvm::load()?;
    let machine = Machine::new(arch)?;
    let module = Context::create().parse(include_str!("ir/trial.ll"))?;
    machine.adopt(&module);
    println!("{}", serde_json::to_string(&Trial { ptx: machine.emit(&module)?, warning })?);
    Ok(ExitCode::SUCCESS)
}
