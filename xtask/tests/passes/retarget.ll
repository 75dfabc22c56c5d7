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

; Assembly that only hides a value gives that value, and libm's rounding is LLVM's.
; check: define double @assembly
; nextln: call double @llvm.roundeven.f64(double %x)
; nextln: ret double
define double @assembly(double %x) {
  %hidden = call double asm "/* ${0} */", "=w,0"(double %x)
  %whole = call double asm "frintn ${0:d}, ${0:d}", "=w,0"(double %hidden)
  ret double %whole
}

; NEON adds neighbours first.
; check: define float @across
; check: $(low=%\d+) = fadd float
; nextln: $(high=%\d+) = fadd float
; nextln: fadd float $low, $high
define float @across(<4 x float> %x) {
  %sum = call float @llvm.aarch64.neon.faddv.f32.v4f32(<4 x float> %x)
  ret float %sum
}

; check: define <2 x float> @alike
; check: @llvm.maximum.f32
; nextln: @llvm.maximum.f32
define <2 x float> @alike(<2 x float> %a, <2 x float> %b) {
  %larger = call <2 x float> @llvm.aarch64.neon.fmax.v2f32(<2 x float> %a, <2 x float> %b)
  ret <2 x float> %larger
}

declare { ptr, i64 } @"_ZN4core5slice4sort6stable27AlignedStorage$LT$T$C$_$GT$19as_uninit_slice_mut17h0123456789abcdefE"(ptr)

; The stable sort finds its buffer on the stack empty.
; check: define { ptr, i64 } @scratch
; not: call
; check: i64 0, 1
define { ptr, i64 } @scratch(ptr %buffer) {
  %slice = call { ptr, i64 } @"_ZN4core5slice4sort6stable27AlignedStorage$LT$T$C$_$GT$19as_uninit_slice_mut17h0123456789abcdefE"(ptr %buffer)
  ret { ptr, i64 } %slice
}
