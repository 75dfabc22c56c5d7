//! Making instructions.

use std::ffi::c_char;

use llvm_sys::core::*;
use llvm_sys::debuginfo::LLVMInstructionGetDebugLoc;
use llvm_sys::prelude::*;

use super::{Context, Opcode, Ordering, Predicate, Type, Value, list};

const UNNAMED: *const c_char = c"".as_ptr();

/// A basic block.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(pub(super) LLVMBasicBlockRef);

impl Block {
    /// A new block at the end of `function`.
    pub fn append(function: Value) -> Self {
        Self(ffi!(LLVMAppendBasicBlockInContext(function.context().0, function.0, UNNAMED)))
    }

    /// Its instructions.
    pub fn instructions(self) -> Vec<Value> {
        list(ffi!(LLVMGetFirstInstruction(self.0)), |it| ffi!(LLVMGetNextInstruction(it)), Value)
    }

    /// Its last instruction.
    pub fn terminator(self) -> Value {
        Value(ffi!(LLVMGetBasicBlockTerminator(self.0)))
    }

    /// The blocks that it may jump to.
    pub fn successors(self) -> Vec<Self> {
        let end = self.terminator().0;
        let successor = |index| Self(ffi!(LLVMGetSuccessor(end, index)));
        (0..ffi!(LLVMGetNumSuccessors(end))).map(successor).collect()
    }

    /// If it ends in a conditional branch, the condition, and where it leads if true and if false.
    pub fn fork(self) -> Option<(Value, [Self; 2])> {
        let (end, targets) = (self.terminator(), <[Self; 2]>::try_from(self.successors()).ok()?);
        (end.opcode().is_none() && targets[0] != targets[1]).then(|| (end.operand(0), targets))
    }

    /// Whether exactly one jump leads to it.
    pub fn has_one_way_in(self) -> bool {
        Value(ffi!(LLVMBasicBlockAsValue(self.0))).users().len() == 1
    }
}

/// Inserts instructions at one place. Each method makes the instruction of its name.
pub struct Builder(LLVMBuilderRef, Context);

impl Builder {
    /// Inserts before `instruction`, with its source line.
    pub fn before(instruction: Value) -> Self {
        let context = instruction.context();
        let builder = ffi!(LLVMCreateBuilderInContext(context.0));
        ffi!(LLVMPositionBuilderBefore(builder, instruction.0));
        let line = ffi!(LLVMInstructionGetDebugLoc(instruction.0));
        ffi!(LLVMSetCurrentDebugLocation2(builder, line));
        Self(builder, context)
    }

    /// Inserts at the start of `function`, after the `alloca`s, which must stay first.
    pub fn at_start(function: Value) -> Self {
        let entry = Block(ffi!(LLVMGetEntryBasicBlock(function.0))).instructions();
        let first = entry.into_iter().find(|first| first.opcode() != Some(Opcode::LLVMAlloca));
        Self::before(first.expect("a block ends in a terminator"))
    }

    /// Inserts as soon after `instruction` as is allowed.
    pub fn after(instruction: Value) -> Self {
        let mut later = std::iter::successors(instruction.next(), |it| it.next());
        let next = later.find(|it| it.opcode() != Some(Opcode::LLVMPHI));
        Self::before(next.expect("a block ends in a terminator"))
    }

    /// Inserts at the end of `block`.
    pub fn at_end(block: Block) -> Self {
        let context = Value(ffi!(LLVMBasicBlockAsValue(block.0))).context();
        let builder = ffi!(LLVMCreateBuilderInContext(context.0));
        ffi!(LLVMPositionBuilderAtEnd(builder, block.0));
        Self(builder, context)
    }

    /// A copy of `instruction`.
    pub fn copy(&self, instruction: Value) -> Value {
        let copy = ffi!(LLVMInstructionClone(instruction.0));
        ffi!(LLVMInsertIntoBuilder(self.0, copy));
        Value(copy)
    }

    /// Moves `instruction` here.
    pub fn adopt(&self, instruction: Value) {
        ffi!(LLVMInstructionRemoveFromParent(instruction.0));
        ffi!(LLVMInsertIntoBuilder(self.0, instruction.0));
    }

    /// `call`.
    pub fn call(&self, function: Value, arguments: &[Value]) -> Value {
        let (start, len) = (arguments.as_ptr().cast_mut().cast(), arguments.len() as u32);
        let signature = function.content_type();
        Value(ffi!(LLVMBuildCall2(self.0, signature.0, function.0, start, len, UNNAMED)))
    }

    /// Any operation on two numbers.
    pub fn binary(&self, operation: Opcode, a: Value, b: Value) -> Value {
        Value(ffi!(LLVMBuildBinOp(self.0, operation, a.0, b.0, UNNAMED)))
    }

    /// `icmp`.
    pub fn compare(&self, predicate: Predicate, a: Value, b: Value) -> Value {
        Value(ffi!(LLVMBuildICmp(self.0, predicate, a.0, b.0, UNNAMED)))
    }

