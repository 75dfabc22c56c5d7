; `(y + 1) * n + 3` is 3 beyond `y * n + n`. A sum that may wrap is no known distance from it.

define void @kernel(ptr %array, i32 %y, i32 %n) {
  %row = mul nsw i32 %y, %n
  %below = add nsw i32 %row, %n
  %next = add nsw i32 %y, 1
  %next_row = mul nsw i32 %next, %n
  %beside = add nsw i32 %next_row, 3
  %wrapped = add i32 %below, 1
  %first = sext i32 %below to i64
  %second = sext i32 %beside to i64
  %third = sext i32 %wrapped to i64
  %a = getelementptr i32, ptr %array, i64 %first
  ; check: $(moved=%\w+) = add i64 %first, 3
  ; nextln: %b = getelementptr i32, ptr %array, i64 $moved
  %b = getelementptr i32, ptr %array, i64 %second
  ; nextln: %c = getelementptr i32, ptr %array, i64 %third
  %c = getelementptr i32, ptr %array, i64 %third
  store i32 1, ptr %a
  store i32 2, ptr %b
  store i32 3, ptr %c
  ret void
}
