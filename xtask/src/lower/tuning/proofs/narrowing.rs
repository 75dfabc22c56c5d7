//! Computes indices and serial loops' counters in 32 bits, since a GPU takes two or more instructions
//! for each operation on 64.
//!
//! The runtime proves that each such number fits in an `i32` wherever it is computed. So the narrow
//! operations never overflow, and LLVM may move constants through their extensions as it does for C.

use std::collections::{HashMap, HashSet};

use omp_device::abi::Op;

use super::list::Size;
use super::reader::Reader;
use crate::llvm::{Builder, Module, Opcode, Value};
use crate::lower::analysis::arithmetic::{self, Operation};

/// The numbers to narrow, and their narrow twins once those exist.
#[derive(Default)]
pub struct Narrowing {
    /// Each after those that it is computed from, other than in a `phi`.
    numbers: Vec<Value>,
    /// Those whose operation is done in 32 bits. The others are cut from their wide results.
    computed: HashSet<Value>,
    /// The comparisons and the conversions to floats that can read narrow numbers.
    readers: Vec<Value>,
    twins: HashMap<Value, Value>,
}

/// Whether an operation means the same in 32 bits only if its operands are not negative.
fn is_unsigned(value: Value) -> bool {
    use Opcode::*;
    value.opcode() == Some(LLVMUIToFP)
        || matches!(
            arithmetic::of(value),
            Some((
                Operation::Binary(LLVMUDiv | LLVMURem | LLVMLShr)
                    | Operation::Intrinsic("usub.sat"),
                _
            ))
        )
}

/// The numbers that `value` is computed from or reads, if it could be in 32 bits.
fn inputs(value: Value) -> Option<Vec<Value>> {
    use Opcode::*;
    match (arithmetic::of(value), value.opcode()?) {
        (Some((Operation::Binary(LLVMShl | LLVMLShr | LLVMAShr), [number, by])), _) => {
            by.as_int().filter(|&by| by < 31).map(|_| vec![number, by])
        }
        (Some((Operation::Intrinsic("uadd.sat"), _)), _) => None,
        (Some((_, operands)), _) => Some(operands.into()),
        (_, LLVMPHI | LLVMICmp | LLVMUIToFP | LLVMSIToFP) => Some(value.operands().collect()),
        (_, LLVMSelect) => Some(value.operands().skip(1).collect()),
        _ => None,
    }
}

/// Whether `value` may be much smaller than its inputs, so that its being an index says little of them.
fn shrinks(value: Value) -> bool {
    use Opcode::*;
    let Some((Operation::Binary(opcode), _)) = arithmetic::of(value) else { return false };
    matches!(opcode, LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem | LLVMLShr | LLVMAShr | LLVMAnd)
}

