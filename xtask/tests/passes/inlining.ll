; What leads to a barrier is inlined, even against its wish. The recorder of panics never is.

declare i32 @__omp_barrier()

; check: define void @kernel
; nextln: @__omp_barrier()
; nextln: @__omp_record_fault(
; not: @meet
define void @kernel(ptr %fault) {
  call void @meet()
  call void @__omp_record_fault(ptr %fault)
  ret void
}

define internal void @meet() noinline {
  call i32 @__omp_barrier()
  ret void
}

define void @__omp_record_fault(ptr %fault) {
  store volatile i32 1, ptr %fault
  ret void
}

; A large variable stays out of a recursive function, even through one that is always inlined.
; check: define void @recursive
; not: alloca
; check: @large(
define void @recursive(ptr %out) {
  call void @wrapper(ptr %out)
  call void @recursive(ptr %out)
  ret void
}

define internal void @wrapper(ptr %out) alwaysinline {
  call void @large(ptr %out)
  ret void
}

define internal void @large(ptr %out) {
  %scratch = alloca [512 x i8]
  store volatile ptr %scratch, ptr %out
  ret void
}

; So does code for long vectors.
; check: define void @searches
; nextln: @search(
define void @searches(ptr %bytes) {
  call void @search(ptr %bytes)
  ret void
}

define internal void @search(ptr %bytes) {
  %v0 = load volatile <16 x i8>, ptr %bytes
  %v1 = load volatile <16 x i8>, ptr %bytes
  %v2 = load volatile <16 x i8>, ptr %bytes
  %v3 = load volatile <16 x i8>, ptr %bytes
  %v4 = load volatile <16 x i8>, ptr %bytes
  %v5 = load volatile <16 x i8>, ptr %bytes
  %v6 = load volatile <16 x i8>, ptr %bytes
  %v7 = load volatile <16 x i8>, ptr %bytes
  ret void
}
