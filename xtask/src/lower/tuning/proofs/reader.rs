//! Describes an iteration's instructions as nodes, on demand.

use std::collections::HashMap;

use omp_device::abi::{NodeId, Op, ROOT, symbols};

use super::list::{List, Size};
use crate::llvm::{Block, Module, Opcode, Predicate, Value, space};
use crate::lower::analysis::arithmetic::{self, Operation};
use crate::lower::analysis::constants;
use crate::lower::analysis::control_flow::Flow;
use crate::lower::analysis::kernel::{KernelInfo, WARP};
use crate::lower::analysis::origin;
use crate::lower::describe::changes;

/// The largest constant table whose entries are searched for their range.
const TABLE_BYTES: u64 = 4096;

/// The function that runs an iteration, and the nodes for its values so far.
pub struct Reader<'a> {
    /// The function's module.
    pub module: &'a Module,
    /// Its blocks.
    pub flow: &'a Flow,
    /// The nodes.
    pub list: List,
    /// The kernel's value, and the byte from which it is fixed when the proof is made.
    kernel: (Value, u64),
    info: &'a KernelInfo,
    /// `None` while a value's node is being made.
    values: HashMap<Value, Option<NodeId>>,
    contexts: HashMap<Block, NodeId>,
    /// For each loop, its rounds and the counter that they are known from, if they are.
    pub loops: HashMap<Block, Option<(NodeId, Option<Value>)>>,
}

/// The width of a number that nodes can describe. An address counts as one.
pub fn bits_of(value: Value) -> Option<u32> {
    let ty = value.ty();
    let is_address = ty.is_pointer() && ty.address_space() == space::GENERIC;
    ty.int_bits().filter(|bits| (2..=64).contains(bits)).or(is_address.then_some(64))
}

impl<'a> Reader<'a> {
    /// A reader that has read nothing.
    pub fn new(
        module: &'a Module,
        flow: &'a Flow,
        kernel: (Value, u64),
        info: &'a KernelInfo,
    ) -> Self {
        let (values, contexts, loops) = Default::default();
        Self { module, flow, list: List::new(), kernel, info, values, contexts, loops }
    }

    /// What the branches on every way to `block` say.
    pub fn context(&mut self, block: Block) -> NodeId {
        if let Some(&context) = self.contexts.get(&block) {
            return context;
        }
        let context = match self.flow.dominator(block) {
            Some(before) if self.flow.before(block) == [before] => self.edge(before, block),
            Some(earlier) => self.context(earlier),
            None => ROOT,
        };
        self.contexts.insert(block, context);
        context
    }

    /// The context of the jump between two blocks. To pass a check adds nothing: that is proved without
    /// it, or is about data.
    fn edge(&mut self, from: Block, to: Block) -> NodeId {
        let context = self.context(from);
        let passes =
            |then| self.flow.check(from).is_some_and(|it| (it.passing == 1) == (to == then));
        let Some((condition, [then, _])) = from.fork().filter(|&(_, [then, _])| !passes(then))
        else {
            return context;
        };
        let truth = self.node(condition);
        self.list.given(context, truth, to == then)
    }

    /// The node for a number or a truth.
    pub fn node(&mut self, value: Value) -> NodeId {
        let bits = bits_of(value).unwrap_or(0);
        match self.values.get(&value) {
            Some(&Some(node)) => return node,
            // It depends on itself, in a loop that has several entries.
            Some(None) => return self.list.unknown(bits, Size::Unbounded),
            None => self.values.insert(value, None),
        };
        let node = match value.ty().int_bits() {
            Some(1) => self.truth(value),
            _ if bits > 0 => self.number(value, bits),
            _ => None,
        };
        // Nothing is known of an address, but the distances from it are.
        let size = if value.ty().is_pointer() { Size::Large } else { Size::Unbounded };
        let node = node.unwrap_or_else(|| self.list.unknown(bits, size));
        self.values.insert(value, Some(node));
        node
    }

    /// The context for an operation on `inputs` at `at`. None is needed if they are uniform.
    fn context_for(&mut self, at: Value, inputs: &[NodeId]) -> NodeId {
        let are_uniform = inputs.iter().all(|&input| self.list.is_uniform(input));
        if are_uniform { ROOT } else { self.context(at.block()) }
    }

