//! Compares the functions with `libm` and `std` on seeded samples and special values.

use super::table::*;

const SAMPLES: usize = 20_000;

/// Uniform bits from a linear congruential generator, its strong high half folded into the low.
fn random_bits() -> impl Iterator<Item = u64> {
    let mut state = 1u64;
    (0..SAMPLES).map(move |_| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        state ^ (state >> 32)
    })
}

fn uniform(&(low, high): &(f64, f64)) -> impl Iterator<Item = f64> + use<> {
    random_bits().map(move |bits| low + (high - low) * (bits as f64 / u64::MAX as f64))
}

/// Defines a function that checks `ours` against `reference` on each range, on arbitrary bit
/// patterns, on subnormals and around the extremes of the type.
macro_rules! comparison {
    ($name:ident, $float:ident) => {
        fn $name(
            ours: extern "C" fn($float) -> $float,
            reference: impl Fn($float) -> $float,
            ulps: u8,
            ranges: &[(f64, f64)],
        ) {
            let in_ranges = ranges.iter().flat_map(uniform).map(|x| x as $float);
            let anywhere = random_bits().map(|bits| $float::from_bits(bits as _));
            let subnormal =
                uniform(&(0.0, 1.0)).map(|x| x.powi(8) as $float * $float::MIN_POSITIVE);
            let edges = [0.0, $float::MIN_POSITIVE, 0.5, 1.0, 2.0, $float::MAX]
                .into_iter()
                .flat_map(|x| [x.next_down(), x, x.next_up()])
                .flat_map(|x| [x, -x]);
            for x in in_ranges.chain(anywhere).chain(subnormal).chain(edges) {
                let (got, want) = (ours(x), reference(x));
                let close = if want.is_nan() {
                    got.is_nan()
                } else {
                    got.is_finite() == want.is_finite()
                        && got.to_bits().abs_diff(want.to_bits()) <= ulps.into()
                };
                assert!(close, "at {x:e}: got {got:e}, want {want:e}");
            }
        }
    };
}

comparison!(compare, f64);
comparison!(comparef, f32);

#[test]
fn exp_is_within_one_ulp() {
    let ranges = [(-1.0, 1.0), (-800.0, 800.0), (-746.0, -707.0), (709.0, 710.0)];
    compare(exp, libm::exp, 1, &ranges);
    compare(exp, f64::exp, 1, &ranges);
}

#[test]
fn close_expf_is_within_one_ulp() {
    let ranges = [(-1.0, 1.0), (-140.0, 140.0), (-105.0, -86.0), (88.0, 89.0)];
    comparef(close_expf, |x| libm::exp(x.into()) as f32, 1, &ranges);
    comparef(close_expf, f32::exp, 1, &ranges);
}

const LOG_RANGES: [(f64, f64); 3] = [(0.999, 1.001), (0.5, 2.0), (0.0, 100.0)];

#[test]
fn log_is_within_one_ulp() {
    compare(log, libm::log, 1, &LOG_RANGES);
    compare(log, f64::ln, 1, &LOG_RANGES);
}

#[test]
fn logf_is_within_one_ulp() {
    comparef(logf, |x| libm::log(x.into()) as f32, 1, &LOG_RANGES);
    comparef(logf, f32::ln, 1, &LOG_RANGES);
}

const ERF_RANGES: [(f64, f64); 3] = [(-0.01, 0.01), (-1.0, 1.0), (-7.0, 7.0)];

#[test]
fn erf_is_within_two_ulps() {
    compare(erf, libm::erf, 2, &ERF_RANGES);
}

#[test]
fn erff_is_within_two_ulps() {
    comparef(erff, |x| libm::erf(x.into()) as f32, 2, &ERF_RANGES);
}

#[test]
fn erf_never_exceeds_one() {
    for x in uniform(&(3.0, 7.0)) {
        assert!(erf(x) <= 1.0 && erff(x as f32) <= 1.0, "at {x}");
    }
}

