//! Times the everyday kernels, on inputs that `cuda_everyday.cu` makes in the same way.

mod kernels;
mod time_loops;

use std::hint::black_box;

use omp::Value;
use omp::prelude::*;

use self::kernels::*;
use self::time_loops::{BATCHED, NOT_WAITING, WAITING, sweeping};
use crate::harness::{Size, median};
use crate::{Figure, Workload};

const RUNS: usize = 7;

#[target]
fn fill<T: Value>(a: &mut [T], element: impl Fn(usize) -> T + Value) {
    for i in 0..a.len() {
        a[i] = element(i);
    }
}

fn make<T: Value>(len: usize, element: impl Fn(usize) -> T + Value) -> Buffer<T> {
    let mut buffer = Buffer::filled(len, element(0));
    fill(&mut buffer, element);
    buffer
}

/// A number from 0 to 1, for element `i` of the input with this `seed`.
fn unit(i: usize, seed: u32) -> f32 {
    (mix(i as u32 ^ mix(seed)) >> 8) as f32 / 16_777_216.0
}

fn units<T: Value + From<f32>>(len: usize, seed: u32) -> Buffer<T> {
    make(len, move |i| unit(i, seed).into())
}

fn bytes(len: usize) -> Buffer<u8> {
    make(len, |i| mix(i as u32) as u8)
}

/// A sum over the elements, in which their order matters.
#[target(reduction(+: sum))]
fn checksum<T: Value>(a: &[T], number: impl Fn(T) -> f64 + Value) -> f64 {
    let mut sum = 0.0;
    for i in 0..a.len() {
        sum += number(a[i]) * (1 + i % 7) as f64;
    }
    sum
}

/// Times `body`, which writes `out`, and sums `number` over that.
fn measure_by<T: Value>(
    mut out: Buffer<T>,
    number: impl Fn(T) -> f64 + Value,
    mut body: impl FnMut(&mut Buffer<T>),
) -> Figure {
    let time = median(RUNS, || {
        body(&mut out);
        omp::taskwait();
    });
    Figure { time, checksum: Some(checksum(&out, number)) }
}

fn measure<T: Value + Into<f64>>(out: Buffer<T>, body: impl FnMut(&mut Buffer<T>)) -> Figure {
    measure_by(out, |element| element.into(), body)
}

/// A side or a length, which the optimiser does not know.
fn side(size: Size, full: usize) -> usize {
    black_box(if size.0 { 64 } else { full })
}

fn conjugate_gradient(size: Size) -> Figure {
    let n = side(size, 65_536);
    let [b, x, mut r, mut p, mut q] = [(); 5].map(|()| units(n, 2));
    measure(x, |x| {
        axpby(0.0, &b, 0.0, x);
        axpby(1.0, &b, 0.0, &mut r);
        axpby(1.0, &b, 0.0, &mut p);
        let mut rr = dot(&r, &r);
        for _ in 0..if size.0 { 10 } else { 200 } {
            tridiagonal(&p, &mut q);
            let alpha = rr / dot(&p, &q);
            axpby(alpha, &p, 1.0, x);
            axpby(-alpha, &q, 1.0, &mut r);
            let next = dot(&r, &r);
            axpby(1.0, &r, next / rr, &mut p);
            rr = next;
        }
    })
}

/// Times `kernel`, whose input and output both have `len` elements from this `seed`.
fn mapping<T: Value + From<f32> + Into<f64>>(
    len: usize,
    seed: u32,
    kernel: impl Fn(&Buffer<T>, &mut Buffer<T>),
) -> Figure {
    let input = units(len, seed);
    measure(units(len, seed), |output| kernel(&input, output))
}

/// The same for a kernel that takes a side `n`, and has `planes` times `n` by `n` elements.
fn planar(
    n: usize,
    planes: usize,
    seed: u32,
    kernel: fn(&Buffer<f32>, &mut Buffer<f32>, usize),
) -> Figure {
    mapping(planes * n * n, seed, |a, b| kernel(a, b, n))
}

fn gemv(size: Size, kernel: fn(&Buffer<f32>, &Buffer<f32>, &mut Buffer<f32>)) -> Figure {
    let n = side(size, 8192);
    let (a, x) = (units(n * n, 9), units(n, 10));
    measure(units(n, 10), |y| kernel(&a, &x, y))
}

