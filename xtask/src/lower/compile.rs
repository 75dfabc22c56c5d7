//! The passes that make one kernel's PTX, in their order.

use anyhow::{Result, bail};
use omp_device::abi::{ImageHeader, Site};

use super::entry::Entry;
use super::kernel::Kernel;
use super::{
    arrays, assembler_faults, copies, exits, fast_math, gather, inlining, late_stores, names,
    odd_variables, origin, own_stack, panics, primitives, registers, shared, stack, teams,
    thread_state, wrapped_indices,
};
use crate::arch::Arch;
use crate::llvm::{Context, Linkage, Machine, Module, Value};
use crate::section::{Image, SOURCE_COMMENT};

/// Names a folder for each kernel's optimised IR.
const IR_VARIABLE: &str = "CARGO_OMP_SAVE_IR";

/// Omp-device's function behind `omp::println!`.
const PRINT: &str = "__omp_print";

/// Alignment is known only in the global address space, and the code generator widens accesses by it.
const FINISH: &str =
    "always-inline,globaldce,function(infer-address-spaces,early-cse,infer-alignment)";

/// A module with what `kernel` needs of the program's `bitcode`, and its roots there.
fn extract(
    context: Context,
    machine: &Machine,
    bitcode: &[u8],
    kernel: &Kernel,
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

/// Lets the optimiser remove these functions.
fn release(module: &Module, names: &[&str]) {
    for function in names.iter().filter_map(|name| module.function(name)) {
        function.set_linkage(Linkage::LLVMInternalLinkage);
    }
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

fn compile_in(context: Context, bitcode: &[u8], kernel: &Kernel, arch: Arch) -> Result<Image> {
    let machine = &Machine::new(arch)?;
    let (module, roots) = &extract(context, machine, bitcode, kernel)?;
    let prints = module.function(PRINT).is_some();
    let entry = &Entry::add(module, kernel, roots[0]);
    release(module, &[&kernel.body_name(), panics::ABORT]);

    if kernel.has(Site::FAST_MATH) {
        fast_math::allow(module);
    }
    let team_bytes = shared::allocate(module, kernel)?;
    primitives::fold_constants(module, kernel, arch);
    primitives::describe(module);
    if !kernel.has(Site::TEAMS) {
        thread_state::drop_unread_context(module);
    }
    inlining::plan(module);
    inlining::run(module, machine)?;
    panics::trust_recorder(module);
    if kernel.has(Site::TEAMS) {
        teams::guard(module);
        release(module, &teams::GUARDS);
        inlining::run(module, machine)?;
        thread_state::drop_unread_context(module);
    }
    origin::settle(module, machine)?;
    thread_state::store_context(module, entry, kernel);
    copies::split(module);
    arrays::tag(module, entry);
    machine.run(module, "function(lower-constant-intrinsics),default<O3>")?;
    fast_math::fuse_reciprocal_roots(module);

    let frame_bytes = stack::guard(module, machine, entry)?;
    release(module, &[stack::OVERFLOW]);
    machine.run(module, "always-inline,globaldce")?;
    thread_state::supply_control(module, entry);
    machine.run(module, FINISH)?;
    late_stores::sink(module);
    own_stack::allow_atomics(module, machine)?;
    exits::protect(module);
    wrapped_indices::protect(module);
    odd_variables::wrap(module);
    registers::budget(entry, kernel);
    names::legalise(module);
    let name = kernel.entry_name();
    if let Some(folder) = std::env::var_os(IR_VARIABLE) {
        std::fs::write(std::path::Path::new(&folder).join(format!("{name}.ll")), module.text())?;
    }
    check_complete(module)?;

    // PTX is ASCII, even in comments.
    let source = kernel.location.to_string().replace(|c: char| !matches!(c, ' '..='~'), "?");
    let header = ImageHeader {
        key: kernel.key,
        name_len: 0,
        ptx_len: 0,
        team_bytes,
        frame_bytes,
        prints: prints.into(),
        max_threads: kernel.max_threads(),
    };
    let ptx = assembler_faults::avoid(&machine.emit(module)?);
    Ok(Image { header, name, ptx: format!("{SOURCE_COMMENT}{source}\n{ptx}") })
}

/// Compiles `kernel`, whose code is among the program's `bitcode`.
pub fn compile(bitcode: &[u8], kernel: &Kernel, arch: Arch) -> Result<Image> {
    Context::scoped(|context| compile_in(context, bitcode, kernel, arch))
}