    /// Whether `float` is not a number.
    pub fn is_nan(&self, float: Value) -> Value {
        let unordered = llvm_sys::LLVMRealPredicate::LLVMRealUNO;
        Value(ffi!(LLVMBuildFCmp(self.0, unordered, float.0, float.0, UNNAMED)))
    }

    /// `select`.
    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        Value(ffi!(LLVMBuildSelect(self.0, condition.0, then.0, otherwise.0, UNNAMED)))
    }

    /// `phi`, with nothing to choose from yet.
    pub fn phi(&self, ty: Type) -> Value {
        Value(ffi!(LLVMBuildPhi(self.0, ty.0, UNNAMED)))
    }

    /// Any cast.
    pub fn cast(&self, operation: Opcode, value: Value, to: Type) -> Value {
        Value(ffi!(LLVMBuildCast(self.0, operation, value.0, to.0, UNNAMED)))
    }

    /// `addrspacecast` to a generic pointer.
    pub fn generic(&self, pointer: Value) -> Value {
        self.cast(Opcode::LLVMAddrSpaceCast, pointer, self.1.pointer())
    }

    /// `getelementptr`, to element `index` of an array of `element`.
    pub fn offset(&self, element: Type, pointer: Value, mut index: Value) -> Value {
        Value(ffi!(LLVMBuildGEP2(self.0, element.0, pointer.0, &mut index.0, 1, UNNAMED)))
    }

    /// `freeze`.
    pub fn freeze(&self, value: Value) -> Value {
        Value(ffi!(LLVMBuildFreeze(self.0, value.0, UNNAMED)))
    }

    /// `alloca`.
    pub fn alloca(&self, ty: Type) -> Value {
        Value(ffi!(LLVMBuildAlloca(self.0, ty.0, UNNAMED)))
    }

    /// `alloca`, of a number of bytes.
    pub fn alloca_bytes(&self, count: Value) -> Value {
        Value(ffi!(LLVMBuildArrayAlloca(self.0, self.1.int(8).0, count.0, UNNAMED)))
    }

    /// `load`.
    pub fn load(&self, ty: Type, address: Value) -> Value {
        Value(ffi!(LLVMBuildLoad2(self.0, ty.0, address.0, UNNAMED)))
    }

    /// `store`.
    pub fn store(&self, value: Value, address: Value) -> Value {
        Value(ffi!(LLVMBuildStore(self.0, value.0, address.0)))
    }

    /// `fence`.
    pub fn fence(&self, ordering: Ordering, scope: u32) {
        ffi!(LLVMBuildFenceSyncScope(self.0, ordering, scope, UNNAMED));
    }

    /// `extractelement`.
    pub fn lane(&self, vector: Value, lane: u32) -> Value {
        let lane = self.1.int(32).constant(lane.into());
        Value(ffi!(LLVMBuildExtractElement(self.0, vector.0, lane.0, UNNAMED)))
    }

    /// `insertelement`.
    pub fn with_lane(&self, vector: Value, lane: u32, value: Value) -> Value {
        let lane = self.1.int(32).constant(lane.into());
        Value(ffi!(LLVMBuildInsertElement(self.0, vector.0, value.0, lane.0, UNNAMED)))
    }

    /// `extractvalue`.
    pub fn field(&self, structure: Value, field: u32) -> Value {
        Value(ffi!(LLVMBuildExtractValue(self.0, structure.0, field, UNNAMED)))
    }

    /// `insertvalue`.
    pub fn with_field(&self, structure: Value, field: u32, value: Value) -> Value {
        Value(ffi!(LLVMBuildInsertValue(self.0, structure.0, value.0, field, UNNAMED)))
    }

    /// `switch`, to the one of `targets` that `number` counts to, or else to the first.
    pub fn switch(&self, number: Value, targets: &[Block]) {
        let switch = ffi!(LLVMBuildSwitch(self.0, number.0, targets[0].0, targets.len() as u32));
        for (case, target) in (0..).zip(targets).skip(1) {
            ffi!(LLVMAddCase(switch, number.ty().constant(case).0, target.0));
        }
    }

    /// `br`, without a condition.
    pub fn jump(&self, to: Block) {
        ffi!(LLVMBuildBr(self.0, to.0));
    }

    /// `br`, with one.
    pub fn branch(&self, condition: Value, then: Block, otherwise: Block) {
        ffi!(LLVMBuildCondBr(self.0, condition.0, then.0, otherwise.0));
    }

    /// `ret`.
    pub fn leave(&self, result: Option<Value>) {
        match result {
            Some(result) => ffi!(LLVMBuildRet(self.0, result.0)),
            None => ffi!(LLVMBuildRetVoid(self.0)),
        };
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        ffi!(LLVMDisposeBuilder(self.0));
    }
}
