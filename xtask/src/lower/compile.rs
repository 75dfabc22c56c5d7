//! Makes one kernel's PTX.

use super::analysis::kernel::KernelInfo;
use super::analysis::names;
use super::emulation;
use super::link::{gather, panics};
use super::passes::Unit;
use super::passes::entry::Entry;
use super::passes::ptxas_workarounds::instructions;
use super::pipeline::Pass;
use anyhow::{Result, bail};
use omp_device::abi::{ImageHeader, symbols};

use crate::arch::Arch;
use crate::llvm::{Context, Linkage, Machine, Module, Value};
use crate::section::{Image, SOURCE_COMMENT};

/// Names a folder for each kernel's optimised IR.
const IR_VARIABLE: &str = "CARGO_OMP_SAVE_IR";

/// How a program's kernels are compiled.
pub struct Options {
    /// What to write PTX for.
    pub arch: Arch,
    /// What to run on each kernel.
    pub passes: Vec<Pass>,
    /// The host's target, if kernels are also to be emulated there.
    pub emulated_on: Option<String>,
}

/// A compiled kernel.
pub struct Compiled {
    /// Its PTX.
    pub image: Image,
    /// The object file that emulates it, or nothing.
    pub emulation: Vec<u8>,
}

/// A module with what `kernel` needs of the program's `bitcode`, and its roots there.
fn extract(
    context: Context,
    machine: &Machine,
    bitcode: &[u8],
    kernel: &KernelInfo,
) -> Result<(Module, Vec<Value>)> {
    let names = gather::roots(kernel);
    let module = gather::select(context, machine, bitcode, &names)?;
    let roots: Vec<_> = names.iter().filter_map(|name| module.function(name)).collect();
    panics::drop_formatters(&module, &roots);
    for symbol in module.symbols().into_iter().filter(|symbol| !symbol.is_declaration()) {
        symbol.set_linkage(Linkage::LLVMInternalLinkage);
    }
    // The optimiser must keep these until the passes that call them have run.
    roots.iter().for_each(|root| root.set_linkage(Linkage::LLVMExternalLinkage));
    machine.run(&module, "globaldce")?;
    Ok((module, roots))
}

/// Stops here, and not when the driver loads the PTX, if something has no definition.
fn check_complete(module: &Module) -> Result<()> {
    for symbol in module.functions() {
        if symbol.is_declaration() && !symbol.is_intrinsic() && !symbol.users().is_empty() {
            bail!("`{}` has no version for the GPU", names::path_of(symbol));
        }
    }
    module.verify()
}

fn compile_in(
    context: Context,
    bitcode: &[u8],
    kernel: &KernelInfo,
    &Options { arch, ref passes, ref emulated_on }: &Options,
) -> Result<Compiled> {
    let machine = &Machine::new(arch)?;
    let (module, roots) = &extract(context, machine, bitcode, kernel)?;
    let prints = module.function(symbols::PRINT).is_some();
    let entry = Entry::add(module, kernel, roots[0]);
    module.release(&[&kernel.body_name(), symbols::ABORT]);

    let mut unit = Unit { module, entry, kernel, arch, machine, team_bytes: 0, frame_bytes: 0 };
    passes.iter().try_for_each(|pass| pass.run(&mut unit))?;
    let name = kernel.entry_name();
    if let Some(folder) = std::env::var_os(IR_VARIABLE) {
        std::fs::write(std::path::Path::new(&folder).join(format!("{name}.ll")), module.text())?;
    }
    check_complete(module)?;
    let emulation = emulated_on.as_ref().map(|triple| emulation::compile(module, kernel, triple));

    let header = ImageHeader {
        key: kernel.key,
        team_bytes: unit.team_bytes,
        frame_bytes: unit.frame_bytes,
        prints: prints.into(),
        max_threads: kernel.max_threads(),
    };
    // PTX is ASCII, even in comments.
    let source = kernel.location.to_string().replace(|c: char| !matches!(c, ' '..='~'), "?");
    let ptx = instructions::avoid(&machine.emit(module)?);
    let image = Image { header, name, ptx: format!("{SOURCE_COMMENT}{source}\n{ptx}") };
    Ok(Compiled { image, emulation: emulation.transpose()?.unwrap_or_default() })
}

/// Compiles `kernel`, whose code is among the program's `bitcode`.
pub fn compile(bitcode: &[u8], kernel: &KernelInfo, options: &Options) -> Result<Compiled> {
    Context::scoped(|context| compile_in(context, bitcode, kernel, options))
}
