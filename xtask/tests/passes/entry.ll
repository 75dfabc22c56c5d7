; site: LARGE_BLOCKS
; The entry takes the kernel's value as its parameter, and calls the body with its address.

define void @kernel(ptr %value) {
  ret void
}

; check: define ptx_kernel void
; sameln: byval([64 x i8]) align 8 "nvvm.grid_constant" %0
; nextln: call void @kernel(ptr %0)
; check: "nvvm.maxntid"="1024"
