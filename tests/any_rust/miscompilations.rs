//! Code that LLVM or NVIDIA's assembler gets wrong unless the PTX step prevents it. The tool's own
//! tests look for the same patterns in the PTX, which needs no GPU.

use omp::prelude::*;

use crate::elements::{Facet, look_up, neighbours};
use crate::support::{agree, in_kernel, words};

#[test]
fn a_narrow_store_of_a_float_writes_its_bits() {
    #[target]
    fn scale(values: &[f32], bytes: &mut [u8], facets: &mut [Facet], low: &mut [(u32, u16, u8)]) {
        for i in 0..values.len() {
            bytes[i * 4..][..4].copy_from_slice(&(values[i] * 1.5).to_le_bytes());
            facets[i].area = values[i] * 2.5;
            let bits = |factor: f64| (f64::from(values[i]) * factor).to_bits();
            low[i] = (bits(0.1) as u32, bits(0.2) as u16, bits(0.3) as u8);
        }
    }
    let (mut bytes, mut facets, mut low) = ([0; 4], [Facet { area: 0.0, colour: 9 }], [(0, 0, 0)]);
    scale(&[100.0], &mut bytes, &mut facets, &mut low);
    assert_eq!(f32::from_le_bytes(bytes), 150.0);
    assert_eq!((facets[0].area, facets[0].colour), (250.0, 9));
    let [a, b, c] = [0.1, 0.2, 0.3].map(|factor: f64| (100.0 * factor).to_bits());
    assert_eq!(low, [(a as u32, b as u16, c as u8)]);
}

#[test]
fn negating_the_least_i16_wraps() {
    let negate = |x: i16| [x.wrapping_neg(), x.wrapping_neg() >> 1].map(i32::from);
    assert_eq!(in_kernel(&[i16::MIN], negate), [[-32768, -16384]]);
    let all = Vec::from_iter(i16::MIN..=i16::MAX);
    agree(&all, |x| i32::from(x.wrapping_abs()));
    agree(&all, |x| (i32::from(x.saturating_neg()), i64::from(x.saturating_abs())));
    agree(&all, |x| (f32::from(x.wrapping_neg()), x.wrapping_abs() < 0, x.unsigned_abs() / 3));
    agree(&all, |x| (i32::from((x as i8).wrapping_neg()), i32::from((x as i8).wrapping_abs())));
    // The first operand is zero only in the first round, which the assembler may peel off.
    agree(&all, |x| (0..x & 3 | 1).map(|from| i32::from(from.wrapping_sub(x))).sum::<i32>());
}

#[test]
fn the_absolute_value_of_the_least_number_stays_negative() {
    macro_rules! check {
        ($($ty:ident)*) => {$(
            let edges = [$ty::MIN, $ty::MIN + 1, -59, -1, 0, 1, 77, $ty::MAX];
            let pairs = Vec::from_iter(edges.into_iter().flat_map(|x| edges.map(|y| (x, y))));
            let sum = |(x, y): ($ty, $ty)| x.checked_add(y.wrapping_abs());
            assert_eq!(in_kernel(&[(-59, $ty::MIN), (1, $ty::MIN)], sum), [None, Some($ty::MIN + 1)]);
            agree(&pairs, sum);
            agree(&pairs, |(x, y)| x.wrapping_abs().checked_rem_euclid(y));
            agree(&pairs, |(x, y)| (x.unsigned_abs() >> ($ty::BITS - 1), y.wrapping_abs() as f64));
        )*};
    }
    check!(i32 i64 i128);
}

#[test]
fn a_narrow_minimum_or_maximum_is_compared_with_its_constant() {
    // To count zeros, the code first asks whether the number is 0.
    let zeros = |x: i8| x.min(0).trailing_zeros();
    assert_eq!(in_kernel(&[-4, 0, 4], zeros), [2, 8, 8]);
    agree(&Vec::from_iter(i8::MIN..=i8::MAX), zeros);
    let all = Vec::from_iter(i16::MIN..=i16::MAX);
    agree(&all, |x| (x.min(0).trailing_zeros(), x.max(0).trailing_zeros()));
    agree(&all, |x| (x.max(0).leading_zeros(), (x as i8).max(0).trailing_zeros()));
    agree(&all, |x| (x.clamp(-300, 5), (x as u16).clamp(7, 65_000), (x as u8).min(200)));
}

