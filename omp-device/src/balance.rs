//! A `+` reduction that also subtracts.
//!
//! A thread's share of an unsigned total may be negative. Its accumulator therefore starts in the
//! middle of the type's range, which [`join`] takes off again.

use std::any::TypeId;
use std::mem::transmute_copy;

use crate::Value;

/// Returns `$value` as a `$T` if that is an unsigned integer, which is then also called `$word`.
macro_rules! if_unsigned {
    ($T:ty, $word:ident => $value:expr) => {
        if_unsigned!($T, $word => $value; u8 u16 u32 u64 u128 usize)
    };
    ($T:ty, $word:ident => $value:expr; $($unsigned:ty)*) => {$(
        if TypeId::of::<$T>() == TypeId::of::<$unsigned>() {
            type $word = $unsigned;
            // SAFETY: the two types are the same.
            return unsafe { transmute_copy::<$word, $T>(&$value) };
        }
    )*};
}

/// What an accumulator starts as.
#[inline(always)]
pub fn zero<T: Value + Default>() -> T {
    if_unsigned!(T, Word => Word::MAX / 2);
    T::default()
}

/// Adds the accumulator `share` to `total`. `add` serves the types that have negative values.
#[inline(always)]
pub fn join<T: Value>(total: T, share: T, add: impl FnOnce(T, T) -> T) -> T {
    if_unsigned!(T, Word => {
        let (total, share): (Word, Word) = (transmute_copy(&total), transmute_copy(&share));
        let zero = zero::<Word>();
        if share >= zero { total + (share - zero) } else { total - (zero - share) }
    });
    add(total, share)
}
