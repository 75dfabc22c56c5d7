//! Integer operations, in one form whichever way the IR spells them.

use crate::llvm::{Opcode, Value};

/// An operation on integers of one type.
#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    /// An instruction with two operands.
    Binary(Opcode),
    /// An intrinsic, by its name without `llvm.` and the type.
    Intrinsic(&'static str),
}

const INTRINSICS: [&str; 7] = ["umin", "umax", "smin", "smax", "abs", "usub.sat", "uadd.sat"];

/// The name of the intrinsic that `value` calls, without `llvm.`.
pub fn intrinsic_name(value: Value) -> Option<String> {
    Some(value.callee().filter(|it| it.is_intrinsic())?.name().strip_prefix("llvm.")?.into())
}

/// The operation that `call` checks for overflow, and whether it is signed.
pub fn checked(call: Value) -> Option<(Opcode, bool)> {
    let name = intrinsic_name(call)?;
    let (sign, name) = name.split_once(".with.overflow.")?.0.split_at_checked(1)?;
    let opcodes = [("add", Opcode::LLVMAdd), ("sub", Opcode::LLVMSub), ("mul", Opcode::LLVMMul)];
    opcodes.into_iter().find(|(own, _)| *own == name).map(|(_, opcode)| (opcode, sign == "s"))
}

/// The operation that gives the integer `value`, and its operands. That of `abs` stands twice.
pub fn of(value: Value) -> Option<(Operation, [Value; 2])> {
    use Opcode::*;
    value.ty().int_bits().filter(|_| value.is_instruction())?;
    let (operation, holder) = match value.opcode()? {
        LLVMOr if value.is_disjoint() && value.ty().int_bits() != Some(1) => {
            (Operation::Binary(LLVMAdd), value)
        }
        opcode @ (LLVMAdd | LLVMSub | LLVMMul | LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem
        | LLVMShl | LLVMLShr | LLVMAShr | LLVMAnd | LLVMOr | LLVMXor) => {
            (Operation::Binary(opcode), value)
        }
        LLVMExtractValue => {
            let (call, 0) = value.field_of_call()? else { return None };
            (Operation::Binary(checked(call)?.0), call)
        }
        _ => {
            let name = intrinsic_name(value)?;
            let stem = name.rsplit_once('.')?.0;
            (Operation::Intrinsic(INTRINSICS.into_iter().find(|known| *known == stem)?), value)
        }
    };
    let second = usize::from(operation != Operation::Intrinsic("abs"));
    Some((operation, [holder.operand(0), holder.operand(second)]))
}

/// If the truth `value` is a conjunction (`true`) or a disjunction, which of them, and its two parts.
pub fn junction(value: Value) -> Option<(bool, [Value; 2])> {
    let [a, b, c] = [0, 1, 2].map(|index| move || value.operand(index));
    match value.opcode().filter(|_| value.ty().int_bits() == Some(1))? {
        Opcode::LLVMAnd => Some((true, [a(), b()])),
        Opcode::LLVMOr => Some((false, [a(), b()])),
        Opcode::LLVMSelect if c().as_int() == Some(0) => Some((true, [a(), b()])),
        Opcode::LLVMSelect if b().as_int() == Some(1) => Some((false, [a(), c()])),
        _ => None,
    }
}

/// The truth that `value` is the opposite of.
pub fn negated(value: Value) -> Option<Value> {
    let is_not =
        value.opcode() == Some(Opcode::LLVMXor) && value.operand(1).as_signed() == Some(-1);
    is_not.then(|| value.operand(0))
}

/// The truths that `truth` is made of, each with the value that it has whenever that is `value`.
pub fn implied(truth: Value, value: bool) -> Vec<(Value, bool)> {
    match (junction(truth), negated(truth)) {
        (Some((is_conjunction, parts)), _) if is_conjunction == value => {
            parts.into_iter().flat_map(|part| implied(part, value)).collect()
        }
        (_, Some(opposite)) => implied(opposite, !value),
        _ => vec![(truth, value)],
    }
}