fn particles(size: Size) -> Figure {
    let particle = |i| Particle {
        at: [unit(i, 14); 3],
        speed: [unit(i, 15); 3],
        mass: 1.0 + unit(i, 16),
        id: 0,
    };
    let all = make(side(size, 1 << 24), particle);
    measure_by(all, |it| f64::from(it.at[1]) + f64::from(it.id), |all| advance(all, 0.01))
}

fn forces(size: Size) -> Figure {
    let n = side(size, 1 << 20);
    let at = make(n, |i| [17, 18, 19].map(|seed| f64::from(unit(i, seed))));
    let near = make(64 * n, move |i| ((i % n + (mix(i as u32) % 256) as usize) % n) as u32);
    measure_by(
        Buffer::zeroed(n),
        |force: [f64; 3]| force[0].abs(),
        |force| lennard_jones(&at, &near, force, black_box(64)),
    )
}

macro_rules! workloads {
    (|$size:ident| $($name:literal $(as $baseline:literal)? => $run:expr,)*) => {
        /// Those whose names start with `time_loop` time launches, and the others time kernels.
        pub const WORKLOADS: &[Workload] = &[$(($name, [$($baseline,)? $name][0], |$size| $run)),*];
    };
}

workloads! { |size|
    "time_loop_256" => sweeping(side(size, 256), WAITING),
    "time_loop_1024" => sweeping(side(size, 1024), WAITING),
    "time_loop_nowait" as "time_loop_256" => sweeping(side(size, 256), NOT_WAITING),
    "time_loop_region" as "time_loop_256" => sweeping(side(size, 256), sweeps),
    "time_loop_batch_256" as "time_loop_256" => sweeping(side(size, 256), BATCHED),
    "time_loop_batch_1024" as "time_loop_1024" => sweeping(side(size, 1024), BATCHED),
    "time_loop_numbered" => time_loops::numbered(side(size, 65_536)),
    "time_loop_indexed" => time_loops::indexed(side(size, 65_536)),
    "time_loop_invert" => time_loops::inverting(side(size, 1024)),
    "cg_65536" => conjugate_gradient(size),
    "stencil3d" => {
        let n = side(size, 512);
        mapping(n * n * n, 3, |u, v| stencil3(u, v, n))
    },
    "lbm" => planar(side(size, 4096), 9, 4, lbm),
    "transpose" => planar(side(size, 8192), 1, 5, transpose),
    "mandelbrot" => {
        let n = side(size, 4096);
        measure(Buffer::zeroed(n * n), |out| mandelbrot(out, n))
    },
    "histogram" => {
        let input = bytes(side(size, 1 << 28));
        measure(Buffer::zeroed(256), |bins| histogram(&input, bins))
    },
    "convolve" => {
        let (n, weights) = (side(size, 4096), units(49, 7));
        mapping(n * n, 6, |a, b| convolve(a, &weights, b, n, black_box(3)))
    },
    "softmax" => planar(side(size, 4096), 4, 8, softmax),
    "gemv_plain" => gemv(size, gemv_plain),
    "gemv_teams" => gemv(size, gemv_teams),
    "matmul_plain" => {
        let n = side(size, 2048);
        let a = units(n * n, 11);
        mapping(n * n, 12, |b, c| matmul(&a, b, c, n))
    },
    "sincos32" => mapping(side(size, 1 << 24), 13, sincos32),
    "sincos64" => mapping(side(size, 1 << 24), 13, sincos64),
    "explog32" => mapping(side(size, 1 << 24), 13, explog32),
    "powtanh32" => mapping(side(size, 1 << 24), 13, powtanh32),
    "powatan64" => mapping(side(size, 1 << 24), 13, powatan64),
    "monte_carlo" => {
        let mut sum = 0.0;
        Figure { time: median(RUNS, || sum = monte_carlo(side(size, 1 << 22))), checksum: Some(sum) }
    },
    "particles" => particles(size),
    "lennard_jones" => forces(size),
    "gray" => {
        let input = bytes(3 * side(size, 1 << 27));
        measure(Buffer::zeroed(input.len() / 3), |out| gray(&input, out))
    },
    "brighten" => {
        let input = bytes(side(size, 1 << 28));
        measure(Buffer::zeroed(input.len()), |out| brighten(&input, out))
    },
    "chain" => {
        let mut between = units(side(size, 1 << 26), 20);
        let input = units(between.len(), 20);
        measure(units(input.len(), 20), |out| chain(&input, &mut between, out))
    },
    "modular_power" => {
        let input = make(side(size, 1 << 24), |i| mix(i as u32));
        measure(Buffer::zeroed(input.len()), |out| modular_power(&input, out, black_box(2_013_265_921)))
    },
}
