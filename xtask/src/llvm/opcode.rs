//! The operations that the passes tell apart.

pub use llvm_sys::LLVMOpcode as Opcode;

macro_rules! known {
    ($($name:ident)*) => {
        /// The operation of this number. LLVM never reuses one, but adds and retires some.
        pub(super) fn of(number: u32) -> Option<Opcode> {
            match number {
                $(_ if number == Opcode::$name as u32 => Some(Opcode::$name),)*
                _ => None,
            }
        }
    };
}

// `br` is left out: from LLVM 23 on it is two operations, and `Block::successors` serves for all.
known! {
    LLVMRet LLVMSwitch LLVMIndirectBr LLVMInvoke LLVMUnreachable LLVMCallBr LLVMResume
    LLVMFNeg LLVMAdd LLVMFAdd LLVMSub LLVMFSub LLVMMul LLVMFMul LLVMUDiv LLVMSDiv LLVMFDiv LLVMURem
    LLVMSRem LLVMFRem LLVMShl LLVMLShr LLVMAShr LLVMAnd LLVMOr LLVMXor LLVMICmp LLVMFCmp
    LLVMAlloca LLVMLoad LLVMStore LLVMGetElementPtr LLVMFence LLVMAtomicCmpXchg LLVMAtomicRMW
    LLVMTrunc LLVMZExt LLVMSExt LLVMFPToUI LLVMFPToSI LLVMUIToFP LLVMSIToFP LLVMFPTrunc LLVMFPExt
    LLVMPtrToInt LLVMIntToPtr LLVMBitCast LLVMAddrSpaceCast
    LLVMPHI LLVMCall LLVMSelect LLVMFreeze LLVMExtractElement LLVMInsertElement LLVMShuffleVector
    LLVMExtractValue LLVMInsertValue
}
