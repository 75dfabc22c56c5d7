; Each question is answered with zero, and only a static that is known as a cache becomes constant.

; check: @_ZN5asked7STORAGE17h0123456789abcdefE = constant
@_ZN5asked7STORAGE17h0123456789abcdefE = global i8 -1
; check: @_ZN7unasked7STORAGE17h0123456789abcdefE = global
@_ZN7unasked7STORAGE17h0123456789abcdefE = global i8 -1
; check: @_ZN7swapped7STORAGE17h0123456789abcdefE = global
@_ZN7swapped7STORAGE17h0123456789abcdefE = global i8 -1
; check: @_ZN5asked5COUNT17h0123456789abcdefE = global
@_ZN5asked5COUNT17h0123456789abcdefE = global i8 -1

declare i64 @getauxval(i64)

; check: define i64 @kernel
; nextln: call i64 @getauxval(i64 6)
; nextln: store atomic i8 0, ptr @_ZN5asked5COUNT17h0123456789abcdefE
; nextln: store atomic i8 0, ptr @_ZN7swapped7STORAGE17h0123456789abcdefE
; nextln: atomicrmw xchg
; nextln: add i64 0, 0
define i64 @kernel() {
  %leaf = call i64 asm "mov ${0:r}, rbx\0Acpuid\0Axchg ${0:r}, rbx", "=r"()
  %capabilities = call i64 @getauxval(i64 16)
  %page = call i64 @getauxval(i64 6)
  store atomic i8 0, ptr @_ZN5asked7STORAGE17h0123456789abcdefE monotonic, align 1
  store atomic i8 0, ptr @_ZN5asked5COUNT17h0123456789abcdefE monotonic, align 1
  store atomic i8 0, ptr @_ZN7swapped7STORAGE17h0123456789abcdefE monotonic, align 1
  %old = atomicrmw xchg ptr @_ZN7swapped7STORAGE17h0123456789abcdefE, i8 1 monotonic
  %both = add i64 %leaf, %capabilities
  ret i64 %both
}

; check: define void @set
; nextln: store atomic
define void @set() {
  store atomic i8 0, ptr @_ZN7unasked7STORAGE17h0123456789abcdefE monotonic, align 1
  ret void
}
