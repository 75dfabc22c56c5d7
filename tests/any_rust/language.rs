//! Functions, traits, enums, iterators and the rest of the language, with no annotation.

use std::cell::{Cell, RefCell};
use std::cmp::{Ordering, Reverse};
use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::{Add, Mul};

use omp::prelude::*;

use crate::support::{agree, agree_on_words, in_kernel, unit, words};

fn horner<T: Copy + Add<Output = T> + Mul<Output = T>, const N: usize>(terms: [T; N], x: T) -> T {
    terms.into_iter().reduce(|sum, term| sum * x + term).unwrap()
}

#[inline(never)]
fn collatz_steps(mut n: u64) -> u32 {
    let mut steps = 0;
    while n > 1 {
        n = if n.is_multiple_of(2) { n / 2 } else { 3 * n + 1 };
        steps += 1;
    }
    steps
}

#[test]
fn functions_and_generics() {
    agree_on_words(|w| {
        (collatz_steps(w >> 48), horner([1.5, -2.0, 0.1], unit(w)), horner([3, 1, 4, 1], w % 1000))
    });
}

#[test]
fn closures_with_captures() {
    let (scale, offsets) = (words(1, 7)[0] >> 40, [3u8, 5, 7]);
    agree_on_words(move |w| {
        let mut calls = 0;
        let mut next = |n: u64| {
            calls += 1;
            n % 1000 * scale + u64::from(offsets[calls])
        };
        (next(w), next(w >> 7), calls)
    });
}

trait Shape {
    fn area(&self) -> f64;

    fn doubled(&self) -> f64 {
        2.0 * self.area()
    }
}

struct Circle(f64);

struct Rectangle {
    width: f64,
    height: f64,
}

impl Shape for Circle {
    fn area(&self) -> f64 {
        std::f64::consts::PI * self.0 * self.0
    }
}

impl Shape for Rectangle {
    fn area(&self) -> f64 {
        self.width * self.height
    }

    fn doubled(&self) -> f64 {
        self.area() + self.width
    }
}

#[inline(never)]
fn measure(shape: &dyn Shape) -> (f64, f64, usize) {
    (shape.area(), shape.doubled(), size_of_val(shape))
}

#[test]
fn trait_objects_made_in_the_kernel() {
    agree_on_words(|w| {
        let (circle, rectangle) = (Circle(unit(w)), Rectangle { width: unit(w << 9), height: 3.0 });
        let shapes: [&dyn Shape; 2] = [&circle, &rectangle];
        measure(shapes[w as usize % 2])
    });
}

