//! Runs one pass on a file of IR and prints the result, for the tests of the passes.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use bytemuck::Zeroable;
use omp_device::abi::copy_plan::{CopyPlan, Root};
use omp_device::abi::{SiteFacts, Variant};

use super::analysis::kernel::KernelInfo;
use super::check::dead_branches;
use super::link::{cpu_features, retarget};
use super::passes::Unit;
use super::passes::entry::Entry;
use super::pipeline::Pass;
use crate::arch::Arch;
use crate::diagnostic::Location;
use crate::llvm::{self, Context, Machine};
use crate::toolchain::{Toolchain, output_of};

/// The hidden subcommand that does so.
pub const SUBCOMMAND: &str = "__pass";

/// What to run, and on what.
#[derive(clap::Args)]
pub struct Request {
    /// A pass of the pipeline; or `retarget`, `cpu-features`, `dead-branches` or `entry`
    pass: String,
    /// A module whose kernel is the function `kernel`
    file: PathBuf,
    /// The flags of the kernel's site
    #[arg(default_value_t = 0)]
    flags: u32,
    /// Its constant number of threads
    #[arg(default_value_t = 0)]
    threads: u32,
    /// Whether this process can find LLVM
    #[arg(action = clap::ArgAction::Set, default_value_t = false)]
    has_llvm: bool,
}

fn transformed(request: &Request, arch: Arch) -> Result<String> {
    llvm::load()?;
    let machine = &Machine::new(arch)?;
    let module = &Context::create().parse(&std::fs::read_to_string(&request.file)?)?;
    machine.adopt(module);
    let Request { flags, threads, .. } = *request;
    // That pass has nothing to do in a kernel whose data is plain bytes.
    let root = (request.pass == "reached").then_some(Root::Array { slot: 0, ty: 0 });
    let kernel = &KernelInfo {
        key: Zeroable::zeroed(),
        facts: SiteFacts { flags, threads, size: 64, align: 8, ..Zeroable::zeroed() },
        location: Location { file: request.file.clone(), line: 1, column: 1 },
        copy_plan: CopyPlan { roots: Vec::from_iter(root), ..CopyPlan::default() },
        allocates: false,
        formats: false,
    };
    let function = module.function("kernel").context("the module has no function `kernel`")?;
    match request.pass.as_str() {
        "retarget" => retarget::translate(module, machine, &|name| module.symbol(name).is_some())?,
        "cpu-features" => {
            cpu_features::answer(module);
            cpu_features::drop_stores(module);
        }
        "dead-branches" => dead_branches::remove(module)?,
        "entry" => _ = Entry::add(module, kernel, function),
        name => {
            let mut unit = Unit::new(module, Entry { function }, kernel, arch, machine);
            // No other variant has anything for these passes to do.
            if matches!(name, "alignment" | "equal-indices") {
                unit.variant = Variant::Tiled;
            }
            Pass::named(name)?.run(&mut unit)?;
            if let Some((checked, conditions)) = unit.checked {
                module.verify().and(checked.verify())?;
                let ops = Vec::from_iter(conditions.iter().map(|node| node.op));
                return Ok(format!(
                    "{}; checked\n{}; conditions: {ops:?}\n",
                    module.text(),
                    checked.text()
                ));
            }
        }
    }
    module.verify().map(|()| module.text())
}

/// Prints what `request` asks for.
pub fn print(request: &Request, arch: Arch) -> Result<ExitCode> {
    let text = if request.has_llvm {
        transformed(request, arch)?
    } else {
        let mut again = Toolchain::query("rustc".as_ref(), &[])?.with_llvm(SUBCOMMAND)?;
        let numbers = [request.flags, request.threads].map(|number| number.to_string());
        output_of(again.arg(&request.pass).arg(&request.file).args(numbers).arg("true"))?
    };
    print!("{text}");
    Ok(ExitCode::SUCCESS)
}
