; A sum that is cut and extended again is frozen. One that is only extended is not.

define ptr @kernel(ptr %base, i32 %x) {
  %sum = add nsw i32 %x, 3
  ; check: $(frozen=%\d+) = freeze i32 %sum
  ; nextln: trunc i32 $frozen to i8
  %narrow = trunc i32 %sum to i8
  %index = sext i8 %narrow to i64
  %first = getelementptr i8, ptr %base, i64 %index
  ; check: sext i32 %sum
  %wide = sext i32 %sum to i64
  %second = getelementptr i8, ptr %first, i64 %wide
  ret ptr %second
}
