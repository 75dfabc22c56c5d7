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
; check: call void @__omp_stack_overflow(ptr @function_name, i64 9)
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

define void @__omp_stack_overflow(ptr %name, i64 %len) {
  unreachable
}
