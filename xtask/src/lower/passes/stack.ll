; Watches the depth of the stack. It grows down, and starts at the same local address in all threads.

@lowest_stack_address = private addrspace(3) global i64 undef

declare void @__omp_stack_overflow(ptr, i64)

define private i64 @stack_address(ptr %place) #0 {
  %local = addrspacecast ptr %place to ptr addrspace(5)
  %address = ptrtoint ptr addrspace(5) %local to i64
  ret i64 %address
}

define linkonce_odr void @__omp_limit_stack(i64 %bytes) #0 {
  %end = call ptr @llvm.stacksave()
  %top = call i64 @stack_address(ptr %end)
  %lowest = sub i64 %top, %bytes
  store i64 %lowest, ptr addrspace(3) @lowest_stack_address
  ret void
}

define linkonce_odr void @__omp_check_stack(ptr %place, ptr %name, i64 %len) #0 {
  %here = call i64 @stack_address(ptr %place)
  %lowest = load i64, ptr addrspace(3) @lowest_stack_address
  %too_deep = icmp slt i64 %here, %lowest
  br i1 %too_deep, label %overflow, label %fine
overflow:
  call void @__omp_stack_overflow(ptr %name, i64 %len)
  unreachable
fine:
  ret void
}

; A function that is called next finds the stack's end aligned, and below the frame.
define linkonce_odr void @__omp_move_stack(ptr %frame, i64 %bytes) #0 {
  %end = call ptr @llvm.ptrmask(ptr %frame, i64 -64)
  call void @llvm.stackrestore(ptr %end)
  ret void
}

attributes #0 = { alwaysinline nounwind }
