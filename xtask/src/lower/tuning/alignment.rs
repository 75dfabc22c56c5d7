//! Tells the code generator which accesses in a tile are aligned for a wider one.
//!
//! An array starts at an aligned address, a tile at an aligned column, and rows are a multiple of a
//! tile's width apart. LLVM could see as much, but looks only six operations deep into an index.

use std::collections::HashMap;

use anyhow::Result;
use omp_device::abi::{Variant, symbols};

use crate::llvm::{Module, Opcode, Value};
use crate::lower::analysis::arithmetic::{self, Operation};
use crate::lower::passes::Unit;

/// The logarithm of the widest access.
const MOST_BITS: u32 = 4;

/// The lowest bits of a number, as far as they are known.
#[derive(Clone, Copy, Default)]
struct LowBits {
    count: u32,
    value: u64,
}

impl LowBits {
    fn new(count: u32, value: u64) -> Self {
        let count = count.min(MOST_BITS);
        Self { count, value: value & ((1 << count) - 1) }
    }

    fn of(constant: u64) -> Self {
        Self::new(MOST_BITS, constant)
    }

    /// How many of them are zero.
    fn zeros(self) -> u32 {
        self.value.trailing_zeros().min(self.count)
    }

    fn plus(self, other: Self) -> Self {
        Self::new(self.count.min(other.count), self.value + other.value)
    }

    fn times(self, other: Self) -> Self {
        let count = (self.count + other.zeros()).min(other.count + self.zeros());
        Self::new(count, self.value * other.value)
    }
}

struct Inference<'a> {
    module: &'a Module,
    known: HashMap<Value, LowBits>,
}

/// The operand of `value`, if that has the same lowest bits.
fn source(value: Value) -> Option<Value> {
    use Opcode::*;
    let is_cast = matches!(value.opcode()?, LLVMZExt | LLVMSExt | LLVMTrunc | LLVMAddrSpaceCast);
    let is_wide = |it: &Value| it.ty().int_bits().is_none_or(|bits| bits >= MOST_BITS);
    is_cast.then(|| value.operand(0)).filter(|it| is_wide(it) && is_wide(&value))
}

impl Inference<'_> {
    /// Notes the lowest `bits` of `value`, and so those of the number that it is a constant away from.
    fn note(&mut self, value: Value, bits: LowBits) {
        self.known.insert(value, bits);
        if let Some((Operation::Binary(Opcode::LLVMAdd), [number, added])) = arithmetic::of(value) {
            added
                .as_int()
                .inspect(|added| self.note(number, bits.plus(LowBits::of(added.wrapping_neg()))));
        } else if let Some(number) = source(value) {
            self.note(number, bits);
        }
    }

    fn of(&mut self, value: Value) -> LowBits {
        if let Some(bits) = value.as_int().map(LowBits::of).or(self.known.get(&value).copied()) {
            return bits;
        }
        let bits = self.infer(value).unwrap_or_default();
        self.known.insert(value, bits);
        bits
    }

    fn infer(&mut self, value: Value) -> Option<LowBits> {
        use Opcode::*;
        if let Some(number) = source(value) {
            return Some(self.of(number));
        } else if let Some((Operation::Binary(opcode), operands)) = arithmetic::of(value) {
            let [a, b] = operands.map(|operand| self.of(operand));
            return Some(match opcode {
                LLVMAdd => a.plus(b),
                LLVMSub => a.plus(b.times(LowBits::of(u64::MAX))),
                LLVMMul => a.times(b),
                LLVMShl => a.times(LowBits::of(1 << operands[1].as_int()?.min(MOST_BITS.into()))),
                LLVMAnd => LowBits::new(a.zeros().max(b.zeros()), 0),
                LLVMOr => LowBits::new(a.count.min(b.count), a.value | b.value),
                _ => return None,
            });
        }
        match (value.opcode()?, value.operands().collect::<Vec<_>>().as_slice()) {
            (LLVMGetElementPtr, &[base, index]) => {
                let size = LowBits::of(self.module.size_of(value.element_type()));
                Some(self.of(base).plus(self.of(index).times(size)))
            }
            (LLVMLoad, _) => {
                Some(LowBits::new(value.metadata("align")?.operand(0).as_int()?.ilog2(), 0))
            }
            _ => None,
        }
    }
}

/// Raises the alignment of each access whose address is known to have more.
pub fn raise(&mut Unit { module, machine, entry, variant, .. }: &mut Unit) -> Result<()> {
    if variant != Variant::Tiled {
        return Ok(());
    }
    // The markers' numbers must be the very ones that the iterations use.
    machine.run_on(entry.function, "early-cse<memssa>")?;
    let mut inference = Inference { module, known: HashMap::new() };
    for marker in module.calls_of(symbols::MULTIPLE_OF) {
        let bits = marker.operand(1).as_int().map_or(0, u64::ilog2);
        inference.note(marker.operand(0), LowBits::new(bits, 0));
    }
    for access in entry.function.instructions().into_iter().filter(|it| it.is_plain_access()) {
        let zeros = access.address().map_or(0, |address| inference.of(address).zeros());
        access.set_alignment(access.alignment().max(1 << zeros));
    }
    Ok(())
}
