; Only a conversion between types of 32 bits needs no test for a NaN. A narrow one is left to LLVM.

define void @kernel(float %single, double %double, ptr %out) {
  ; check: $(word=%[0-9]+) = call i32 @llvm.nvvm.f2i.rz(float %single)
  ; nextln: store volatile i32 $word
  %word = call i32 @llvm.fptosi.sat.i32.f32(float %single)
  store volatile i32 %word, ptr %out
  ; nextln: @llvm.nvvm.d2ull.rz(double %double)
  ; nextln: fcmp uno double %double, %double
  ; nextln: select
  %long = call i64 @llvm.fptoui.sat.i64.f64(double %double)
  store volatile i64 %long, ptr %out
  ; check: @llvm.fptoui.sat.i8.f32
  %byte = call i8 @llvm.fptoui.sat.i8.f32(float %single)
  store volatile i8 %byte, ptr %out
  ret void
}
