//! Each kind of panic reaches the caller with its place and its fixed text, and does no harm.

use omp::prelude::*;
use omp::{ErrorKind, Value};

use crate::support::{agree_on_words, on_gpu, words};

/// Calls `function(7)` in one iteration of many.
#[target(fallible)]
fn run(out: &mut [u32], function: impl Fn(u32) -> u32 + Value) {
    for (i, x) in out.iter_mut().enumerate() {
        if i == 700 {
            *x = function(*x);
        }
    }
}

/// The file, line and message of the panic in `function`.
fn failure_of(function: impl Fn(u32) -> u32 + Value) -> (String, u32, String) {
    let error = run(&mut [7; 1000], function).expect_err("the kernel did not panic");
    the_next_region_works();
    match error.kind() {
        ErrorKind::Panic { file, line, message, .. } => (file.clone(), *line, message.clone()),
        _ => panic!("not a panic: {error}"),
    }
}

fn the_next_region_works() {
    agree_on_words(|w| w / 3);
}

/// A test that an expression, on the line of this call, panics with these pieces of text.
macro_rules! case {
    ($(#[$attribute:meta])* $name:ident: $function:expr => $($text:literal),+) => {
        #[test]
        $(#[$attribute])*
        fn $name() {
            let (file, line, message) = failure_of($function);
            assert_eq!((file.as_str(), line), (file!(), line!()), "the place of: {message}");
            $(assert!(message.contains($text), "`{}` is not in: {message}", $text);)+
        }
    };
}

#[track_caller]
#[inline(never)]
fn require_even(x: u32) -> u32 {
    assert!(x.is_multiple_of(2), "odd");
    x
}

case! { literal: |_| panic!("plain, with ünïcode") => "plain, with ünïcode" }
case! { formatted: |x| panic!("got {x:>4} and {:.2e}!", x as f64) => "got ", " and ", "!" }
case! { assertion: |x| { assert!(x < 5); x } => "assertion failed: x < 5" }
case! { assertion_with_text: |x| { assert!(x < 5, "{x} is large"); x } => " is large" }
case! { equality: |x| { assert_eq!(x, 1); x } => "assertion `left == right` failed" }
case! { inequality: |x| { assert_ne!(x, 7, "seven"); x } => "`left != right` failed: seven" }
case! { unreachable: |_| unreachable!() => "internal error: entered unreachable code" }
case! { unimplemented: |x| unimplemented!("case {x}") => "not implemented: case " }
case! { unwrap_none: |x| 1u32.checked_sub(x).unwrap() => "`Option::unwrap()` on a `None` value" }
case! { expect_none: |x| 1u32.checked_sub(x).expect("it is small") => "it is small" }
case! { unwrap_err: |x| u32::try_from(-(x as i32)).unwrap() => "`Result::unwrap()` on an `Err`" }
case! { expect_err: |x| u32::try_from(-(x as i32)).expect("it is positive") => "it is positive" }
case! { division: |x| 1 / (x - 7) => "attempt to divide by zero" }
case! { remainder: |x| 1 % (x - 7) => "remainder with a divisor of zero" }
case! { least_by_minus_one: |x| (i32::MIN / (6 - x as i32)) as u32 => "divide with overflow" }
case! { index: |x| [1, 2, 3][x as usize] => "the len is 3 but the index is 7" }
case! { range: |x| [1, 2, 3][..x as usize][0] => "7", "out of range for slice of length 3" }
case! { string: |x| "ééééé"[x as usize..].len() as u32 => "is not a char boundary" }
case! { lengths: |x| { [0; 9][..x as usize].copy_from_slice(&[1]); x } => "does not match" }
case! { logarithm: |x| (x - 7).ilog2() => "argument of integer logarithm must be positive" }
case! { callers_place: |x| require_even(x) + 1 => "odd" }
case! { #[cfg(debug_assertions)] sum: |x| x + u32::MAX => "attempt to add with overflow" }
case! { #[cfg(debug_assertions)] difference: |x| x - 8 => "attempt to subtract with overflow" }
case! { #[cfg(debug_assertions)] product: |x| x * (1 << 30) => "multiply with overflow" }
case! { #[cfg(debug_assertions)] shift: |x| 1 << (x * 5) => "shift left with overflow" }
case! { #[cfg(debug_assertions)] debug_only: |x| { debug_assert!(x < 5); x } => "x < 5" }

#[test]
#[cfg(not(debug_assertions))]
fn overflow_wraps_in_release() {
    let mut out = [7; 1000];
    run(&mut out, |x| x + u32::MAX).unwrap();
    assert_eq!(out[700], 6);
}

#[test]
fn in_another_crate() {
    let (file, _, message) = failure_of(|x| glam::Vec3::ONE[x as usize] as u32);
    assert!(file.ends_with("vec3.rs") || file == file!(), "{file}: {message}");
    assert_eq!(message, "index out of bounds");
}

#[test]
fn with_a_payload_that_is_not_text() {
    assert_eq!(failure_of(|x| std::panic::panic_any(x)).0, file!());
}

#[test]
fn in_every_iteration_and_without_fallible() {
    const LINE: u32 = line!() + 4;
    #[target]
    fn halve(all: &mut [u32]) {
        for x in all.iter_mut() {
            assert!(*x % 2 == 0, "cannot halve");
            *x /= 2;
        }
    }
    let payload = std::panic::catch_unwind(|| halve(&mut vec![1; 5000])).unwrap_err();
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let message = formatted.or(payload.downcast_ref::<&str>().copied()).unwrap();
    assert!(message.contains("cannot halve"), "{message}");
    // The host's own panic has its place beside the message, not in it.
    assert!(!on_gpu() || message.contains(&format!("{}:{LINE}:", file!())), "{message}");
    the_next_region_works();
}

/// The other lanes of the warp wait, at each depth, for the one that panics.
#[test]
fn at_any_depth_of_divergent_loops() {
    #[inline(never)]
    fn inner(word: u64, fails: bool) -> u64 {
        (0..word % 5 + 1).fold(word, |word, step| {
            assert!(!fails, "deep in step {step}");
            word.rotate_left(9) ^ step
        })
    }
    #[target(fallible)]
    fn churn(all: &mut [u64], culprit: usize, depth: u32) {
        for (i, word) in all.iter_mut().enumerate() {
            let fails_at = |here| i == culprit && depth == here;
            for round in 0..*word % 3 + 1 {
                assert!(!fails_at(0), "deep in round {round}");
                for _ in 0..*word % 4 + 1 {
                    assert!(!fails_at(1), "deep");
                    *word = inner(*word, fails_at(2));
                }
            }
        }
    }
    for (seed, word) in (0..).zip(words(12, 3)) {
        let error = churn(&mut words(999, seed), word as usize % 999, seed as u32 % 3).unwrap_err();
        assert!(error.to_string().contains("deep"), "{error}");
    }
    churn(&mut words(999, 0), 999, 0).unwrap();
}

/// Only some lanes reach checks whose outcome is the same for all, and the others go on.
#[test]
fn by_a_uniform_condition_in_a_divergent_branch() {
    #[target(fallible)]
    fn pick(out: &mut [u32], case: u32) {
        for i in 0..out.len() {
            if i % 97 == 5 {
                assert!(case != 0, "case zero");
                assert_ne!(case, 1, "case one");
                out[i] = 10 / (case - 2) + [1, 2, 3, 4][case as usize];
            }
        }
    }
    for len in [1000, 1 << 20] {
        let mut out = vec![0; len];
        for (case, text) in [(0, "case zero"), (1, "case one"), (2, "divide"), (4, "index is 4")] {
            let error = pick(&mut out, case).unwrap_err();
            assert!(error.to_string().contains(text), "{error}");
        }
        pick(&mut out, 3).unwrap();
        assert!(out.iter().enumerate().all(|(i, &x)| x == if i % 97 == 5 { 14 } else { 0 }));
    }
}

#[test]
#[ignore = "needs a GPU or its emulation: the host aborts when its stack overflows"]
fn recursion_that_is_too_deep() {
    fn descend(depth: u32) -> u32 {
        if depth == 0 { 1 } else { descend(depth - 1).rotate_left(5) ^ depth }
    }
    assert!(on_gpu());
    let (file, _, message) = failure_of(|x| descend(x * 1_000_000));
    assert_eq!(file, file!());
    assert!(message.contains("overflowed its stack; OMP_STACKSIZE"), "{message}");
}
