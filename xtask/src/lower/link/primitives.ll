; The operations in omp-device's `machine/intrinsics.rs` that are the same in every kernel.

define linkonce_odr i32 @__omp_thread_x() #0 {
  %result = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  ret i32 %result
}

define linkonce_odr i32 @__omp_thread_y() #0 {
  %result = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  ret i32 %result
}

define linkonce_odr i32 @__omp_threads_x() #0 {
  %result = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  ret i32 %result
}

define linkonce_odr i32 @__omp_threads_y() #0 {
  %result = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
  ret i32 %result
}

define linkonce_odr i32 @__omp_block() #0 {
  %result = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  ret i32 %result
}

define linkonce_odr i32 @__omp_blocks() #0 {
  %result = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
  ret i32 %result
}

define linkonce_odr i32 @__omp_lane() #0 {
  %result = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  ret i32 %result
}

define linkonce_odr i32 @__omp_active_lanes() #0 {
  %result = call i32 @llvm.nvvm.activemask()
  ret i32 %result
}

define linkonce_odr i32 @__omp_ballot(i32 %mask, i1 %vote) #0 {
  %result = call i32 @llvm.nvvm.vote.ballot.sync(i32 %mask, i1 %vote)
  ret i32 %result
}

define linkonce_odr void @__omp_sync_warp(i32 %mask) #0 {
  call void @llvm.nvvm.bar.warp.sync(i32 %mask)
  ret void
}

; All living threads of the block come to the same barrier. For this form the assembler reunites the
; lanes that a lock has parted; for `barrier.red` it adds a second barrier, which synccheck rejects.
define linkonce_odr i32 @__omp_barrier() #0 {
  %living = call i32 asm sideeffect "bar.red.popc.u32 $0, 0, 1;", "=r,~{memory}"() convergent nounwind
  ret i32 %living
}

define linkonce_odr void @__omp_shuffle(i32 %mask, ptr %from, ptr %to, i32 %lane) #0 {
  %maybe = load i32, ptr %from
  %mine = freeze i32 %maybe
  %theirs = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 %mask, i32 %mine, i32 %lane, i32 31)
  store i32 %theirs, ptr %to
  ret void
}

define linkonce_odr void @__omp_fence() #0 {
  fence syncscope("device") acq_rel
  ret void
}

define linkonce_odr void @__omp_exit() #0 {
  call void asm sideeffect "exit;", ""() noreturn nounwind
  unreachable
}

define linkonce_odr i64 @__omp_opaque(i64 %value) #0 {
  %result = call i64 asm "mov.b64 $0, $1;", "=l,l"(i64 %value) nounwind willreturn memory(none)
  ret i64 %result
}

define linkonce_odr i1 @__omp_is_constant(i64 %value) #0 {
  %result = call i1 @llvm.is.constant.i64(i64 %value)
  ret i1 %result
}

define linkonce_odr float @__omp_atomic_add_f32(ptr %at, float %value) #0 {
  %earlier = atomicrmw fadd ptr %at, float %value syncscope("device") monotonic
  ret float %earlier
}

define linkonce_odr double @__omp_atomic_add_f64(ptr %at, double %value) #0 {
  %earlier = atomicrmw fadd ptr %at, double %value syncscope("device") monotonic
  ret double %earlier
}

define linkonce_odr double @__omp_reciprocal_estimate(double %x) #0 {
  %result = call double @llvm.nvvm.rcp.approx.ftz.d(double %x)
  ret double %result
}

define linkonce_odr double @__omp_rsqrt_estimate(double %x) #0 {
  %result = call double @llvm.nvvm.rsqrt.approx.ftz.d(double %x)
  ret double %result
}

define linkonce_odr float @__omp_reciprocal_f32(float %x) #0 {
  %result = call float @llvm.nvvm.rcp.approx.ftz.f(float %x)
  ret float %result
}

define linkonce_odr float @__omp_saturate(float %x) #0 {
  %result = call float @llvm.nvvm.saturate.f(float %x)
  ret float %result
}

define linkonce_odr float @__omp_rsqrt_f32(float %x) #0 {
  %result = call float @llvm.nvvm.rsqrt.approx.ftz.f(float %x)
  ret float %result
}

define linkonce_odr double @__omp_rsqrt_f64(double %x) #0 {
  %result = call double @llvm.nvvm.rsqrt.approx.d(double %x)
  ret double %result
}

define linkonce_odr float @__omp_fast_exp2(float %x) #0 {
  %result = call float @llvm.nvvm.ex2.approx.ftz.f32(float %x)
  ret float %result
}

define linkonce_odr float @__omp_fast_log2(float %x) #0 {
  %result = call float @llvm.nvvm.lg2.approx.ftz.f(float %x)
  ret float %result
}

define linkonce_odr float @__omp_fast_sin(float %x) #0 {
  %result = call float @llvm.nvvm.sin.approx.ftz.f(float %x)
  ret float %result
}

define linkonce_odr float @__omp_fast_cos(float %x) #0 {
  %result = call float @llvm.nvvm.cos.approx.ftz.f(float %x)
  ret float %result
}

define linkonce_odr i64 @__omp_clock() #0 {
  %result = call i64 @llvm.nvvm.read.ptx.sreg.clock64()
  ret i64 %result
}

; C functions that are instructions, or that LLVM expands.

define linkonce_odr double @__omp_math_sqrt(double %x) #0 {
  %result = call double @llvm.sqrt.f64(double %x)
  ret double %result
}

define linkonce_odr double @__omp_math_fma(double %x, double %y, double %z) #0 {
  %result = call double @llvm.fma.f64(double %x, double %y, double %z)
  ret double %result
}

define linkonce_odr double @__omp_math_ldexp(double %x, i32 %n) #0 {
  %result = call double @llvm.ldexp.f64.i32(double %x, i32 %n)
  ret double %result
}

define linkonce_odr float @__omp_math_sqrtf(float %x) #0 {
  %result = call float @llvm.sqrt.f32(float %x)
  ret float %result
}

define linkonce_odr float @__omp_math_fmaf(float %x, float %y, float %z) #0 {
  %result = call float @llvm.fma.f32(float %x, float %y, float %z)
  ret float %result
}

define linkonce_odr float @__omp_math_ldexpf(float %x, i32 %n) #0 {
  %result = call float @llvm.ldexp.f32.i32(float %x, i32 %n)
  ret float %result
}

attributes #0 = { alwaysinline nounwind }
