; A call through a pointer stays only if a function of its signature has its address taken.

@table = constant ptr @method

define void @method(i32 %number) {
  ret void
}

; check: define void @kernel
; nextln: call void %value(i32 1)
; nextln: call void @llvm.assume(i1 false)
; nextln: ret void
define void @kernel(ptr %value) {
  call void %value(i32 1)
  %result = call i64 %value(i64 2)
  ret void
}
