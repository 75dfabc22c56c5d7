//! Finds the formulas from which the standard library builds `asinh`, `acosh` and `atanh` of an `f32`, and
//! calls the table's stand-ins for them. The methods are inlined by now, so they have no names to go by.

use omp_device::abi::symbols::MATH;

use crate::llvm::{Builder, Module, Opcode, Value};

/// Each formula's logarithm, what finds its variable in the argument of that, and its stand-in.
const FORMULAS: [(&str, Finder, &str); 3] = [
    ("log1pf", in_asinh, "asinh_formula"),
    ("logf", in_acosh, "acosh_formula"),
    ("log1pf", in_atanh, "atanh_formula"),
];

type Finder = fn(Value) -> Option<Value>;

fn operands(value: Value, opcode: Opcode) -> Option<[Value; 2]> {
    (value.opcode() == Some(opcode)).then(|| [value.operand(0), value.operand(1)])
}

/// The operands of the sum or product `value`, with one that is `known` first.
fn either_way(value: Value, opcode: Opcode, known: impl Fn(Value) -> bool) -> Option<[Value; 2]> {
    let [a, b] = operands(value, opcode)?;
    [[a, b], [b, a]].into_iter().find(|&[first, _]| known(first))
}

fn is(number: f64) -> impl Fn(Value) -> bool {
    move |value| value.as_float() == Some(number)
}

/// `a`, if `value` is `a + a / (hypot(1, 1 / a) + 1 / a)`, and `a` is the size of a number.
fn in_asinh(value: Value) -> Option<Value> {
    let [size, quotient] =
        either_way(value, Opcode::LLVMFAdd, |it| it.calls_named("llvm.fabs.f32"))?;
    let [above, below] = operands(quotient, Opcode::LLVMFDiv)?;
    let [root, inverse] =
        either_way(below, Opcode::LLVMFAdd, |it| it.calls_named(&format!("{MATH}hypotf")))?;
    let ([one, inverted], sides) = (operands(inverse, Opcode::LLVMFDiv)?, root.arguments());
    (is(1.0)(one) && above == size && inverted == size && sides == [one, inverse]).then_some(size)
}

/// `x`, if `value` is `sqrt(x + addend)`. Only an optimised library adds a negative number.
fn under_root(value: Value, addend: f64) -> Option<Value> {
    let sum = value.calls_named("llvm.sqrt.f32").then(|| value.operand(0))?;
    [(Opcode::LLVMFAdd, addend), (Opcode::LLVMFSub, -addend)].into_iter().find_map(
        |(opcode, number)| operands(sum, opcode).filter(|it| is(number)(it[1])).map(|it| it[0]),
    )
}

/// `x`, if `value` is `x + sqrt(x - 1) * sqrt(x + 1)`.
fn in_acosh(value: Value) -> Option<Value> {
    let [a, b] = operands(value, Opcode::LLVMFAdd)?;
    [[a, b], [b, a]].into_iter().find_map(|[x, product]| {
        let [_, above] =
            either_way(product, Opcode::LLVMFMul, |it| under_root(it, -1.0) == Some(x))?;
        (under_root(above, 1.0) == Some(x)).then_some(x)
    })
}

/// `x`, if `value` is `2 * x / (1 - x)`.
fn in_atanh(value: Value) -> Option<Value> {
    let [above, below] = operands(value, Opcode::LLVMFDiv)?;
    let [_, x] = either_way(above, Opcode::LLVMFMul, is(2.0))?;
    let [one, subtracted] = operands(below, Opcode::LLVMFSub)?;
    (is(1.0)(one) && subtracted == x).then_some(x)
}

/// Replaces each use of a formula, once library functions have their names in the table.
pub fn replace(module: &Module) {
    for (logarithm, find, stand_in) in FORMULAS {
        for call in module.calls_of(&format!("{MATH}{logarithm}")) {
            if let Some(variable) = find(call.operand(0)) {
                let function = module.declare(&format!("{MATH}{stand_in}"), call.called_type());
                call.replace(Builder::before(call).call(function, &[variable]));
            }
        }
    }
}
