; The entry reads the scratch's address from its parameter, and leaves a copy for other functions.

declare ptr @__omp_control()

; check: define ptr @kernel
; check: load ptr, ptr
; nextln: ptr addrspace(3) @control
; not: @__omp_control
define ptr @kernel(ptr %value) {
  %control = call ptr @__omp_control()
  ret ptr %control
}

; check: define ptr @helper
; nextln: load ptr, ptr addrspace(3) @control
define ptr @helper() {
  %control = call ptr @__omp_control()
  ret ptr %control
}
