//! Functions that call themselves, in each shape that their frames can take.

use std::cell::Cell;
use std::fmt;
use std::hint::black_box;

use omp::ErrorKind;
use omp::prelude::*;

use crate::support::{agree, agree_on_words, on_gpu};

fn mix(a: u64, b: u64) -> u64 {
    (a.rotate_left(23) ^ b).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[test]
fn values_of_every_width_live_through_calls() {
    fn walk(word: u64, depth: u32, wide: u128, flag: bool, scale: f32) -> (u128, f32) {
        if depth == 0 || word.is_multiple_of(7) {
            return (wide, scale);
        }
        let (byte, half, is_odd) = (word as u8, (word >> 8) as i16, word >> 40 & 1 == 1);
        let left =
            walk(mix(word, 1), depth - 1, wide.wrapping_mul(word.into()), is_odd, scale * 0.5);
        let right = walk(mix(word, byte.into()), depth - 1, left.0 ^ wide, !flag, left.1 + 1.0);
        let sum = right.0.wrapping_add(half as u128).rotate_left(byte.into());
        (if flag == is_odd { sum } else { !sum ^ wide }, right.1 - scale)
    }
    agree_on_words(|word| {
        let (wide, scale) = walk(word, (word >> 50) as u32 % 6, 3, true, 8.0);
        (wide, scale.to_bits())
    });
}

#[test]
fn a_callee_changes_its_callers_variables() {
    #[repr(align(64))]
    struct Aligned([u64; 3]);
    fn descend(word: u64, depth: u32, above: &mut [u64]) {
        above[word as usize % above.len()] ^= word;
        if depth > 0 && word & 64 == 0 {
            let mut own = [word, 1, 2, 3, 4];
            descend(mix(word, 2), depth - 1, &mut own);
            descend(own[1], depth / 2, above);
            above[0] = own.into_iter().fold(above[0], mix);
        } else if depth > 0 {
            let mut own = Aligned([!word; 3]);
            descend(mix(word, 3), depth - 1, &mut own.0);
            above[1] = own.0.into_iter().fold(black_box(own.0.as_ptr()) as u64 % 64, mix);
        }
        let scratch = black_box([word; 40]);
        above[2] = mix(above[2], scratch[above[0] as usize % 40]);
    }
    agree_on_words(|word| {
        let mut all = [0; 3];
        descend(word, (word >> 33) as u32 % 9, &mut all);
        all
    });
}

#[test]
fn a_list_is_made_of_frames() {
    struct Link<'a>(u64, Option<&'a Link<'a>>);
    fn grow(list: &Link<'_>, left: u64) -> u64 {
        match left {
            0 => std::iter::successors(Some(list), |it| it.1).fold(0, |sum, it| mix(sum, it.0)),
            _ => mix(grow(&Link(mix(list.0, left), Some(list)), left - 1), list.0),
        }
    }
    agree_on_words(|word| grow(&Link(word, None), word % 60));
}

#[test]
fn calls_inside_loops() {
    fn queens(size: u32, row: u32, taken: [u32; 3]) -> u32 {
        let free = |column: &u32| taken.iter().all(|it| it >> column & 1 == 0);
        let next = |bit: u32| [taken[0] | bit, (taken[1] | bit) << 1, (taken[2] | bit) >> 1];
        if row == size {
            1
        } else {
            (0..size).filter(free).map(|it| queens(size, row + 1, next(1 << it))).sum()
        }
    }
    assert_eq!(queens(6, 0, [0; 3]), 4);
    agree(&[1, 2, 3, 4, 5, 6, 7], |size| queens(size, 0, [0; 3]));
}

#[test]
fn functions_that_call_each_other() {
    #[inline(never)]
    fn sum(digits: &mut u64) -> [u64; 4] {
        let mut all = [product(digits); 4];
        while *digits % 3 == 1 {
            *digits /= 3;
            all[*digits as usize % 4] ^= product(digits);
        }
        all
    }
    #[inline(never)]
    fn product(digits: &mut u64) -> u64 {
        let mut value = 1;
        atom(digits, &mut value, 0.5);
        value.wrapping_mul(*digits | 1)
    }
    #[inline(never)]
    fn atom(digits: &mut u64, value: &mut u64, weight: f64) {
        let digit = *digits % 5;
        *digits /= 5;
        *value += if digit > 1 {
            sum(digits).into_iter().fold(digit, mix) >> 1
        } else {
            (weight * 9.0) as u64
        };
    }
    agree_on_words(|mut word| (sum(&mut word), product(&mut word)));
}

#[test]
fn one_recursion_inside_another_and_one_through_a_pointer() {
    fn inner(word: u64) -> u64 {
        if word < 4 { word } else { mix(inner(word >> 7), word) }
    }
    fn outer(word: u64, depth: u64, leaf: &dyn Fn(u64) -> u64) -> u64 {
        let kept = black_box([inner(word), depth]);
        if depth == 0 {
            return leaf(word);
        }
        let below = match word & 256 {
            0 => outer(kept[0], depth - 1, leaf),
            _ => outer(!word, depth - 1, black_box(&|word| outer(leaf(word), depth / 8, &inner))),
        };
        mix(below, inner(black_box(kept)[0] ^ below))
    }
    agree_on_words(|word| outer(word, word % 10, &|word| word / 3));
}

#[test]
fn a_thread_recurses_again_and_again_without_losing_stack() {
    fn outer(word: u64, depth: u64) -> u64 {
        if depth == 0 { descend(word % 20) } else { mix(outer(mix(word, 1), depth - 1), word) }
    }
    agree(&[1, 2, 3], |word| (0..2000).fold(word, |word, _| outer(word, word % 30)));
}

#[test]
fn large_frames_get_a_larger_stack_unasked() {
    fn bounce(word: u64, depth: u64) -> u64 {
        let mut kept = black_box([word; 24]);
        if depth > 0 {
            kept[word as usize % 24] = bounce(mix(word, depth), depth - 1);
        }
        black_box(kept).into_iter().fold(0, mix)
    }
    agree_on_words(|word| bounce(word, word % 61));
}

#[test]
fn recursions_inside_each_other_all_get_their_levels() {
    fn bounce(word: u64, depth: u64, at_bottom: impl Fn(u64) -> u64 + Copy) -> u64 {
        let mut kept = black_box([word; 12]);
        kept[word as usize % 12] = match depth {
            0 => at_bottom(word),
            _ => bounce(mix(word, depth), depth - 1, at_bottom),
        };
        black_box(kept).into_iter().fold(0, mix)
    }
    agree_on_words(|word| {
        let first = bounce(word, black_box(60), |word| !word);
        bounce(first, black_box(60), |word| {
            bounce(word, black_box(60), |word| bounce(word, black_box(60), |word| word / 3))
        })
    });
}

#[test]
fn the_standard_sort_needs_no_setting() {
    agree(&[0u64, 1, 2, 3], |kind| {
        let key = |at: u64| [mix(at, kind), at % 7, at.min(400 - at), !at ^ 1][kind as usize];
        let mut all: [u64; 400] = std::array::from_fn(|at| key(at as u64));
        all.sort_unstable();
        all.into_iter().fold(0, mix)
    });
}

fn descend(depth: u64) -> u64 {
    if depth == 0 { 1 } else { mix(descend(depth - 1), depth) }
}

#[target(stack(bytes), fallible)]
fn descend_all(depths: &mut [u64], bytes: usize) {
    for depth in depths {
        *depth = descend(*depth);
    }
}

#[test]
fn a_clause_sets_the_stack_of_loops_and_chains() {
    #[target(stack(32 << 10))]
    fn in_chain(depths: &[u64]) -> Option<u64> {
        depths.par_iter().map(|&depth| descend(depth)).max()
    }
    let mut depths = [1000, 3];
    assert_eq!(in_chain(&depths), depths.map(descend).into_iter().max());
    descend_all(&mut depths, 32 << 10).unwrap();
    assert_eq!(depths, [1000, 3].map(descend));
}

#[test]
#[ignore = "needs a GPU or its emulation: the host's threads have the stack that they have"]
fn an_overflow_names_the_function_and_the_size() {
    assert!(on_gpu());
    let message = descend_all(&mut [1000], 2000).unwrap_err().to_string();
    assert!(
        message.contains("had 2000 bytes") && message.ends_with("::recursion::descend`"),
        "{message}"
    );
    let error = descend_all(&mut [1], 1 << 20).unwrap_err();
    assert!(
        matches!(error.kind(), ErrorKind::Limit) && error.to_string().contains("262144"),
        "{error}"
    );
    descend_all(&mut [50], 2000).unwrap();
}

#[test]
#[ignore = "needs a GPU or its emulation: the host's threads have the stack that they have"]
fn an_overflow_through_a_pointer_is_caught_whatever_the_frames() {
    #[inline(never)]
    fn large(word: u64) -> u64 {
        black_box([word; 700])[word as usize % 700]
    }
    fn endless(word: u64) -> u64 {
        let [next, leaf]: [fn(u64) -> u64; 2] = black_box([endless, large]);
        if word == 0 { 0 } else { mix(leaf(word), next(word - 1)) }
    }
    #[target(fallible)]
    fn start(words: &mut [u64]) {
        for word in words {
            let own = black_box([*word; 900]);
            *word = mix(endless(own[1]), black_box(&own)[899]);
        }
    }
    assert!(on_gpu());
    let message = start(&mut [1 << 20; 64]).unwrap_err().to_string();
    assert!(message.contains("overflowed its stack") && message.ends_with("endless`"), "{message}");
    let mut words = [20];
    start(&mut words).unwrap();
    assert_eq!(words, [mix(endless(20), 20)]);
}

#[test]
fn a_function_behind_a_pointer_has_room_for_all_that_it_spills() {
    /// Keeps sixteen of the `cells` while `inner` runs, which may change them.
    #[inline(always)]
    fn keep(cells: &[Cell<u64>], inner: impl FnOnce(&[Cell<u64>]) -> u64) -> u64 {
        let kept: [u64; 16] = std::array::from_fn(|at| cells[at].get());
        let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = kept;
        let four = |sum: u64, [a, b, c, d]: [u64; 4]| (((sum ^ a) >> 1 ^ b) >> 1 ^ c) >> 1 ^ d;
        let sum = four(four(inner(&cells[16..]), [a, b, c, d]), [e, f, g, h]);
        four(four(sum, [i, j, k, l]), [m, n, o, p])
    }
    macro_rules! nested {
        ($cells:ident, $last:expr,) => { $last };
        ($cells:ident, $last:expr, $first:tt $($more:tt)*) => {
            keep($cells, #[inline(always)] |_cells| nested!(_cells, $last, $($more)*))
        };
    }
    fn spill(cells: &[Cell<u64>; 640], change: &dyn Fn() -> u64) -> u64 {
        nested!(cells, change(), 0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9)
    }
    agree_on_words(|word| {
        let cells = std::array::from_fn(|at| Cell::new(mix(word, at as u64)));
        let spill: fn(&_, &dyn Fn() -> u64) -> u64 = black_box(spill);
        spill(&cells, &|| cells[word as usize % 640].replace(0))
    });
}

#[test]
fn formatters_nest_through_trait_objects_and_keep_large_variables() {
    struct Digest(u64);
    impl fmt::Write for Digest {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0 = text.bytes().map(u64::from).fold(self.0, mix);
            Ok(())
        }
    }
    struct Bracketed<'a>(&'a dyn fmt::Display);
    impl fmt::Display for Bracketed<'_> {
        fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(formatter, "({})", self.0)
        }
    }
    struct Large(u64);
    impl fmt::Display for Large {
        fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            let all = black_box([self.0; 300]);
            write!(formatter, "{}", Bracketed(&all[self.0 as usize % 300]))
        }
    }
    fn digest(value: impl fmt::Display) -> u64 {
        let mut digest = Digest(0);
        fmt::Write::write_fmt(&mut digest, format_args!("{value}")).map_or(0, |()| digest.0)
    }
    agree_on_words(|word| digest(Large(word)));
    agree_on_words(|word| {
        let inner = Bracketed(&Bracketed(&Bracketed(&Bracketed(&Bracketed(&word)))));
        digest(Bracketed(&Bracketed(&Bracketed(&Bracketed(&Bracketed(&inner))))))
    });
}
