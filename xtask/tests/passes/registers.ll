; site: TEAMS
; A team's loop that only streams arrays may take as many registers as it likes.

; check: "nvvm.minctasm"="1"
define void @kernel(ptr %array, ptr %other) {
  br label %loop
loop:
  %term = load float, ptr %other, !invariant.load !{}
  %is_more = load i1, ptr %array, !invariant.load !{}
  br i1 %is_more, label %loop, label %end
end:
  ret void
}