impl Narrowing {
    /// Chooses among the `live` instructions, and requires the chosen to fit.
    pub fn require(reader: &mut Reader<'_>, live: &[Value]) -> Self {
        let is_at_most = |reader: &mut Reader<'_>, size, value: Value| {
            let node = (value.ty().int_bits() == Some(64)).then(|| reader.node(value));
            node.is_some_and(|node| reader.list.size(node) <= size) && !value.is_expression()
        };
        let addresses = live.iter().filter(|it| it.opcode() == Some(Opcode::LLVMGetElementPtr));
        let mut pending = Vec::from_iter(addresses.flat_map(|address| address.operands().skip(1)));
        let heads = live.iter().filter(|it| it.opcode() == Some(Opcode::LLVMPHI));
        pending.extend(heads.filter(|phi| !reader.flow.latches(phi.block()).is_empty()));
        let (mut chosen, mut plan, mut readers) = (HashSet::new(), Self::default(), HashSet::new());
        loop {
            while let Some(value) = pending.pop() {
                if value.is_instruction()
                    && is_at_most(reader, Size::Product, value)
                    && chosen.insert(value)
                {
                    let size = if shrinks(value) { Size::Sum } else { Size::Product };
                    let inputs = inputs(value)
                        .filter(|all| all.iter().all(|&it| is_at_most(reader, size, it)));
                    plan.computed.extend(inputs.is_some().then_some(value));
                    pending.extend(inputs.into_iter().flatten());
                }
            }
            // What is compared with an index is probably as small, and so is a counter that becomes a float.
            for &user in live.iter().filter(|it| it.ty().int_bits() != Some(64)) {
                let is_cast =
                    matches!(user.opcode(), Some(Opcode::LLVMUIToFP | Opcode::LLVMSIToFP));
                let size = if is_cast { Size::Sum } else { Size::Product };
                if (is_cast || user.opcode() == Some(Opcode::LLVMICmp))
                    && user.operands().any(|it| chosen.contains(&it))
                    && user.operands().all(|it| is_at_most(reader, size, it))
                    && readers.insert(user)
                {
                    pending.extend(user.operands());
                }
            }
            if pending.is_empty() {
                break;
            }
        }
        plan.numbers.extend(live.iter().filter(|it| chosen.contains(it)));
        plan.readers.extend(live.iter().filter(|it| readers.contains(it)));
        let mut require = |value: Value, at: Value, is_unsigned: bool| {
            let (node, context) = (reader.node(value), reader.context(at.block()));
            reader.list.add(Op::Fits, 0, context, &[node, is_unsigned.into()]);
        };
        plan.numbers.iter().for_each(|&number| require(number, number, false));
        let users =
            plan.numbers.iter().filter(|it| plan.computed.contains(it)).chain(&plan.readers);
        for &user in users.filter(|&&user| is_unsigned(user)) {
            inputs(user).into_iter().flatten().for_each(|input| require(input, user, true));
        }
        plan
    }

    /// Whether the operation of `value` will be done in 32 bits.
    pub fn computes(&self, value: Value) -> bool {
        self.computed.contains(&value)
    }

    /// Whether that holds for the counter of some loop.
    pub fn has_counters(&self) -> bool {
        self.computed.iter().any(|value| value.opcode() == Some(Opcode::LLVMPHI))
    }

    /// The narrow form of `value`, which is a constant or has been narrowed.
    pub fn twin(&self, value: Value) -> Value {
        let constant =
            value.as_int().map(|number| value.context().int(32).constant(number as u32 as u64));
        constant.unwrap_or_else(|| self.twins[&value])
    }

    fn compute(&self, module: &Module, value: Value) -> Value {
        use Opcode::*;
        let (builder, word) = (Builder::before(value), module.context().int(32));
        let Some((operation, operands)) = arithmetic::of(value) else {
            return match value.opcode() {
                Some(LLVMPHI) => builder.phi(word),
                _ => builder.select(
                    value.operand(0),
                    self.twin(value.operand(1)),
                    self.twin(value.operand(2)),
                ),
            };
        };
        let [a, b] = operands.map(|operand| self.twin(operand));
        match operation {
            Operation::Binary(opcode) => {
                let result = builder.binary(opcode, a, b);
                if matches!(opcode, LLVMAdd | LLVMSub | LLVMMul | LLVMShl) {
                    result.forbid_signed_wrap();
                }
                result
            }
            Operation::Intrinsic(name) => {
                let (name, a, b) = match name {
                    "abs" => (name, a, module.context().int(1).zero()),
                    // Neither is negative, and this form is one instruction.
                    "usub.sat" => ("smax", builder.binary(LLVMSub, a, b), word.zero()),
                    _ => (name, a, b),
                };
                let function =
                    module.declare(&format!("llvm.{name}.i32"), word.function(&[word, b.ty()]));
                builder.call(function, &[a, b])
            }
        }
    }

    /// Makes the twins, and has all else use them. The wide operations are left for the optimiser.
    pub fn apply(&mut self, module: &Module) {
        let word = module.context().int(32);
        for value in self.numbers.clone() {
            let twin = match self.computes(value) {
                true => self.compute(module, value),
                false => Builder::after(value).cast(Opcode::LLVMTrunc, value, word),
            };
            self.twins.insert(value, twin);
        }
        let computed = Vec::from_iter(self.numbers.iter().copied().filter(|&it| self.computes(it)));
        for &phi in computed.iter().filter(|it| it.opcode() == Some(Opcode::LLVMPHI)) {
            for (value, block) in phi.incoming() {
                self.twin(phi).add_incoming(self.twin(value), block);
            }
        }
        for &user in &self.readers {
            let (builder, first) = (Builder::before(user), self.twin(user.operand(0)));
            user.replace_uses(match user.opcode() {
                Some(Opcode::LLVMICmp) => {
                    builder.compare(user.predicate(), first, self.twin(user.operand(1)))
                }
                _ => builder.cast(Opcode::LLVMSIToFP, first, user.ty()),
            });
        }
        for value in computed {
            value.replace_uses(Builder::after(value).cast(
                Opcode::LLVMSExt,
                self.twin(value),
                value.ty(),
            ));
        }
    }
}
