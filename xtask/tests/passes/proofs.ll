; A check of a counter goes, and its index is computed in 32 bits. A check of data stays. The checked
; copy has both, and the conditions say what the runtime must prove.

declare i64 @__omp_within(i64, i64, i64)
declare void @fail(i32) noreturn

; check: define void @iteration
; not: @fail(i32 1)
; check: add nsw i32
; not: @fail(i32 1)
; check: @fail(i32 2)
; check: ; checked
; check: @fail(i32 1)
; check: @fail(i32 2)
; check: ; conditions:
; sameln: Holds
; sameln: Fits
define void @iteration(ptr %self, ptr %array, i64 %at) {
  %len = load i64, ptr %self
  %i = call i64 @__omp_within(i64 %at, i64 0, i64 100)
  %index = add i64 %i, 1
  %is_inside = icmp ult i64 %index, %len
  br i1 %is_inside, label %read, label %outside
outside:
  call void @fail(i32 1)
  unreachable
read:
  %address = getelementptr i64, ptr %array, i64 %index
  %data = load i64, ptr %address
  %low = and i64 %data, 7
  %is_whole = icmp eq i64 %low, 0
  br i1 %is_whole, label %done, label %odd
odd:
  call void @fail(i32 2)
  unreachable
done:
  ret void
}

define void @kernel() {
  ret void
}
