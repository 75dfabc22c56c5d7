; An aligned copy of a few words loads them all and then stores them; a longer one, or a fill, is a loop over
; words. A short copy stays, and so does one of bytes.

define void @kernel(ptr %to, ptr %from, i64 %len) {
  ; check: i64 64, i1 false
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr align 8 %from, i64 64, i1 false)
  ; check: i64 %len, i1 false
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr %from, i64 %len, i1 false)
  ; not: call void @llvm.mem
  ; check: load i64
  ; check: store i64
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr align 16 %from, i64 80, i1 false)
  ; not: call void @llvm.mem
  ; check: load [4 x i32]
  call void @llvm.memmove.p0.p0.i64(ptr align 8 %to, ptr align 4 %from, i64 %len, i1 false)
  ; not: call void @llvm.mem
  ; check: store i16 1799
  call void @llvm.memset.p0.i64(ptr align 2 %to, i8 7, i64 1000, i1 false)
  ret void
}
