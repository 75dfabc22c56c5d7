//! Lets a loop over `a..=b` count like any other.
//!
//! Its iterator cannot step past `b`, which may be the type's largest value. So the counter moves by 1
//! if it is below `b`, and else by 0, and a flag then ends the loop. But the counter is never used after
//! that, so it may as well always move by 1, and wrap.

use crate::llvm::{Block, Builder, Opcode, Predicate, Value};
use crate::lower::analysis::arithmetic::{self, Operation, implied};
use crate::lower::analysis::control_flow::Flow;
use crate::lower::analysis::graph::closure;

/// What `phi` becomes at the end of a round, if its loop has one `latch`.
fn next(phi: Value, latch: Block) -> Option<Value> {
    (phi.opcode() == Some(Opcode::LLVMPHI)).then_some(())?;
    phi.incoming().into_iter().find(|(_, from)| *from == latch).map(|(value, _)| value)
}

/// Whether the truth `other` is `value` only where the comparison `moves` is true.
fn needs(other: Value, value: bool, moves: Value) -> bool {
    use Predicate::*;
    let opposites = [
        [LLVMIntULT, LLVMIntUGE],
        [LLVMIntSLT, LLVMIntSGE],
        [LLVMIntUGT, LLVMIntULE],
        [LLVMIntSGT, LLVMIntSLE],
        [LLVMIntNE, LLVMIntEQ],
    ];
    let is_opposite = |it: Value| {
        [it, moves].iter().all(|it| it.opcode() == Some(Opcode::LLVMICmp))
            && it.operands().eq(moves.operands())
            && opposites.contains(&[moves.predicate(), it.predicate()])
    };
    implied(other, value)
        .into_iter()
        .any(|(it, value)| if value { it == moves } else { is_opposite(it) })
}

/// Whether `truth`, in the round after `latch`, is `value` only if the comparison `moves` was true.
fn is_flag(truth: Value, value: bool, moves: Value, [header, latch]: [Block; 2]) -> bool {
    // A `bool` that was in memory is a byte.
    let is_byte = truth.opcode() == Some(Opcode::LLVMTrunc);
    let flag = if is_byte { truth.operand(0) } else { truth };
    let is_own = flag.is_instruction() && flag.block() == header;
    next(flag, latch).filter(|_| is_own).is_some_and(|next| match next.opcode() {
        _ if !is_byte => needs(next, value, moves),
        Some(Opcode::LLVMZExt) if next.operand(0).ty() == truth.ty() => {
            needs(next.operand(0), value, moves)
        }
        Some(Opcode::LLVMSelect) => [(1, false), (2, true)].into_iter().any(|(side, other)| {
            next.operand(side).as_int() == Some((!value).into())
                && needs(next.operand(0), other, moves)
        }),
        _ => false,
    })
}

/// If `counter` is such a one in the loop at `header`, its next value and its step.
fn stepping(flow: &Flow, header: Block, counter: Value) -> Option<(Value, i64)> {
    let [latch] = flow.latches(header)[..] else { return None };
    let (Operation::Binary(Opcode::LLVMAdd), [a, b]) = arithmetic::of(next(counter, latch)?)?
    else {
        return None;
    };
    let step = if a == counter { b } else { Some(a).filter(|_| b == counter)? };
    let sign = match step.opcode()? {
        Opcode::LLVMZExt => 1,
        Opcode::LLVMSExt => -1,
        _ => return None,
    };
    let (moves, (condition, targets), body) = (step.operand(0), header.fork()?, flow.body(header));
    let [stays_if_true, stays_if_false] = targets.map(|target| body.contains(&target));
    (stays_if_true != stays_if_false && moves.ty().int_bits() == Some(1)).then_some(())?;
    let is_flag = |&(truth, value): &(Value, bool)| is_flag(truth, value, moves, [header, latch]);
    implied(condition, stays_if_true).iter().any(is_flag).then_some(())?;

    // In the round that does not happen, the counter may reach nothing but the test that ends the loop.
    let in_header = |it: &Value| it.block() == header && it.opcode() != Some(Opcode::LLVMPHI);
    let tests = closure(counter.users().into_iter().filter(in_header), |it| {
        it.users().into_iter().filter(in_header)
    });
    let is_harmless = |it: &Value| {
        *it == header.terminator()
            || it.opcode() == Some(Opcode::LLVMICmp)
            || arithmetic::junction(*it).is_some()
    };
    let mut users = tests.iter().chain([&counter]).flat_map(|it| it.users());
    let is_hidden = tests.iter().all(is_harmless) && users.all(|user| body.contains(&user.block()));
    is_hidden.then(|| next(counter, latch).map(|next| (next, sign)))?
}

/// Rewrites the counters of such loops in `function`.
pub fn count_plainly(function: Value) {
    let flow = Flow::of(function);
    for &header in &flow.order {
        for counter in header.instructions() {
            let Some((next, step)) = stepping(&flow, header, counter) else { continue };
            let step = counter.ty().signed(step);
            let plain = Builder::before(next).binary(Opcode::LLVMAdd, counter, step);
            let place = counter.operands().position(|operand| operand == next);
            counter.set_operand(place.expect("it comes from the latch"), plain);
        }
    }
}