#[test]
fn a_signed_field_that_is_cast_to_unsigned_becomes_a_large_float() {
    // The field must be cut from a register, and not loaded by itself.
    let byte = |word: u32| (word.wrapping_mul(word) >> 8) as i8 as u32 as f32;
    assert_eq!(in_kernel(&[0x80, 0xff], byte), [64.0, 4_294_967_296.0]);
    let all = words(1000, 5);
    agree(&all, |word| f64::from(((word as u32).wrapping_mul(77) >> 16) as i8 as u32));
    agree(&all, |word| f64::from((word.wrapping_mul(word) >> 8) as i16 as u32));
    agree(&all, |word| (word.wrapping_mul(word) >> 21) as i32 as u64 as f32);
}

#[test]
fn the_largest_of_three_numbers_keeps_a_negation() {
    let largest = |[x, y, z]: [i32; 3]| x.max(y.wrapping_neg()).max(z);
    assert_eq!(in_kernel(&[[1, -9, 2], [1, 9, 2]], largest), [9, 2]);
    let all = Vec::from_iter(
        words(1000, 6).into_iter().map(|it| [it, it >> 16, it >> 32].map(|it| it as i32)),
    );
    agree(&all, |[x, y, z]| x.wrapping_neg().min(y.wrapping_neg()).min(z));
    agree(&all, |[x, y, _]| x.unsigned_abs().min(y as u32));
    agree(&all, |[x, y, _]| x.wrapping_abs().max(y));
    agree(&all, |[x, y, z]| (x as i16).max(-i16::from(y as u8)).max(z as i16));
    let limit = all[0][0] >> 1;
    agree(&all, move |[x, _, z]| x.max(-limit).max(z));
    // The subtraction is a negation only in the first round.
    agree(&all, |[x, y, z]| {
        (0..x & 3 | 1).fold(x, |most, from| most.max(from.wrapping_sub(y)).max(z ^ from))
    });
}

#[test]
fn subtracting_zero_from_a_quotient_borrows_nothing() {
    // A division by 641 is the high half of a product, with no shift after it.
    let less = |(x, y): (u32, u64)| u64::from(x / 641).wrapping_sub(y);
    assert_eq!(in_kernel(&[(6410, 0), (6410, 3), (641, 1 << 32)], less), [10, 7, !0 << 32 | 1]);
    let all = Vec::from_iter(words(1000, 7).into_iter().map(|it| (it as u32, it & 3 << 31)));
    agree(&all, |(x, y)| u64::from((x >> 8) / 10).wrapping_sub(y));
    agree(&all, |(x, y)| u128::from(x / 641).wrapping_sub(y.into()));
}

#[test]
fn a_negated_flag_is_a_negative_zero() {
    let negated = |(x, y): (f32, f32)| -f32::from(x < y);
    let bits = in_kernel(&[(2.0, 1.0), (1.0, 2.0)], negated).into_iter().map(f32::to_bits);
    assert_eq!(Vec::from_iter(bits), [0x8000_0000, 0xbf80_0000]);
    agree(&[(2.0, 1.0), (1.0, 2.0)], |(x, y): (f32, f32)| x / if x < y { 1.0 } else { -0.0 });
    agree(&[(2, 1), (1, 2)], |(x, y): (i32, i32)| x as f32 / if x < y { -1.0 } else { -0.0 });
    agree(&[(2, 1), (1, 2)], |(x, y): (i32, i32)| {
        let step = if x < y { -1.0f32 } else { 0.0 };
        (step, step as u64)
    });
}

#[test]
fn the_absolute_value_of_nan_is_not_above_a_negative_number() {
    let pivot = |row: [f32; 3]| {
        let larger = |best: (usize, f32), at: usize| match row[at].abs() > best.1 {
            true => (at, row[at].abs()),
            false => best,
        };
        (0..3).fold((3, -1.0), larger).0
    };
    assert_eq!(in_kernel(&[[f32::NAN, 2.0, -1.0], [f32::NAN; 3]], pivot), [1, 3]);
    agree(&[f32::NAN, -3.0, 0.0], |x| (x.abs() >= -2.0, -x.abs() < 1.0));
    agree(&[(f32::NAN, f32::NAN), (f32::NAN, 1.0)], |(x, y)| x.abs().max(y.abs()) > -1.0);
}

#[test]
fn the_high_half_of_a_number_that_was_extended_is_its_extension() {
    // Only the first round has such a number, which the assembler may peel off.
    let mixed = |(first, rounds): (u16, u8)| {
        let step = |(word, sum): (u32, f32), _| {
            (word.wrapping_mul(40_503), sum + f32::from((word >> 16) as i16))
        };
        (0..=rounds & 3).fold((first.into(), 0.0), step).1
    };
    assert_eq!(in_kernel(&[(77, 0), (2, 1)], mixed), [0.0, 1.0]);
    agree(
        &Vec::from_iter(words(1000, 8).into_iter().map(|it| (it as u16, (it >> 16) as u8))),
        mixed,
    );
}

