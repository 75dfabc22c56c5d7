; Requests go to the allocator.

declare ptr @request.allocate(i64, i64)
declare void @request.free(ptr, i64, i64)

; check: define ptr @kernel
; check: call ptr @__omp_allocate(
; check: call void @__omp_free(
define ptr @kernel(ptr %old) {
  %new = call ptr @request.allocate(i64 16, i64 8)
  call void @request.free(ptr %old, i64 16, i64 8)
  ret ptr %new
}

; check: define internal ptr @__omp_allocate
define ptr @__omp_allocate(i64 %bytes, i64 %align) {
  ret ptr null
}

define void @__omp_free(ptr %block, i64 %bytes, i64 %align) {
  ret void
}
