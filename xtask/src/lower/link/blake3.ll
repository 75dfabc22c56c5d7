; BLAKE3's compression function, behind the C interface of the `blake3` crate.
;
; The state is four rows of four words. Every step works on all four columns.

; Half of the function G, with the message's `words`, and two rotations to the right.
define private <16 x i32> @half(<16 x i32> %state, <4 x i32> %words, <4 x i32> %first, <4 x i32> %second) #0 {
  %a = shufflevector <16 x i32> %state, <16 x i32> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %b = shufflevector <16 x i32> %state, <16 x i32> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  %c = shufflevector <16 x i32> %state, <16 x i32> poison, <4 x i32> <i32 8, i32 9, i32 10, i32 11>
  %d = shufflevector <16 x i32> %state, <16 x i32> poison, <4 x i32> <i32 12, i32 13, i32 14, i32 15>
  %sum = add <4 x i32> %a, %b
  %a.new = add <4 x i32> %sum, %words
  %d.mixed = xor <4 x i32> %d, %a.new
  %d.new = call <4 x i32> @llvm.fshr.v4i32(<4 x i32> %d.mixed, <4 x i32> %d.mixed, <4 x i32> %first)
  %c.new = add <4 x i32> %c, %d.new
  %b.mixed = xor <4 x i32> %b, %c.new
  %b.new = call <4 x i32> @llvm.fshr.v4i32(<4 x i32> %b.mixed, <4 x i32> %b.mixed, <4 x i32> %second)
  %top = shufflevector <4 x i32> %a.new, <4 x i32> %b.new, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %bottom = shufflevector <4 x i32> %c.new, <4 x i32> %d.new, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %result = shufflevector <8 x i32> %top, <8 x i32> %bottom, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  ret <16 x i32> %result
}

define private <16 x i32> @columns(<16 x i32> %state, <8 x i32> %words) #0 {
  %even = shufflevector <8 x i32> %words, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <8 x i32> %words, <8 x i32> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %middle = call <16 x i32> @half(<16 x i32> %state, <4 x i32> %even, <4 x i32> splat (i32 16), <4 x i32> splat (i32 12))
  %result = call <16 x i32> @half(<16 x i32> %middle, <4 x i32> %odd, <4 x i32> splat (i32 8), <4 x i32> splat (i32 7))
  ret <16 x i32> %result
}

; All 16 words of output, for the chaining value `key` and the 64 bytes at `block`.
define private <16 x i32> @compress(<8 x i32> %key, ptr %block, i8 %length, i64 %counter, i8 %flags) #0 {
start:
  %message.first = load <16 x i32>, ptr %block, align 1
  %low = trunc i64 %counter to i32
  %shifted = lshr i64 %counter, 32
  %high = trunc i64 %shifted to i32
  %length.word = zext i8 %length to i32
  %flags.word = zext i8 %flags to i32
  %with.low = insertelement <8 x i32> <i32 u0x6A09E667, i32 u0xBB67AE85, i32 u0x3C6EF372, i32 u0xA54FF53A, i32 0, i32 0, i32 0, i32 0>, i32 %low, i32 4
  %with.high = insertelement <8 x i32> %with.low, i32 %high, i32 5
  %with.length = insertelement <8 x i32> %with.high, i32 %length.word, i32 6
  %rest = insertelement <8 x i32> %with.length, i32 %flags.word, i32 7
  %state.first = shufflevector <8 x i32> %key, <8 x i32> %rest, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  br label %round
round:
  %done = phi i32 [ 0, %start ], [ %done.next, %round ]
  %state = phi <16 x i32> [ %state.first, %start ], [ %state.next, %round ]
  %message = phi <16 x i32> [ %message.first, %start ], [ %message.next, %round ]
  %early = shufflevector <16 x i32> %message, <16 x i32> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %late = shufflevector <16 x i32> %message, <16 x i32> poison, <8 x i32> <i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %straight = call <16 x i32> @columns(<16 x i32> %state, <8 x i32> %early)
  ; Turning the rows makes the diagonals columns.
  %turned = shufflevector <16 x i32> %straight, <16 x i32> poison, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 5, i32 6, i32 7, i32 4, i32 10, i32 11, i32 8, i32 9, i32 15, i32 12, i32 13, i32 14>
  %diagonal = call <16 x i32> @columns(<16 x i32> %turned, <8 x i32> %late)
  %state.next = shufflevector <16 x i32> %diagonal, <16 x i32> poison, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 7, i32 4, i32 5, i32 6, i32 10, i32 11, i32 8, i32 9, i32 13, i32 14, i32 15, i32 12>
  %message.next = shufflevector <16 x i32> %message, <16 x i32> poison, <16 x i32> <i32 2, i32 6, i32 3, i32 10, i32 7, i32 0, i32 4, i32 13, i32 1, i32 11, i32 12, i32 5, i32 9, i32 14, i32 15, i32 8>
  %done.next = add i32 %done, 1
  %is.last = icmp eq i32 %done.next, 7
  br i1 %is.last, label %end, label %round
