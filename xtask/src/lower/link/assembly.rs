//! Replaces the inline assembly whose meaning is known, and marks the rest to be refused.

use super::math;
use crate::llvm::{Builder, Module, Value};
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
    if !math::replace_assembly(module, call, &template) {
        let signature = module.context().void().function(&[]);
        Builder::before(call).call(module.declare(hazard::ASSEMBLY, signature), &[]);
    }
}
