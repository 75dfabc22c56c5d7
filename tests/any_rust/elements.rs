//! What generated kernels use: types of awkward layouts, and functions that are awkward to call.

#![allow(dead_code, reason = "a generated program uses only some of these")]

use std::num::NonZeroU16;

/// How many generated expressions share a kernel.
pub const BATCH: usize = 20;

/// Scatters the bits of `word`. No two words give the same.
#[inline]
pub const fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 32).wrapping_add(1).wrapping_mul(0xd6e8_feb8_6659_fd93);
    let word = (word ^ word >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    word ^ word >> 32
}

/// A value that can be made from random bits, and compared by a digest.
pub trait Element: Copy {
    fn from_word(word: u64) -> Self;
    /// All NaNs have one digest.
    fn digest(self) -> u64;
}

/// Implements [`Element`] from the bodies of its two functions.
macro_rules! elements {
    ($($($ty:ty),+: |$word:ident| $make:expr, |$value:pat_param| $digest:expr;)*) => {$($(
        impl Element for $ty {
            #[inline]
            fn from_word($word: u64) -> Self {
                $make
            }

            #[inline]
            fn digest(self) -> u64 {
                let $value = self;
                $digest
            }
        }
    )+)*};
}

pub type Unit = ();
pub type Rgb = [u8; 3];
pub type Halves = [u16; 7];
pub type Triple = [u32; 3];
pub type Pair = (u64, u64);
pub type Niche = Option<NonZeroU16>;
pub type Tally = (u8, u64, [u16; 3]);

/// Has padding.
#[derive(Clone, Copy)]
pub struct Record {
    pub byte: u8,
    pub word: u32,
    pub small: i16,
    pub flag: bool,
}

#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Packed(u8, u64, u16);