/// Checks both precisions of a function bit for bit, except that any NaN matches any other.
#[track_caller]
fn assert_exact(
    double: extern "C" fn(f64) -> f64,
    single: extern "C" fn(f32) -> f32,
    cases: &[(f64, f64)],
) {
    for &(x, want) in cases {
        for got in [double(x), single(x as f32).into()] {
            let same = got.to_bits() == want.to_bits() || (got.is_nan() && want.is_nan());
            assert!(same, "at {x:e}: got {got:e}, want {want:e}");
        }
    }
}

#[test]
fn special_values_are_exact() {
    let (inf, nan) = (f64::INFINITY, f64::NAN);
    assert_exact(exp, expf, &[(0.0, 1.0), (-0.0, 1.0), (inf, inf), (-inf, 0.0), (nan, nan)]);
    assert_exact(log, logf, &[(1.0, 0.0), (0.0, -inf), (-0.0, -inf), (inf, inf)]);
    assert_exact(log, logf, &[(-1.0, nan), (-inf, nan), (nan, nan), (-nan, nan)]);
    assert_exact(erf, erff, &[(0.0, 0.0), (-0.0, -0.0), (inf, 1.0), (-inf, -1.0), (nan, nan)]);
}

#[test]
fn exp_overflows_and_underflows_at_the_right_arguments() {
    let (largest, smallest) = (709.782712893384_f64, -745.1332191019411_f64);
    assert!(exp(largest).is_finite());
    assert_eq!(exp(largest.next_up()), f64::INFINITY);
    assert_eq!(exp(smallest), f64::from_bits(1));
    assert_eq!(exp(smallest.next_down()), 0.0);

    let (largest, smallest) = (88.72283_f32, -103.97208_f32);
    assert!(expf(largest).is_finite());
    assert_eq!(expf(largest.next_up()), f32::INFINITY);
    assert_eq!(expf(smallest), f32::from_bits(1));
    assert_eq!(expf(smallest.next_down()), 0.0);
}

/// Defines the test of a function in both precisions, against C's in double precision. The true value
/// is nearer to that than to C's in single precision.
macro_rules! within {
    ($($test:ident: $double:ident $single:ident, $ulps:literal, $($low:literal..$high:literal),+;)*) => {$(
        #[test]
        fn $test() {
            unsafe extern "C" {
                #[link_name = stringify!($double)]
                safe fn reference(x: f64) -> f64;
            }
            compare($double, |x| reference(x), $ulps, &[$(($low, $high)),+]);
            comparef($single, |x| reference(x.into()) as f32, $ulps, &[$(($low, $high)),+]);
        }
    )*};
}

within! {
    exp_is_close: exp expf, 2, -1.0..1.0, -110.0..110.0;
    exp2_is_close: exp2 exp2f, 2, -1.0..1.0, -160.0..160.0, -1100.0..1100.0;
    expm1_is_close: expm1 expm1f, 2, -1.2..1.2, -50.0..90.0, 700.0..712.0;
    log2_is_close: log2 log2f, 2, 0.5..2.0, 0.0..100.0;
    log10_is_close: log10 log10f, 2, 0.5..2.0, 0.0..100.0;
    log1p_is_close: log1p log1pf, 2, -1.0..1.0, 0.0..100.0;
    sin_is_close: sin sinf, 2, -7.0..7.0, 0.0..2e5, 1e9..4e9;
    cos_is_close: cos cosf, 2, -7.0..7.0, 0.0..2e5, 1e9..4e9;
    tan_is_close: tan tanf, 2, -7.0..7.0, 0.0..2e5, 1e9..4e9;
    asin_is_close: asin asinf, 2, -1.0..1.0, 0.5..0.6;
    acos_is_close: acos acosf, 2, -1.0..1.0, 0.5..0.6;
    atan_is_close: atan atanf, 2, -2.0..2.0, 0.0..100.0;
    sinh_is_close: sinh sinhf, 3, -2.0..2.0, 0.0..90.0, 700.0..712.0;
    cosh_is_close: cosh coshf, 3, -2.0..2.0, 0.0..90.0, 700.0..712.0;
    tanh_is_close: tanh tanhf, 3, -1.0..1.0, 0.0..25.0;
    asinh_is_close: asinh asinhf, 3, -2.0..2.0, 0.0..100.0;
    acosh_is_close: acosh acoshf, 3, 1.0..2.0, 0.0..100.0;
    atanh_is_close: atanh atanhf, 3, -1.0..1.0, 0.0..0.1;
    cbrt_is_close: cbrt cbrtf, 3, -9.0..9.0;
}

