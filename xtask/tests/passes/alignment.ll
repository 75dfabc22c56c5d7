; A row of a pitch that is a multiple of 4 starts aligned. Its third element is half as aligned.

declare void @__omp_multiple_of(i64, i32)

define void @kernel(ptr %slot, i64 %pitch, i64 %y) {
  call void @__omp_multiple_of(i64 %pitch, i32 4)
  %array = load ptr, ptr %slot, !align !{i64 256}
  %row = mul i64 %y, %pitch
  %third = add i64 %row, 2
  %a = getelementptr i32, ptr %array, i64 %row
  %b = getelementptr i32, ptr %array, i64 %third
  %c = getelementptr i32, ptr %array, i64 %y
  ; check: store i32 1, ptr %a, align 16
  store i32 1, ptr %a
  ; nextln: store i32 2, ptr %b, align 8
  store i32 2, ptr %b
  ; nextln: store i32 3, ptr %c, align 4
  store i32 3, ptr %c
  ret void
}
