//! Cuts a function that calls itself into steps, and runs them in a loop.
//!
//! Step 0 is the function's start, and step `n` what follows its `n`th call. A call saves what is needed
//! later, with the number of the step that needs it, and goes on with step 0 in the frame below. A return goes
//! on with the step that the frame above names.
//!
//! The later steps have an inner loop. So lanes that are about to call wait for those that are still
//! returning, and all run step 0 together.

use std::collections::HashSet;

use anyhow::Result;
use omp_device::abi::symbols::{FREE_FRAMES, USE_FRAMES};

use super::frames::{Frame, Kept, STEP_BYTES};
use crate::llvm::{Block, Builder, Machine, Module, Opcode, Place, Predicate, Value};
use crate::lower::analysis::control_flow::Flow;
use crate::lower::analysis::variables::markers;

/// The step that the outermost call returns to. It is negative.
const DONE: u64 = u32::MAX as u64;

fn allocas(function: Value) -> Vec<Value> {
    let start = function.blocks()[0].instructions();
    Vec::from_iter(start.into_iter().filter(|it| it.opcode() == Some(Opcode::LLVMAlloca)))
}

/// Gives each user of `value` one of its own, from `make`. No user is a `phi`.
fn remake(value: Value, make: impl Fn(&Builder) -> Value) {
    for user in value.users() {
        for (at, _) in user.operands().enumerate().filter(|(_, it)| *it == value) {
            user.set_operand(at, make(&Builder::before(user)));
        }
    }
    value.erase();
}

/// Computes the addresses of fields where they are used, so that no frame keeps them.
fn sink_fields(function: Value) {
    let is_field = |it: &Value| {
        it.opcode() == Some(Opcode::LLVMGetElementPtr)
            && it.operands().skip(1).all(Value::is_constant)
            && it.users().iter().all(|user| user.opcode() != Some(Opcode::LLVMPHI))
    };
    for field in function.instructions().into_iter().rev().filter(is_field) {
        remake(field, |builder| builder.copy(field));
    }
}

/// Moves `first`, and all that follows it, to a new block, to which the old one jumps. No `phi` names the old.
fn split(first: Value) -> Block {
    let (old, new) = (first.block(), Block::append(first.function()));
    let (moved, builder) =
        (Vec::from_iter(std::iter::successors(Some(first), |it| it.next())), Builder::at_end(new));
    moved.into_iter().for_each(|instruction| builder.adopt(instruction));
    Builder::at_end(old).jump(new);
    new
}

/// Removes the jump or the return that ends `block`, and inserts in its place.
fn reopen(block: Block) -> Builder {
    block.terminator().erase();
    Builder::at_end(block)
}

/// Drops what is true of one call of `function` but not of several that run as one.
fn forget_one_call(function: Value, changing: &[usize]) {
    for instruction in function.instructions() {
        ["alias.scope", "noalias"]
            .into_iter()
            .for_each(|kind| instruction.set_metadata(kind, None));
        match instruction.callee() {
            Some(callee) if callee.name().ends_with("noalias.scope.decl") => instruction.erase(),
            Some(_) => instruction.clear_tail(),
            None => {}
        }
    }
    for holder in function.calls().into_iter().chain([function]) {
        for &at in changing {
            for name in ["noalias", "captures", "readonly", "writeonly", "readnone", "returned"] {
                holder.remove_attribute(Place::Parameter(at), name);
            }
        }
    }
}

/// The instructions of `function` that give the same at every depth, since they rest only on the
/// parameters that are not `changing`. A callee may overwrite their results, so no frame keeps them.
fn constant_in_depth(function: Value, changing: &[usize]) -> HashSet<Value> {
    let parameters =
        function.parameters().into_iter().enumerate().filter(|(at, _)| !changing.contains(at));
    let (mut same, mut frozen) = (HashSet::new(), HashSet::new());
    for (at, parameter) in parameters {
        same.insert(parameter);
        if ["noalias", "readonly"].iter().all(|name| function.has_at(Place::Parameter(at), name)) {
            frozen.insert(parameter);
        }
    }
    for it in Flow::of(function).instructions() {
        let is_pure = match it.opcode() {
            Some(Opcode::LLVMLoad) => it.is_plain_access() && frozen.contains(&it.operand(0)),
            Some(Opcode::LLVMCall) => it.callee().is_some_and(Value::has_no_effects),
            Some(Opcode::LLVMAlloca | Opcode::LLVMPHI | Opcode::LLVMFreeze) | None => false,
            Some(_) => it.address().is_none(),
        };
        if is_pure && it.operands().all(|operand| operand.is_constant() || same.contains(&operand))
        {
            same.insert(it);
            if it.opcode() == Some(Opcode::LLVMGetElementPtr) && frozen.contains(&it.operand(0)) {
                frozen.insert(it);
            }
        }
    }
    same
}

