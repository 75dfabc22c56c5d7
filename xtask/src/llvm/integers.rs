//! What the passes on integer arithmetic ask of instructions.

use llvm_sys::core::*;

use super::{Block, Opcode, Predicate, Type, Value};

impl Value {
    /// The value of an integer constant of at most 64 bits, with its sign.
    pub fn as_signed(self) -> Option<i64> {
        self.as_int().map(|_| ffi!(LLVMConstIntGetSExtValue(self.0)))
    }

    /// What an `icmp` asks.
    pub fn predicate(self) -> Predicate {
        ffi!(LLVMGetICmpPredicate(self.0))
    }

    /// Whether this is an operation whose result is exact, if all is read as signed.
    pub fn has_no_signed_wrap(self) -> bool {
        use Opcode::*;
        match self.opcode().filter(|_| self.is_instruction()) {
            Some(LLVMAdd | LLVMSub | LLVMMul | LLVMShl) => ffi!(LLVMGetNSW(self.0)) != 0,
            Some(LLVMOr) => self.is_disjoint(),
            _ => false,
        }
    }

    /// Whether an `or` is of numbers that share no bit, and so is a sum.
    pub fn is_disjoint(self) -> bool {
        ffi!(LLVMGetIsDisjoint(self.0)) != 0
    }

    /// Promises that a sum, a difference, a product or a shift does not overflow as a signed number.
    pub fn forbid_signed_wrap(self) {
        if self.is_instruction() {
            ffi!(LLVMSetNSW(self.0, 1));
        }
    }

    /// The type whose size a `getelementptr` multiplies its first index by.
    pub fn element_type(self) -> Type {
        Type(ffi!(LLVMGetGEPSourceElementType(self.0)))
    }

    /// The call of an intrinsic that an `extractvalue` reads, and the number of the field.
    pub fn field_of_call(self) -> Option<(Self, u32)> {
        (self.opcode() == Some(Opcode::LLVMExtractValue)).then_some(())?;
        self.operand(0).callee().filter(|callee| callee.is_intrinsic())?;
        let indices = ffi!(LLVMGetIndices(self.0));
        // SAFETY: an `extractvalue` has at least one index.
        Some((self.operand(0), unsafe { *indices }))
    }

    /// The values for which a `switch` has a case. Any other instruction has none.
    pub fn cases(self) -> Vec<Self> {
        let is_switch = self.opcode() == Some(Opcode::LLVMSwitch);
        let targets = if is_switch { ffi!(LLVMGetNumSuccessors(self.0)) } else { 0 };
        (1..targets).map(|target| Self(ffi!(LLVMGetSwitchCaseValue(self.0, target)))).collect()
    }

    /// The values that a `phi` chooses from, each with the block that it comes from.
    pub fn incoming(self) -> Vec<(Self, Block)> {
        let block = |index| Block(ffi!(LLVMGetIncomingBlock(self.0, index)));
        self.operands().zip((0..).map(block)).collect()
    }

    /// Adds one.
    pub fn add_incoming(self, mut value: Self, mut block: Block) {
        ffi!(LLVMAddIncoming(self.0, &raw mut value.0, &raw mut block.0, 1));
    }
}
