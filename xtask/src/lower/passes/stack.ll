; Watches the depth of the stack. It grows down, and starts at the same local address in all threads.

@lowest_stack_address = private addrspace(3) global i64 undef

; The start of the block of frames. Its first word says where the free part ends.
@block_of_frames = private addrspace(3) global i64 undef

; Its last parameter is the part of the stack, as `StackNeeds` numbers them.
declare void @__omp_stack_overflow(ptr, i64, i64)

define private i64 @stack_address(ptr %place) #0 {
  %local = addrspacecast ptr %place to ptr addrspace(5)
  %address = ptrtoint ptr addrspace(5) %local to i64
  ret i64 %address
}

define private void @stay_above(ptr %place, i64 %lowest, ptr %name, i64 %len, i64 %part) #0 {
  %here = call i64 @stack_address(ptr %place)
  %distance = sub i64 %here, %lowest
  %narrow = trunc i64 %distance to i32
  %too_deep = icmp slt i32 %narrow, 0
  br i1 %too_deep, label %overflow, label %fine
overflow:
  call void @__omp_stack_overflow(ptr %name, i64 %len, i64 %part)
  unreachable
fine:
  ret void
}

define linkonce_odr void @__omp_limit_stack(ptr %end, i64 %bytes) #0 {
  %top = call i64 @stack_address(ptr %end)
  %lowest = sub i64 %top, %bytes
  store i64 %lowest, ptr addrspace(3) @lowest_stack_address
  ret void
}

define linkonce_odr void @__omp_check_stack(ptr %place, i64 %grace, ptr %name, i64 %len, i64 %part) #0 {
  %limit = load i64, ptr addrspace(3) @lowest_stack_address
  %lowest = sub i64 %limit, %grace
  call void @stay_above(ptr %place, i64 %lowest, ptr %name, i64 %len, i64 %part)
  ret void
}

define linkonce_odr void @__omp_reserve_frames(ptr %block, i64 %bytes) #0 {
  %start = call i64 @stack_address(ptr %block)
  store i64 %start, ptr addrspace(3) @block_of_frames
  %end = add i64 %start, %bytes
  store i64 %end, ptr %block
  ret void
}

define linkonce_odr ptr @__omp_free_frames(i64 %gap, i64 %alignment) #0 {
  %start = load i64, ptr addrspace(3) @block_of_frames
  %block = inttoptr i64 %start to ptr addrspace(5)
  %end = load i64, ptr addrspace(5) %block
  %below = sub i64 %end, %gap
  %mask = sub i64 0, %alignment
  %aligned = and i64 %below, %mask
  %local = inttoptr i64 %aligned to ptr addrspace(5)
  %place = addrspacecast ptr addrspace(5) %local to ptr
  ret ptr %place
}

define linkonce_odr void @__omp_use_frames(ptr %place, i64 %bytes) #0 {
  %start = load i64, ptr addrspace(3) @block_of_frames
  %block = inttoptr i64 %start to ptr addrspace(5)
  %end = call i64 @stack_address(ptr %place)
  store i64 %end, ptr addrspace(5) %block
  ret void
}

define linkonce_odr void @__omp_check_frames(ptr %place, ptr %name, i64 %len, i64 %part) #0 {
  %start = load i64, ptr addrspace(3) @block_of_frames
  %lowest = add i64 %start, 8
  call void @stay_above(ptr %place, i64 %lowest, ptr %name, i64 %len, i64 %part)
  ret void
}

attributes #0 = { alwaysinline nounwind }