/// The `alloca`s through which the steps talk. They end up in registers.
struct Cells {
    step: Value,
    top: Value,
    result: Option<Value>,
    /// The number of each parameter that a call changes, and its cell.
    arguments: Vec<(usize, Value)>,
}

impl Cells {
    /// Says which `step` is next. What that does not read is left undefined, and so takes no register.
    fn go_on(&self, builder: &Builder, step: Value, arguments: &[Value], result: Option<Value>) {
        builder.store(step, self.step);
        let arguments = self.arguments.iter().map(|&(at, cell)| (cell, arguments.get(at).copied()));
        for (cell, value) in arguments.chain(self.result.map(|cell| (cell, result))) {
            builder.store(value.unwrap_or(cell.allocated_type().undefined()), cell);
        }
    }

    /// The address that is `bytes` below the frame's top.
    fn below_top(&self, builder: &Builder, bytes: i64) -> Value {
        let context = self.top.context();
        builder.offset(
            context.int(8),
            builder.load(context.pointer(), self.top),
            context.int(64).signed(-bytes),
        )
    }

    /// Saves what is `kept` before a `call`, and restores it at the `resumption`, which is this `step`.
    fn keep(&self, kept: &Kept, step: u64, call: &Builder, resumption: &Builder) {
        resumption.store(self.below_top(resumption, -(kept.bytes as i64)), self.top);
        for &(cell, offset) in &kept.values {
            let ty = cell.allocated_type();
            call.store(call.load(ty, cell), self.below_top(call, offset as i64))
                .set_alignment(cell.alignment());
            let value = resumption.load(ty, self.below_top(resumption, offset as i64));
            value.set_alignment(cell.alignment());
            resumption.store(value, cell);
        }
        let below = self.below_top(call, kept.bytes as i64);
        call.store(self.step.allocated_type().constant(step), below);
        call.store(below, self.top);
    }
}

/// Adds the loop that runs the `steps` of `function`, which all end at the `meeting`. Gives its first block.
fn add_loop(
    module: &Module,
    function: Value,
    cells: &Cells,
    frame: &Frame,
    steps: &[Block],
    meeting: Block,
) -> Block {
    let context = module.context();
    let (word, long, pointer) = (context.int(32), context.int(64), context.pointer());
    let [first, resuming, unwound, again, done] = [(); 5].map(|()| Block::append(function));
    let builder = Builder::at_end(first);
    let [free, top] = [[0, 1], [STEP_BYTES, frame.alignment]].map(|it| {
        module.call(&builder, FREE_FRAMES, Some(pointer), &it.map(|it| long.constant(it)))
    });
    builder.store(top, cells.top);
    cells.go_on(&builder, word.zero(), &function.parameters(), None);
    for block in [first, again] {
        let builder = Builder::at_end(block);
        let bottom = cells.below_top(&builder, frame.bytes() as i64);
        module.call(&builder, USE_FRAMES, None, &[bottom, long.constant(frame.bytes())]);
        if block == first {
            builder.store(word.constant(DONE), top);
        }
        builder.jump(steps[0]);
    }
    let builder = Builder::at_end(meeting);
    let step = builder.load(word, cells.step);
    builder.branch(builder.compare(Predicate::LLVMIntSGT, step, word.zero()), resuming, unwound);
    let builder = Builder::at_end(resuming);
    builder.switch(builder.binary(Opcode::LLVMSub, step, word.constant(1)), &steps[1..]);
    let builder = Builder::at_end(unwound);
    builder.branch(builder.compare(Predicate::LLVMIntEQ, step, word.zero()), again, done);
    let builder = Builder::at_end(done);
    module.call(&builder, USE_FRAMES, None, &[free, long.zero()]);
    builder.leave(cells.result.map(|cell| builder.load(cell.allocated_type(), cell)));
    first
}

