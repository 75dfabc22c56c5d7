//! The error function, without branches or tables.
//!
//! For `a = |x|`, `erf a = 1 - exp(-a - a Q(a))`. Evaluating `1 - exp` without cancellation makes
//! this one formula accurate from subnormal arguments up to where `erf` rounds to one.
//!
//! `Q` is the minimax (Remez) fit to `-log(erfc a) / a - 1` with weight `a erfc a / erf a`, which
//! minimises the relative error of `erf`. Its coefficients are rounded from the lowest degree up,
//! each rounding error being absorbed into the higher ones by weighted least squares. The weighted
//! error is 2^-55.3 at degree 23 on `[0, 6]` (`f64`) and 2^-27.7 at degree 8 on `[0, 4]` (`f32`).

use super::constants::{LN_2, LOG2_E};
use super::exp::E;
use super::float::{Fit, Float};

/// Coefficients of `Q`, lowest degree first.
const Q: Fit = Fit {
    double: &[
        0.12837916709551256,
        0.6366197723675898,
        0.10277260330135787,
        -0.019128446993824762,
        -0.00020919484676988227,
        0.0016962076252037615,
        -0.0005901322393602783,
        2.5903914586356877e-05,
        6.442180547676876e-05,
        -2.957798184784497e-05,
        3.1727866869243964e-06,
        3.129667460625941e-06,
        -2.0344243577722362e-06,
        5.687823774927211e-07,
        -1.0717694154097712e-08,
        -6.615744294705028e-08,
        3.472922786638432e-08,
        -1.0812147329581319e-08,
        2.3686224658663093e-09,
        -3.7735930250140194e-10,
        4.31679774169087e-11,
        -3.3764337519245538e-12,
        1.6208674329326466e-13,
        -3.606003537365599e-15,
    ],
    single: &[
        0.12837917,
        0.63661957,
        0.10277625,
        -0.019147463,
        -0.0001704143,
        0.0016767837,
        -0.0006380574,
        0.000119076365,
        -9.41394e-06,
    ],
};

/// The error function of `x`, within 2 ulps.
#[inline]
pub fn erf<F: Float>(x: F) -> F {
    // The result rounds to one at the limit.
    let a = x.abs().at_most(F::either(4.0, 6.0));
    let aq = a * a.polynomial(F::pick(&Q));

    // `exp(-a - aq) = 2ⁿ exp r`. One word of ln 2 is enough, as its error is scaled by `n 2ⁿ`.
    let (n, exponent) = (-a - aq).nearest(F::parts(&LOG2_E)[0]);
    let head = n.fma(-F::parts(&LN_2)[0], -a);
    let r = head - aq;
    // Adding `head` last keeps the rounding error of `r` out of the leading term.
    let exp_r_minus_1 = head + (r * r).fma(r.polynomial(F::pick(&E)), -aq);
    let scale = F::power_of_two(exponent);
    exp_r_minus_1.fma(-scale, F::of(1.0) - scale).copysign(x)
}
