; site: TEAMS
; Only the first lane stores in the serial part, and the team meets around it. In a loop of the
; team's, every lane stores.

declare void @__omp_team_serial()
declare void @__omp_per_lane()
declare void @meet_before() convergent
declare void @meet_after() convergent

; check: define void @kernel
; check: @meet_before()
; check: sreg.tid.x
; check: br i1
; check: store i32 1,
; check: @meet_after()
; not: sreg.tid.x
; check: store i32 2,
; not: @meet_after()
; check: ret void
define void @kernel(ptr %once, ptr %each) {
  call void @serial(ptr %once, ptr %each)
  ret void
}

define internal void @serial(ptr %once, ptr %each) {
  call void @__omp_team_serial()
  store i32 1, ptr %once
  call void @lane(ptr %each)
  ret void
}

define internal void @lane(ptr %each) {
  call void @__omp_per_lane()
  store i32 2, ptr %each
  ret void
}

define i1 @__omp_once_begin(ptr %address, i1 %surely_serial) {
  call void @meet_before()
  ret i1 true
}

define void @__omp_once_end(ptr %result, i1 %has_result) {
  call void @meet_after()
  ret void
}
