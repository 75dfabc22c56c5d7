; site: FAST_MATH
; The kernel's arithmetic may be fused and approximated, and the math library's may not.

; check: define float @kernel
; nextln: fmul arcp contract afn float
define float @kernel(float %x) {
  %square = fmul float %x, %x
  %result = call float @__omp_math_expf(float %square)
  ret float %result
}

define float @__omp_math_expf(float %x) {
  %result = call float @polynomial(float %x)
  ret float %result
}

; check: define float @polynomial
; nextln: fadd float
define float @polynomial(float %x) {
  %result = fadd float %x, 1.0
  ret float %result
}
