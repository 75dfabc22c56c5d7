; An atomic that may be on the stack gets a plain form beside it. One in global memory does not.

define void @kernel(ptr %anywhere, ptr addrspace(1) %global) {
  ; check: @llvm.nvvm.isspacep.local(ptr %anywhere)
  ; check: load i32, ptr %anywhere
  ; check: store i32
  ; check: atomicrmw add ptr %anywhere
  atomicrmw add ptr %anywhere, i32 1 monotonic
  ; not: isspacep
  ; check: atomicrmw add ptr addrspace(1) %global
  atomicrmw add ptr addrspace(1) %global, i32 1 monotonic
  ret void
}
