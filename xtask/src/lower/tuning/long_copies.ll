; Copies and fills for addresses that are aligned for a `<word>`. The length need not be a multiple of that.

; This goes upwards, and loads before it stores, so it is also right for a move downwards.
define linkonce_odr void @by_words.memcpy.<bytes>(ptr %to, ptr %from, i64 %len) #0 {
start:
  %four = shl i64 <bytes>, 2
  br label %fours
fours:
  %fours.at = phi i64 [ 0, %start ], [ %fours.next, %fours.step ]
  %fours.next = add i64 %fours.at, %four
  %fours.fits = icmp ule i64 %fours.next, %len
  br i1 %fours.fits, label %fours.step, label %words
fours.step:
  %fours.from = getelementptr i8, ptr %from, i64 %fours.at
  %fours.to = getelementptr i8, ptr %to, i64 %fours.at
  %fours.value = load [4 x <word>], ptr %fours.from, align <bytes>
  store [4 x <word>] %fours.value, ptr %fours.to, align <bytes>
  br label %fours
words:
  %words.at = phi i64 [ %fours.at, %fours ], [ %words.next, %words.step ]
  %words.next = add i64 %words.at, <bytes>
  %words.fits = icmp ule i64 %words.next, %len
  br i1 %words.fits, label %words.step, label %bytes
words.step:
  %words.from = getelementptr i8, ptr %from, i64 %words.at
  %words.to = getelementptr i8, ptr %to, i64 %words.at
  %words.value = load <word>, ptr %words.from, align <bytes>
  store <word> %words.value, ptr %words.to, align <bytes>
  br label %words
bytes:
  %bytes.at = phi i64 [ %words.at, %words ], [ %bytes.next, %bytes.step ]
  %bytes.next = add i64 %bytes.at, 1
  %bytes.fits = icmp ule i64 %bytes.next, %len
  br i1 %bytes.fits, label %bytes.step, label %done
bytes.step:
  %bytes.from = getelementptr i8, ptr %from, i64 %bytes.at
  %bytes.to = getelementptr i8, ptr %to, i64 %bytes.at
  %bytes.value = load i8, ptr %bytes.from, align 1
  store i8 %bytes.value, ptr %bytes.to, align 1
  br label %bytes
done:
  ret void
}

define linkonce_odr void @by_words.memmove.<bytes>(ptr %to, ptr %from, i64 %len) #0 {
start:
  %is_down = icmp ule ptr %to, %from
  br i1 %is_down, label %down, label %bytes
down:
  call void @by_words.memcpy.<bytes>(ptr %to, ptr %from, i64 %len)
  ret void
bytes:
  %bytes.end = phi i64 [ %len, %start ], [ %bytes.at, %bytes.step ]
  %odd = urem i64 %bytes.end, <bytes>
  %is_whole = icmp eq i64 %odd, 0
  br i1 %is_whole, label %words, label %bytes.step
bytes.step:
  %bytes.at = sub i64 %bytes.end, 1
  %bytes.from = getelementptr i8, ptr %from, i64 %bytes.at
  %bytes.to = getelementptr i8, ptr %to, i64 %bytes.at
  %bytes.value = load i8, ptr %bytes.from, align 1
  store i8 %bytes.value, ptr %bytes.to, align 1
  br label %bytes
words:
  %words.end = phi i64 [ %bytes.end, %bytes ], [ %words.at, %words.step ]
  %is_over = icmp eq i64 %words.end, 0
  br i1 %is_over, label %done, label %words.step
words.step:
  %words.at = sub i64 %words.end, <bytes>
  %words.from = getelementptr i8, ptr %from, i64 %words.at
  %words.to = getelementptr i8, ptr %to, i64 %words.at
  %words.value = load <word>, ptr %words.from, align <bytes>
  store <word> %words.value, ptr %words.to, align <bytes>
  br label %words
done:
  ret void
}

define linkonce_odr void @by_words.memset.<bytes>(ptr %to, i8 %byte, i64 %len) #0 {
start:
  %wide = zext i8 %byte to <word>
  %ones = udiv <word> -1, 255
  %pattern = mul <word> %wide, %ones
  br label %words
words:
  %words.at = phi i64 [ 0, %start ], [ %words.next, %words.step ]
  %words.next = add i64 %words.at, <bytes>
  %words.fits = icmp ule i64 %words.next, %len
  br i1 %words.fits, label %words.step, label %bytes
words.step:
  %words.to = getelementptr i8, ptr %to, i64 %words.at
  store <word> %pattern, ptr %words.to, align <bytes>
  br label %words
bytes:
  %bytes.at = phi i64 [ %words.at, %words ], [ %bytes.next, %bytes.step ]
  %bytes.next = add i64 %bytes.at, 1
  %bytes.fits = icmp ule i64 %bytes.next, %len
  br i1 %bytes.fits, label %bytes.step, label %done
bytes.step:
  %bytes.to = getelementptr i8, ptr %to, i64 %bytes.at
  store i8 %byte, ptr %bytes.to, align 1
  br label %bytes
done:
  ret void
}

attributes #0 = { alwaysinline nounwind }