/// Rewrites `function`, which calls itself.
pub fn make_loop(module: &Module, machine: &Machine, function: Value) -> Result<()> {
    let (context, parameters) = (module.context(), function.parameters());
    let word = context.int(32);
    let calls = Vec::from_iter(
        function.instructions().into_iter().filter(|it| it.callee() == Some(function)),
    );
    let changes = |&at: &usize| {
        calls.iter().map(|it| it.operand(at)).any(|it| it != parameters[at] && !it.is_undefined())
    };
    let changing = Vec::from_iter((0..parameters.len()).filter(changes));
    forget_one_call(function, &changing);
    sink_fields(function);
    let (variables, same) = (allocas(function), constant_in_depth(function, &changing));
    // This takes away the `phi`s, so that blocks can be split.
    machine.run_on(function, "reg2mem")?;

    let (entry, earlier) = (function.blocks()[0], allocas(function));
    let start = split(entry.instructions()[0]);
    let builder = Builder::before(entry.terminator());
    earlier.into_iter().for_each(|it| builder.adopt(it));
    let result = Some(function.content_type().result()).filter(|it| !it.is_void());
    let cells = Cells {
        step: builder.alloca(word),
        top: builder.alloca(context.pointer()),
        result: result.map(|ty| builder.alloca(ty)),
        arguments: Vec::from_iter(
            changing.iter().map(|&at| (at, builder.alloca(parameters[at].ty()))),
        ),
    };
    for &(at, cell) in &cells.arguments {
        parameters[at]
            .replace_uses(Builder::before(start.instructions()[0]).load(parameters[at].ty(), cell));
    }
    let (mut callers, mut steps) = (Vec::new(), vec![start]);
    for call in calls {
        let builder = Builder::before(call);
        cells.go_on(&builder, word.zero(), &call.arguments(), None);
        callers.push(call.block());
        steps.push(split(call));
        cells
            .result
            .inspect(|&cell| call.replace_uses(Builder::before(call).load(call.ty(), cell)));
        call.erase();
    }
    // Now no value passes from one block to another but through an `alloca`.
    machine.run_on(function, "reg2mem")?;
    let own = [cells.step, cells.top]
        .into_iter()
        .chain(cells.result)
        .chain(cells.arguments.iter().map(|it| it.1));
    let (own, mut values) = (Vec::from_iter(own), allocas(function));
    values.retain(|it| !variables.contains(it) && !own.contains(it));
    values.retain(|cell| {
        let mut stores = cell.users().into_iter().filter(|it| it.opcode() == Some(Opcode::LLVMStore));
        !matches!((stores.next(), stores.next()), (Some(only), None) if same.contains(&only.operand(0)))
    });
    let frame = Frame::of(module, function, &steps[1..], &variables, &values);

    let returns =
        function.instructions().into_iter().filter(|it| it.opcode() == Some(Opcode::LLVMRet));
    let (returns, meeting) = (Vec::from_iter(returns), Block::append(function));
    for &(variable, offset) in &frame.variables {
        markers(variable, "").into_iter().for_each(Value::erase);
        remake(variable, |builder| cells.below_top(builder, offset as i64));
    }
    for (step, (kept, caller)) in (1..).zip(frame.calls.iter().zip(callers)) {
        let call = reopen(caller);
        cells.keep(kept, step as u64, &call, &Builder::before(steps[step].instructions()[0]));
        call.jump(meeting);
    }
    for end in returns {
        let (result, builder) = (end.operands().next(), reopen(end.block()));
        cells.go_on(&builder, builder.load(word, cells.below_top(&builder, 0)), &[], result);
        builder.jump(meeting);
    }

    reopen(entry).jump(add_loop(module, function, &cells, &frame, &steps, meeting));
    Ok(())
}
