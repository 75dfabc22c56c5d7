; Functions that call each other become one loop. A frame keeps `%n`, which is needed after the call, but not
; `%table`, which no call changes. A function that waits for other lanes keeps its real calls.

define void @kernel(ptr %value) {
  %sum = call i64 @even(ptr %value, i64 9)
  store i64 %sum, ptr %value
  call void @waits(ptr %value)
  ret void
}

; check: define void @waits
; check: call void @waits(
define void @waits(ptr %value) {
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  call void @waits(ptr %value)
  ret void
}

; check: define i64 @sum
; not: call i64 @sum
; check: call void @__omp_use_frames(ptr $(=[^,]*), i64 16)
; not: call i64 @sum
define i64 @sum(ptr %table, i64 %n) {
  %is_last = icmp eq i64 %n, 0
  br i1 %is_last, label %last, label %more
last:
  %first = load i64, ptr %table
  ret i64 %first
more:
  %less = sub i64 %n, 1
  %rest = call i64 @sum(ptr %table, i64 %less)
  %all = udiv i64 %rest, %n
  ret i64 %all
}

; check: define internal { i64, i64 } @$(=even|odd)
; not: call { i64, i64 }
; check: call void @__omp_use_frames(
; not: call { i64, i64 }
define internal i64 @even(ptr %table, i64 %n) {
  %is_last = icmp eq i64 %n, 0
  br i1 %is_last, label %last, label %more
last:
  ret i64 1
more:
  %less = sub i64 %n, 1
  %rest = call i64 @odd(ptr %table, i64 %less)
  ret i64 %rest
}

define internal i64 @odd(ptr %table, i64 %n) {
  %rest = call i64 @even(ptr %table, i64 %n)
  %all = udiv i64 %rest, %n
  ret i64 %all
}
