; The kernel of `cargo omp doctor`: each thread stores the square of its number.

define ptx_kernel void @trial(ptr addrspace(1) %squares) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %square = mul i32 %thread, %thread
  %place = getelementptr i32, ptr addrspace(1) %squares, i32 %thread
  store i32 %square, ptr addrspace(1) %place
  ret void
}
