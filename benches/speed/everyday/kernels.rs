//! Loops written the plain way, with no thought of a GPU. `cuda_everyday.cu` has their twins.

#![allow(clippy::approx_constant, reason = "the twins have the same digits")]

use omp::prelude::*;

/// A hash of `x`.
pub fn mix(mut x: u32) -> u32 {
    x = (x ^ (x >> 16)).wrapping_mul(0x7feb352d);
    x = (x ^ (x >> 15)).wrapping_mul(0x846ca68b);
    x ^ (x >> 16)
}

#[target(collapse(2))]
pub fn sweep(u: &[f64], v: &mut [f64], n: usize) {
    for y in 1..n - 1 {
        for x in 1..n - 1 {
            v[y * n + x] = 0.25
                * (u[y * n + x - 1] + u[y * n + x + 1] + u[(y - 1) * n + x] + u[(y + 1) * n + x]);
        }
    }
}

#[target(collapse(2), nowait)]
pub fn sweep_nowait(u: &[f64], v: &mut [f64], n: usize) {
    for y in 1..n - 1 {
        for x in 1..n - 1 {
            v[y * n + x] = 0.25
                * (u[y * n + x - 1] + u[y * n + x + 1] + u[(y - 1) * n + x] + u[(y + 1) * n + x]);
        }
    }
}

#[target]
pub fn sweeps(u: &mut [f64], v: &mut [f64], n: usize) {
    #[host]
    for _ in 0..500 {
        #[parallel(collapse(2))]
        for y in 1..n - 1 {
            for x in 1..n - 1 {
                v[y * n + x] = 0.25
                    * (u[y * n + x - 1]
                        + u[y * n + x + 1]
                        + u[(y - 1) * n + x]
                        + u[(y + 1) * n + x]);
            }
        }
        #[parallel(collapse(2))]
        for y in 1..n - 1 {
            for x in 1..n - 1 {
                u[y * n + x] = 0.25
                    * (v[y * n + x - 1]
                        + v[y * n + x + 1]
                        + v[(y - 1) * n + x]
                        + v[(y + 1) * n + x]);
            }
        }
    }
}

#[target]
pub fn tridiagonal(p: &[f64], q: &mut [f64]) {
    let n = p.len();
    for i in 0..n {
        q[i] = 2.001 * p[i]
            - if i > 0 { p[i - 1] } else { 0.0 }
            - if i + 1 < n { p[i + 1] } else { 0.0 };
    }
}

#[target(reduction(+: s))]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let mut s = 0.0;
    for i in 0..a.len() {
        s += a[i] * b[i];
    }
    s
}

#[target]
pub fn axpby(a: f64, x: &[f64], b: f64, y: &mut [f64]) {
    for i in 0..y.len() {
        y[i] = a * x[i] + b * y[i];
    }
}

#[target(collapse(3))]
pub fn stencil3(u: &[f64], v: &mut [f64], n: usize) {
    for z in 1..n - 1 {
        for y in 1..n - 1 {
            for x in 1..n - 1 {
                let i = (z * n + y) * n + x;
                v[i] = 0.4 * u[i]
                    + 0.1
                        * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n]);
            }
        }
    }
}

const CX: [i32; 9] = [0, 1, 0, -1, 0, 1, -1, -1, 1];
const CY: [i32; 9] = [0, 0, 1, 0, -1, 1, 1, -1, -1];
const W: [f32; 9] =
    [4. / 9., 1. / 9., 1. / 9., 1. / 9., 1. / 9., 1. / 36., 1. / 36., 1. / 36., 1. / 36.];