    fn binary(&mut self, at: Value, op: Op, [a, b]: [NodeId; 2], is_signed: bool) -> NodeId {
        let is_linear = matches!(op, Op::Add | Op::Sub);
        let context = if is_linear { ROOT } else { self.context_for(at, &[a, b]) };
        self.list.add(op, self.list.get(a).bits, context, &[a, b, is_signed.into()])
    }

    fn choice(&mut self, at: Value, condition: Value, [a, b]: [NodeId; 2]) -> NodeId {
        let truth = self.node(condition);
        let context = self.context_for(at, &[truth, a, b]);
        let [if_a, if_b] = [true, false].map(|value| self.list.given(context, truth, value));
        self.list.add(Op::Either, self.list.get(a).bits, context, &[a, if_a, b, if_b])
    }

    /// Any number from `least` to `most`.
    fn between(&mut self, bits: u32, least: i64, most: i64) -> Option<NodeId> {
        let ends = [least, most.checked_add(1)?].map(|end| self.list.constant(64, end));
        Some(self.list.add(Op::Within, bits, ROOT, &ends))
    }

    fn number(&mut self, value: Value, bits: u32) -> Option<NodeId> {
        use Opcode::*;
        if let Some(constant) = value.as_signed() {
            return Some(self.list.constant(bits, constant));
        } else if let Some((operation, operands)) = arithmetic::of(value) {
            let operands = operands.map(|operand| self.node(operand));
            return self.operation(value, operation, operands);
        }
        let opcode = value.opcode().filter(|_| value.is_instruction())?;
        let first = value.operands().next();
        match opcode {
            LLVMZExt | LLVMSExt if first?.ty().int_bits() == Some(1) => {
                let set = if opcode == LLVMZExt { 1 } else { -1 };
                let sides = [set, 0].map(|side| self.list.constant(bits, side));
                Some(self.choice(value, first?, sides))
            }
            LLVMZExt | LLVMSExt | LLVMTrunc => {
                let from = bits_of(first?).map(|_| self.node(value.operand(0)))?;
                let op = if opcode == LLVMTrunc { Op::Truncate } else { Op::Extend };
                let context = self.context_for(value, &[from]);
                Some(self.list.add(op, bits, context, &[from, 0, (opcode == LLVMSExt).into()]))
            }
            LLVMFreeze | LLVMPtrToInt if bits_of(first?) == Some(bits) => Some(self.node(first?)),
            LLVMSelect => {
                let sides = [1, 2].map(|side| self.node(value.operand(side)));
                Some(self.choice(value, first?, sides))
            }
            LLVMGetElementPtr => {
                let (base, offset) = (self.node(first?), self.offset(value)?);
                let size = self.list.size(offset);
                (size <= Size::Large).then(|| self.binary(value, Op::Add, [base, offset], false))
            }
            LLVMPHI if self.flow.latches(value.block()).is_empty() => self.merge(value, bits),
            LLVMPHI => self.induction(value, bits),
            LLVMLoad => self.load(value, bits),
            LLVMCall => self.call(value, bits),
            _ => None,
        }
    }

