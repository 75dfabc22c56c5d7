//! Generated programs give the same bits in a kernel as in a serial loop.
//!
//! After a change to the grammar or to [`SEEDS`], write `generated.rs` again:
//! `REGENERATE=1 cargo test --test any_rust the_programs_are_those_of_the_grammar`.

use std::ops::Range;

use crate::grammar;
use crate::support::{unit, words};

const SEEDS: Range<u64> = 0..24;

/// Two floats and four integers: random, small, and at the edges.
fn inputs() -> Vec<([f64; 2], [i128; 4])> {
    let float = |w: u64| match w % 16 {
        0 => [0.0, -0.0, f64::INFINITY, f64::NAN, 1e-310, 1e-40, -1e30, 0.5][(w >> 8) as usize % 8],
        1..4 => unit(w) * 1e12,
        _ => unit(w) * 300.0,
    };
    let integer = |w: u64| match w % 4 {
        0 => i128::from(w as i8 >> 4),
        1 => (1i128 << ((w >> 8) % 128)).wrapping_sub((w >> 20 & 1).into()),
        _ => i128::from(w).wrapping_mul(0x2545_f491_4f6c_dd1d_9e37_79b9_7f4a_7c15),
    };
    let input = |w: &[u64]| ([w[0], w[1]].map(float), [w[2], w[3], w[4], w[5]].map(integer));
    words(6 * 2000, 14).chunks(6).map(input).collect()
}

/// Whether two floats have the same bits, or are both NaN.
fn same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}

macro_rules! program {
    ($name:ident($x:ident: f32, $y:ident: f64, $($integer:ident: $ty:ty),*) $($body:tt)*) => {
        #[test]
        fn $name() {
            let run = |([$x, mut $y], [$($integer),*]): ([f64; 2], [i128; 4])| {
                let (mut $x, $(mut $integer),*) = ($x as f32, $($integer as $ty),*);
                $($body)*
                ([f64::from($x), $y], ($($integer),*))
            };
            crate::support::agree_by(&super::inputs(), run, |got, want| {
                got.1 == want.1 && got.0.iter().zip(want.0).all(|(&a, b)| super::same(a, b))
            });
        }
    };
}

#[allow(unused_mut, unused_parens, clippy::all)]
mod generated {
    include!("generated.rs");
}

#[test]
fn the_programs_are_those_of_the_grammar() {
    let programs: String = SEEDS.map(grammar::program).collect();
    let text = format!("// Written by grammar.rs; differential.rs says how.\n{programs}");
    if std::env::var_os("REGENERATE").is_some() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/any_rust/generated.rs");
        return std::fs::write(path, text).unwrap();
    }
    assert!(text.lines().eq(include_str!("generated.rs").lines()), "generated.rs is out of date");
}
