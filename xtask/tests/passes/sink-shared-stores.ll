; The first store waits for the second load, past a check. It does not wait past a barrier.

declare void @__omp_record_fault()
declare void @barrier()

define void @kernel(ptr %from, ptr addrspace(3) %tile, i1 %is_inside) {
  ; check: %a = load
  ; not: store
  %a = load i32, ptr %from, !invariant.load !{}
  store i32 %a, ptr addrspace(3) %tile
  br i1 %is_inside, label %next, label %failure
next:
  ; check: %b = load
  ; nextln: store i32 %a
  ; nextln: store i32 %b
  ; nextln: @barrier
  %b = load i32, ptr %from, !invariant.load !{}
  store i32 %b, ptr addrspace(3) %tile
  call void @barrier()
  %c = load i32, ptr %from, !invariant.load !{}
  ret void
failure:
  call void @__omp_record_fault()
  unreachable
}