    fn operation(
        &mut self,
        at: Value,
        operation: Operation,
        operands: [NodeId; 2],
    ) -> Option<NodeId> {
        use Opcode::*;
        use Operation::{Binary, Intrinsic};
        let ([a, b], bits) = (operands, bits_of(at)?);
        let (op, operands) = match operation {
            Binary(LLVMAdd) => (Op::Add, operands),
            Binary(LLVMSub) => (Op::Sub, operands),
            Binary(LLVMMul) => (Op::Mul, operands),
            Binary(LLVMUDiv | LLVMSDiv) => (Op::Div, operands),
            Binary(LLVMURem | LLVMSRem) => (Op::Rem, operands),
            Binary(LLVMShl) => (Op::Shl, operands),
            Binary(LLVMLShr | LLVMAShr) => (Op::Shr, operands),
            Binary(LLVMAnd) => (Op::BitAnd, operands),
            Binary(LLVMOr) => (Op::BitOr, operands),
            Binary(LLVMXor) => (Op::BitXor, operands),
            Intrinsic("umin" | "smin") => (Op::Min, operands),
            Intrinsic("umax" | "smax") => (Op::Max, operands),
            Intrinsic("abs") => {
                let zero = self.list.constant(bits, 0);
                (Op::Max, [a, self.binary(at, Op::Sub, [zero, a], false)])
            }
            Intrinsic("usub.sat") => {
                let (difference, zero) =
                    (self.binary(at, Op::Sub, operands, false), self.list.constant(bits, 0));
                let (truth, context) =
                    (self.list.add(Op::Less, bits, ROOT, &[a, b]), self.context_for(at, &operands));
                let [if_less, if_not] = [true, false].map(|it| self.list.given(context, truth, it));
                return Some(self.list.add(
                    Op::Either,
                    bits,
                    context,
                    &[zero, if_less, difference, if_not],
                ));
            }
            Intrinsic("uadd.sat") => {
                let ones = self.list.constant(bits, -1);
                let room = self.binary(at, Op::Sub, [ones, b], false);
                (Op::Add, [self.binary(at, Op::Min, [a, room], false), b])
            }
            _ => return None,
        };
        let is_signed = matches!(
            operation,
            Binary(LLVMSDiv | LLVMSRem | LLVMAShr) | Intrinsic("smin" | "smax" | "abs")
        );
        Some(self.binary(at, op, operands, is_signed))
    }

    /// The bytes that a `getelementptr` with one index adds.
    pub fn offset(&mut self, address: Value) -> Option<NodeId> {
        let [_, index] = address.operands().collect::<Vec<_>>()[..] else { return None };
        let index = (bits_of(index)? == 64).then(|| self.node(index))?;
        let size = self.list.constant(64, self.module.size_of(address.element_type()) as i64);
        Some(self.list.add(Op::Mul, 64, ROOT, &[index, size]))
    }

    /// A `phi` where branches meet.
    fn merge(&mut self, phi: Value, bits: u32) -> Option<NodeId> {
        let context = self.context(phi.block());
        let mut choices = phi.incoming().into_iter();
        let mut next = |reader: &mut Self| {
            choices.next().map(|(value, from)| [reader.node(value), reader.edge(from, phi.block())])
        };
        let mut merged = next(self)?;
        while let Some(other) = next(self) {
            merged = [self.list.add(Op::Either, bits, context, &[merged, other].concat()), context];
        }
        Some(merged[0])
    }

    /// Where `load` reads in the fixed part of the kernel's value, if it does.
    pub fn parameter(&self, load: Value) -> Option<u64> {
        (load.opcode() == Some(Opcode::LLVMLoad) && load.is_plain_access()).then_some(())?;
        let (address, offset) = origin::constant_offset(self.module, load.operand(0))?;
        let ((kernel, fixed_from), size) = (self.kernel, self.module.size_of(load.ty()));
        let is_changed =
            changes::overlap(&self.info.copy_plan, offset as usize..(offset + size) as usize);
        (address == kernel && offset >= fixed_from && !is_changed).then_some(offset)
    }

    fn load(&mut self, load: Value, bits: u32) -> Option<NodeId> {
        load.ty().int_bits().filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?;
        if let Some(offset) = self.parameter(load) {
            return Some(self.list.add(Op::Parameter, bits, ROOT, &[offset.try_into().ok()?]));
        }
        // An entry of a constant table, such as the offsets of a cell's neighbours.
        let [table] = origin::origins(load.operand(0))[..] else { return None };
        let is_table = table.is_variable() && !table.is_mutable() && table.alignment() >= bits / 8;
        (is_table && load.alignment() >= bits / 8).then_some(())?;
        let contents =
            table.initializer().filter(|it| self.module.size_of(it.ty()) <= TABLE_BYTES)?;
        let bytes =
            contents.as_bytes().or_else(|| constants::plain_bytes(self.module, contents))?;
        let entries = bytes.chunks_exact(bits as usize / 8).map(|bytes| {
            bytes.iter().fold(0, |entry, &byte| (entry as u64 >> 8 | u64::from(byte) << 56) as i64)
                >> (64 - bits)
        });
        self.between(bits, entries.clone().min()?, entries.max()?)
    }

