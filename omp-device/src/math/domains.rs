//! Each function of the table gives a NaN, an infinity, a zero or a sign where C's does.

/// Values of every size and sign, and those at which some function's domain ends.
pub(super) fn arguments() -> Vec<f64> {
    let powers = (-1074..1024).step_by(17).chain(-150..130).map(|power| libm::ldexp(1.0, power));
    let sizes = powers.flat_map(|x| [x, x * 1.37]);
    let steps = (0..400).map(|halves| f64::from(halves) / 2.0);
    let edges = [1f64.next_down(), 1f64.next_up(), 1f32.next_down().into(), 1f32.next_up().into()];
    let others = [f64::MAX, f32::MAX.into(), f64::INFINITY, f64::NAN];
    sizes.chain(steps).chain(edges).chain(others).flat_map(|x| [x, -x]).collect()
}

/// Checks that `got` is of the kind of `want`. Near the `least` number, rounding may give zero.
#[track_caller]
pub(super) fn assert_alike(got: f64, want: f64, least: f64, call: std::fmt::Arguments<'_>) {
    let kind = |x: f64| (!x.is_nan()).then(|| (x.is_sign_negative(), x.is_finite(), x == 0.0));
    let is_rounding = got != want && (got - want).abs() <= least;
    assert!(kind(got) == kind(want) || is_rounding, "{call} is {got:e}, and {want:e} in C");
}

/// Defines the test of the table's function `$name`.
macro_rules! compare {
    ($name:ident $float:ident ($x:ident $(, $y:ident)?)) => {
        mod $name {
            use $crate::math::domains::{arguments, assert_alike};

            unsafe extern "C" {
                safe fn $name($x: $float $(, $y: $float)?) -> $float;
            }

            #[test]
            fn has_the_domain_of_c() {
                let all = Vec::from_iter(arguments().into_iter().map(|x| x as $float));
                for &$x in &all {
                    let check = |$($y: $float)?| {
                        let (got, want) = (super::$name($x $(, $y)?), $name($x $(, $y)?));
                        let (name, given) = (stringify!($name), [$x $(, $y)?]);
                        let least = $float::from_bits(1).into();
                        assert_alike(got.into(), want.into(), least, format_args!("{name}{given:?}"));
                    };
                    $crate::math::domains::compare!(@each check all $($y)?);
                }
            }
        }
    };
    (@each $check:ident $all:ident) => {
        $check()
    };
    (@each $check:ident $all:ident $y:ident) => {
        $all.iter().step_by(29).chain(&$all[$all.len() - 16..]).chain(&[0.0, -0.0, 0.5, 2.0, -3.0])
            .for_each(|&$y| $check($y))
    };
}
pub(super) use compare;
