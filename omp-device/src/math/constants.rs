//! Constants to more digits than one float has.

// The first parts are well-known constants, and stand here so that their pairs can be read.
#![allow(clippy::approx_constant)]

use super::float::{Fit, Split};

/// `ln 2`.
pub const LN_2: Split = Split {
    single: [6.931472e-1, -1.9046542e-9],
    double: [0.6931471805599453, 2.3190468138462996e-17],
};
/// `log2 e`.
pub const LOG2_E: Split =
    Split { single: [1.442695, 1.925963e-8], double: [1.4426950408889634, 2.0355273740931033e-17] };
/// `log10 2`.
pub const LOG10_2: Split = Split {
    single: [3.0103e-1, -1.4320989e-8],
    double: [0.3010299956639812, -2.8037281277851704e-18],
};
/// `log10 e`.
pub const LOG10_E: Split = Split {
    single: [4.342945e-1, -1.010305e-8],
    double: [0.4342944819032518, 1.098319650216765e-17],
};
/// `π / 2`.
pub const HALF_PI: Split = Split {
    single: [1.5707964, -4.371139e-8],
    double: [1.5707963267948966, 6.123233995736766e-17],
};

/// `π / 2` as three parts. Each is rounded down, so that all are positive and a zero keeps its sign.
pub const HALF_PI_PARTS: Fit = Fit {
    single: &[1.5707963, 7.5497894e-8, 5.3903025e-15],
    double: &[1.5707963267948966, 6.123233995736765e-17, 1.0828566739219139e-32],
};

/// The bits of `2 / π`, after a word of zeros.
pub static TWO_OVER_PI: [u64; 20] = [
    0x0000000000000000,
    0xa2f9836e4e441529,
    0xfc2757d1f534ddc0,
    0xdb6295993c439041,
    0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
    0x06492eea09d1921c,
    0xfe1deb1cb129a73e,
    0xe88235f52ebb4484,
    0xe99c7026b45f7e41,
    0x3991d639835339f4,
    0x9c845f8bbdf9283b,
    0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f,
    0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea,
    0x6bfb5fb11f8d5d08,
    0x56033046fc7b6bab,
];