#[target]
pub fn lbm(from: &[f32], to: &mut [f32], n: usize) {
    let cells = n * n;
    for i in 0..cells {
        let (x, y) = (i % n, i / n);
        let (mut f, mut rho, mut ux, mut uy) = ([0.0f32; 9], 0.0, 0.0, 0.0);
        for q in 0..9 {
            let (sx, sy) = (
                (x as i32 - CX[q] + n as i32) as usize % n,
                (y as i32 - CY[q] + n as i32) as usize % n,
            );
            f[q] = from[q * cells + sy * n + sx];
            rho += f[q];
            ux += f[q] * CX[q] as f32;
            uy += f[q] * CY[q] as f32;
        }
        ux /= rho;
        uy /= rho;
        for q in 0..9 {
            let c = 3.0 * (CX[q] as f32 * ux + CY[q] as f32 * uy);
            to[q * cells + i] = f[q]
                + 1.2 * (W[q] * rho * (1.0 + c + 0.5 * c * c - 1.5 * (ux * ux + uy * uy)) - f[q]);
        }
    }
}

#[target(collapse(2))]
pub fn transpose(a: &[f32], b: &mut [f32], n: usize) {
    for y in 0..n {
        for x in 0..n {
            b[y * n + x] = a[x * n + y];
        }
    }
}

#[target(collapse(2))]
pub fn mandelbrot(out: &mut [u32], n: usize) {
    for y in 0..n {
        for x in 0..n {
            let (cr, ci) = (3.0 * x as f32 / n as f32 - 2.0, 3.0 * y as f32 / n as f32 - 1.5);
            let (mut r, mut i, mut k) = (0.0f32, 0.0f32, 0);
            while k < 1000 && r * r + i * i <= 4.0 {
                (r, i) = (r * r - i * i + cr, 2.0 * r * i + ci);
                k += 1;
            }
            out[y * n + x] = k;
        }
    }
}

#[target(reduction(+: bins))]
pub fn histogram(bytes: &[u8], bins: &mut [u32]) {
    for &b in bytes {
        bins[b as usize] += 1;
    }
}

#[target(collapse(2))]
pub fn convolve(a: &[f32], k: &[f32], b: &mut [f32], n: usize, r: usize) {
    for y in 0..n {
        for x in 0..n {
            let mut s = 0.0;
            for dy in 0..=2 * r {
                for dx in 0..=2 * r {
                    let (sy, sx) = (
                        (y + dy).saturating_sub(r).min(n - 1),
                        (x + dx).saturating_sub(r).min(n - 1),
                    );
                    s += k[dy * (2 * r + 1) + dx] * a[sy * n + sx];
                }
            }
            b[y * n + x] = s;
        }
    }
}

#[target]
pub fn softmax(a: &[f32], b: &mut [f32], n: usize) {
    #[teams(num_threads(256))]
    for (to, from) in b.chunks_exact_mut(n).zip(a.chunks_exact(n)) {
        let (mut top, mut sum) = (f32::MIN, 0.0);
        #[parallel(reduction(max: top))]
        for j in 0..n {
            top = top.max(from[j]);
        }
        #[parallel(reduction(+: sum))]
        for j in 0..n {
            sum += (from[j] - top).exp();
        }
        #[parallel]
        for j in 0..n {
            to[j] = (from[j] - top).exp() / sum;
        }
    }
}

#[target]
pub fn gemv_plain(a: &[f32], x: &[f32], y: &mut [f32]) {
    for (out, row) in y.iter_mut().zip(a.chunks_exact(x.len())) {
        *out = row.iter().zip(x).map(|(a, b)| a * b).sum();
    }
}

#[target]
pub fn gemv_teams(a: &[f32], x: &[f32], y: &mut [f32]) {
    let n = x.len();
    #[teams]
    for i in 0..y.len() {
        let mut s = 0.0;
        #[parallel(reduction(+: s))]
        for j in 0..n {
            s += a[i * n + j] * x[j];
        }
        y[i] = s;
    }
}

#[target(collapse(2))]
pub fn matmul(a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    for i in 0..n {
        for j in 0..n {
            let mut s = 0.0;
            for k in 0..n {
                s += a[i * n + k] * b[k * n + j];
            }
            c[i * n + j] = s;
        }
    }
}

