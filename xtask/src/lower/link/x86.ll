; The x86 operations that `core::arch` does not express in portable IR, as x86 defines them.

; Where either operand is NaN, or both are zero, the second wins.

define linkonce_odr <4 x float> @__omp_x86.sse.min.ps(<4 x float> %a, <4 x float> %b) #0 {
  %first = fcmp olt <4 x float> %a, %b
  %result = select <4 x i1> %first, <4 x float> %a, <4 x float> %b
  ret <4 x float> %result
}

define linkonce_odr <4 x float> @__omp_x86.sse.max.ps(<4 x float> %a, <4 x float> %b) #0 {
  %first = fcmp ogt <4 x float> %a, %b
  %result = select <4 x i1> %first, <4 x float> %a, <4 x float> %b
  ret <4 x float> %result
}

define linkonce_odr <2 x double> @__omp_x86.sse2.min.pd(<2 x double> %a, <2 x double> %b) #0 {
  %first = fcmp olt <2 x double> %a, %b
  %result = select <2 x i1> %first, <2 x double> %a, <2 x double> %b
  ret <2 x double> %result
}

define linkonce_odr <2 x double> @__omp_x86.sse2.max.pd(<2 x double> %a, <2 x double> %b) #0 {
  %first = fcmp ogt <2 x double> %a, %b
  %result = select <2 x i1> %first, <2 x double> %a, <2 x double> %b
  ret <2 x double> %result
}

define linkonce_odr <4 x float> @__omp_x86.sse.min.ss(<4 x float> %a, <4 x float> %b) #0 {
  %all = call <4 x float> @__omp_x86.sse.min.ps(<4 x float> %a, <4 x float> %b)
  %result = shufflevector <4 x float> %all, <4 x float> %a, <4 x i32> <i32 0, i32 5, i32 6, i32 7>
  ret <4 x float> %result
}

define linkonce_odr <4 x float> @__omp_x86.sse.max.ss(<4 x float> %a, <4 x float> %b) #0 {
  %all = call <4 x float> @__omp_x86.sse.max.ps(<4 x float> %a, <4 x float> %b)
  %result = shufflevector <4 x float> %all, <4 x float> %a, <4 x i32> <i32 0, i32 5, i32 6, i32 7>
  ret <4 x float> %result
}

; For each predicate, whether it holds for less (1), equal (2), greater (4) and unordered (8).
@outcomes = private constant [16 x i8] [i8 2, i8 1, i8 3, i8 8, i8 13, i8 14, i8 12, i8 7, i8 10, i8 9, i8 11, i8 0, i8 5, i8 6, i8 4, i8 15]

define private i1 @holds(i8 %predicate, i8 %outcome) #0 {
  %row = and i8 %predicate, 15
  %place = getelementptr i8, ptr @outcomes, i8 %row
  %outcomes = load i8, ptr %place
  %bit = and i8 %outcomes, %outcome
  %result = icmp ne i8 %bit, 0
  ret i1 %result
}

define linkonce_odr <4 x float> @__omp_x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 %predicate) #0 {
  %less = fcmp olt <4 x float> %a, %b
  %less.counts = call i1 @holds(i8 %predicate, i8 1)
  %less.joined = or <4 x i1> zeroinitializer, %less
  %less.result = select i1 %less.counts, <4 x i1> %less.joined, <4 x i1> zeroinitializer
  %equal = fcmp oeq <4 x float> %a, %b
  %equal.counts = call i1 @holds(i8 %predicate, i8 2)
  %equal.joined = or <4 x i1> %less.result, %equal
  %equal.result = select i1 %equal.counts, <4 x i1> %equal.joined, <4 x i1> %less.result
  %greater = fcmp ogt <4 x float> %a, %b
  %greater.counts = call i1 @holds(i8 %predicate, i8 4)
  %greater.joined = or <4 x i1> %equal.result, %greater
  %greater.result = select i1 %greater.counts, <4 x i1> %greater.joined, <4 x i1> %equal.result
  %unordered = fcmp uno <4 x float> %a, %b
  %unordered.counts = call i1 @holds(i8 %predicate, i8 8)
  %unordered.joined = or <4 x i1> %greater.result, %unordered
  %unordered.result = select i1 %unordered.counts, <4 x i1> %unordered.joined, <4 x i1> %greater.result
  %mask = sext <4 x i1> %unordered.result to <4 x i32>
  %result = bitcast <4 x i32> %mask to <4 x float>
  ret <4 x float> %result
}

