//! Describes the counters of the serial loops in an iteration.
//!
//! A counter that moves by a fixed step is its start plus so many steps, whether it wraps or not. So
//! all counters of a loop share one node, its rounds, and any one of its exits can bound that.

use std::collections::HashSet;

use omp_device::abi::{LoopTest, NodeId, Op, ROOT};

use super::list::Size;
use super::reader::{Reader, bits_of};
use crate::llvm::{Block, Opcode, Predicate, Value};
use crate::lower::analysis::arithmetic::{self, Operation, implied};

/// The blocks of a loop.
struct Loop {
    header: Block,
    body: HashSet<Block>,
}

/// The test of a loop that goes on while `comparison` is `value`, and has its counter on this `side`.
fn loop_test(comparison: Value, value: bool, side: usize) -> Option<u32> {
    use Predicate::*;
    let predicate = comparison.predicate();
    if matches!(predicate, LLVMIntEQ | LLVMIntNE) {
        return ((predicate == LLVMIntNE) == value).then_some(LoopTest::DIFFERS);
    }
    let is_signed = matches!(predicate, LLVMIntSLT | LLVMIntSLE | LLVMIntSGT | LLVMIntSGE);
    let is_strict = matches!(predicate, LLVMIntULT | LLVMIntSLT | LLVMIntUGT | LLVMIntSGT);
    let is_less = matches!(predicate, LLVMIntULT | LLVMIntSLT | LLVMIntULE | LLVMIntSLE);
    let flags = [
        (LoopTest::SIGNED, is_signed),
        (LoopTest::INCLUSIVE, is_strict != value),
        (LoopTest::FALLING, (is_less == value) != (side == 0)),
    ];
    Some(flags.into_iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag).sum())
}

impl Reader<'_> {
    /// Whether `value` is the same in all rounds, and is known when each begins.
    fn is_fixed(&self, value: Value, around: &Loop) -> bool {
        let is_worked_out = |(_, operands): (_, [Value; 2])| {
            value.block() == around.header && operands.iter().all(|&it| self.is_fixed(it, around))
        };
        !value.is_instruction()
            || !around.body.contains(&value.block())
            || self.parameter(value).is_some() && !value.ty().is_pointer()
            || arithmetic::of(value).is_some_and(is_worked_out)
    }

    /// The value that `moved` lies a fixed distance beyond, and that distance.
    fn displacement(&mut self, moved: Value, around: &Loop) -> Option<(Value, NodeId)> {
        if moved.opcode() == Some(Opcode::LLVMGetElementPtr) {
            moved.operands().skip(1).all(|index| self.is_fixed(index, around)).then_some(())?;
            return Some((moved.operand(0), self.offset(moved)?));
        }
        match arithmetic::of(moved)? {
            (Operation::Binary(Opcode::LLVMAdd), [a, b]) => {
                let [from, by] = if self.is_fixed(b, around) { [a, b] } else { [b, a] };
                self.is_fixed(by, around).then(|| (from, self.node(by)))
            }
            (Operation::Binary(Opcode::LLVMSub), [from, by]) if self.is_fixed(by, around) => {
                let bits = bits_of(moved)?;
                let operands = [self.list.constant(bits, 0), self.node(by)];
                Some((from, self.list.add(Op::Sub, bits, ROOT, &operands)))
            }
            _ => None,
        }
    }

    /// The start and the step of `phi`, if it is a counter of this loop.
    fn counter(&mut self, phi: Value, around: &Loop) -> Option<[NodeId; 2]> {
        (phi.opcode() == Some(Opcode::LLVMPHI) && phi.block() == around.header).then_some(())?;
        let only = |is_inside: bool| {
            let incoming = phi.incoming().into_iter();
            let mut values = incoming.filter(|(_, from)| around.body.contains(from) == is_inside);
            values.next().map(|(first, _)| first).filter(|&first| values.all(|(it, _)| it == first))
        };
        let (start, (from, step)) = (only(false)?, self.displacement(only(true)?, around)?);
        (from == phi).then(|| [self.node(start), step])
    }

    /// The rounds of a loop that goes on only while `comparison` is `value`, if its operand on this
    /// `side` counts them; and that operand, if it is a counter itself.
    fn rounds_by(
        &mut self,
        comparison: Value,
        value: bool,
        side: usize,
        around: &Loop,
    ) -> Option<(NodeId, Option<Value>)> {
        let (compared, bound) = (comparison.operand(side), comparison.operand(1 - side));
        let (bits, test) = (bits_of(compared)?, loop_test(comparison, value, side)?);
        self.is_fixed(bound, around).then_some(())?;
        let (counter, [start, step]) = match self.counter(compared, around) {
            Some(counter) => (Some(compared), counter),
            None => {
                let (phi, ahead) = self.displacement(compared, around)?;
                let [start, step] = self.counter(phi, around)?;
                (None, [self.list.add(Op::Add, bits, ROOT, &[start, ahead]), step])
            }
        };
        let (bound, context) = (self.node(bound), self.context(around.header));
        let rounds = self.list.add(Op::Rounds, bits, context, &[start, step, bound, test]);
        (self.list.size(rounds) < Size::Unbounded).then_some((rounds, counter))
    }

    fn rounds(&mut self, around: &Loop) -> Option<(NodeId, Option<Value>)> {
        if let Some(&known) = self.loops.get(&around.header) {
            return known;
        }
        let (flow, latches) = (self.flow, self.flow.latches(around.header));
        let in_every_round = flow.order.iter().filter(|&&block| {
            around.body.contains(&block)
                && latches.iter().all(|&latch| flow.dominates(block, latch))
        });
        let exits =
            in_every_round.filter(|&&block| flow.check(block).is_none()).filter_map(|block| {
                let (condition, targets) = block.fork()?;
                let [if_true, if_false] = targets.map(|next| around.body.contains(&next));
                (if_true != if_false).then(|| implied(condition, if_true))
            });
        let rounds = exits
            .flatten()
            .filter(|(it, _)| it.opcode() == Some(Opcode::LLVMICmp))
            .find_map(|(comparison, value)| {
                (0..2).find_map(|side| self.rounds_by(comparison, value, side, around))
            });
        *self.loops.entry(around.header).or_insert(rounds)
    }

    /// The node for a `phi` at the head of a loop, if it is a counter.
    pub fn induction(&mut self, phi: Value, bits: u32) -> Option<NodeId> {
        let around = &Loop { header: phi.block(), body: self.flow.body(phi.block()) };
        let ([start, step], (rounds, counter)) = (self.counter(phi, around)?, self.rounds(around)?);
        let context = self.context(around.header);
        let way = self.list.add(Op::Mul, bits, context, &[step, rounds]);
        let stepped = self.list.add(Op::Add, bits, ROOT, &[start, way]);
        Some(match counter == Some(phi) && self.list.value(step).is_none() {
            true => self.list.add(Op::Counter, bits, context, &[rounds, stepped]),
            false => stepped,
        })
    }
}
