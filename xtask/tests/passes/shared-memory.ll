; site: TEAMS
; A block's memory is a variable. The teams' memory is a row each of the dynamic part.

; check: @block_memory = internal addrspace(3) global [40 x i8] undef, align 8
; check: @dynamic_memory = external addrspace(3) global [0 x i8], align 16

declare ptr @__omp_block_memory(i64, i64)
declare ptr @__omp_team_memory(i64, i64)

define void @kernel() {
  %block = call ptr @__omp_block_memory(i64 40, i64 8)
  store i8 1, ptr %block
  ; check: sreg.tid.y
  ; nextln: getelementptr
  ; sameln: [32 x i8]
  %first = call ptr @__omp_team_memory(i64 4, i64 4)
  store i8 2, ptr %first
  %second = call ptr @__omp_team_memory(i64 4, i64 4)
  store i8 3, ptr %second
  ; check: i32 16
  ; not: call ptr @__omp_
  ; check: ret void
  ret void
}
