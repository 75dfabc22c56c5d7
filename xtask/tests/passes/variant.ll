; The markers become what they stand for in the checked variant, and the iteration is inlined.

declare i64 @__omp_within(i64, i64, i64)
declare i64 @__omp_tile_mask(i64)

; not: define
; check: define void @kernel
; not: call
; check: store i64 %at
; nextln: store i64 0
define void @iteration(ptr %to, i64 %at) {
  %i = call i64 @__omp_within(i64 %at, i64 0, i64 100)
  %mask = call i64 @__omp_tile_mask(i64 3)
  store i64 %i, ptr %to
  store i64 %mask, ptr %to
  ret void
}

define void @kernel(ptr %to, i64 %at) {
  call void @iteration(ptr %to, i64 %at)
  ret void
}
