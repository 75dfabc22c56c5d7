; Unwinding and the CPU's features go, a panic gets its stub, and an atomic the device's scope.

declare void @_ZN4core9panicking18panic_bounds_check17h0123456789abcdefE(i64, i64, ptr)
declare void @may_unwind()
declare i32 @personality()

define void @kernel(ptr %counter) "target-cpu"="x86-64" personality ptr @personality {
  ; check: call void @may_unwind()
  invoke void @may_unwind() to label %next unwind label %cleanup
next:
  ; check: syncscope("device")
  atomicrmw add ptr %counter, i32 1 monotonic
  ; check: call void @__omp_panic_bounds_check(
  call void @_ZN4core9panicking18panic_bounds_check17h0123456789abcdefE(i64 1, i64 0, ptr null)
  ret void
cleanup:
  ; not: landingpad
  ; not: x86-64
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}
