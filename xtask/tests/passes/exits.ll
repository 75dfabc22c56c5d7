; A branch to a failure that is the same for all lanes is made to seem not so.

; not: noreturn
define void @fail() noreturn {
  unreachable
}

define void @kernel(i1 %is_wrong) {
  ; check: sreg.lanemask.eq
  ; check: $(disguised=%\d+) = xor i1 %is_wrong
  ; nextln: br i1 $disguised
  br i1 %is_wrong, label %failure, label %next
next:
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %is_first = icmp eq i32 %lane, 0
  ; check: br i1 %is_first
  br i1 %is_first, label %failure, label %end
end:
  ret void
failure:
  call void @fail()
  unreachable
}