#[test]
fn function_pointers_and_dyn_closures() {
    static STEPS: [fn(u64) -> u64; 3] = [u64::swap_bytes, u64::reverse_bits, |n| n / 3];
    agree_on_words(|w| {
        let (add, mask) = (|n: u64| n.wrapping_add(w), |n: u64| n & w);
        let last: &dyn Fn(u64) -> u64 = if w & 8 == 0 { &add } else { &mask };
        last(STEPS[w as usize % 3](w))
    });
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token {
    End,
    Small(u8),
    Pair { left: i16, right: f32 },
    Large(u64),
}

#[test]
fn enums_and_patterns() {
    let token = |w: u64| match w % 7 {
        0 => Token::End,
        1 | 2 => Token::Small((w >> 8) as u8),
        3..=4 => Token::Pair { left: (w >> 8) as i16, right: unit(w) as f32 },
        _ => Token::Large(w),
    };
    let tokens: Vec<_> = words(1000, 2).into_iter().map(token).collect();
    agree(&tokens, |token| match token {
        Token::End => Token::Small(0),
        Token::Small(n @ ..128) => Token::Large(n.into()),
        Token::Pair { left, right } if left < 0 => Token::Pair { left: !left, right: -right },
        Token::Large(n) if n.is_multiple_of(2) => Token::End,
        other => other,
    });
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Problem {
    TooLarge(u64),
    Zero,
}

fn share(w: u64) -> Result<u8, Problem> {
    let part = u8::try_from(w % 400).map_err(|_| Problem::TooLarge(w % 400))?;
    part.checked_div((w >> 62) as u8).ok_or(Problem::Zero)
}

#[test]
fn options_and_results() {
    agree_on_words(|w| (share(w), share(w).ok().filter(|n| n % 2 == 1).zip(w.checked_mul(3))));
}

#[test]
fn iterators() {
    agree_on_words(|w| {
        let bytes = w.to_le_bytes();
        let odd = bytes.iter().filter(|&&byte| byte % 2 == 1).map(|&byte| u32::from(byte));
        let running = bytes.iter().scan(0u8, |sum, &byte| {
            *sum = sum.wrapping_add(byte);
            Some(*sum)
        });
        (
            odd.sum::<u32>(),
            running.take_while(|&sum| sum > 20).count(),
            bytes.windows(2).rposition(|pair| pair[0] < pair[1]),
            bytes.iter().enumerate().max_by_key(|&(_, byte)| byte).map(|(index, _)| index),
            bytes.chunks(3).rev().flat_map(|chunk| chunk.iter().skip(1)).fold(0, |a, b| a ^ b),
            (0..w % 50).step_by(3).chain(7..9).zip(bytes.iter().cycle()).last().map(|p| p.0),
        )
    });
}

fn fibonacci(n: u32) -> u32 {
    if n < 2 { n } else { fibonacci(n - 1) + fibonacci(n - 2) }
}

fn rise(n: u32, word: u64) -> u64 {
    if n == 0 { word } else { fall(n - 1, word ^ 0x55).rotate_left(3) }
}

#[inline(never)]
fn fall(n: u32, word: u64) -> u64 {
    if n == 0 { !word } else { rise(n - 1, word / 3).swap_bytes() }
}

#[test]
fn recursion() {
    agree_on_words(|w| (fibonacci(w as u32 % 12), rise(w as u32 % 9, w)));
}

#[test]
fn a_constant_table_over_64_kb() {
    static TABLE: [u64; 10_000] = {
        let (mut table, mut index) = ([1u64; 10_000], 1);
        while index < table.len() {
            table[index] = table[index - 1].wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ index as u64;
            index += 1;
        }
        table
    };
    agree(&Vec::from_iter(0..TABLE.len()), |index| TABLE[index]);
}

#[test]
fn constants_that_hold_references() {
    const NAMES: [&str; 4] = ["nought", "één", "二", ""];
    static ROWS: [&[u16]; 3] = [&[1, 2, 3], &[], &[500, 600]];
    agree_on_words(|w| {
        let name = NAMES[w as usize % 4];
        (name.len(), name.chars().last(), ROWS[w as usize % 3].iter().sum::<u16>())
    });
}

#[test]
fn integer_methods() {
    macro_rules! of {
        ($w:expr, $($int:ty)*) => {[$({
            let (a, b, n) = ($w as $int, ($w >> 29) as $int, ($w >> 57) as u32);
            [
                a.count_ones().into(),
                a.leading_zeros().into(),
                a.trailing_zeros().into(),
                a.rotate_left(n) as i128,
                a.reverse_bits() as i128,
                a.swap_bytes() as i128,
                a.saturating_add(b) as i128,
                a.saturating_sub(b) as i128,
                a.saturating_mul(b) as i128,
                a.overflowing_mul(b).1.into(),
                a.checked_rem_euclid(b).unwrap_or(1) as i128,
                a.abs_diff(b) as i128,
                a.wrapping_pow(n) as i128,
                a.checked_ilog10().unwrap_or(99).into(),
                (a & <$int>::MAX).isqrt() as i128,
                a.midpoint(b) as i128,
            ]
        }),*]};
    }
    agree_on_words(|w| of!(w, u8 i8 u16 i16 u32 i32 u64 i64));
}

#[test]
fn integers_of_128_bits() {
    let wide = |w: &[u64]| (u128::from(w[0]) << 64 | u128::from(w[1])) >> (w[2] % 128);
    let mut pairs: Vec<_> = words(6000, 3).chunks(6).map(|w| (wide(w), wide(&w[3..]))).collect();
    let edges = [0, 1, u64::MAX.into(), 1 << 64, 1 << 127, u128::MAX];
    pairs.extend(edges.iter().flat_map(|&a| edges.map(|b| (a, b))));
    agree(&pairs, |(a, b)| {
        let (c, d) = ((a as i128).wrapping_neg(), b as i128);
        (
            [a.wrapping_mul(b), a.wrapping_sub(b), a.rotate_left(b as u32), a.isqrt()],
            [a.checked_mul(b), a.checked_div(b), a.checked_rem(b), a.checked_shl(b as u8 as u32)],
            [c.checked_mul(d), c.checked_div(d), c.checked_rem(d), Some(c >> (b % 128))],
            (a.leading_zeros(), a.count_ones(), a.cmp(&b), c.cmp(&d)),
            (a as f64, a as f32, c as f64, c as f32),
        )
    });
}

#[test]
fn slice_comparison() {
    agree_on_words(|w| {
        let (a, b) = ((w & 0x0101_0101).to_le_bytes(), (w >> 32 & 0x0101_0101).to_le_bytes());
        let (left, right) = (&a[..(w >> 8) as usize % 5], &b[..(w >> 16) as usize % 5]);
        let wide = a.map(u32::from)[..left.len()] == b.map(u32::from)[..right.len()];
        (left == right, left.cmp(right), a.starts_with(right), a.contains(&1), wide)
    });
}

#[test]
fn sorting_and_searching() {
    agree_on_words(|w| {
        let mut keys: [u16; 40] = std::array::from_fn(|i| w.rotate_left(i as u32 * 5) as u16);
        let len = w as usize % 41;
        keys[..len].sort_unstable();
        let place = keys[..len].partition_point(|&key| key < 30_000);
        keys.rotate_left(len / 2);
        (keys, place)
    });
    agree_on_words(|w| {
        let mut floats = w.to_le_bytes().map(|byte| f32::from(byte) - 100.5);
        floats.sort_unstable_by(f32::total_cmp);
        let mut bytes = w.to_be_bytes();
        (floats, *bytes.select_nth_unstable_by_key(3, |&byte| Reverse(byte)).1)
    });
}

/// A string of at most 24 bytes.
#[derive(Default)]
struct Line([u8; 24], usize);

impl Write for Line {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        let room = self.0.get_mut(self.1..self.1 + text.len()).ok_or(std::fmt::Error)?;
        room.copy_from_slice(text.as_bytes());
        self.1 += text.len();
        Ok(())
    }
}

#[test]
fn formatting_and_parsing_without_the_heap() {
    agree_on_words(|w| {
        let mut line = Line::default();
        write!(line, "{:>7},{:x}", w as i16, w >> 50).unwrap();
        let text = std::str::from_utf8(&line.0[..line.1]).unwrap();
        (line.0, text.split(',').next().and_then(|first| first.trim().parse::<i16>().ok()))
    });
}

#[test]
fn cells_destructors_and_hashing() {
    struct Note<'a>(&'a RefCell<DefaultHasher>, &'a Cell<u8>, u64);
    impl Drop for Note<'_> {
        fn drop(&mut self) {
            self.2.hash(&mut *self.0.borrow_mut());
            self.1.set(self.1.get() + 1);
        }
    }
    agree_on_words(|w| {
        let (hasher, drops) = (RefCell::default(), Cell::new(0));
        let first = Note(&hasher, &drops, w);
        let second = (w % 2 == 0).then(|| Note(&hasher, &drops, 2));
        drop((second, first));
        (hasher.into_inner().finish(), drops.get())
    });
}

