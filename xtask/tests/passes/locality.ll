; A variable is on the stack and a static is not. Of any other address, the GPU is asked.

@table = global i32 0

declare i1 @__omp_is_local(ptr)
declare void @use(i1, i1, i1)

define void @kernel(ptr %unknown) {
  %variable = alloca i32
  %a = call i1 @__omp_is_local(ptr %variable)
  %b = call i1 @__omp_is_local(ptr @table)
  ; not: alloca
  ; check: %c = call i1 @llvm.nvvm.isspacep.local(ptr %unknown)
  %c = call i1 @__omp_is_local(ptr %unknown)
  ; nextln: @use(i1 true, i1 false, i1 %c)
  call void @use(i1 %a, i1 %b, i1 %c)
  ret void
}
