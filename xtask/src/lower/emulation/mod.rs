//! Compiles a kernel's finished IR for the CPU, so that the simulator can run it without a GPU.
//!
//! The code stays one lane's. Wherever it would use the GPU itself, it asks the simulator, by way of
//! `seam.ll`. A block runs on one host thread, so shared memory becomes that thread's own.

use anyhow::{Context as _, Result, bail};
use omp_device::abi::{EMULATED_SHARED_BYTES, ImageHeader, Request, symbols};

use super::analysis::names;
use super::passes::shared;
use crate::llvm::{Builder, Convention, Linkage, Machine, Module, Opcode, Place, Value, space};

/// Asks for emulations, with the value 1 or a list of programs.
pub const EMULATE_VARIABLE: &str = "CARGO_OMP_EMULATE";

/// What starts the names of the functions in `seam.ll`.
const SEAM: &str = "emulated.";

/// Inserts a call of the seam's function `name` that returns what `like` does, if anything.
fn call(module: &Module, at: Value, name: &str, like: Option<Value>, arguments: &[Value]) -> Value {
    module.call(&Builder::before(at), &format!("{SEAM}{name}"), like.map(Value::ty), arguments)
}

/// Replaces `instruction` by the seam's function `name`.
fn replace(module: &Module, instruction: Value, name: &str, arguments: &[Value]) {
    instruction.replace(call(module, instruction, name, Some(instruction), arguments));
}

/// Makes `access` fail, as on a GPU, if its address is less aligned than it says. Only a claim beyond
/// its own size needs this: the code generator joins neighbouring accesses by such claims.
fn check_alignment(module: &Module, access: Value) {
    let moved = if access.ty().is_void() { access.operand(0) } else { access };
    let (alignment, word) = (u64::from(access.alignment()), module.context().int(64));
    if let Some(address) = access.address().filter(|_| alignment > module.size_of(moved.ty())) {
        let address = Builder::before(access).generic(address);
        call(module, access, "check_alignment", None, &[address, word.constant(alignment - 1)]);
    }
}

/// Adapts `instruction`, which is the kernel's `number`th.
fn adapt(module: &Module, instruction: Value, number: u64) {
    use Opcode::*;
    let word = module.context().int(64);
    match (instruction.opcode(), instruction.callee()) {
        (_, Some(callee)) if callee.is_assembly() => {
            let template = callee.assembly();
            let operation = template.split([' ', ';']).next().unwrap_or_default();
            replace(module, instruction, operation, &instruction.arguments());
        }
        (_, Some(callee)) => match callee.name().strip_prefix("llvm.nvvm.") {
            Some(name @ "activemask") => {
                replace(module, instruction, name, &[word.constant(number)])
            }
            Some(name) => replace(module, instruction, name, &instruction.arguments()),
            None => {}
        },
        // On a GPU, every thread's stack starts at the same local address.
        (Some(LLVMPtrToInt), _) if instruction.operand(0).ty().address_space() == space::LOCAL => {
            replace(module, instruction, "local_address", &[instruction.operand(0)]);
        }
        (Some(LLVMIntToPtr), _) if instruction.ty().address_space() == space::LOCAL => {
            replace(module, instruction, "local_pointer", &[instruction.operand(0)]);
        }
        (Some(LLVMLoad | LLVMStore), _) if instruction.is_plain_access() => {
            check_alignment(module, instruction);
        }
        (Some(LLVMLoad | LLVMAtomicRMW | LLVMAtomicCmpXchg), _)
            if !instruction.users().is_empty() =>
        {
            call(module, instruction, "yield", None, &[]);
        }
        _ => {}
    }
}

/// Gives each host thread its own shared memory. All kernels have the same dynamic part.
fn localise_shared_memory(module: &Module) {
    if let Some(declared) = module.symbol(shared::DYNAMIC) {
        let bytes = module.context().int(8).array(EMULATED_SHARED_BYTES as u64);
        let name = format!("{SEAM}{}", shared::DYNAMIC);
        let defined = module.add_variable(&name, bytes, space::SHARED, Some(bytes.zero()));
        defined.set_linkage(Linkage::LLVMWeakODRLinkage);
        defined.set_alignment(declared.alignment().max(4096));
        declared.replace(defined);
    }
    for variable in module.variables() {
        if variable.ty().address_space() == space::SHARED {
            variable.set_initializer(variable.content_type().zero());
            variable.make_thread_local();
        }
    }
}

/// `seam.ll`, with its blanks filled in for `image`.
fn seam(image: &ImageHeader) -> String {
    let key = bytemuck::bytes_of(&image.key).iter().map(|byte| format!("\\{byte:02x}"));
    let text = include_str!("seam.ll").replace("<key>", &String::from_iter(key));
    let text = text.replace("<variant>", &(image.variant as u32).to_string());
    let text = text.replace("<section>", symbols::EMULATIONS);
    Request::ALL.iter().fold(text, |text, &request| {
        text.replace(&format!("<{request:?}>"), &(request as u32).to_string())
    })
}

/// An object file for the target `triple`, with an `abi::Emulation` of `image`. Its code is the
/// function `entry` of `lowered`.
pub fn compile(
    lowered: &Module,
    image: &ImageHeader,
    entry: &str,
    triple: &str,
) -> Result<Vec<u8>> {
    let (module, machine) = (&lowered.clone(), Machine::for_cpu(triple)?);
    for (number, instruction) in (0..).zip(Vec::from_iter(module.instructions())) {
        adapt(module, instruction, number);
    }
    localise_shared_memory(module);
    let entry = module.function(entry).context("the kernel has lost its entry")?;
    entry.set_name(&format!("{SEAM}entry"));
    entry.set_convention(Convention::LLVMCCallConv);
    entry.remove_attribute(Place::Parameter(0), "byval");

    machine.adopt(module);
    machine.link_text(module, &seam(image))?;
    for function in module.functions().into_iter().filter(|function| !function.is_intrinsic()) {
        if function.is_declaration() && !function.users().is_empty() {
            bail!("seam.ll lacks `{}`", names::path_of(function));
        } else if !function.is_declaration() {
            function.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }
    machine.run(module, "globaldce")?;
    machine.emit_object(module)
}