#[test]
fn atomics_of_the_standard_library_on_the_stack() {
    use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, SeqCst};
    use std::sync::atomic::{AtomicU8, AtomicU64};
    #[inline(never)]
    fn exercise(wide: &AtomicU64, narrow: &AtomicU8, w: u64) -> (Result<u64, u64>, u8) {
        wide.fetch_xor(w & 1, SeqCst);
        narrow.store(narrow.load(Acquire) / 2, SeqCst);
        (wide.compare_exchange(w, 5, AcqRel, Relaxed), narrow.fetch_max(70, Relaxed))
    }
    agree_on_words(|w| {
        let (wide, narrow) = (AtomicU64::new(w), AtomicU8::new(w as u8));
        (exercise(&wide, &narrow, w), wide.into_inner(), narrow.into_inner())
    });
}

#[test]
fn conditions_short_circuit() {
    #[target]
    fn positive(a: &[f64], n: usize, out: &mut [bool]) {
        for i in 0..out.len() {
            out[i] = i < n && a[i] > 0.0;
        }
    }
    let (a, mut out) = (words(100, 4).into_iter().map(unit).collect::<Vec<_>>(), [true; 300]);
    positive(&a, a.len(), &mut out);
    assert_eq!(out, std::array::from_fn(|i| i < a.len() && a[i] > 0.0));
}

