//! Points library functions, and operations that NVPTX lacks or gets wrong, at omp-device's table.

use crate::llvm::{Builder, Module, Opcode, Type, Value};
use crate::lower::analysis::names;
use omp_device::abi::symbols::{MATH, X86};

/// Says whether some library defines a symbol.
pub type Exists<'a> = &'a dyn Fn(&str) -> bool;

/// The functions of the `libm` crate that the table has faster versions of, other than `expf`.
const TUNED: [&str; 5] = ["exp", "log", "logf", "erf", "erff"];

/// C functions that are single instructions, which `primitives.ll` wraps.
const NATIVE: [&str; 6] = ["sqrt", "sqrtf", "fma", "fmaf", "ldexp", "ldexpf"];

/// The name of the C function `stem` for the float type `ty`, or for its lanes.
fn table_name(stem: &str, ty: Type) -> Option<String> {
    Some(format!("{MATH}{stem}{}", if ty.scalar().float_bits()? == 32 { "f" } else { "" }))
}

/// Replaces `instruction` by a call of `name`, or by one for each lane of a vector.
fn call_instead(module: &Module, instruction: Value, name: &str, arguments: &[Value]) {
    let (builder, ty) = (Builder::before(instruction), instruction.ty());
    let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty().scalar()).collect();
    let function = module.declare(name, ty.scalar().function(&parameters));
    let with_lane = |result, lane| {
        let part = |&all: &Value| all.ty().lanes().map_or(all, |_| builder.lane(all, lane));
        let arguments: Vec<_> = arguments.iter().map(part).collect();
        builder.with_lane(result, lane, builder.call(function, &arguments))
    };
    instruction.replace(match ty.lanes() {
        Some(lanes) => (0..lanes).fold(ty.undefined(), with_lane),
        None => builder.call(function, arguments),
    });
}

/// The table's function for a cast from `from` to `to`, if one of them has 128 bits.
fn wide_cast(from: Type, to: Type, signed: bool) -> Option<String> {
    let sign = if signed { 'i' } else { 'u' };
    match (from.scalar().int_bits(), to.scalar().int_bits()) {
        (Some(128), _) => table_name(&format!("from_{sign}128"), to),
        (_, Some(128)) => table_name(&format!("to_{sign}128"), from),
        _ => None,
    }
}

/// Replaces `%` on floats, which NVPTX approximates, and casts that it has no instruction for.
pub fn replace_operation(module: &Module, instruction: Value, opcode: Opcode) {
    let cast = |signed| wide_cast(instruction.operand(0).ty(), instruction.ty(), signed);
    let name = match opcode {
        Opcode::LLVMFRem => table_name("fmod", instruction.ty()),
        Opcode::LLVMSIToFP | Opcode::LLVMFPToSI => cast(true),
        Opcode::LLVMUIToFP | Opcode::LLVMFPToUI => cast(false),
        _ => None,
    };
    if let Some(name) = name {
        call_instead(module, instruction, &name, &instruction.operands().collect::<Vec<_>>());
    }
}

fn replace_intrinsic(module: &Module, intrinsic: Value, stem: &str, exists: Exists) {
    let result = intrinsic.content_type().result();
    let name = match stem {
        "fptosi" | "fptoui" => wide_cast(intrinsic.parameters()[0].ty(), result, stem == "fptosi"),
        _ => table_name(stem, result).filter(|name| exists(name)),
    };
    let Some(name) = name else { return };
    for call in intrinsic.calls() {
        let arguments = call.arguments();
        if stem == "pow" && arguments[1].as_float() == Some(2.0) {
            // The host's optimiser does the same.
            call.replace(Builder::before(call).binary(
                Opcode::LLVMFMul,
                arguments[0],
                arguments[0],
            ));
        } else {
            call_instead(module, call, &name, &arguments);
        }
    }
}

/// Replaces the uses of `function`, whose Rust path is `path`, if the table has a counterpart.
pub fn replace_function(module: &Module, function: Value, path: &str, exists: Exists) {
    if let Some(operation) = path.strip_prefix("llvm.x86.") {
        return module.redirect(function, &format!("{X86}{operation}"));
    }
    if let Some(operation) = path.strip_prefix("llvm.") {
        let stem = operation.split('.').next().unwrap_or_default();
        return replace_intrinsic(module, function, stem, exists);
    }
    let name = match path.rsplit_once("::") {
        // The optimiser may have changed the parameters of a private copy.
        Some((parent, name)) if parent.starts_with("libm::math::") && !function.is_local() => {
            let is_known = TUNED.contains(&name) || NATIVE[..4].contains(&name);
            if name == "expf" { Some("close_expf") } else { is_known.then_some(name) }
        }
        None if path == "bcmp" => Some("memcmp"),
        None if function.is_declaration() => {
            Some(path).filter(|name| NATIVE.contains(name) || exists(&format!("{MATH}{name}")))
        }
        _ => None,
    };
    if let Some(name) = name {
        module.redirect(function, &format!("{MATH}{name}"));
    }
}

/// On x86, `libm` chooses its `fma` at run time and keeps the choice in a static, which its other
/// functions read once they are optimised. This makes the choice for it.
pub fn replace_dispatch(module: &Module) {
    let context = module.context();
    for variable in module.variables().into_iter().filter(|variable| variable.is_mutable()) {
        let path = names::path_of(variable);
        let (name, float) = match path.strip_prefix("libm::math::arch::x86::fma::") {
            Some(rest) if rest.starts_with("fma::") => ("fma", context.float(64)),
            Some(rest) if rest.starts_with("fmaf::") => ("fmaf", context.float(32)),
            _ => continue,
        };
        let function = module.declare(&format!("{MATH}{name}"), float.function(&[float; 3]));
        let choice = module.add_variable(name, context.pointer(), 0, Some(function));
        choice.make_immutable();
        choice.set_alignment(8);
        variable.replace_uses(choice);
    }
}

/// Replaces the assembly that `libm` has for roots, `rint` and `fma`. Says whether `call` was such.
pub fn replace_assembly(module: &Module, call: Value, template: &str) -> bool {
    let (stem, operands) = match template.split_whitespace().next() {
        Some("sqrtsd" | "sqrtss" | "fsqrt") => ("sqrt", 1),
        Some("frintn") => ("roundeven", 1),
        Some("fmadd") => ("fma", 3),
        _ => return false,
    };
    let arguments = call.arguments();
    let is_alone = !template.contains(['\n', ';']);
    let fits = arguments.len() == operands && arguments.iter().all(|a| a.ty() == call.ty());
    let is_scalar = call.ty().lanes().is_none();
    let name = match stem {
        "roundeven" => call.ty().float_bits().map(|bits| format!("llvm.{stem}.f{bits}")),
        _ => table_name(stem, call.ty()),
    };
    let name = name.filter(|_| is_alone && fits && is_scalar);
    name.map(|name| call_instead(module, call, &name, &arguments)).is_some()
}
