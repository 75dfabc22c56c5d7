//! Compares the functions with `libm` and `std` on seeded samples and special values.

use super::erf::{erf, erff};
use super::exp::{exp, expf};
use super::log::{log, logf};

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
            ours: fn($float) -> $float,
            reference: fn($float) -> $float,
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
fn expf_is_within_one_ulp() {
    let ranges = [(-1.0, 1.0), (-140.0, 140.0), (-105.0, -86.0), (88.0, 89.0)];
    comparef(expf, |x| libm::exp(x.into()) as f32, 1, &ranges);
    comparef(expf, f32::exp, 1, &ranges);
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
fn assert_exact(double: fn(f64) -> f64, single: fn(f32) -> f32, cases: &[(f64, f64)]) {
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
