; A small copy out of an array becomes its loads and then its stores. A large one stays.

declare ptr @__omp_array(ptr, i32, i1, i64)

define void @kernel(ptr %base, ptr %to) {
  %array = call ptr @__omp_array(ptr %base, i32 0, i1 true, i64 4)
  ; check: load i32
  ; check: load i32
  ; check: load i32
  ; check: store i32
  ; not: i64 12, i1 false
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %array, i64 12, i1 false)
  ; check: i64 400, i1 false
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %array, i64 400, i1 false)
  ret void
}