/// Its float is stored in halves.
#[derive(Clone, Copy)]
#[repr(C, packed(2))]
pub struct Facet {
    pub area: f32,
    pub colour: u16,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Aligned(u32, Pair);

#[derive(Clone, Copy)]
pub enum Choice {
    Nothing,
    Flag(Option<bool>, u16),
    Letter(char, u8),
    Wide(u128),
}

#[inline]
fn join<const N: usize>(digests: [u64; N]) -> u64 {
    digests.into_iter().fold(0, |all, next| all.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ next)
}

/// What a signalling NaN does to `min` is the platform's choice, so no input is one.
macro_rules! quiet {
    ($float:expr) => {
        Some($float).filter(|x| !x.is_nan()).unwrap_or(Self::NAN)
    };
}

elements! {
    u8, i8, u16, i16, u32, i32, i64: |word| word as Self, |x| x as u64;
    u64: |word| word, |x| x;
    u128, i128: |word| (word as i64 as Self) << 57 ^ word as Self, |x| join([(x >> 64) as u64, x as u64]);
    f32: |word| match word & 3 {
        0 => quiet!(f32::from_bits((word >> 8) as u32)),
        _ => f32::from((word >> 8) as i16) / 8.0,
    }, |x| if x.is_nan() { 7 } else { x.to_bits().into() };
    f64: |word| match word & 3 {
        0 => quiet!(f64::from_bits(word)),
        _ => f64::from((word >> 8) as i32) / 64.0,
    }, |x| if x.is_nan() { 7 } else { x.to_bits() };
    bool: |word| word & 4 == 0, |x| x.into();
    Unit: |_word| (), |()| 1;
    Rgb: |word| [0, 8, 16].map(|shift| (word >> shift) as u8), |x| join(x.map(u64::from));
    Halves: |word| std::array::from_fn(|at| (word >> (7 * at)) as u16), |x| join(x.map(u64::from));
    Triple: |word| [0, 16, 32].map(|shift| (word >> shift) as u32), |x| join(x.map(u64::from));
    Pair: |word| (word, !word >> 3), |(a, b)| join([a, b]);
    Niche: |word| NonZeroU16::new(word as u16 & 0x8003), |x| x.map_or(0, |x| x.get().into());
    Tally: |word| (word as u8, word, [(word >> 8) as u16; 3]),
        |(a, b, c)| join([a.into(), b, join(c.map(u64::from))]);
    Record: |word| Self {
        byte: word as u8,
        word: (word >> 7) as u32,
        small: (word >> 30) as i16,
        flag: word & 64 == 0,
    }, |x| join([x.byte.into(), x.word.into(), x.small as u64, x.flag.into()]);
    Packed: |word| Self(word as u8, !word, (word >> 3) as u16), |x| join([x.0.into(), x.1, x.2.into()]);
    Facet: |word| Self { area: f32::from_word(word), colour: (word >> 40) as u16 },
        |x| join([{ x.area }.digest(), x.colour.into()]);
    Aligned: |word| Self(word as u32, Pair::from_word(word)), |x| join([x.0.into(), x.1.digest()]);
    Choice: |word| match word % 4 {
        0 => Self::Nothing,
        1 => Self::Flag((word & 8 == 0).then_some(word & 16 == 0), word as u16),
        2 => Self::Letter(char::from_u32((word >> 9) as u32 % 0x1_1000).unwrap_or('?'), word as u8),
        _ => Self::Wide(u128::from_word(word)),
    }, |x| match x {
        Self::Nothing => 0,
        Self::Flag(flag, half) => join([1, flag.map_or(2, u64::from), half.into()]),
        Self::Letter(letter, byte) => join([2, letter.into(), byte.into()]),
        Self::Wide(wide) => join([3, wide.digest()]),
    };
}

/// A reduction of the user's own.
#[inline]
pub fn merge(a: Tally, b: Tally) -> Tally {
    let halves = [a.2[0] ^ b.2[0], a.2[1] | b.2[1], a.2[2].wrapping_add(b.2[2])];
    (a.0.max(b.0), a.1.wrapping_add(b.1), halves)
}

#[inline(never)]
pub fn pass<T: Element>(value: T, byte: u8) -> T {
    if byte & 1 == 0 { value } else { T::from_word(value.digest() ^ u64::from(byte)) }
}

#[inline(never)]
pub extern "C" fn pass_as_in_c(value: Packed, byte: i8, float: f32) -> Packed {
    Packed(byte as u8, value.1 ^ float.digest(), value.2)
}

#[inline(never)]
pub fn stir<T: Element>(place: &mut T, word: u64) {
    *place = T::from_word(place.digest().wrapping_add(word));
}

/// Recurses with pointers to whichever memory `row` is in.
pub fn stir_halves<T: Element>(row: &mut [T], word: u64) {
    if row.len() > 8 {
        let (left, right) = row.split_at_mut(row.len() / 2);
        stir_halves(left, word ^ 1);
        stir_halves(right, word ^ left[0].digest());
    } else if let Some(last) = row.last_mut() {
        stir(last, word);
    }
}

pub fn recurse(word: u64, depth: u32) -> u64 {
    let Some(less) = depth.checked_sub(1) else { return word };
    let other = if word & 1 == 0 { recurse(word >> 1, less / 2) } else { 1 };
    recurse(mix(word), less).rotate_left(3) ^ other
}

/// With [`unfold_pair`], a recursion whose frames hold values and variables of any two types.
pub fn unfold<A: Element, B: Element>(a: A, b: B, depth: u32) -> A {
    let (Some(less), word) = (depth.checked_sub(1), mix(a.digest())) else { return a };
    let mut pair = [b, B::from_word(word)];
    let below = if word & 1 == 0 { unfold(A::from_word(word), pair[1], less) } else { a };
    if word & 6 != 0 {
        unfold_pair(&mut pair, below, less / 2);
    }
    A::from_word(mix(pair[word as usize >> 3 & 1].digest() ^ below.digest()) ^ a.digest())
}

#[inline(never)]
fn unfold_pair<A: Element, B: Element>(pair: &mut [B; 2], a: A, depth: u32) {
    for own in pair {
        *own = B::from_word(unfold(a, *own, depth).digest() ^ own.digest());
    }
}

#[inline]
pub fn through_dyn(word: u64, other: u32) -> u64 {
    let bytes = Rgb::from_word(other.into());
    let choices: [&dyn Fn(u64) -> u64; 2] =
        [&|x| x ^ u64::from(other), &|x| x.wrapping_add(bytes[x as usize % 3].into())];
    choices[word as usize % 2](word)
}

pub static POINTERS: [fn(u64) -> u64; 3] = [u64::swap_bytes, u64::reverse_bits, u64::isqrt];

/// An entry for each `i8`.
static TABLE: [u32; 256] = {
    let (mut table, mut index) = ([0; 256], 0);
    while index < table.len() {
        table[index] = mix(index as u64) as u32;
        index += 1;
    }
    table
};

#[inline]
fn entry(index: i8) -> u32 {
    TABLE[(isize::from(index) + 128) as usize]
}

/// Two entries that are adjacent, unless the index wraps.
#[inline]
pub fn neighbours(index: i8) -> u32 {
    entry(index) ^ entry(index.wrapping_add(1)).rotate_left(1)
}

/// An entry whose index is a sum that wraps only once it is cut.
#[inline]
pub fn look_up(number: i32) -> u32 {
    let sum = (number & 127) + 3;
    entry(sum as i8) ^ (sum / 3) as u32 ^ (sum as i8 / 5) as u32
}
