; Only a quotient that may be approximated becomes a product with the reciprocal root.

define float @kernel(float %a, float %b) {
  ; check: @llvm.nvvm.rsqrt.approx.ftz.f(float %b)
  ; nextln: fmul arcp contract afn float %a
  %root = call arcp contract afn float @llvm.sqrt.f32(float %b)
  %fast = fdiv arcp contract afn float %a, %root
  ; nextln: %exact = fdiv float
  %exact = fdiv float %fast, %root
  ret float %exact
}
