; What a loop finds by following pointers from a read array is global and constant. What it finds from a
; written one is not.

declare ptr @__omp_array(ptr, i32, i1, i64)

define void @kernel(ptr %value, ptr %first, ptr %second) {
start:
  %read = call ptr @__omp_array(ptr %first, i32 0, i1 true, i64 8)
  %written = call ptr @__omp_array(ptr %second, i32 1, i1 false, i64 8)
  %head = load ptr, ptr %read
  %row = load ptr, ptr %written
  br label %loop
loop:
  %node = phi ptr [ %head, %start ], [ %next, %loop ]
  ; check: %next = load ptr, ptr addrspace(1)
  ; sameln: !invariant.load
  %next = load ptr, ptr %node
  ; nextln: %x = load i1, ptr %row, align 1
  ; not: !invariant
  ; check: br i1
  %x = load i1, ptr %row
  br i1 %x, label %loop, label %end
end:
  ret void
}
