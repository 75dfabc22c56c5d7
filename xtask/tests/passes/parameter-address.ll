; An address in the parameter is compared and read as a number only through a `select`.

define i1 @kernel(ptr byval([64 x i8]) %value, ptr %other) {
  %field = getelementptr i8, ptr %value, i64 16
  ; check: load i64, ptr %field
  %word = load i64, ptr %field
  ; nextln: $(first=%\d+) = select i1 true, ptr %field, ptr %field
  ; nextln: ptrtoint ptr $first to i64
  %number = ptrtoint ptr %field to i64
  ; nextln: $(second=%\d+) = select i1 true, ptr %field, ptr %field
  ; nextln: icmp ult ptr %other, $second
  %is_below = icmp ult ptr %other, %field
  ret i1 %is_below
}