    fn call(&mut self, call: Value, bits: u32) -> Option<NodeId> {
        if call.calls_named(symbols::WITHIN) {
            let ends = [1, 2].map(|end| self.node(call.operand(end)));
            return Some(self.list.add(Op::Within, bits, ROOT, &ends));
        } else if call.calls_named(symbols::SAME_AS) {
            return Some(self.node(call.operand(1)));
        } else if call.calls_named(symbols::TILE_MASK) {
            return Some(self.list.add(Op::TileMask, bits, ROOT, &[]));
        }
        let (name, threads) =
            (arithmetic::intrinsic_name(call)?, i64::from(self.info.max_threads()));
        match name.strip_prefix("nvvm.read.ptx.sreg.") {
            Some("tid.x" | "tid.y") => self.between(bits, 0, threads - 1),
            Some("ntid.x" | "ntid.y") => self.between(bits, 1, threads),
            Some("laneid") => self.between(bits, 0, i64::from(WARP) - 1),
            _ if ["ctpop.", "ctlz.", "cttz."].iter().any(|start| name.starts_with(start)) => {
                self.between(bits, 0, bits.into())
            }
            _ => None,
        }
    }

    fn truth(&mut self, value: Value) -> Option<NodeId> {
        value.is_instruction().then_some(())?;
        if let Some((is_conjunction, parts)) = arithmetic::junction(value) {
            let parts = parts.map(|part| self.node(part));
            let parts = parts.map(|part| if is_conjunction { part } else { self.list.not(part) });
            let both = self.list.add(Op::Both, 0, ROOT, &parts);
            return Some(if is_conjunction { both } else { self.list.not(both) });
        } else if let Some(opposite) = arithmetic::negated(value) {
            let opposite = self.node(opposite);
            return Some(self.list.not(opposite));
        } else if let Some((call, 1)) = value.field_of_call() {
            let ((opcode, is_signed), bits) =
                (arithmetic::checked(call)?, bits_of(call.operand(0))?);
            let op = [(Opcode::LLVMAdd, Op::Add), (Opcode::LLVMSub, Op::Sub)]
                .into_iter()
                .find(|it| it.0 == opcode);
            let operands = [0, 1].map(|index| self.node(call.operand(index)));
            let result = self.binary(call, op.map_or(Op::Mul, |it| it.1), operands, false);
            return Some(self.list.add(Op::Overflows, bits, ROOT, &[result, 0, is_signed.into()]));
        }
        match value.opcode()? {
            Opcode::LLVMFreeze => Some(self.node(value.operand(0))),
            Opcode::LLVMICmp => self.comparison(value),
            Opcode::LLVMTrunc => {
                let bits = bits_of(value.operand(0))?;
                let (number, one) = (self.node(value.operand(0)), self.list.constant(bits, 1));
                let bit = self.binary(value, Op::BitAnd, [number, one], false);
                let is_fixed = self.list.size(number) <= Size::Large;
                is_fixed.then(|| self.list.add(Op::Equal, bits, ROOT, &[bit, one]))
            }
            _ => None,
        }
    }

    fn comparison(&mut self, comparison: Value) -> Option<NodeId> {
        use Predicate::*;
        let (bits, predicate) = (bits_of(comparison.operand(0))?, comparison.predicate());
        let [a, b] = [0, 1].map(|index| self.node(comparison.operand(index)));
        (self.list.size(a).min(self.list.size(b)) < Size::Unbounded).then_some(())?;
        let is_signed =
            matches!(predicate, LLVMIntSLT | LLVMIntSLE | LLVMIntSGT | LLVMIntSGE).into();
        let (op, operands) = match predicate {
            LLVMIntEQ | LLVMIntNE => (Op::Equal, [a, b, 0]),
            LLVMIntULT | LLVMIntSLT | LLVMIntUGE | LLVMIntSGE => (Op::Less, [a, b, is_signed]),
            _ => (Op::Less, [b, a, is_signed]),
        };
        let truth = self.list.add(op, bits, ROOT, &operands);
        let is_negated =
            matches!(predicate, LLVMIntNE | LLVMIntUGE | LLVMIntSGE | LLVMIntULE | LLVMIntSLE);
        Some(if is_negated { self.list.not(truth) } else { truth })
    }
}