/// An optimiser that copied the barrier into both branches would leave the team's threads apart.
#[test]
fn one_condition_on_both_sides_of_a_barrier() {
    #[target]
    fn mirror(keep: &[bool], out: &mut [u32]) {
        #[teams(num_threads(64))]
        for row in 0..out.len() / 64 {
            #[shared]
            let mut tile = [0; 64];
            #[parallel]
            for i in 0..64 {
                if keep[i] {
                    tile[i] = (row * 64 + i) as u32;
                }
            }
            #[parallel]
            for i in 0..64 {
                if keep[i] {
                    out[row * 64 + i] = tile[63 - i];
                }
            }
        }
    }
    let (keep, mut out) = (std::array::from_fn::<_, 64, _>(|i| i % 4 != 1), [1; 640]);
    mirror(&keep, &mut out);
    let mirrored = |at: usize| if keep[63 - at % 64] { at as u32 ^ 63 } else { 0 };
    assert_eq!(out, std::array::from_fn(|at| if keep[at % 64] { mirrored(at) } else { 1 }));
}

#[test]
fn a_closure_under_cfg_does_not_swap_kernels() {
    #[target]
    fn both(a: &mut [u32], b: &mut [u32]) {
        #[cfg(debug_assertions)]
        let same = |x: usize, y: usize| x == y;
        #[cfg(debug_assertions)]
        assert!(same(a.len(), b.len()));
        for x in a.iter_mut() {
            *x += 1;
        }
        for x in b.iter_mut() {
            *x *= 5;
        }
    }
    let (mut a, mut b) = ([10; 40], [10; 40]);
    both(&mut a, &mut b);
    assert_eq!((a, b), ([11; 40], [50; 40]));

    #[cfg(debug_assertions)]
    assert_eq!(in_kernel(&[1, 2], |x: u32| x + 100), [101, 102]);
    assert_eq!(in_kernel(&[1, 2], |x: u32| x + 1), [2, 3]);
    assert_eq!(in_kernel(&[1, 2], |x: u32| x * 5), [5, 10]);
}

#[test]
fn names_outside_ascii() {
    struct Größe(u32);
    impl Größe {
        #[inline(never)]
        fn 比较(&self, other: u32) -> Ordering {
            static ТАБЛИЦА: [u32; 5] = [9, 2, 7, 4, 5];
            ТАБЛИЦА[self.0 as usize % 5].cmp(&other)
        }
    }
    #[target]
    fn größer_als(schwelle: u32, ergebnisse_ä: &mut [Ordering]) {
        for (ü, ergebnis) in ergebnisse_ä.iter_mut().enumerate() {
            *ergebnis = Größe(ü as u32).比较(schwelle);
        }
    }
    let mut got = [Ordering::Equal; 50];
    größer_als(5, &mut got);
    assert_eq!(got, std::array::from_fn(|i| Größe(i as u32).比较(5)));
}
