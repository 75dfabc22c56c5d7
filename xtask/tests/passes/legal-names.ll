; Private names lose the characters that PTX lacks. The entry keeps its name.

; check: @"constant$$
@alloc_5f3a = private constant i8 0

; check: define void @kernel
; nextln: @"geometry_area$$
define void @kernel() {
  call void @_ZN8geometry4area17h0123456789abcdefE(ptr @alloc_5f3a)
  ret void
}

define internal void @_ZN8geometry4area17h0123456789abcdefE(ptr %shape) {
  ret void
}
