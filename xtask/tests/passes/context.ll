; A function that was not inlined reads the context, so each thread keeps its own in shared memory.

; check: @contexts = internal addrspace(3) global [256 x i32]

declare void @__omp_set_context(i32)
declare i32 @__omp_context()

; check: define void @kernel
; check: sreg.tid.x
; check: store i32 7, ptr addrspace(3)
define void @kernel() {
  call void @__omp_set_context(i32 7)
  ret void
}

; check: define i32 @helper
; check: sreg.tid.x
; check: load i32, ptr addrspace(3)
define i32 @helper() {
  %context = call i32 @__omp_context()
  ret i32 %context
}
