//! Keeps a lane that panics from harming the lanes that go on.
//!
//! A warp's lanes share convergence barriers and uniform registers. In two cases the assembler
//! takes those to be free on a lane's way out, while other lanes still use them and then hang:
//!
//! - A `.noreturn` function gets its caller's barriers.
//! - A call gets uniform registers if the branch to it is the same for all lanes that reach it,
//!   even where only some do, as in `if i == 0 { assert!(n > 5) }`.

use crate::lower::analysis::control_flow::{leading_to, returning};
use crate::lower::analysis::graph::closure;
use std::collections::HashSet;

use crate::llvm::{Block, Builder, Module, Opcode, Predicate, Value};

/// The registers that tell the lanes of a warp apart.
const LANE_NUMBERS: [&str; 2] = ["llvm.nvvm.read.ptx.sreg.tid.x", "llvm.nvvm.read.ptx.sreg.laneid"];

/// The lane's own bit. It is never zero, which the assembler does not know.
const LANE_BIT: &str = "llvm.nvvm.read.ptx.sreg.lanemask.eq";

/// The values that plainly depend on the lane.
fn varying(module: &Module) -> HashSet<Value> {
    let numbers = LANE_NUMBERS.iter().flat_map(|name| module.calls_of(name));
    let passes_on = |user: &Value| user.callee().is_none_or(Value::has_no_effects);
    closure(numbers, |value| value.users().into_iter().filter(passes_on))
}

fn is_real_call(instruction: Value) -> bool {
    instruction.callee().is_some_and(|callee| !callee.is_assembly() && !callee.is_intrinsic())
}

/// A condition that is false, but seems to depend on the lane.
pub(super) fn never(module: &Module, builder: &Builder) -> Value {
    let word = module.context().int(32);
    let bit = builder.call(module.declare(LANE_BIT, word.function(&[])), &[]);
    builder.compare(Predicate::LLVMIntEQ, bit, word.zero())
}

/// Makes the condition of a branch or a switch seem to depend on the lane.
fn disguise(module: &Module, branch: Value) {
    let builder = Builder::before(branch);
    let never = never(module, &builder);
    let condition = branch.operand(0);
    let zero = builder.cast(Opcode::LLVMZExt, never, condition.ty());
    branch.set_operand(0, builder.binary(Opcode::LLVMXor, condition, zero));
}

/// Rules out both cases. No optimisation may follow.
pub fn protect(module: &Module) {
    let varying = varying(module);
    for function in module.definitions() {
        // An `exit` follows each such call anyway.
        function.unmark("noreturn");
        let calls = function.instructions().into_iter().filter(|it| it.is_call());
        calls.for_each(|call| call.unmark("noreturn"));

        let returning = returning(function);
        let calling = leading_to(function, is_real_call);
        for block in function.blocks().into_iter().filter(|block| returning.contains(block)) {
            let fails = |next: &Block| !returning.contains(next) && calling.contains(next);
            let branch = block.terminator();
            if block.successors().iter().any(fails) && !varying.contains(&branch.operand(0)) {
                disguise(module, branch);
            }
        }
    }
}