#[test]
fn the_high_half_of_a_known_number_is_not_its_low_one() {
    let pick = |(word, key): (u64, u32)| {
        let high = (word >> 32) as u32;
        match word == 255 {
            true => key.wrapping_add(high) / (key | 1),
            false => high / (key | 3) + 7,
        }
    };
    assert_eq!(in_kernel(&[(255, 5), (6 << 32, 3)], pick), [1, 9]);
}

#[test]
fn the_complement_of_a_known_number_is_not_that_number() {
    macro_rules! check {
        ($($ty:ident)*) => {$(
            let pick = |(word, key): ($ty, $ty)| {
                let rest = !word;
                match word == 6 {
                    true => (key & rest) / (key >> 2 | 1),
                    false => key % (rest | 3) + 1,
                }
            };
            assert_eq!(in_kernel(&[(6, 15), (!7, 20)], pick), [3, 7]);
        )*};
    }
    check!(u8 u16 u32 u64);
}

#[test]
#[expect(clippy::manual_clamp, reason = "`clamp` keeps NaN")]
fn the_order_of_a_minimum_and_a_maximum_decides_what_nan_gives() {
    let all = [f32::NAN, -2.0, 0.25, 7.0];
    assert_eq!(in_kernel(&all, |x| x.min(1.0).max(0.0)), [1.0, 0.0, 0.25, 1.0]);
    assert_eq!(in_kernel(&all, |x| x.max(0.0).min(1.0)), [0.0, 0.0, 0.25, 1.0]);
    assert_eq!(in_kernel(&all.map(f64::from), |x| x.min(1.0).max(0.0)), [1.0, 0.0, 0.25, 1.0]);
}

#[test]
fn a_flag_as_a_float_has_the_bits_of_one() {
    // The assembler goes wrong only in a kernel with a call, which `%` gives it.
    let bits = |(x, y): (i32, i32)| {
        let flag = x.overflowing_sub(y).1 as i32;
        let both = ((x < y) & (y > 5)) as u8;
        let wide = [(flag as f32).to_bits().into(), f32::from(both).to_bits().into()];
        (wide, f64::from(flag).to_bits() as u32, (x as f32 % y as f32).to_bits())
    };
    let (wide, low, _): ([u64; 2], u32, u32) = in_kernel(&[(i32::MIN, 7)], bits)[0];
    assert_eq!((wide, low), ([0x3f80_0000; 2], 0));
    agree(&[(i32::MAX, -1), (3, 9), (3, 2)], bits);
}

#[test]
fn the_unstable_sort_moves_elements_of_any_size() {
    #[target]
    fn sort_rows<T: omp::Value + Ord>(all: &mut [T], width: usize) {
        for row in all.chunks_mut(width) {
            row.sort_unstable();
        }
    }
    fn check<T: omp::Value + Ord + std::fmt::Debug>(element: fn(u64) -> T) {
        for width in [7, 20, 32, 36, 70] {
            let mut got = Vec::from_iter(words(100 * width, 3).into_iter().map(element));
            let mut want = got.clone();
            want.chunks_mut(width).for_each(<[T]>::sort_unstable);
            sort_rows(&mut got, width);
            assert_eq!(got, want);
        }
    }
    check(|word| (word >> 50, word));
    check(|word| ((word >> 50) as u32, word as u32, (word >> 9) as u32));
    check(|word| (word, word >> 3, word >> 7));
    // The sort's scratch of 48 such elements must not be on the stack once for each level.
    check(|word| [word; 8]);
}

#[test]
fn an_index_wraps_before_it_is_extended() {
    agree(&Vec::from_iter(i8::MIN..=i8::MAX), neighbours);
    agree(&Vec::from_iter(0..256), look_up);
}

#[test]
fn a_team_shares_results_of_three_and_six_bytes() {
    macro_rules! check {
        ($($ty:ty)*) => {$({
            #[target]
            fn brightest(pixels: &[[$ty; 3]], out: &mut [[$ty; 3]], width: usize) {
                #[teams]
                for row in 0..out.len() {
                    let (mut r, mut g, mut b): ($ty, $ty, $ty) = (0, 0, 0);
                    #[parallel(reduction(max: r, g, b))]
                    for column in 0..width {
                        let pixel = pixels[row * width + column];
                        r = r.max(pixel[0]);
                        g = g.max(pixel[1]);
                        b = b.max(pixel[2]);
                    }
                    out[row] = [r, g, b];
                }
            }
            let mut out = [[0; 3]; 2];
            brightest(&[[1, 5, 3], [4, 2, 6], [9, 8, 7], [0, 0, 0]], &mut out, 2);
            assert_eq!(out, [[4, 5, 6], [9, 8, 7]]);
        })*};
    }
    check!(u8 u16);
}
