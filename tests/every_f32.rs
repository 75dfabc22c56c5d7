//! Each method of `f32` that takes no argument, on all 2³² inputs, against the host. The bounds are those
//! of docs/kernels.md. It takes minutes, so `gpu-pack/run floats` runs it apart from the other tests.

use omp::prelude::*;
use rayon::prelude::*;

/// The inputs in one launch.
const PART: usize = 1 << 28;

#[target]
fn evaluate(results: &mut [f32], first: usize, method: impl Fn(f32) -> f32 + omp::Value) {
    for (offset, result) in results.iter_mut().enumerate() {
        *result = method(f32::from_bits((first + offset) as u32));
    }
}

/// How many floats apart two are. All NaNs are alike, and far from all else; so are infinities, and
/// numbers of unlike signs.
fn ulps(got: f32, want: f32) -> u32 {
    let kind = |x: f32| (!x.is_nan()).then(|| (x.is_finite(), x.is_sign_negative()));
    match kind(got) == kind(want) {
        true if got.is_nan() => 0,
        true => got.to_bits().abs_diff(want.to_bits()),
        false => u32::MAX,
    }
}

fn check(name: &str, bound: u32, method: impl Fn(f32) -> f32 + omp::Value) {
    let (mut results, mut worst) = (vec![0.0; PART], (0, 0));
    for first in (0..1 << 32).step_by(PART) {
        evaluate(&mut results, first, method);
        let errors = results.par_iter().enumerate().map(|(offset, &got)| {
            let bits = (first + offset) as u32;
            (ulps(got, method(f32::from_bits(bits))), bits)
        });
        worst = worst.max(errors.max().unwrap());
    }
    let (error, x) = (worst.0, f32::from_bits(worst.1));
    println!("{name}: {error} ulps, at {x:e}");
    assert!(error <= bound, "`{name}` is {error} ulps off at {x:e}");
}

macro_rules! methods {
    ($($bound:literal: $($name:ident)*;)*) => {$($(
        #[test]
        #[ignore = "needs a GPU, and many cores"]
        fn $name() {
            check(stringify!($name), $bound, f32::$name);
        }
    )*)*};
}

methods! {
    2: exp exp2 exp_m1 ln log2 ln_1p sin cos tan asin acos atan;
    4: log10 cbrt sinh cosh tanh asinh acosh atanh;
}
