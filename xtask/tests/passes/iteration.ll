; The function with the marker gets the name by which later passes find it, and keeps its parameters.

declare void @__omp_iteration(i64, i32)

; check: define dso_local void @iteration(ptr %self)
; not: call
; check: ret void
define internal void @body(ptr %self) {
  call void @__omp_iteration(i64 16, i32 1)
  ret void
}

define void @kernel(ptr %self) {
  call void @body(ptr %self)
  ret void
}
