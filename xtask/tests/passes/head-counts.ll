; Nothing here panics, so no lane is missing, and the way out goes.

; check: define void @kernel
; not: exit
; check: store i32 1
; not: exit
; check: }
define void @kernel(ptr %value) {
  %present = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  %are_all = icmp eq i32 %present, -1
  br i1 %are_all, label %on, label %out
out:
  call void asm sideeffect "exit;", ""()
  unreachable
on:
  store i32 1, ptr %value
  ret void
}
