//! Replaces the inline assembly whose meaning is known, and marks the rest to be refused.

use super::math;
use crate::llvm::{Builder, Module, Opcode, Predicate, Value};
use crate::lower::analysis::hazard;

/// Whether `template` has no instruction, as where it only hides a value from the optimiser.
fn is_blank(template: &str) -> bool {
    let is_comment = |line: &str| {
        let inside = line.strip_prefix("/*").and_then(|rest| rest.strip_suffix("*/"));
        inside.is_some_and(|text| !text.contains("*/"))
            || line.starts_with("//")
            || line.starts_with("# ")
    };
    template.lines().map(str::trim).all(|line| line.is_empty() || is_comment(line))
}

/// The argument of `call` that is in the register of its only result, if any.
fn tied_argument(call: Value, assembly: Value) -> Option<Value> {
    let constraints = assembly.constraints();
    let mut inputs = constraints.split(',').filter(|it| !it.starts_with(['=', '~']));
    let tied = *call.arguments().get(inputs.position(|it| it == "0")?)?;
    (tied.ty() == call.ty()).then_some(tied)
}

/// What `call` gives, if `template` is one of the SSE instructions with which `constant_time_eq`
/// compares bytes, as `blake3::Hash` does.
fn comparison(call: Value, template: &str) -> Option<Value> {
    use Opcode::{LLVMAnd, LLVMBitCast, LLVMSExt, LLVMZExt};
    let (context, builder, arguments) = (call.context(), Builder::before(call), call.arguments());
    let (register, bytes) = (context.int(64).vector(2), context.int(8).vector(16));
    let in_bytes = |value| builder.cast(LLVMBitCast, value, bytes);
    let gives_register = call.ty() == register;
    arguments.iter().all(|argument| argument.ty() == register).then_some(())?;
    match (template, &arguments[..]) {
        ("pand ${0:x}, ${2:x}" | "vpand ${0:x}, ${1:x}, ${2:x}", &[a, b]) if gives_register => {
            Some(builder.binary(LLVMAnd, a, b))
        }
        ("pcmpeqb ${0:x}, ${2:x}" | "vpcmpeqb ${0:x}, ${1:x}, ${2:x}", &[a, b])
            if gives_register =>
        {
            let equal = builder.compare(Predicate::LLVMIntEQ, in_bytes(a), in_bytes(b));
            Some(builder.cast(LLVMBitCast, builder.cast(LLVMSExt, equal, bytes), register))
        }
        ("pmovmskb ${0:k}, ${1:x}" | "vpmovmskb ${0:k}, ${1:x}", &[a])
            if call.ty() == context.int(32) =>
        {
            let signs = builder.compare(Predicate::LLVMIntSLT, in_bytes(a), bytes.zero());
            Some(builder.cast(
                LLVMZExt,
                builder.cast(LLVMBitCast, signs, context.int(16)),
                call.ty(),
            ))
        }
        _ => None,
    }
}

/// What `call` gives, if its `assembly` is x86's division of two words by one, as in `num-bigint`.
fn wide_division(call: Value, assembly: Value) -> Option<Value> {
    use Opcode::{LLVMOr, LLVMShl, LLVMTrunc, LLVMUDiv, LLVMURem, LLVMZExt};
    let has_operands = assembly.constraints().replace('&', "").starts_with("={dx},={ax},r,0,1");
    (assembly.assembly() == "div ${2:q}" && has_operands).then_some(())?;
    let (builder, word, wide) =
        (Builder::before(call), call.context().int(64), call.context().int(128));
    let arguments = <[Value; 3]>::try_from(call.arguments())
        .ok()
        .filter(|all| all.iter().all(|it| it.ty() == word))?;
    let [divisor, high, low] = arguments.map(|it| builder.cast(LLVMZExt, it, wide));
    let whole = builder.binary(LLVMOr, builder.binary(LLVMShl, high, wide.constant(64)), low);
    let results = [LLVMURem, LLVMUDiv]
        .map(|it| builder.cast(LLVMTrunc, builder.binary(it, whole, divisor), word));
    Some(
        (0..)
            .zip(results)
            .fold(call.ty().undefined(), |all, (at, it)| builder.with_field(all, at, it)),
    )
}

/// Translates `call`, which runs `assembly`.
pub fn translate(module: &Module, call: Value, assembly: Value) {
    let template = assembly.assembly();
    if is_blank(&template) && call.is_call() {
        // `black_box` is such assembly, and so is a barrier for the compiler.
        if call.ty().is_void() {
            return call.erase();
        } else if let Some(argument) = tied_argument(call, assembly) {
            return call.replace(argument);
        }
    }
    if let Some(result) = comparison(call, &template).or_else(|| wide_division(call, assembly)) {
        call.replace(result);
    } else if !math::replace_assembly(module, call, &template) {
        let signature = module.context().void().function(&[]);
        Builder::before(call).call(module.declare(hazard::ASSEMBLY, signature), &[]);
    }
}
