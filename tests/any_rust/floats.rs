//! Every method of `f32` and `f64`, against the host. The bounds are those of docs/kernels.md.

use omp::prelude::*;

use crate::support::{in_kernel, unit, words};

/// Checks expressions of `x`, `y` and `z` on each of `$inputs`, and reports all that differ by more
/// than their bound, each with its worst case.
macro_rules! compare {
    ($inputs:expr, $distance:expr, |$x:ident, $y:ident, $z:ident| -> $result:ty {
        $($bound:literal: $($expression:expr),+;)+
    }) => {{
        let cases = [$($((stringify!($expression), $bound)),+),+];
        #[allow(unused_variables, deprecated, clippy::unnecessary_cast)]
        let evaluate = |[$x, $y, $z]: [Float; 3]| [$($(($expression) as $result),+),+];
        let inputs = $inputs;
        let got = in_kernel(&inputs, evaluate);
        let want: Vec<_> = inputs.iter().copied().map(evaluate).collect();
        let mut report = String::new();
        for (case, (name, bound)) in cases.into_iter().enumerate() {
            let error = |&at: &usize| $distance(got[at][case], want[at][case]);
            let wrong: Vec<_> = (0..inputs.len()).filter(|at| error(at) > bound).collect();
            if let Some(worst) = wrong.iter().copied().max_by_key(error) {
                report += &format!(
                    "\n`{name}`: {} inputs are off by more than {bound}; \
                     [x, y, z] = {:?} gives {:?} in the kernel and {:?} serially ({} apart)",
                    wrong.len(), inputs[worst], got[worst][case], want[worst][case], error(&worst),
                );
            }
        }
        assert!(report.is_empty(), "{report}");
    }};
}

macro_rules! methods {
    ($($module:ident: $float:ident;)*) => {$(mod $module {
        use super::*;

        type Float = $float;

        /// All pairs of special values, then random ones of several sizes.
        fn inputs() -> Vec<[Float; 3]> {
            use std::$float::consts::{E, FRAC_PI_2, PI};
            let powers = [7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64, 127];
            let edges = [0.0, Float::MIN_POSITIVE, 0.5, 1.0, Float::MAX].into_iter()
                .chain(powers.map(|power| (1u128 << power) as Float))
                .flat_map(|x| [x.next_down(), x, x.next_up()]);
            let others = [Float::EPSILON, 0.1, 1.5, 2.0, 2.5, 3.0, 10.0, 1e22, E, FRAC_PI_2, PI, Float::NAN];
            let special: Vec<_> = edges.chain(others).flat_map(|x| [x, -x]).collect();
            let pairs = special.iter().flat_map(|&x| special.iter().map(move |&y| (x, y)));
            let thirds = special.iter().cycle().step_by(7);
            let mut inputs: Vec<_> = pairs.zip(thirds).map(|((x, y), &z)| [x, y, z]).collect();

            // What a signalling NaN does to `min` or `powf` is the platform's choice.
            let any = |w: u64| Some(Float::from_bits(w as _)).filter(|x| !x.is_nan()).unwrap_or(Float::NAN);
            for (i, w) in words(3 * 10_000, 10).chunks(3).enumerate() {
                let scale = [1.0, 4.0, 100.0, 800.0].get(i % 5);
                let draw = |w: u64| scale.map_or(any(w), |scale| (unit(w) * scale) as Float);
                inputs.push([draw(w[0]), draw(w[1]), draw(w[2])]);
            }
            inputs
        }

        /// How many floats apart two are. All NaNs are alike, and far from all else; so are
        /// infinities, and numbers of unlike signs.
        fn ulps(got: Float, want: Float) -> u64 {
            if got.is_nan() || want.is_nan() {
                return if got.is_nan() == want.is_nan() { 0 } else { u64::MAX };
            }
            let kind = |x: Float| (x.is_finite(), x.is_sign_negative());
            if kind(got) == kind(want) { got.to_bits().abs_diff(want.to_bits()) as _ } else { u64::MAX }
        }

        #[test]
        fn exact_methods() {
            compare!(inputs(), ulps, |x, y, z| -> Float {
                0: x + y, x - y, x * y, x / y, x % y, -x, x * y + z, z - x * y, x / 3.0,
                    x.mul_add(y, z), x.sqrt(), 1.0 / x.sqrt(), x.recip(), x.abs(), x.signum(),
                    x.copysign(y), x.floor(), x.ceil(), x.round(), x.round_ties_even(), x.trunc(),
                    x.fract(), x.div_euclid(y), x.rem_euclid(y), x.to_degrees(), x.to_radians(),
                    x.midpoint(y), x.next_up(), x.next_down(), x.clamp(-1.5, 1e9), x.abs_sub(y),
                    x.powi(y as i32), x.powi(2), [x, y, z].iter().sum::<Float>(),
                    [x, y, z].iter().product::<Float>();
                // Of two zeros, these may give either, and adding one hides which.
                0: x.min(y) + 0.0, x.max(y) + 0.0;
            });
        }

        #[test]
        fn casts_to_floats() {
            compare!(inputs(), ulps, |x, y, z| -> Float {
                0: x as f32, x as f64 * 0.1, x.to_bits() as i8, x.to_bits() as u16,
                    x.to_bits() as i32, x.to_bits() as u32, (x.to_bits() as u64) << 3,
                    (x.to_bits() as i64).wrapping_mul(y.to_bits() as i64),
                    x.to_bits() as u128 * y.to_bits() as u128,
                    (x.to_bits() as i128).wrapping_shl(y.to_bits() as u32),
                    Float::from_be_bytes(x.to_le_bytes()), Float::from_le_bytes(x.to_be_bytes()),
                    Float::from_ne_bytes(x.to_ne_bytes()), Float::from_bits(x.to_bits() >> 1);
            });
        }

        #[test]
        fn questions_and_casts_to_integers() {
            compare!(inputs(), |got: i128, want: i128| u64::from(got != want), |x, y, z| -> i128 {
                0: x as u8, x as i8, x as u16, x as i16, x as u32, x as i32, x as u64, x as i64,
                    x as usize, x as u128, x as i128, x.to_bits(), x == y, x != y, x < y, x <= y,
                    x > y, x >= y, x.partial_cmp(&y).map_or(2, |order| order as i8), x.total_cmp(&y),
                    x.is_nan(), x.is_infinite(), x.is_finite(), x.is_normal(), x.is_subnormal(),
                    x.is_sign_positive(), x.is_sign_negative(), x.classify(),
                    // SAFETY: the number is finite, and fits.
                    if x.abs() < 1e9 { unsafe { x.to_int_unchecked::<i32>() } } else { 0 };
            });
        }

        #[test]
        fn transcendental_methods() {
            compare!(inputs(), ulps, |x, y, z| -> Float {
                2: x.exp(), x.exp2(), x.exp_m1(), x.ln(), x.log2(), x.ln_1p(), x.powf(y), x.hypot(y),
                    x.sin(), x.cos(), x.tan(), x.sin_cos().0, x.sin_cos().1, x.asin(), x.acos(),
                    x.atan(), x.atan2(y);
                4: x.log10(), x.cbrt(), x.sinh(), x.cosh(), x.tanh(), x.asinh(), x.acosh(), x.atanh();
                5: x.log(y);
            });
        }
    })*};
}
methods! {
    single: f32;
    double: f64;
}

