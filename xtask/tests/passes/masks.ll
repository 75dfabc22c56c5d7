; Where a lane may spin, the mask of the lanes that are together is made to seem the lane's own.

define i32 @kernel(ptr %lock) {
  %old = atomicrmw xchg ptr %lock, i32 1 monotonic
  %active = call i32 @llvm.nvvm.activemask()
  %mask = call i32 @llvm.nvvm.vote.ballot.sync(i32 %active, i1 true)
  ; check: sreg.lanemask.eq
  ; check: $(own=%\d+) = select i1
  ; sameln: i32 0, i32 %mask
  ; nextln: %heads = call i32 @llvm.nvvm.vote.ballot.sync(i32 $own, i1 true)
  %heads = call i32 @llvm.nvvm.vote.ballot.sync(i32 %mask, i1 true)
  ; nextln: ret i32 %heads
  ret i32 %heads
}
