//! Finds the standard library's `f32::asinh`, which it builds from two divisions, `hypot` and `ln_1p`, and
//! calls the table's in its place.
//!
//! `acosh` and `atanh` must stay as they are built. Their formulas lose digits near 1 and -1, and a
//! kernel has to lose the same.

use omp_device::abi::symbols::MATH;

use crate::llvm::{Builder, Module, Opcode, Value};

fn operands(value: Value, opcode: Opcode) -> Option<[Value; 2]> {
    (value.opcode() == Some(opcode)).then(|| [value.operand(0), value.operand(1)])
}

/// The terms of the sum `value`, with one that is `known` first.
fn terms(value: Value, known: impl Fn(Value) -> bool) -> Option<[Value; 2]> {
    let [a, b] = operands(value, Opcode::LLVMFAdd)?;
    [[a, b], [b, a]].into_iter().find(|&[first, _]| known(first))
}

/// `a`, if `value` is `a + a / (hypot(1, 1 / a) + 1 / a)`, and `a` is the size of a number.
fn size_in(value: Value) -> Option<Value> {
    let [size, quotient] = terms(value, |it| it.calls_named("llvm.fabs.f32"))?;
    let [above, below] = operands(quotient, Opcode::LLVMFDiv)?;
    let [root, inverse] = terms(below, |it| it.calls_named(&format!("{MATH}hypotf")))?;
    let ([one, inverted], sides) = (operands(inverse, Opcode::LLVMFDiv)?, root.arguments());
    (one.as_float() == Some(1.0) && above == size && inverted == size && sides == [one, inverse])
        .then_some(size)
}

/// Replaces each use of that formula, once library functions have their names in the table.
pub fn replace(module: &Module) {
    for call in module.calls_of(&format!("{MATH}log1pf")) {
        if let Some(size) = size_in(call.operand(0)) {
            let function = module.declare(&format!("{MATH}std_asinhf"), call.called_type());
            call.replace(Builder::before(call).call(function, &[size]));
        }
    }
}
