//! Values: symbols, constants, instructions and metadata.

use llvm_sys::LLVMVisibility;
use llvm_sys::comdat::LLVMSetComdat;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{Block, Context, Linkage, Opcode, Ordering, Type, bytes, library, list, opcode, text};

/// Anything that an instruction can mention.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(pub(super) LLVMValueRef);

macro_rules! kinds {
    ($($method:ident $test:ident $what:literal;)*) => {$(
        #[doc = concat!("Whether this is ", $what, ".")]
        pub fn $method(self) -> bool {
            !ffi!($test(self.0)).is_null()
        }
    )*};
}

/// What every value has.
impl Value {
    pub(super) fn new(value: LLVMValueRef) -> Option<Self> {
        (!value.is_null()).then_some(Self(value))
    }

    kinds! {
        is_function LLVMIsAFunction "a function";
        is_variable LLVMIsAGlobalVariable "a global variable";
        is_symbol LLVMIsAGlobalValue "a function, a global variable or an alias";
        is_constant LLVMIsAConstant "a constant or a symbol";
        is_expression LLVMIsAConstantExpr "an operation on constants";
        is_undefined LLVMIsAUndefValue "`undef` or `poison`";
        is_assembly LLVMIsAInlineAsm "inline assembly";
        is_instruction LLVMIsAInstruction "an instruction";
        is_call LLVMIsACallInst "a call";
        is_memory_intrinsic LLVMIsAMemIntrinsic "a call of `memcpy`, `memmove` or `memset`";
    }

    /// Its context.
    pub fn context(self) -> Context {
        Context(ffi!(LLVMGetValueContext(self.0)))
    }

    /// Its type.
    pub fn ty(self) -> Type {
        Type(ffi!(LLVMTypeOf(self.0)))
    }

    /// Its name in the IR.
    pub fn name(self) -> String {
        let mut len = 0;
        let start = ffi!(LLVMGetValueName2(self.0, &mut len));
        text(start, len)
    }

