; PTX has no type of three bytes, but it has arrays.

; unordered: @odd = internal addrspace(3) global [1 x i24] undef, align 4
; unordered: @even = private addrspace(3) global i32 undef
@odd = private addrspace(3) global i24 undef, align 4
@even = private addrspace(3) global i32 undef

define i24 @kernel() {
  ; check: load i24, ptr addrspace(3) @odd
  %value = load i24, ptr addrspace(3) @odd
  ret i24 %value
}
