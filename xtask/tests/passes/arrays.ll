; Accesses to one array learn that they meet no other's. One that may go to either learns nothing.

declare ptr @__omp_array(ptr, i32, i1, i64)

define void @kernel(ptr %value, ptr %first, ptr %second, i1 %choice) {
  ; check: ptr addrspace(1)
  %read = call ptr @__omp_array(ptr %first, i32 0, i1 true, i64 4)
  %written = call ptr @__omp_array(ptr %second, i32 1, i1 false, i64 4)
  ; check: %x = load
  ; sameln: !invariant.load
  ; sameln: !alias.scope $(read=!\d+), !noalias $(written=!\d+)
  %x = load i32, ptr %read
  ; nextln: !alias.scope $written, !noalias $read
  store i32 %x, ptr %written
  %either = select i1 %choice, ptr %read, ptr %written
  ; check: %y = load i32, ptr %either, align 4
  ; not: !
  ; check: ret void
  %y = load i32, ptr %either
  ret void
}