define linkonce_odr <2 x double> @__omp_x86.sse2.cmp.pd(<2 x double> %a, <2 x double> %b, i8 %predicate) #0 {
  %less = fcmp olt <2 x double> %a, %b
  %less.counts = call i1 @holds(i8 %predicate, i8 1)
  %less.joined = or <2 x i1> zeroinitializer, %less
  %less.result = select i1 %less.counts, <2 x i1> %less.joined, <2 x i1> zeroinitializer
  %equal = fcmp oeq <2 x double> %a, %b
  %equal.counts = call i1 @holds(i8 %predicate, i8 2)
  %equal.joined = or <2 x i1> %less.result, %equal
  %equal.result = select i1 %equal.counts, <2 x i1> %equal.joined, <2 x i1> %less.result
  %greater = fcmp ogt <2 x double> %a, %b
  %greater.counts = call i1 @holds(i8 %predicate, i8 4)
  %greater.joined = or <2 x i1> %equal.result, %greater
  %greater.result = select i1 %greater.counts, <2 x i1> %greater.joined, <2 x i1> %equal.result
  %unordered = fcmp uno <2 x double> %a, %b
  %unordered.counts = call i1 @holds(i8 %predicate, i8 8)
  %unordered.joined = or <2 x i1> %greater.result, %unordered
  %unordered.result = select i1 %unordered.counts, <2 x i1> %unordered.joined, <2 x i1> %greater.result
  %mask = sext <2 x i1> %unordered.result to <2 x i64>
  %result = bitcast <2 x i64> %mask to <2 x double>
  ret <2 x double> %result
}

; What does not fit becomes the least integer.
define linkonce_odr <4 x i32> @__omp_x86.sse2.cvttps2dq(<4 x float> %x) #0 {
  %size = call <4 x float> @llvm.fabs.v4f32(<4 x float> %x)
  %fits = fcmp olt <4 x float> %size, splat (float 2147483648.0)
  %whole = fptosi <4 x float> %x to <4 x i32>
  %result = select <4 x i1> %fits, <4 x i32> %whole, <4 x i32> splat (i32 -2147483648)
  ret <4 x i32> %result
}

define linkonce_odr <4 x i32> @__omp_x86.sse2.cvtps2dq(<4 x float> %x) #0 {
  %rounded = call <4 x float> @llvm.roundeven.v4f32(<4 x float> %x)
  %result = call <4 x i32> @__omp_x86.sse2.cvttps2dq(<4 x float> %rounded)
  ret <4 x i32> %result
}

; The sums of neighbouring lanes, which checksums use.

define linkonce_odr <2 x i64> @__omp_x86.sse2.psad.bw(<16 x i8> %a, <16 x i8> %b) #0 {
  %larger = call <16 x i8> @llvm.umax.v16i8(<16 x i8> %a, <16 x i8> %b)
  %smaller = call <16 x i8> @llvm.umin.v16i8(<16 x i8> %a, <16 x i8> %b)
  %distances = sub <16 x i8> %larger, %smaller
  %wide = zext <16 x i8> %distances to <16 x i32>
  %low = shufflevector <16 x i32> %wide, <16 x i32> poison,
    <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %high = shufflevector <16 x i32> %wide, <16 x i32> poison,
    <8 x i32> <i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %first = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %low)
  %second = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %high)
  %half = insertelement <2 x i32> poison, i32 %first, i32 0
  %sums = insertelement <2 x i32> %half, i32 %second, i32 1
  %result = zext <2 x i32> %sums to <2 x i64>
  ret <2 x i64> %result
}

define linkonce_odr <4 x i32> @__omp_x86.sse2.pmadd.wd(<8 x i16> %a, <8 x i16> %b) #0 {
  %wide_a = sext <8 x i16> %a to <8 x i32>
  %wide_b = sext <8 x i16> %b to <8 x i32>
  %products = mul <8 x i32> %wide_a, %wide_b
  %even = shufflevector <8 x i32> %products, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <8 x i32> %products, <8 x i32> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %result = add <4 x i32> %even, %odd
  ret <4 x i32> %result
}

; The additions and subtractions of big numbers.

define private { i8, i64 } @with_carry({ i64, i1 } %first, { i64, i1 } %second) #0 {
  %early = extractvalue { i64, i1 } %first, 1
  %late = extractvalue { i64, i1 } %second, 1
  %either = or i1 %early, %late
  %carry = zext i1 %either to i8
  %value = extractvalue { i64, i1 } %second, 0
  %half = insertvalue { i8, i64 } poison, i8 %carry, 0
  %result = insertvalue { i8, i64 } %half, i64 %value, 1
  ret { i8, i64 } %result
}

define linkonce_odr { i8, i64 } @__omp_x86.addcarry.64(i8 %carry, i64 %a, i64 %b) #0 {
  %is_set = icmp ne i8 %carry, 0
  %bit = zext i1 %is_set to i64
  %first = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %a, i64 %b)
  %part = extractvalue { i64, i1 } %first, 0
  %second = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %part, i64 %bit)
  %result = call { i8, i64 } @with_carry({ i64, i1 } %first, { i64, i1 } %second)
  ret { i8, i64 } %result
}

define linkonce_odr { i8, i64 } @__omp_x86.subborrow.64(i8 %carry, i64 %a, i64 %b) #0 {
  %is_set = icmp ne i8 %carry, 0
  %bit = zext i1 %is_set to i64
  %first = call { i64, i1 } @llvm.usub.with.overflow.i64(i64 %a, i64 %b)
  %part = extractvalue { i64, i1 } %first, 0
  %second = call { i64, i1 } @llvm.usub.with.overflow.i64(i64 %part, i64 %bit)
  %result = call { i8, i64 } @with_carry({ i64, i1 } %first, { i64, i1 } %second)
  ret { i8, i64 } %result
}

attributes #0 = { alwaysinline nounwind }
