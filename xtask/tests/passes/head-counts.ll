; Nothing here panics, so no lane is missing, and the way out goes.

; check: define void @kernel
; not: exit
; check: store i32 1
; nextln: call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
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
  %living = call i32 asm sideeffect "bar.red.popc.u32 $0, 0, 1;", "=r,~{memory}"()
  %threads = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %is_short = icmp ne i32 %threads, %living
  br i1 %is_short, label %out, label %end
end:
  ret void
}
