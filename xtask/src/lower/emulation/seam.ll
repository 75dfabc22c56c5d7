; What an emulated kernel calls in place of the GPU's operations. Each is named after the intrinsic or
; the PTX instruction that it stands for. A name in angle brackets is an `abi::Request`.

declare void @emulated.entry(ptr)

; An `abi::Emulation`.
@emulation = internal global { [32 x i8], i32, ptr, ptr } { [32 x i8] c"<key>", i32 <variant>, ptr @emulated.entry, ptr null }, section "<section>", align 8
@llvm.used = appending global [1 x ptr] [ptr @emulation], section "llvm.metadata"

define private i64 @ask(i32 %request, i64 %a, i64 %b, i64 %c) {
  %place = getelementptr { [32 x i8], i32, ptr, ptr }, ptr @emulation, i32 0, i32 3
  %answer = load atomic ptr, ptr %place monotonic, align 8
  %result = call i64 %answer(i32 %request, i64 %a, i64 %b, i64 %c)
  ret i64 %result
}

define private i32 @ask32(i32 %request, i32 %a, i32 %b, i32 %c) {
  %wide.a = zext i32 %a to i64
  %wide.b = zext i32 %b to i64
  %wide.c = zext i32 %c to i64
  %wide = call i64 @ask(i32 %request, i64 %wide.a, i64 %wide.b, i64 %wide.c)
  %result = trunc i64 %wide to i32
  ret i32 %result
}

; Where a lane is.

define linkonce_odr i32 @emulated.read.ptx.sreg.tid.x() {
  %result = call i32 @ask32(i32 <ThreadX>, i32 0, i32 0, i32 0)
  ret i32 %result
}

define linkonce_odr i32 @emulated.read.ptx.sreg.tid.y() {
  %result = call i32 @ask32(i32 <ThreadY>, i32 0, i32 0, i32 0)
  ret i32 %result
}

define linkonce_odr i32 @emulated.read.ptx.sreg.ntid.x() {
  %result = call i32 @ask32(i32 <ThreadsX>, i32 0, i32 0, i32 0)
  ret i32 %result
}

define linkonce_odr i32 @emulated.read.ptx.sreg.ntid.y() {
  %result = call i32 @ask32(i32 <ThreadsY>, i32 0, i32 0, i32 0)
  ret i32 %result
}

define linkonce_odr i32 @emulated.read.ptx.sreg.ctaid.x() {
  %result = call i32 @ask32(i32 <Block>, i32 0, i32 0, i32 0)
  ret i32 %result
}

define linkonce_odr i32 @emulated.read.ptx.sreg.nctaid.x() {
  %result = call i32 @ask32(i32 <Blocks>, i32 0, i32 0, i32 0)
  ret i32 %result
}

define linkonce_odr i32 @emulated.read.ptx.sreg.laneid() {
  %result = call i32 @ask32(i32 <Lane>, i32 0, i32 0, i32 0)
  ret i32 %result
}

define linkonce_odr i32 @emulated.read.ptx.sreg.lanemask.eq() {
  %lane = call i32 @emulated.read.ptx.sreg.laneid()
  %result = shl i32 1, %lane
  ret i32 %result
}

define linkonce_odr i64 @emulated.read.ptx.sreg.clock64() {
  %result = call i64 @ask(i32 <Clock>, i64 0, i64 0, i64 0)
  ret i64 %result
}

define linkonce_odr i64 @emulated.mov.u64() {
  %result = call i64 @ask(i32 <ProvedChecks>, i64 0, i64 0, i64 0)
  ret i64 %result
}

; Lanes together.

define linkonce_odr i32 @emulated.activemask(i64 %place) {
  %wide = call i64 @ask(i32 <ActiveLanes>, i64 %place, i64 0, i64 0)
  %result = trunc i64 %wide to i32
  ret i32 %result
}

define linkonce_odr i32 @emulated.vote.ballot.sync(i32 %mask, i1 %vote) {
  %number = zext i1 %vote to i32
  %result = call i32 @ask32(i32 <Ballot>, i32 %mask, i32 %number, i32 0)
  ret i32 %result
}

define linkonce_odr void @emulated.bar.warp.sync(i32 %mask) {
  call i32 @ask32(i32 <SyncWarp>, i32 %mask, i32 0, i32 0)
  ret void
}

define linkonce_odr i32 @emulated.shfl.sync.idx.i32(i32 %mask, i32 %value, i32 %lane, i32 %last) {
  %result = call i32 @ask32(i32 <Shuffle>, i32 %mask, i32 %value, i32 %lane)
  ret i32 %result
}

define linkonce_odr i32 @emulated.bar.red.popc.u32() {
  %result = call i32 @ask32(i32 <Barrier>, i32 0, i32 0, i32 0)
  ret i32 %result
}

define linkonce_odr void @emulated.barrier.cta.sync.aligned.all(i32 %number) {
  call i32 @ask32(i32 <Barrier>, i32 0, i32 0, i32 0)
  ret void
}

define linkonce_odr void @emulated.yield() {
  call i32 @ask32(i32 <Yield>, i32 0, i32 0, i32 0)
  ret void
}

