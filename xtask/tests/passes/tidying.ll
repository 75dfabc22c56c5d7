; The counter of `0..=end`, which stops at `end`, comes to move by 1 in every round.

define void @iteration(ptr %self, i64 %end) {
start:
  br label %head
head:
  ; check: %k = phi i64 [ 0, %start ], [ $(next=%[\w.]+), %body ]
  ; check: $next = add i64 %k, 1
  %k = phi i64 [ 0, %start ], [ %next, %body ]
  %flag = phi i8 [ 0, %start ], [ %ended, %body ]
  %is_over = trunc nuw i8 %flag to i1
  %is_past = icmp ugt i64 %k, %end
  %stops = select i1 %is_over, i1 true, i1 %is_past
  br i1 %stops, label %done, label %body
body:
  %moves = icmp ult i64 %k, %end
  %ended = select i1 %moves, i8 %flag, i8 1
  %step = zext i1 %moves to i64
  %next = add nuw i64 %k, %step
  store volatile i64 %k, ptr %self
  br label %head
done:
  ret void
}

define void @kernel() {
  ret void
}