#[test]
fn the_stand_ins_for_formulas_lose_the_same_digits() {
    let around_one = [(1.0, 1.001), (0.999, 1.0), (-1.001, -0.999), (-3.0, 3.0)];
    comparef(acosh_formula, |x| (x + (x - 1.0).sqrt() * (x + 1.0).sqrt()).ln(), 2, &around_one);
    comparef(atanh_formula, |x| (2.0 * x / (1.0 - x)).ln_1p(), 2, &around_one);

    extern "C" fn of_size(x: f32) -> f32 {
        asinh_formula(x.abs())
    }
    let formula = |a: f32| (a + a / (1f32.hypot(1.0 / a) + 1.0 / a)).ln_1p();
    comparef(of_size, |x| formula(x.abs()), 4, &around_one);
}

#[test]
fn the_angles_nearest_to_a_quarter_turn_keep_their_digits() {
    assert_eq!(cos(6381956970095103.0 * 2f64.powi(797)), -4.687165924254628e-19);
    for x in [1e22, 45.553093477052, 321307.9594422229] {
        for (ours, theirs) in [(sin(x), x.sin()), (cos(x), x.cos()), (tan(x), x.tan())] {
            assert!(
                ours.to_bits().abs_diff(theirs.to_bits()) <= 2,
                "at {x:e}: {ours:e}, {theirs:e}"
            );
        }
    }
}

#[test]
fn powers_are_close_up_to_the_ends_of_the_range() {
    for (x, share) in uniform(&(0.0, 3.0)).zip(uniform(&(-1.05, 1.0)).skip(7)) {
        let y = 1024.0 * share / x.log2();
        assert!(pow(x, y).to_bits().abs_diff(x.powf(y).to_bits()) <= 2, "{x} to the {y}");
        let (x, y) = (x as f32, y as f32 / 8.0);
        assert!(powf(x, y).to_bits().abs_diff(x.powf(y).to_bits()) <= 2, "{x} to the {y}");
    }
}

#[test]
fn whole_results_are_exact() {
    for base in 2..300u32 {
        let powers =
            (0..).map_while(|exponent| Some((exponent, u64::from(base).checked_pow(exponent)?)));
        for (exponent, power) in powers.take_while(|(_, power)| *power < 1 << 53) {
            let (x, y, want) = (f64::from(base), f64::from(exponent), power as f64);
            assert_eq!(pow(x, y), want);
            assert!(power >> 24 > 0 || powf(x as f32, y as f32) == want as f32, "{x} to the {y}");
            let exact = [
                (base == 2, log2(want), log2f(want as f32), y),
                (base == 10, log10(want), log10f(want as f32), y),
            ];
            for (applies, double, single, want) in
                exact.into_iter().chain([(exponent == 3, cbrt(want), cbrtf(want as f32), x)])
            {
                assert!(!applies || double == want && f64::from(single) == want, "{x} to the {y}");
            }
        }
        let (x, single) = (f64::from(base), base as f32);
        assert_eq!(
            (hypot(3.0 * x, 4.0 * x), hypotf(5.0 * single, 12.0 * single)),
            (5.0 * x, 13.0 * single)
        );
    }
}

#[test]
fn remainders_are_exact() {
    for (bits, x) in random_bits().zip(uniform(&(-1.0, 1.0)).skip(1)) {
        let y = f64::from_bits(bits >> 12 | 1023 << 52) / 2f64.powi(bits as i32 & 63);
        for x in [x, (x / y).trunc() * y, (y / 2.0).next_down()] {
            assert_eq!(fmod(x, y).to_bits(), (x % y).to_bits(), "{x} % {y}");
            assert_eq!(
                fmodf(x as f32, y as f32).to_bits(),
                (x as f32 % y as f32).to_bits(),
                "{x} % {y}"
            );
        }
    }
}
