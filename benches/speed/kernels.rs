//! The workloads of `cuda_baseline.cu`, as a user would write them.

use omp::prelude::*;

#[target]
pub fn increment(count: &mut [i32]) {
    for count in count {
        *count += 1;
    }
}

#[target]
pub fn triad(a: &mut [f64], b: &[f64], c: &[f64], s: f64) {
    for i in 0..a.len() {
        a[i] = b[i] + s * c[i];
    }
}

#[target(reduction(+: sum))]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let mut sum = 0.0;
    for (x, y) in a.iter().zip(b) {
        sum += x * y;
    }
    sum
}

#[target(map(to: a[0..n], b[0..n]), map(from: c[0..n]))]
pub fn add(a: &[f64], b: &[f64], c: &mut [f64], n: usize) {
    for i in 0..n {
        c[i] = a[i] + b[i];
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Cell {
    pub mean: [f64; 3],
    pub count: u32,
}

pub const GRID: usize = 16;

pub fn cell_of(point: [f32; 3]) -> usize {
    let [x, y, z] = point.map(|coordinate| (coordinate * GRID as f32) as u32 as usize);
    (z * GRID + y) * GRID + x
}

#[target]
pub fn voxel_atomic(points: &[[f32; 3]], cells: &mut [Cell]) {
    for &point in points {
        let k = cell_of(point);
        for axis in 0..3 {
            #[atomic]
            cells[k].mean[axis] += f64::from(point[axis]);
        }
        #[atomic]
        cells[k].count += 1;
    }
}

/// `sums` has a plane for each axis.
#[target(reduction(+: sums, counts))]
pub fn voxel_reduction(points: &[[f32; 3]], sums: &mut [f64], counts: &mut [u32]) {
    for &point in points {
        let k = cell_of(point);
        for axis in 0..3 {
            sums[axis * counts.len() + k] += f64::from(point[axis]);
        }
        counts[k] += 1;
    }
}

#[target(collapse(2))]
pub fn stencil(u: &[f32], out: &mut [f32], n: usize) {
    for y in 1..n - 1 {
        for x in 1..n - 1 {
            let i = y * n + x;
            out[i] = 0.2 * (u[i] + u[i - 1] + u[i + 1] + u[i - n] + u[i + n]);
        }
    }
}

pub const SOFTENING: f32 = 1e-3;

/// The pull of `other`, whose last number is its mass, on `me`.
pub fn pull(me: [f32; 4], other: [f32; 4]) -> [f32; 3] {
    let [dx, dy, dz] = [other[0] - me[0], other[1] - me[1], other[2] - me[2]];
    let inverse = 1.0 / (SOFTENING + dx * dx + dy * dy + dz * dz).sqrt();
    let force = other[3] * inverse * inverse * inverse;
    [force * dx, force * dy, force * dz]
}

macro_rules! nbody {
    ($name:ident $(, $clause:ident)?) => {
        #[target($($clause)?)]
        pub fn $name(bodies: &[[f32; 4]], acceleration: &mut [[f32; 3]]) {
            #[teams(num_threads(32))]
            for i in 0..bodies.len() {
                let (me, mut x, mut y, mut z) = (bodies[i], 0.0, 0.0, 0.0);
                #[parallel(reduction(+: x, y, z))]
                for &other in bodies {
                    let pull = pull(me, other);
                    x += pull[0];
                    y += pull[1];
                    z += pull[2];
                }
                acceleration[i] = [x, y, z];
            }
        }
    };
}
nbody!(nbody);
nbody!(nbody_fast, fast_math);

/// The prices of a call and a put.
pub fn price(spot: f64, strike: f64, years: f64) -> (f64, f64) {
    let (rate, volatility) = (0.02, 0.30);
    let normal = |x: f64| 0.5 + 0.5 * libm::erf(x * std::f64::consts::FRAC_1_SQRT_2);
    let spread = volatility * years.sqrt();
    let d1 = ((spot / strike).ln() + (rate + 0.5 * volatility * volatility) * years) / spread;
    let discounted = strike * (-rate * years).exp();
    let call = spot * normal(d1) - discounted * normal(d1 - spread);
    (call, call - spot + discounted)
}

#[target]
pub fn black_scholes(
    spot: &[f64],
    strike: &[f64],
    years: &[f64],
    call: &mut [f64],
    put: &mut [f64],
) {
    for i in 0..spot.len() {
        (call[i], put[i]) = price(spot[i], strike[i], years[i]);
    }
}

macro_rules! spmv {
    ($name:ident, #[$outer:meta]) => {
        #[target]
        pub fn $name(start: &[u32], col: &[u32], val: &[f64], x: &[f64], y: &mut [f64]) {
            #[$outer]
            for r in 0..y.len() {
                let mut sum = 0.0;
                #[parallel(reduction(+: sum))]
                for j in start[r] as usize..start[r + 1] as usize {
                    sum += val[j] * x[col[j] as usize];
                }
                y[r] = sum;
            }
        }
    };
}
spmv!(spmv_teams, #[teams(num_threads(32))]);
spmv!(spmv_level2, #[parallel]);

const SIDE: usize = 64;
const QUADS: usize = SIDE / 4;

/// A team makes 64 x 64 of the product, and each thread 4 x 4. `side` counts such tiles.
#[target(fast_math)]
pub fn matmul(a: &[[f32; 4]], b: &[[f32; 4]], c: &mut [[f32; 4]], side: usize) {
    let pitch = side * QUADS;
    #[teams(collapse(2), num_threads(256))]
    for by in 0..side {
        for bx in 0..side {
            #[shared]
            let mut left = [[[0.0f32; 4]; QUADS]; SIDE];
            #[shared]
            let mut right = [[[0.0f32; 4]; QUADS]; SIDE];
            #[shared]
            let mut sums = [[0.0f32; 4]; 4 * QUADS * QUADS];
            for step in 0..side {
                #[parallel(collapse(2))]
                for y in 0..SIDE {
                    for x in 0..QUADS {
                        left[y][x] = a[(by * SIDE + y) * pitch + step * QUADS + x];
                        right[y][x] = b[(step * SIDE + y) * pitch + bx * QUADS + x];
                    }
                }
                #[parallel(collapse(2))]
                for ty in 0..QUADS {
                    for tx in 0..QUADS {
                        let mut sum: [[f32; 4]; 4] =
                            std::array::from_fn(|y| sums[(ty * 4 + y) * QUADS + tx]);
                        for k in 0..QUADS {
                            for y in 0..4 {
                                for (e, l) in left[ty * 4 + y][k].into_iter().enumerate() {
                                    for x in 0..4 {
                                        sum[y][x] += l * right[k * 4 + e][tx][x];
                                    }
                                }
                            }
                        }
                        for y in 0..4 {
                            sums[(ty * 4 + y) * QUADS + tx] = sum[y];
                        }
                    }
                }
            }
            #[parallel(collapse(2))]
            for y in 0..SIDE {
                for x in 0..QUADS {
                    c[(by * SIDE + y) * pitch + bx * QUADS + x] = sums[y * QUADS + x];
                }
            }
        }
    }
}

/// A chain of dependent operations. The map is chaotic, so a wrong number of steps shows.
pub fn spin(start: f32, steps: u32) -> f32 {
    (0..steps).fold(start, |x, _| x.mul_add(x, -1.9))
}

#[target(nowait, num_teams(1), num_threads(128))]
pub fn spin_all(starts: &[f32], ends: &mut [f32], steps: u32) {
    for (end, &start) in ends.iter_mut().zip(starts) {
        *end = spin(start, steps);
    }
}

#[target(num_teams(32), num_threads(128))]
pub fn largest(values: &[f64], best: &mut [(f64, usize)]) {
    for (index, &value) in values.iter().enumerate() {
        #[critical]
        if value > best[0].0 {
            best[0] = (value, index);
        }
    }
}
