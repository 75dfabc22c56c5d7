; 0.1 needs both words, and gets one variable. 0.5 fits in an instruction.

; check: addrspace(4) global double 1.000000e-01
; not: addrspace(4) global
; check: define double @kernel
define double @kernel(double %x) {
  ; nextln: load double, ptr addrspace(4) @coefficient,
  ; nextln: double 5.000000e-01)
  %inner = call double @llvm.fma.f64(double %x, double 0.1, double 0.5)
  ; nextln: load double, ptr addrspace(4) @coefficient,
  %outer = call double @llvm.fma.f64(double %x, double %inner, double 0.1)
  ret double %outer
}
