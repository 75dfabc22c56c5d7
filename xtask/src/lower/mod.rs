//! From the twins' bitcode to one PTX module for each kernel.
//!
//! [`link`] finds the kernels and links what they reach into one module, which [`check`] examines.
//! Each kernel then goes through the [`pipeline`] on a thread of its own, unless the [`cache`] has it
//! from the last build.
//!
//! Each folder imports only from those before it: [`analysis`], [`describe`], [`link`], [`check`], [`passes`],
//! [`tuning`], [`emulation`].

mod analysis;
mod cache;
mod check;
mod compile;
mod cubins;
mod describe;
mod emulation;
mod link;
mod passes;
mod pipeline;
mod places;
pub mod single_pass;
pub mod trial;
mod tuning;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use bytemuck::bytes_of;
use omp_device::abi::SiteFacts;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::analysis::kernel::KernelInfo;
use self::cache::Cache;
use self::compile::{Compiled, Options};
use self::cubins::Assembler;
pub use self::cubins::CUBINS_VARIABLE;
pub use self::emulation::EMULATE_VARIABLE;
use self::link::gather::{self, Lines};
use self::link::libraries::Libraries;
pub use self::pipeline::SKIP_VARIABLE;
use self::places::Places;
use crate::arch::Arch;
use crate::diagnostic::Diagnostic;
use crate::{archive, llvm, section};

/// The hidden subcommand that runs a [`Job`].
pub const SUBCOMMAND: &str = "__lower";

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
    /// The host's target.
    pub triple: String,
    /// Where the archive of the kernels' emulations goes, if they are wanted.
    pub emulations: Option<PathBuf>,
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

/// The program's kernels, or the reasons why some cannot run on a GPU.
fn lower(job: &Job) -> Result<Result<Vec<Compiled>, Vec<Diagnostic>>> {
    match llvm::load() {
        Ok(warning) => warning.into_iter().for_each(|text| Event::Warned(text).send()),
        Err(error) => {
            Event::Unusable.send();
            return Err(error);
        }
    }
    let options = &Options {
        arch: job.arch,
        passes: pipeline::without(&std::env::var(SKIP_VARIABLE).unwrap_or_default())?,
        emulated_on: job.emulations.is_some().then(|| job.triple.clone()),
    };
    let assembler = Assembler::from_variable(job.arch)?;
    let libraries = Libraries::open(&job.twins, &job.libraries)?;
    let mut program = gather::gather(&libraries, job.arch, Lines::Drop)?;
    if !check::errors(&mut program)?.is_empty() {
        // Source lines slow every step down, and only errors need them.
        return Ok(Err(check::errors(&mut gather::gather(&libraries, job.arch, Lines::Keep)?)?));
    }
    let (bitcode, kernels) = (program.bitcode()?, &program.kernels);
    let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
    let cache = Cache::open(job.output.with_extension("kernels"), job.arch)?;
    let batches =
        kernels.par_chunks(BATCH).map(|batch| compile_batch(&bitcode, batch, options, &cache));
    let batches: Vec<Vec<_>> = threads.install(|| batches.collect::<Result<_>>())?;
    let mut compiled = Vec::from_iter(batches.into_iter().flatten());
    if let Some(assembler) = assembler {
        compiled.par_iter_mut().try_for_each(|it| assembler.add_to(&mut it.image, &cache))?;
    }
    cache.prune()?;
    Ok(Ok(compiled))
}

fn compile_batch(
    bitcode: &[u8],
    kernels: &[KernelInfo],
    options: &Options,
    cache: &Cache,
) -> Result<Vec<Compiled>> {
    let (bitcode, ()) = gather::excerpt(bitcode, kernels, options.arch, |_| ())?;
    let images = kernels.par_iter().map(|kernel| {
        Event::Started(kernel.to_string()).send();
        let images = compile_one(&bitcode, kernel, options, cache);
        Event::Finished(kernel.to_string()).send();
        images.with_context(|| format!("cannot compile {kernel} for the GPU"))
    });
    Ok(images.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn compile_one(
    bitcode: &[u8],
    kernel: &KernelInfo,
    options: &Options,
    cache: &Cache,
) -> Result<Vec<Compiled>> {
    // An emulation is machine code, into which no place can be put afterwards.
    let can_move = options.emulated_on.is_none();
    let take = |module: &_| if can_move { Places::take(module) } else { Places::default() };
    let (own, places) = gather::excerpt(bitcode, std::slice::from_ref(kernel), options.arch, take)?;
    let facts =
        if can_move { SiteFacts { line: 0, column: 0, ..kernel.facts } } else { kernel.facts };
    let compile = || compile::compile(&own, kernel, options);
    let mut variants =
        cache.kernel_or((bytes_of(&facts), &own, kernel.copy_plan.to_bytes()), compile)?;
    let name = variants[0].image.name.clone();
    variants.iter_mut().for_each(|variant| places.restore(&mut variant.image, &name, kernel));
    Ok(variants)
}

/// Runs the job in `file`.
pub fn serve(file: &Path) -> Result<ExitCode> {
    let job: Job = serde_json::from_slice(&fs::read(file)?)?;
    match lower(&job).unwrap_or_else(|error| Err(vec![error.into()])) {
        Ok(kernels) => {
            fs::write(&job.output, section::encode(job.arch, kernels.iter().map(|it| &it.image))?)?;
            if let Some(path) = &job.emulations {
                archive::write(path, kernels.iter().map(|it| ("kernel.o", &it.emulation[..])))?;
            }
            Ok(ExitCode::SUCCESS)
        }
        Err(errors) => {
            errors.into_iter().for_each(|error| Event::Failed(error).send());
            Ok(ExitCode::FAILURE)
        }
    }
}
