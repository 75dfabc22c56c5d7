//! Turns a division by a number that is the same in all iterations into a multiplication.
//!
//! A GPU has no instruction that divides integers. The runtime works the divisor out before the launch,
//! and puts its [`Reciprocal`] into the header.

use std::mem::offset_of;

use omp_device::abi::{DIVISORS, Header, Op, ROOT, Reciprocal};

use super::narrowing::Narrowing;
use super::reader::Reader;
use crate::llvm::{Builder, Module, Opcode, Predicate, Type, Value};

/// A division or a remainder to rewrite.
pub struct Division {
    instruction: Value,
    /// Its divisor's place in the header.
    place: usize,
}

fn is_signed(division: Value) -> bool {
    matches!(division.opcode(), Some(Opcode::LLVMSDiv | Opcode::LLVMSRem))
}

/// Finds such divisions among the `live` instructions, and requires their reciprocals.
pub fn require(reader: &mut Reader<'_>, live: &[Value], narrowing: &Narrowing) -> Vec<Division> {
    use Opcode::*;
    let mut divisors = Vec::new();
    let division = |&instruction: &Value| {
        matches!(instruction.opcode()?, LLVMUDiv | LLVMURem | LLVMSDiv | LLVMSRem).then_some(())?;
        let bits = instruction.ty().int_bits().filter(|bits| matches!(bits, 32 | 64))?;
        let node = reader.node(instruction.operand(1));
        (reader.list.is_uniform(node) && reader.list.value(node).is_none()).then_some(())?;
        let bits = if narrowing.computes(instruction) { 32 } else { bits };
        let divisor = (node, bits, is_signed(instruction));
        let place = divisors.iter().position(|known| *known == divisor).unwrap_or(divisors.len());
        if place == divisors.len() && place < DIVISORS {
            divisors.push(divisor);
            reader.list.add(Op::Divisor, bits, ROOT, &[node, place as u32, divisor.2.into()]);
        }
        (place < DIVISORS).then_some(Division { instruction, place })
    };
    live.iter().filter_map(division).collect()
}

impl Division {
    /// Reads the field at `offset` of the reciprocal. Its low bits come first.
    fn field(&self, builder: &Builder, ty: Type, offset: usize) -> Value {
        let (context, kernel) =
            (self.instruction.context(), self.instruction.function().parameters()[0]);
        let offset =
            offset_of!(Header, reciprocals) + self.place * size_of::<Reciprocal>() + offset;
        builder.load(
            ty,
            builder.offset(context.int(8), kernel, context.int(64).constant(offset as u64)),
        )
    }

    /// The quotient of the unsigned `dividend`. If it `has_room`, it is at most half of its type's range.
    fn quotient(&self, builder: &Builder, dividend: Value, has_room: bool) -> Value {
        use Opcode::*;
        let ty = dividend.ty();
        let bits = ty.int_bits().expect("it is an integer");
        let [multiplier, shift] =
            [offset_of!(Reciprocal, multiplier), offset_of!(Reciprocal, shift)]
                .map(|offset| self.field(builder, ty, offset));
        let wide = dividend.context().int(2 * bits);
        let [a, b] = [dividend, multiplier].map(|factor| builder.cast(LLVMZExt, factor, wide));
        let high =
            builder.binary(LLVMLShr, builder.binary(LLVMMul, a, b), wide.constant(bits.into()));
        let high = builder.cast(LLVMTrunc, high, ty);
        if has_room {
            return builder.binary(LLVMLShr, builder.binary(LLVMAdd, high, dividend), shift);
        }
        // The sum may not fit, so one bit of the shift comes first.
        let first =
            builder.cast(LLVMZExt, builder.compare(Predicate::LLVMIntNE, shift, ty.zero()), ty);
        let half = builder.binary(LLVMLShr, builder.binary(LLVMSub, dividend, high), first);
        builder.binary(
            LLVMLShr,
            builder.binary(LLVMAdd, high, half),
            builder.binary(LLVMSub, shift, first),
        )
    }

    /// Rewrites the division, or its twin if `narrowing` has made one.
    pub fn apply(&self, module: &Module, narrowing: &Narrowing) {
        use Opcode::*;
        let is_narrow = narrowing.computes(self.instruction);
        let division = if is_narrow { narrowing.twin(self.instruction) } else { self.instruction };
        let (builder, ty) = (Builder::before(division), division.ty());
        let [dividend, divisor] = [0, 1].map(|index| division.operand(index));
        let quotient = if is_signed(division) {
            let (name, no) = (
                format!("llvm.abs.i{}", ty.int_bits().unwrap_or(0)),
                module.context().int(1).zero(),
            );
            let size =
                builder.call(module.declare(&name, ty.function(&[ty, no.ty()])), &[dividend, no]);
            let size = self.quotient(&builder, size, true);
            let signs = builder.binary(LLVMXor, dividend, divisor);
            let is_negative = builder.compare(Predicate::LLVMIntSLT, signs, ty.zero());
            builder.select(is_negative, builder.binary(LLVMSub, ty.zero(), size), size)
        } else {
            self.quotient(&builder, dividend, is_narrow)
        };
        division.replace(match division.opcode() {
            Some(LLVMUDiv | LLVMSDiv) => quotient,
            _ => builder.binary(LLVMSub, dividend, builder.binary(LLVMMul, quotient, divisor)),
        });
    }
}
