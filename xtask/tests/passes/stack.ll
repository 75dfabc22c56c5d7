; The entry notes the limit, and a recursive function checks it. Another function does not, though it is
; called through a pointer.

; check: define void @kernel
; check: ptr addrspace(3) @lowest_stack_address
define void @kernel(ptr %value) {
  call void @recursive()
  store ptr @leaf, ptr %value
  call void %value(i32 0)
  ret void
}

; check: define void @recursive
; check: load i64, ptr addrspace(3) @lowest_stack_address
; check: call void @__omp_stack_overflow(ptr @function_name, i64 9, i64 1)
define void @recursive() {
  call void @recursive()
  call void @leaf(i32 0)
  ret void
}

; check: define void @leaf
; nextln: ret void
define void @leaf(i32 %number) {
  ret void
}

; Two variables that are alive in turn share their place, so the first caller may go that much deeper.

; check: define void @calls_in_turn
; check: sub i64 %limit.i, 1000
define void @calls_in_turn() {
  call void @calls_in_turn()
  call void @in_turn()
  ret void
}

; check: define void @calls_together
; not: sub i64 %limit.i
; check: define void @in_turn
define void @calls_together() {
  call void @calls_together()
  call void @together()
  ret void
}

define void @in_turn() {
  %first = alloca [999 x i8], align 1
  %second = alloca [999 x i8], align 1
  call void @llvm.lifetime.start.p0(ptr %first)
  call void @llvm.lifetime.end.p0(ptr %first)
  br label %next
next:
  call void @llvm.lifetime.start.p0(ptr %second)
  ret void
}

define void @together() {
  %first = alloca [999 x i8], align 1
  %second = alloca [999 x i8], align 1
  call void @llvm.lifetime.start.p0(ptr %first)
  br label %next
next:
  call void @llvm.lifetime.start.p0(ptr %second)
  call void @llvm.lifetime.end.p0(ptr %first)
  ret void
}

define void @__omp_stack_overflow(ptr %name, i64 %len, i64 %part) {
  unreachable
}