define linkonce_odr void @emulated.exit() {
  call i32 @ask32(i32 <Exit>, i32 0, i32 0, i32 0)
  unreachable
}

; Addresses.

define linkonce_odr i1 @emulated.isspacep.local(ptr %at) {
  %address = ptrtoint ptr %at to i64
  %wide = call i64 @ask(i32 <IsLocal>, i64 %address, i64 0, i64 0)
  %result = trunc i64 %wide to i1
  ret i1 %result
}

define linkonce_odr i64 @emulated.local_address(ptr addrspace(5) %at) {
  %address = ptrtoint ptr addrspace(5) %at to i64
  %base = call i64 @ask(i32 <StackBase>, i64 0, i64 0, i64 0)
  %result = sub i64 %address, %base
  ret i64 %result
}

define linkonce_odr ptr addrspace(5) @emulated.local_pointer(i64 %address) {
  %base = call i64 @ask(i32 <StackBase>, i64 0, i64 0, i64 0)
  %sum = add i64 %address, %base
  %result = inttoptr i64 %sum to ptr addrspace(5)
  ret ptr addrspace(5) %result
}

define linkonce_odr void @emulated.check_alignment(ptr %at, i64 %mask) {
  %address = ptrtoint ptr %at to i64
  %low = and i64 %address, %mask
  %is_aligned = icmp eq i64 %low, 0
  br i1 %is_aligned, label %fine, label %fault
fault:
  call i32 @ask32(i32 <Misaligned>, i32 0, i32 0, i32 0)
  unreachable
fine:
  ret void
}

; Arithmetic. An estimate that code goes on to refine is as coarse as the GPU's.

define linkonce_odr i64 @emulated.mov.b64(i64 %value) {
  ret i64 %value
}

define linkonce_odr double @emulated.rcp.approx.ftz.d(double %x) {
  %exact = fdiv double 1.0, %x
  %bits = bitcast double %exact to i64
  %high = and i64 %bits, -4294967296
  %result = bitcast i64 %high to double
  ret double %result
}

define linkonce_odr double @emulated.rsqrt.approx.ftz.d(double %x) {
  %root = call double @llvm.sqrt.f64(double %x)
  %result = call double @emulated.rcp.approx.ftz.d(double %root)
  ret double %result
}

define linkonce_odr float @emulated.rcp.approx.ftz.f(float %x) {
  %result = fdiv float 1.0, %x
  ret float %result
}

define linkonce_odr i32 @emulated.f2i.rz(float %x) {
  %result = call i32 @llvm.fptosi.sat.i32.f32(float %x)
  ret i32 %result
}

define linkonce_odr i32 @emulated.f2ui.rz(float %x) {
  %result = call i32 @llvm.fptoui.sat.i32.f32(float %x)
  ret i32 %result
}

define linkonce_odr i64 @emulated.f2ll.rz(float %x) {
  %result = call i64 @llvm.fptosi.sat.i64.f32(float %x)
  ret i64 %result
}

define linkonce_odr i64 @emulated.f2ull.rz(float %x) {
  %result = call i64 @llvm.fptoui.sat.i64.f32(float %x)
  ret i64 %result
}

define linkonce_odr i32 @emulated.d2i.rz(double %x) {
  %result = call i32 @llvm.fptosi.sat.i32.f64(double %x)
  ret i32 %result
}

define linkonce_odr i32 @emulated.d2ui.rz(double %x) {
  %result = call i32 @llvm.fptoui.sat.i32.f64(double %x)
  ret i32 %result
}

define linkonce_odr i64 @emulated.d2ll.rz(double %x) {
  %result = call i64 @llvm.fptosi.sat.i64.f64(double %x)
  ret i64 %result
}

define linkonce_odr i64 @emulated.d2ull.rz(double %x) {
  %result = call i64 @llvm.fptoui.sat.i64.f64(double %x)
  ret i64 %result
}

define linkonce_odr float @emulated.saturate.f(float %x) {
  %positive = call float @llvm.maxnum.f32(float %x, float 0.0)
  %result = call float @llvm.minnum.f32(float %positive, float 1.0)
  ret float %result
}

define linkonce_odr float @emulated.rsqrt.approx.ftz.f(float %x) {
  %root = call float @llvm.sqrt.f32(float %x)
  %result = fdiv float 1.0, %root
  ret float %result
}

define linkonce_odr double @emulated.rsqrt.approx.d(double %x) {
  %root = call double @llvm.sqrt.f64(double %x)
  %result = fdiv double 1.0, %root
  ret double %result
}

define linkonce_odr float @emulated.ex2.approx.ftz.f32(float %x) {
  %result = call float @llvm.exp2.f32(float %x)
  ret float %result
}

define linkonce_odr float @emulated.lg2.approx.ftz.f(float %x) {
  %result = call float @llvm.log2.f32(float %x)
  ret float %result
}

define linkonce_odr float @emulated.sin.approx.ftz.f(float %x) {
  %result = call float @llvm.sin.f32(float %x)
  ret float %result
}

define linkonce_odr float @emulated.cos.approx.ftz.f(float %x) {
  %result = call float @llvm.cos.f32(float %x)
  ret float %result
}