/// Newer versions of the standard library call these, and any crate may.
#[test]
fn c_functions_give_nan_outside_their_domains() {
    unsafe extern "C" {
        safe fn acosh(x: f64) -> f64;
        safe fn acoshf(x: f32) -> f32;
        safe fn atanh(x: f64) -> f64;
        safe fn atanhf(x: f32) -> f32;
        safe fn tgamma(x: f64) -> f64;
        safe fn tgammaf(x: f32) -> f32;
    }
    let inputs = [-2.0, -91.0, -3e3, -1e7, -1e10, f64::NEG_INFINITY];
    let all = |x: f64| {
        let single = [acoshf, atanhf, tgammaf].map(|function| f64::from(function(x as f32)));
        [single, [acosh(x), atanh(x), tgamma(x)]]
    };
    for (x, results) in inputs.iter().zip(in_kernel(&inputs, all)) {
        assert!(results.as_flattened().iter().all(|it| it.is_nan()), "{x} gives {results:?}");
    }
}

#[inline(never)]
fn multiply_and_add([a, b, c]: [f64; 3]) -> f64 {
    a * b + c
}

#[test]
fn only_the_function_that_asks_gets_fast_math() {
    #[target(fast_math)]
    fn fast(inputs: &[[f64; 3]], out: &mut [f64]) {
        for i in 0..out.len() {
            out[i] = multiply_and_add(inputs[i]);
        }
    }
    // The sum is the product's rounding error if it is fused, and otherwise 0.
    let cancelling = |w: &[u64]| [unit(w[0]), unit(w[1]), -(unit(w[0]) * unit(w[1]))];
    let inputs: Vec<_> = words(200, 11).chunks(2).map(cancelling).collect();
    let mut got = vec![1.0; inputs.len()];
    fast(&inputs, &mut got);
    for (&[a, b, c], got) in inputs.iter().zip(got) {
        let want = if crate::support::on_gpu() { a.mul_add(b, c) } else { 0.0 };
        assert_eq!(got, want, "{a} * {b} + {c} with fast_math");
    }
    assert_eq!(in_kernel(&inputs, multiply_and_add), vec![0.0; inputs.len()]);
}

#[test]
fn fast_math_keeps_division_roots_and_transcendentals_close() {
    fn formulas(x: f32, y: f32) -> [f32; 5] {
        [x / y, x.sqrt(), 1.0 / y.sqrt(), x.exp(), y.ln()]
    }
    #[target(fast_math)]
    fn fast(inputs: &[(f32, f32)], out: &mut [[f32; 5]]) {
        for (results, &(x, y)) in out.iter_mut().zip(inputs) {
            *results = formulas(x, y);
        }
    }
    let positive = |w: u64| (unit(w) * 20.0 + 20.01) as f32;
    let inputs: Vec<_> =
        words(2000, 12).chunks(2).map(|w| (positive(w[0]), positive(w[1]))).collect();
    let mut got = vec![[0.0; 5]; inputs.len()];
    fast(&inputs, &mut got);
    for (&(x, y), got) in inputs.iter().zip(got) {
        let want = formulas(x, y);
        let close =
            got.iter().zip(want).all(|(got, want)| got.to_bits().abs_diff(want.to_bits()) <= 4);
        assert!(close, "({x}, {y}) gives {got:?} in the kernel and {want:?} serially");
    }
}
