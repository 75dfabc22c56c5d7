//! Each math method alone, called so often that memory does not count. `cuda_math.cu` is the twin.

use std::hint::black_box;

use omp::prelude::*;

use crate::Workload;
use crate::harness::{Size, assert_near, median, random};

const RUNS: usize = 11;
const STEPS: u32 = 256;

/// Defines the module `$float`, whose function `$name` times `$call` for `x` in `$low..$high`.
macro_rules! timings {
    ($float:ident, |$x:ident, $y:ident| $($name:ident, $low:literal, $high:literal, $call:expr;)*) => {
        mod $float {$(
            pub mod $name {
                use crate::math::*;

                /// The sum of the function along a line, on which `x` rises and `y` falls.
                #[allow(unused_assignments, unused_variables)]
                fn walk(mut $x: $float, step: $float, steps: u32) -> $float {
                    let (mut $y, mut sum): ($float, $float) = (2.0, 0.0);
                    for _ in 0..steps {
                        sum += $call;
                        $x += step;
                        $y -= step;
                    }
                    sum
                }

                #[target]
                fn $name(starts: &[$float], sums: &mut [$float], step: $float, steps: u32) {
                    for (sum, &start) in sums.iter_mut().zip(starts) {
                        *sum = walk(start, step, steps);
                    }
                }

                pub fn time(size: Size) -> f64 {
                    let (len, step) = (size.pow2(22, 8), 1.0 / 65536.0);
                    let starts = random(1, $low, $high).take(len).map(|x| x as $float);
                    let (starts, mut sums) = (Buffer::from(Vec::from_iter(starts)), Buffer::zeroed(len));
                    let time = median(RUNS, || {
                        $name(&starts, &mut sums, step, black_box(STEPS));
                        sums.wait().unwrap();
                    });
                    for (&start, &got) in starts.read().iter().zip(sums.read()).take(64) {
                        let want = f64::from(walk(start, step, STEPS));
                        assert_near(got.into(), want, 1e-4 * (want.abs() + f64::from(STEPS)));
                    }
                    time
                }
            }
        )*}
    };
}

macro_rules! workloads {
    (|$x:ident, $y:ident| $($name:ident, $low:literal, $high:literal, $call:expr;)*) => {
        timings!(f32, |$x, $y| $($name, $low, $high, $call;)*);
        timings!(f64, |$x, $y| $($name, $low, $high, $call;)*);

        /// Each method in each precision.
        pub const WORKLOADS: &[Workload] = &[$(workloads!(@row $name f32), workloads!(@row $name f64)),*];
    };
    (@row $name:ident $float:ident) => {{
        let name = concat!(stringify!($name), "_", stringify!($float));
        (name, name, |size| $float::$name::time(size).into())
    }};
}

workloads! { |x, y|
    exp, -20.0, 20.0, x.exp();
    exp2, -20.0, 20.0, x.exp2();
    exp_m1, -4.0, 4.0, x.exp_m1();
    ln, 0.01, 20.0, x.ln();
    log2, 0.01, 20.0, x.log2();
    log10, 0.01, 20.0, x.log10();
    ln_1p, -0.9, 4.0, x.ln_1p();
    log, 0.01, 20.0, x.log(y);
    powf, 0.01, 20.0, x.powf(y);
    powi, 0.5, 2.0, x.powi((4.0 * y) as i32);
    hypot, -20.0, 20.0, x.hypot(y);
    cbrt, -20.0, 20.0, x.cbrt();
    rem, -100.0, 100.0, x % y;
    sin, -20.0, 20.0, x.sin();
    cos, -20.0, 20.0, x.cos();
    tan, -20.0, 20.0, x.tan();
    sin_cos, -20.0, 20.0, { let (sine, cosine) = x.sin_cos(); sine + cosine };
    asin, -0.99, 0.99, x.asin();
    acos, -0.99, 0.99, x.acos();
    atan, -4.0, 4.0, x.atan();
    atan2, -4.0, 4.0, y.atan2(x);
    sinh, -4.0, 4.0, x.sinh();
    cosh, -4.0, 4.0, x.cosh();
    tanh, -4.0, 4.0, x.tanh();
    asinh, -20.0, 20.0, x.asinh();
    acosh, 1.01, 20.0, x.acosh();
    atanh, -0.99, 0.99, x.atanh();
}
