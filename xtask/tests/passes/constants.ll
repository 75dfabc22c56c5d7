; site: 128
; The block's shape is known, and the thread's place in its row is not.

declare i32 @__omp_threads_x()
declare i32 @__omp_thread_y()
declare i32 @__omp_thread_x()
declare void @use(i32, i32, i32)

define void @kernel() {
  %width = call i32 @__omp_threads_x()
  %y = call i32 @__omp_thread_y()
  %x = call i32 @__omp_thread_x()
  ; check: call void @use(i32 128, i32 0, i32 %x)
  call void @use(i32 %width, i32 %y, i32 %x)
  ret void
}
