; A marker gives way to the address in it.

declare ptr @__omp_array(ptr, i32, i1)

; check: define ptr @kernel
; nextln: ret ptr %base
define ptr @kernel(ptr %base) {
  %array = call ptr @__omp_array(ptr %base, i32 0, i1 true)
  ret ptr %array
}
