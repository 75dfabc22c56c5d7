; site: TEAMS
; A team's loop that only streams an array may take as many registers as it likes.

; check: "nvvm.minctasm"="1"
define void @kernel(ptr %array) {
  br label %loop
loop:
  %is_more = load i1, ptr %array, !invariant.load !{}
  br i1 %is_more, label %loop, label %end
end:
  ret void
}