    /// Renames it. A name that is taken gets a suffix.
    pub fn set_name(self, name: &str) {
        ffi!(LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    /// The operation of an instruction or a constant expression, unless no pass looks for it.
    pub fn opcode(self) -> Option<Opcode> {
        if self.is_instruction() {
            return opcode::of(library::instruction_opcode(self.0));
        }
        self.is_expression().then(|| opcode::of(library::constant_opcode(self.0)))?
    }

    /// One operand of an instruction or a constant.
    pub fn operand(self, index: usize) -> Self {
        Self(ffi!(LLVMGetOperand(self.0, index as u32)))
    }

    /// The operands of an instruction or a constant, or the items of a metadata tuple.
    pub fn operands(self) -> impl Iterator<Item = Self> {
        (0..ffi!(LLVMGetNumOperands(self.0)) as usize).map(move |index| self.operand(index))
    }

    /// Changes an operand of an instruction.
    pub fn set_operand(self, index: usize, value: Self) {
        ffi!(LLVMSetOperand(self.0, index as u32, value.0));
    }

    /// What mentions it, once for each mention.
    pub fn users(self) -> Vec<Self> {
        list(
            ffi!(LLVMGetFirstUse(self.0)),
            |it| ffi!(LLVMGetNextUse(it)),
            |usage| Self(ffi!(LLVMGetUser(usage))),
        )
    }

    /// Makes its users mention `other`.
    pub fn replace_uses(self, other: Self) {
        ffi!(LLVMReplaceAllUsesWith(self.0, other.0));
    }

    /// Deletes an instruction, a function or a variable that nothing uses.
    pub fn erase(self) {
        if self.is_function() {
            ffi!(LLVMDeleteFunction(self.0));
        } else if self.is_variable() {
            ffi!(LLVMDeleteGlobal(self.0));
        } else {
            ffi!(LLVMInstructionEraseFromParent(self.0));
        }
    }

    /// Deletes it, and makes its users mention `other`.
    pub fn replace(self, other: Self) {
        self.replace_uses(other);
        self.erase();
    }

    /// Deletes an instruction whose result, if it has one, no longer matters.
    pub fn discard(self) {
        if !self.ty().is_void() {
            self.replace_uses(self.ty().undefined());
        }
        self.erase();
    }

    /// The alignment of a variable or an access.
    pub fn alignment(self) -> u32 {
        ffi!(LLVMGetAlignment(self.0))
    }

    /// Sets it.
    pub fn set_alignment(self, bytes: u32) {
        ffi!(LLVMSetAlignment(self.0, bytes));
    }
}

/// Constants.
impl Value {
    /// The value of an integer constant of at most 64 bits.
    pub fn as_int(self) -> Option<u64> {
        let fits = !ffi!(LLVMIsAConstantInt(self.0)).is_null() && self.ty().int_bits()? <= 64;
        fits.then(|| ffi!(LLVMConstIntGetZExtValue(self.0)))
    }

    /// The value of a floating-point constant.
    pub fn as_float(self) -> Option<f64> {
        let is_float = !ffi!(LLVMIsAConstantFP(self.0)).is_null();
        is_float.then(|| ffi!(LLVMConstRealGetDouble(self.0, &mut 0)))
    }

    /// The contents of a constant array of numbers.
    pub fn as_bytes(self) -> Option<Vec<u8>> {
        Self::new(ffi!(LLVMIsAConstantDataSequential(self.0)))?;
        let mut len = 0usize;
        // The bindings declare this pointer as an integer.
        let start = ffi!(LLVMGetRawDataValues(self.0, (&raw mut len).expose_provenance()));
        Some(bytes(start, len).to_vec())
    }

    /// The array whose one element is this constant.
    pub fn in_array(mut self) -> Self {
        Self(ffi!(LLVMConstArray2(self.ty().0, &raw mut self.0, 1)))
    }

    /// The template of inline assembly.
    pub fn assembly(self) -> String {
        let mut len = 0;
        let start = ffi!(LLVMGetInlineAsmAsmString(self.0, &mut len));
        text(start, len)
    }

    /// The constraints on its operands.
    pub fn constraints(self) -> String {
        let mut len = 0;
        let start = ffi!(LLVMGetInlineAsmConstraintString(self.0, &mut len));
        text(start, len)
    }
}

/// Symbols.
impl Value {
    /// Whether its definition is elsewhere.
    pub fn is_declaration(self) -> bool {
        ffi!(LLVMIsDeclaration(self.0)) != 0
    }

    /// Whether other modules cannot name it.
    pub fn is_local(self) -> bool {
        let linkage = ffi!(LLVMGetLinkage(self.0));
        matches!(linkage, Linkage::LLVMInternalLinkage | Linkage::LLVMPrivateLinkage)
    }

    /// Sets its linkage, and forgets its visibility, section and group.
    pub fn set_linkage(self, linkage: Linkage) {
        ffi!(LLVMSetVisibility(self.0, LLVMVisibility::LLVMDefaultVisibility));
        ffi!(LLVMSetLinkage(self.0, linkage));
        if self.is_function() || self.is_variable() {
            ffi!(LLVMSetComdat(self.0, std::ptr::null_mut()));
            ffi!(LLVMSetSection(self.0, c"".as_ptr()));
        }
    }

    /// A function's signature, or the type of a variable's contents.
    pub fn content_type(self) -> Type {
        Type(ffi!(LLVMGlobalGetValueType(self.0)))
    }

    /// A variable's initial value.
    pub fn initializer(self) -> Option<Self> {
        Self::new(ffi!(LLVMGetInitializer(self.0)))
    }

    /// Sets it.
    pub fn set_initializer(self, value: Self) {
        ffi!(LLVMSetInitializer(self.0, value.0));
    }

    /// Whether a variable may change.
    pub fn is_mutable(self) -> bool {
        ffi!(LLVMIsGlobalConstant(self.0)) == 0
    }

    /// Promises that a variable never changes.
    pub fn make_immutable(self) {
        ffi!(LLVMSetGlobalConstant(self.0, 1));
    }

    /// Takes that promise back.
    pub fn make_mutable(self) {
        ffi!(LLVMSetGlobalConstant(self.0, 0));
    }

    /// Gives a symbol empty metadata of this kind, which stays with it when it is linked.
    pub fn set_mark(self, kind: &str) {
        let empty = ffi!(LLVMValueAsMetadata(self.context().node(&[]).0));
        ffi!(LLVMGlobalSetMetadata(self.0, self.metadata_kind(kind), empty));
    }

    /// Whether it has such a mark.
    pub fn has_mark(self, kind: &str) -> bool {
        let (kind, mut count) = (self.metadata_kind(kind), 0);
        let entries = ffi!(LLVMGlobalCopyAllMetadata(self.0, &mut count));
        let has =
            (0..count as u32).any(|at| ffi!(LLVMValueMetadataEntriesGetKind(entries, at)) == kind);
        ffi!(LLVMDisposeValueMetadataEntries(entries));
        has
    }

    /// Keeps the optimiser from relying on a variable's initial value.
    pub fn hide_initializer(self) {
        ffi!(LLVMSetExternallyInitialized(self.0, 1));
    }

    /// A packed structure of these constants, of which there is at least one.
    pub fn packed(parts: &mut [Self]) -> Self {
        let (context, count) = (parts[0].context(), parts.len() as u32);
        Self(ffi!(LLVMConstStructInContext(context.0, parts.as_mut_ptr().cast(), count, 1)))
    }

    /// Whether each thread has its own copy of a variable.
    pub fn is_thread_local(self) -> bool {
        ffi!(LLVMIsThreadLocal(self.0)) != 0
    }

    /// Gives each thread its own.
    pub fn make_thread_local(self) {
        ffi!(LLVMSetThreadLocal(self.0, 1));
    }

    /// Whether a function is one of LLVM's own.
    pub fn is_intrinsic(self) -> bool {
        self.is_function() && ffi!(LLVMGetIntrinsicID(self.0)) != 0
    }

    /// A function's parameters.
    pub fn parameters(self) -> Vec<Self> {
        list(ffi!(LLVMGetFirstParam(self.0)), |it| ffi!(LLVMGetNextParam(it)), Self)
    }

    /// A function's instructions.
    pub fn instructions(self) -> Vec<Self> {
        self.blocks().into_iter().flat_map(Block::instructions).collect()
    }

    /// A function's blocks.
    pub fn blocks(self) -> Vec<Block> {
        list(ffi!(LLVMGetFirstBasicBlock(self.0)), |it| ffi!(LLVMGetNextBasicBlock(it)), Block)
    }

    /// The direct calls of a function.
    pub fn calls(self) -> Vec<Self> {
        self.users().into_iter().filter(|user| user.callee() == Some(self)).collect()
    }

    /// Detaches a function from the routine that unwinds it.
    pub fn clear_personality(self) {
        ffi!(LLVMSetPersonalityFn(self.0, std::ptr::null_mut()));
    }

    /// Sets the calling convention of a function or a call.
    pub fn set_convention(self, convention: llvm_sys::LLVMCallConv) {
        if self.is_function() {
            ffi!(LLVMSetFunctionCallConv(self.0, convention as u32));
        } else {
            ffi!(LLVMSetInstructionCallConv(self.0, convention as u32));
        }
    }
}

/// Instructions.
impl Value {
    /// The block that holds it.
    pub fn block(self) -> Block {
        Block(ffi!(LLVMGetInstructionParent(self.0)))
    }

    /// The function that holds it.
    pub fn function(self) -> Self {
        Self(ffi!(LLVMGetBasicBlockParent(self.block().0)))
    }

    /// The next one in its block.
    pub fn next(self) -> Option<Self> {
        Self::new(ffi!(LLVMGetNextInstruction(self.0)))
    }

    /// What it calls, if it is a call of any kind.
    pub fn callee(self) -> Option<Self> {
        use Opcode::{LLVMCall, LLVMCallBr, LLVMInvoke};
        matches!(self.opcode(), Some(LLVMCall | LLVMInvoke | LLVMCallBr))
            .then(|| Self(ffi!(LLVMGetCalledValue(self.0))))
    }

    /// The signature that a call expects.
    pub fn called_type(self) -> Type {
        Type(ffi!(LLVMGetCalledFunctionType(self.0)))
    }

    /// Forgets that a call uses none of its caller's variables.
    pub fn clear_tail(self) {
        ffi!(LLVMSetTailCall(self.0, 0));
    }

    /// Whether it is a direct call of the function of this name.
    pub fn calls_named(self, name: &str) -> bool {
        self.callee().is_some_and(|callee| callee.name() == name)
    }

    /// A call's arguments.
    pub fn arguments(self) -> Vec<Self> {
        self.operands().take(ffi!(LLVMGetNumArgOperands(self.0)) as usize).collect()
    }

    /// The address that it loads from or stores to; for `memcpy` and its kin, the destination.
    pub fn address(self) -> Option<Self> {
        match self.opcode()? {
            Opcode::LLVMStore => Some(self.operand(1)),
            Opcode::LLVMLoad | Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg => {
                Some(self.operand(0))
            }
            _ => self.is_memory_intrinsic().then(|| self.operand(0)),
        }
    }

    /// The type that an `alloca` makes room for.
    pub fn allocated_type(self) -> Type {
        Type(ffi!(LLVMGetAllocatedType(self.0)))
    }

    /// Whether it is an atomic access or a fence.
    pub fn is_atomic(self) -> bool {
        ffi!(LLVMIsAtomic(self.0)) != 0
    }

    /// Whether it is a load or a store that is neither atomic nor volatile.
    pub fn is_plain_access(self) -> bool {
        matches!(self.opcode(), Some(Opcode::LLVMLoad | Opcode::LLVMStore))
            && !self.is_atomic()
            && !self.is_volatile()
    }

    /// Whether a load or a store is volatile.
    pub fn is_volatile(self) -> bool {
        ffi!(LLVMGetVolatile(self.0)) != 0
    }

    /// Lets the optimiser change a volatile access.
    pub fn clear_volatile(self) {
        ffi!(LLVMSetVolatile(self.0, 0));
    }

    /// An atomic's orderings: on success, and on failure.
    pub fn orderings(self) -> [Ordering; 2] {
        if self.opcode() == Some(Opcode::LLVMAtomicCmpXchg) {
            [
                ffi!(LLVMGetCmpXchgSuccessOrdering(self.0)),
                ffi!(LLVMGetCmpXchgFailureOrdering(self.0)),
            ]
        } else {
            [ffi!(LLVMGetOrdering(self.0)); 2]
        }
    }

    /// Sets both.
    pub fn set_ordering(self, ordering: Ordering) {
        if self.opcode() == Some(Opcode::LLVMAtomicCmpXchg) {
            ffi!(LLVMSetCmpXchgSuccessOrdering(self.0, ordering));
            ffi!(LLVMSetCmpXchgFailureOrdering(self.0, ordering));
        } else {
            ffi!(LLVMSetOrdering(self.0, ordering));
        }
    }

    /// The threads that an atomic is atomic for.
    pub fn sync_scope(self) -> u32 {
        ffi!(LLVMGetAtomicSyncScopeID(self.0))
    }

    /// Sets them.
    pub fn set_sync_scope(self, scope: u32) {
        ffi!(LLVMSetAtomicSyncScopeID(self.0, scope));
    }

    /// The liberties that a floating-point operation may take; `None` for any other instruction.
    pub fn float_flags(self) -> Option<u32> {
        (ffi!(LLVMCanValueUseFastMathFlags(self.0)) != 0)
            .then(|| ffi!(LLVMGetFastMathFlags(self.0)))
    }

    /// Sets them.
    pub fn set_float_flags(self, flags: u32) {
        ffi!(LLVMSetFastMathFlags(self.0, flags));
    }

    fn metadata_kind(self, kind: &str) -> u32 {
        ffi!(LLVMGetMDKindIDInContext(self.context().0, kind.as_ptr().cast(), kind.len() as u32))
    }

    /// Its metadata of this kind.
    pub fn metadata(self, kind: &str) -> Option<Self> {
        Self::new(ffi!(LLVMGetMetadata(self.0, self.metadata_kind(kind))))
    }

    /// Sets or removes it.
    pub fn set_metadata(self, kind: &str, node: Option<Self>) {
        let node = node.map_or(std::ptr::null_mut(), |node| node.0);
        ffi!(LLVMSetMetadata(self.0, self.metadata_kind(kind), node));
    }
}
