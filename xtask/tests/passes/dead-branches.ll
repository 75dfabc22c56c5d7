; A question that types answer removes the branch behind it, though it is not inlined.

declare void @only_for_a_cpu()

define internal i1 @is_large() noinline {
  %answer = icmp ugt i32 3, 5
  ret i1 %answer
}

; check: define void @kernel
; not: call
; check: ret void
define void @kernel() {
  %is_large = call i1 @is_large()
  br i1 %is_large, label %large, label %end
large:
  call void @only_for_a_cpu()
  br label %end
end:
  ret void
}
