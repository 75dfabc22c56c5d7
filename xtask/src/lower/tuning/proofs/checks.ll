; The mask of the checks that the runtime has proved. It edits this line before the driver reads it.

define linkonce_odr i64 @proved_checks() alwaysinline nounwind {
  %mask = call i64 asm "mov.u64 $0, <mask>", "=l"() nounwind willreturn memory(none)
  ret i64 %mask
}
