; A marker gives way to the address in it.

declare ptr @__omp_array(ptr, i32, i1, i64)

; check: define ptr @kernel
; nextln: ret ptr %base
define ptr @kernel(ptr %base) {
  %array = call ptr @__omp_array(ptr %base, i32 0, i1 true, i64 4)
  ret ptr %array
}
