//! Values and elements keep their layout on the way to a kernel and back.

use std::cmp::Ordering;
use std::fmt::Debug;
use std::num::NonZeroU32;

use omp::Value;
use omp::prelude::*;

use crate::support::{agree, agree_on_words, unit, words};

/// Checks `change` on elements and on a captured value, which follows a lone byte.
#[track_caller]
fn round_trip<T: Value + Debug + PartialEq>(
    make: impl Fn(u64) -> T,
    change: impl Fn(T, u8) -> T + Value,
) {
    #[target]
    fn run<T: Value>(byte: u8, value: T, all: &mut [T], change: impl Fn(T, u8) -> T + Value) {
        for (i, element) in all.iter_mut().enumerate() {
            *element = change(if i % 5 == 0 { value } else { *element }, byte);
        }
    }
    let (value, before) = (make(u64::MAX / 7), Vec::from_iter(words(333, 5).into_iter().map(make)));
    let mut after = before.clone();
    run(3, value, &mut after, change);
    for (i, (&element, got)) in before.iter().zip(after).enumerate() {
        let input = if i % 5 == 0 { value } else { element };
        assert_eq!(got, change(input, 3), "kernel (left) and serial (right) on {input:?}, at {i}");
    }
}

#[test]
fn reordered_fields() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Mixed(u8, f64, u16, bool, u32);
    assert_eq!(size_of::<Mixed>(), 16);
    round_trip(
        |w| Mixed(w as u8, unit(w), (w >> 8) as u16, w % 3 == 0, (w >> 24) as u32),
        |Mixed(a, b, c, d, e), n| Mixed(a ^ n, b * 0.3, c / 3, !d, e ^ u32::from(c)),
    );
}

#[test]
fn padded_and_packed_fields() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Padded(u8, u64, u16);
    round_trip(
        |w| Padded(w as u8, w, (w >> 40) as u16),
        |Padded(a, b, c), n| Padded(c as u8, b >> n, a.into()),
    );

    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C, packed)]
    struct Packed(u8, u64, u16);
    round_trip(
        |w| Packed(w as u8, w, (w >> 40) as u16),
        |Packed(a, b, c), n| Packed(c as u8, b >> n, a.into()),
    );
}

#[test]
fn enums_with_niches() {
    round_trip(
        |w| (NonZeroU32::new(w as u32 % 3), char::from_u32(w as u32 >> 11), w.cmp(&(w << 1))),
        |(number, letter, order): (_, Option<char>, Ordering), n| {
            (number.xor(NonZeroU32::new(n.into())), letter.or(Some('é')), order.reverse())
        },
    );
    round_trip(
        |w| [None, Some(None), Some(Some(false)), Some(Some(true))][w as usize % 4],
        |nested, _| nested.map_or(Some(None), |inner: Option<bool>| inner.map(|flag| Some(!flag))),
    );
}

#[test]
fn integers_aligned_to_16() {
    round_trip(|w| u128::from(w) << 50 | 1, |wide, n| wide * u128::from(n) / 7);
    round_trip(|w| (w as u8, -i128::from(w) << 40), |(a, wide), n| (a ^ n, wide / i128::from(n)));
}

#[test]
fn structs_aligned_to_32() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(align(32))]
    struct Aligned([f32; 3], usize);
    #[inline(never)]
    fn misalignment(value: &Aligned) -> usize {
        std::ptr::from_ref(value).addr() % 32
    }
    round_trip(
        |w| Aligned([unit(w) as f32, 1.0, w as f32], 9),
        |value, n| Aligned(value.0.map(|x| x * f32::from(n)), misalignment(&value)),
    );
}

#[test]
fn odd_and_large_sizes() {
    round_trip(|w| [w as u8, (w >> 8) as u8, (w >> 16) as u8], |[a, b, c], n| [c, a ^ n, b]);
    round_trip(|w| ((), w as u16, [0u64; 0]), |(unit, a, none), n| (unit, a >> n, none));
    // More than the 4 KB that a launch's parameters may have.
    let table: [u64; 700] = words(700, 6).try_into().unwrap();
    agree(&Vec::from_iter(0..table.len()), move |index| table[index]);
}

#[test]
fn long_copies_moves_and_fills_of_every_word() {
    fn shuffled<T: Copy + Into<u64>, const N: usize>(
        word: u64,
        make: impl Fn(u64) -> T,
        same_bytes: T,
    ) -> u64 {
        let pick = |shift: u32, below: usize| (word >> shift) as u8 as usize % below;
        let first: [T; N] = std::array::from_fn(|at| make(word.rotate_left(at as u32)));
        let (mut all, len) = (std::hint::black_box(first), pick(0, N));
        all.copy_within(pick(8, N - len)..pick(8, N - len) + len, pick(16, N - len));
        all[..pick(24, N / 2)].copy_from_slice(&first[N / 2..][..pick(24, N / 2)]);
        all[N - pick(32, N / 2)..].fill(same_bytes);
        let sum = |sum: u64, it: T| sum.wrapping_mul(31).wrapping_add(it.into());
        std::hint::black_box([all, [same_bytes; N]]).as_flattened().iter().copied().fold(0, sum)
    }
    agree_on_words(|word| {
        [
            shuffled::<u16, 37>(word, |it| it as u16, 0x0707),
            shuffled::<u32, 50>(word, |it| it as u32, !0),
            shuffled::<u64, 11>(word, |it| it, 0),
            shuffled::<u64, 43>(word, |it| it, !0),
        ]
    });
}
