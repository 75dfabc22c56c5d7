//! The checks that the runtime may be able to prove: of bounds, of overflow, and the user's own.
//!
//! The fast variants lack them. The checked variant keeps each behind a bit of a mask, so that one
//! check which cannot be proved does not bring back all the others.

use anyhow::Result;
use omp_device::abi::{NodeId, Op, PROVED_MASK, ROOT};

use super::list::Size;
use super::reader::{Reader, bits_of};
use crate::llvm::{Builder, Machine, Module, Opcode, Predicate, Value};
use crate::lower::analysis::control_flow::Check;

/// The bit of the mask for the check with this `number`.
fn bit(number: usize) -> u32 {
    number as u32 % u64::BITS
}

/// The truth that `check` passes.
fn passes(reader: &mut Reader<'_>, Check { branch, passing }: Check) -> NodeId {
    let condition = reader.node(branch.operand(0));
    let bits = reader.list.get(condition).bits;
    let differs = |case: Value| {
        let case = reader.node(case);
        let is_equal = reader.list.add(Op::Equal, bits, ROOT, &[condition, case]);
        reader.list.not(is_equal)
    };
    let mut cases = Vec::from_iter(branch.cases().into_iter().map(differs)).into_iter();
    match cases.next() {
        Some(_) if bits_of(branch.operand(0)).is_none() => reader.list.unknown(0, Size::Unbounded),
        Some(first) => {
            cases.fold(first, |all, next| reader.list.add(Op::Both, 0, ROOT, &[all, next]))
        }
        None if passing == 1 => condition,
        None => reader.list.not(condition),
    }
}

/// Finds the checks that do not depend on data, and requires each to pass.
pub fn require(reader: &mut Reader<'_>) -> Vec<Check> {
    let (flow, mut checks) = (reader.flow, Vec::new());
    for check in flow.order.iter().filter_map(|&block| flow.check(block)) {
        let truth = passes(reader, check);
        if reader.list.size(truth) <= Size::Large {
            let context = reader.context(check.branch.block());
            reader.list.add(Op::Holds, 0, context, &[truth, bit(checks.len())]);
            checks.push(check);
        }
    }
    checks
}

/// Makes `checks` pass.
pub fn remove(checks: &[Check]) {
    for &Check { branch, passing } in checks {
        branch.set_operand(0, branch.operand(0).ty().constant(passing));
    }
}

/// Makes each of `checks`, which are in `function`, pass if its bit of the mask is set.
pub fn make_optional(
    module: &Module,
    machine: &Machine,
    function: Value,
    checks: &[Check],
) -> Result<()> {
    let word = module.context().int(64);
    let mask =
        Builder::at_start(function).call(module.declare("proved_checks", word.function(&[])), &[]);
    for (number, &Check { branch, passing }) in checks.iter().enumerate() {
        let (builder, condition) = (Builder::before(branch), branch.operand(0));
        let own = builder.binary(Opcode::LLVMAnd, mask, word.constant(1 << bit(number)));
        let is_proved = builder.compare(Predicate::LLVMIntNE, own, word.zero());
        branch
            .set_operand(0, builder.select(is_proved, condition.ty().constant(passing), condition));
    }
    machine.link_text(module, &include_str!("checks.ll").replace("<mask>", PROVED_MASK))
}