macro_rules! repeated {
    ($name:ident, $t:ty, |$x:ident| $e:expr) => {
        #[target]
        pub fn $name(a: &[f32], b: &mut [f32]) {
            for i in 0..a.len() {
                let mut $x = a[i] as $t;
                for _ in 0..16 {
                    $x = $e;
                }
                b[i] = $x as f32;
            }
        }
    };
}
repeated!(sincos32, f32, |x| (3.0 * x).sin() + 0.1 * x.cos());
repeated!(sincos64, f64, |x| (0.9 * x).sin() + 0.1 * x.cos());
repeated!(explog32, f32, |x| (-x).exp() + 0.1 * (x + 1.0).ln());
repeated!(powtanh32, f32, |x| (x + 0.5).powf(0.7).tanh());
repeated!(powatan64, f64, |x| (x + 0.5).powf(0.7).atan2(1.3));

#[target(reduction(+: sum))]
pub fn monte_carlo(paths: usize) -> f64 {
    let mut sum = 0.0;
    for p in 0..paths {
        let (mut state, mut price) = (mix(p as u32 + 1), 100.0f32);
        for _ in 0..64 {
            state = mix(state.wrapping_add(0x9e3779b9));
            let u = ((state >> 8) + 1) as f32 / 16777216.0;
            state = mix(state.wrapping_add(0x9e3779b9));
            let v = (state >> 8) as f32 / 16777216.0;
            price *= (0.0001 + 0.02 * (-2.0 * u.ln()).sqrt() * (6.2831855 * v).cos()).exp();
        }
        sum += (price - 100.0).max(0.0) as f64;
    }
    sum
}

#[derive(Clone, Copy)]
pub struct Particle {
    pub at: [f32; 3],
    pub speed: [f32; 3],
    pub mass: f32,
    pub id: u32,
}

#[target]
pub fn advance(all: &mut [Particle], dt: f32) {
    for p in all {
        p.speed[1] -= 9.8 * dt / p.mass;
        for d in 0..3 {
            p.at[d] += p.speed[d] * dt;
        }
        p.id += 1;
    }
}

#[target]
pub fn lennard_jones(at: &[[f64; 3]], near: &[u32], force: &mut [[f64; 3]], count: usize) {
    let n = at.len();
    for i in 0..n {
        let mut f = [0.0; 3];
        for k in 0..count {
            let o = at[near[k * n + i] as usize];
            let d = [at[i][0] - o[0], at[i][1] - o[1], at[i][2] - o[2]];
            let inverse = 1.0 / (d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 1.0);
            let six = inverse * inverse * inverse;
            let s = 48.0 * six * (six - 0.5) * inverse;
            for a in 0..3 {
                f[a] += s * d[a];
            }
        }
        force[i] = f;
    }
}

#[target]
pub fn gray(rgb: &[u8], out: &mut [u8]) {
    for (o, p) in out.iter_mut().zip(rgb.chunks_exact(3)) {
        *o = ((77 * p[0] as u32 + 150 * p[1] as u32 + 29 * p[2] as u32) >> 8) as u8;
    }
}

#[target]
pub fn brighten(a: &[u8], b: &mut [u8]) {
    for i in 0..a.len() {
        b[i] = a[i].saturating_add(40);
    }
}

#[target]
pub fn chain(a: &[f32], b: &mut [f32], c: &mut [f32]) {
    for i in 0..a.len() {
        b[i] = 2.0 * a[i] + 1.0;
    }
    for i in 0..a.len() {
        c[i] = b[i] * a[i];
    }
    for i in 0..a.len() {
        c[i] = c[i].max(0.5) + b[i];
    }
}

#[target]
pub fn modular_power(a: &[u32], b: &mut [u32], modulus: u64) {
    for i in 0..a.len() {
        let (mut base, mut result) = (a[i] as u64 % modulus, 1u64);
        for bit in 0..16 {
            if (0xb7e1 >> bit) & 1 == 1 {
                result = result * base % modulus;
            }
            base = base * base % modulus;
        }
        b[i] = result as u32;
    }
}