end:
  %feed = shufflevector <16 x i32> %state.next, <16 x i32> %state.first, <16 x i32> <i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23>
  %result = xor <16 x i32> %state.next, %feed
  ret <16 x i32> %result
}

define linkonce_odr void @blake3.compress_in_place(ptr %chain, ptr %block, i8 zeroext %length, i64 %counter, i8 zeroext %flags) #1 {
  %key = load <8 x i32>, ptr %chain, align 4
  %output = call <16 x i32> @compress(<8 x i32> %key, ptr %block, i8 %length, i64 %counter, i8 %flags)
  %next = shufflevector <16 x i32> %output, <16 x i32> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  store <8 x i32> %next, ptr %chain, align 4
  ret void
}

define linkonce_odr void @blake3.compress_xof(ptr %chain, ptr %block, i8 zeroext %length, i64 %counter, i8 zeroext %flags, ptr %out) #1 {
  %key = load <8 x i32>, ptr %chain, align 4
  %output = call <16 x i32> @compress(<8 x i32> %key, ptr %block, i8 %length, i64 %counter, i8 %flags)
  store <16 x i32> %output, ptr %out, align 1
  ret void
}

; `count` blocks of output, for consecutive counters.
define linkonce_odr void @blake3.xof_many(ptr %chain, ptr %block, i8 zeroext %length, i64 %counter, i8 zeroext %flags, ptr %out, i64 %count) #1 {
start:
  br label %test
test:
  %index = phi i64 [ 0, %start ], [ %index.next, %body ]
  %is.left = icmp ult i64 %index, %count
  br i1 %is.left, label %body, label %end
body:
  %own = add i64 %counter, %index
  %to = getelementptr [64 x i8], ptr %out, i64 %index
  call void @blake3.compress_xof(ptr %chain, ptr %block, i8 zeroext %length, i64 %own, i8 zeroext %flags, ptr %to)
  %index.next = add i64 %index, 1
  br label %test
end:
  ret void
}

; The chaining value of each of `count` inputs of whole blocks. An input's first and last block get more flags.
define linkonce_odr void @blake3.hash_many(ptr %inputs, i64 %count, i64 %blocks, ptr %key, i64 %counter, i1 zeroext %counts, i8 zeroext %flags, i8 zeroext %flags.first, i8 zeroext %flags.last, ptr %out) #1 {
start:
  %chain = alloca [8 x i32], align 4
  br label %inputs.test
inputs.test:
  %index = phi i64 [ 0, %start ], [ %index.next, %input.end ]
  %is.input.left = icmp ult i64 %index, %count
  br i1 %is.input.left, label %input.start, label %end
input.start:
  %slot = getelementptr ptr, ptr %inputs, i64 %index
  %input = load ptr, ptr %slot, align 8
  %step = select i1 %counts, i64 %index, i64 0
  %own = add i64 %counter, %step
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %chain, ptr align 4 %key, i64 32, i1 false)
  br label %blocks.test
blocks.test:
  %number = phi i64 [ 0, %input.start ], [ %number.next, %body ]
  %is.block.left = icmp ult i64 %number, %blocks
  br i1 %is.block.left, label %body, label %input.end
body:
  %number.next = add i64 %number, 1
  %is.first = icmp eq i64 %number, 0
  %is.last = icmp eq i64 %number.next, %blocks
  %if.first = select i1 %is.first, i8 %flags.first, i8 0
  %if.last = select i1 %is.last, i8 %flags.last, i8 0
  %more = or i8 %if.first, %if.last
  %all = or i8 %flags, %more
  %block = getelementptr [64 x i8], ptr %input, i64 %number
  call void @blake3.compress_in_place(ptr %chain, ptr %block, i8 zeroext 64, i64 %own, i8 zeroext %all)
  br label %blocks.test
input.end:
  %to = getelementptr [32 x i8], ptr %out, i64 %index
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %to, ptr align 4 %chain, i64 32, i1 false)
  %index.next = add i64 %index, 1
  br label %inputs.test
end:
  ret void
}

attributes #0 = { alwaysinline nounwind }
attributes #1 = { nounwind }
