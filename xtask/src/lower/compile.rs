//! Makes the PTX of one kernel's variants.

use super::analysis::kernel::KernelInfo;
use super::analysis::names;
use super::emulation;
use super::link::{gather, panics};
use super::passes::entry::Entry;
use super::passes::ptxas_workarounds;
use super::passes::{Unit, variants};
use super::pipeline::{self, Pass};
use anyhow::{Result, bail};
use omp_device::abi::{ImageHeader, Node, Variant, symbols};

use crate::arch::Arch;
use crate::llvm::{Context, Linkage, Machine, Module, Value};
use crate::section::Image;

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

/// A compiled variant of a kernel.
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

/// Takes `unit` through the `passes` that are left, and writes its PTX.
fn finish(
    mut unit: Unit,
    passes: &[Pass],
    conditions: &[Node],
    options: &Options,
) -> Result<Compiled> {
    let Unit { module, entry, kernel, machine, variant, .. } = unit;
    let name = kernel.entry_name()
        + match variant {
            Variant::Checked => "",
            Variant::Proved => "$proved",
            Variant::Tiled => "$tiled",
        };
    entry.function.set_name(&name);
    let (renaming, passes) = passes.split_last().expect("the last pass is needed");
    passes.iter().try_for_each(|pass| pass.run(&mut unit))?;
    let can_fail = panics::can_fail(module);
    renaming.run(&mut unit)?;
    if let Some(folder) = std::env::var_os(IR_VARIABLE) {
        // The fastest variant comes last, so the file ends up with that.
        let file = std::path::Path::new(&folder).join(kernel.entry_name() + ".ll");
        std::fs::write(file, module.text())?;
    }
    check_complete(module)?;
    let header = ImageHeader {
        team_bytes: unit.team_bytes,
        stack: unit.stack,
        prints: unit.prints.into(),
        can_fail: can_fail.into(),
        traits: unit.traits,
        ..ImageHeader::new(kernel.key, variant, kernel.max_threads())
    };
    let emulate = |triple: &String| emulation::compile(module, &header, &name, triple);
    let emulation = options.emulated_on.as_ref().map(emulate).transpose()?.unwrap_or_default();
    let ptx = ptxas_workarounds::rewrite(&machine.emit(module)?);
    let conditions = bytemuck::cast_slice(conditions).to_vec();
    let copy_plan =
        if variant == Variant::Checked { kernel.copy_plan.to_bytes() } else { Vec::new() };
    let image = Image { header, name, ptx, conditions, copy_plan, cubins: Vec::new() };
    Ok(Compiled { image, emulation })
}

fn compile_in(
    context: Context,
    bitcode: &[u8],
    kernel: &KernelInfo,
    options: &Options,
) -> Result<Vec<Compiled>> {
    let machine = &Machine::new(options.arch)?;
    let (module, roots) = &extract(context, machine, bitcode, kernel)?;
    let entry = Entry::add(module, kernel, roots[0]);
    module.release(&[&kernel.body_name(), symbols::ABORT]);

    let (shared, own) = pipeline::split(&options.passes);
    let mut unit = Unit::new(module, entry, kernel, options.arch, machine);
    shared.iter().try_for_each(|pass| pass.run(&mut unit))?;
    let Some((checked, conditions)) = unit.checked.take() else {
        return Ok(vec![finish(unit, own, &[], options)?]);
    };
    let tiled = variants::has_tiles(&unit).then(|| module.clone());
    let variants = [
        (Variant::Checked, Some(&checked), &conditions[..]),
        (Variant::Proved, Some(module), &[]),
        (Variant::Tiled, tiled.as_ref(), &[]),
    ];
    let compiled = variants.into_iter().filter_map(|(variant, module, conditions)| {
        let (module, function) = (module?, module?.function(&kernel.entry_name())?);
        let unit = Unit { module, entry: Entry { function }, variant, checked: None, ..unit };
        Some(finish(unit, own, conditions, options))
    });
    compiled.collect()
}

/// Compiles `kernel`, whose code is among the program's `bitcode`. The checked variant comes first.
pub fn compile(bitcode: &[u8], kernel: &KernelInfo, options: &Options) -> Result<Vec<Compiled>> {
    Context::scoped(|context| compile_in(context, bitcode, kernel, options))
}
