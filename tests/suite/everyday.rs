//! Numerical code as people write it, each beside the same function without its attributes.

#![forbid(unsafe_code)]

use std::ops::{Add, AddAssign, Mul};

use glam::Vec3;
use omp::prelude::*;

use crate::support::{floats, integers};

/// Defines `offloaded` and `serial`, which differ only in `#[target]`.
macro_rules! twins {
    (#[$target:meta] fn $($rest:tt)*) => {
        #[$target]
        fn offloaded $($rest)*
        #[allow(clippy::needless_range_loop)]
        fn serial $($rest)*
    };
}
pub(crate) use twins;

/// Asserts that the twins give the same result, and leave the same `$state`.
macro_rules! compare {
    ($state:ident = $start:expr, ($($argument:expr),*)) => {{
        let mut $state = $start;
        let got = (offloaded($($argument),*), $state);
        let mut $state = $start;
        assert_eq!(got, (serial($($argument),*), $state));
    }};
}
pub(crate) use compare;

#[test]
#[allow(clippy::ptr_arg)]
fn references_to_vectors_and_arrays() {
    twins! {
        #[target]
        fn<const N: usize>(x: &Vec<f64>, w: &[f64; 3], y: &mut Vec<f64>, z: &mut [f64; N]) {
            for i in 1..x.len() - 1 {
                y[i] = w[0] * x[i - 1] + w[1] * x[i] + w[2] * x[i + 1];
            }
            for i in 0..N {
                z[i] = y[i] + w.iter().sum::<f64>();
            }
            for (z, w) in z.iter_mut().zip(w) {
                *z *= w;
            }
            y.push(z[0]);
            for value in y {
                *value += 1.0;
            }
            for value in z {
                *value -= 1.0;
            }
        }
    }
    let x = floats(50, 1);
    compare!(s = (vec![0.0; 50], [0.0; 8]), (&x, &[1.0, 2.0, 3.0], &mut s.0, &mut s.1));
}

#[test]
fn generic_numbers() {
    trait Real: omp::Value + Default + Add<Output = Self> + Mul<Output = Self> + AddAssign {
        const HALF: Self;
    }
    impl Real for f64 {
        const HALF: Self = 0.5;
    }
    twins! {
        #[target(reduction(+: norm))]
        fn<T: Real, const D: usize>(a: T, x: &[[T; D]], y: &mut [T]) -> T {
            let mut norm = T::default();
            for i in 0..x.len() {
                for d in 0..D {
                    y[i * D + d] += a * x[i][d] * T::HALF;
                    norm += y[i * D + d] * y[i * D + d];
                }
            }
            norm
        }
    }
    let x = floats(60, 2);
    compare!(y = floats(60, 3), (2.0, x.as_chunks::<3>().0, &mut y));
}

#[test]
fn items_and_closures_in_the_body() {
    twins! {
        #[target]
        fn(a: &[u32], out: &mut [u32], n: usize) {
            const PAD: usize = 1;
            for i in 0..n {
                const WIDTH: usize = 2 + PAD;
                fn twice(x: u32) -> u32 {
                    x * 2
                }
                let at = |k: usize| a[k.min(a.len() - 1)];
                for e in 0..WIDTH {
                    out[i * WIDTH + e] = twice(at(i + e + PAD));
                }
            }
        }
    }
    compare!(out = [0; 30], (&integers(10, 99, 4), &mut out, 10));
}

#[test]
fn control_flow_in_the_body() {
    twins! {
        #[target]
        fn(a: &[u32], out: &mut [u32]) {
            'cells: for (i, &x) in a.iter().enumerate() {
                let Some(mut x) = x.checked_sub(3) else { continue };
                let steps = 'search: {
                    for step in 0..20 {
                        match x {
                            1 => break 'search step,
                            0 => continue 'cells,
                            even if even % 2 == 0 => x /= 2,
                            _ => x = 3 * x + 1,
                        }
                    }
                    99
                };
                if let Some(next) = a.get(i + 1) && matches!(next, 0..50) {
                    out[i] = steps;
                }
            }
        }
    }
    compare!(out = [7; 100], (&integers(100, 99, 5), &mut out));
}

#[test]
fn counting_down_from_an_unsigned_total() {
    twins! {
        #[target(reduction(+: left, balance))]
        fn(a: &[u32]) -> (usize, u32) {
            let (mut left, mut balance) = (a.len(), 1_000_000);
            for &x in a {
                if x > 50 {
                    left -= 1;
                    balance = balance - x + 1;
                } else {
                    balance += x;
                }
            }
            (left, balance)
        }
    }
    let a = integers(1000, 99, 6);
    assert_eq!(offloaded(&a), serial(&a));
}

#[test]
fn local_arrays_and_a_result() {
    twins! {
        #[target]
        fn(a: &[f64], n: usize) -> Result<Vec<f64>, String> {
            let rows = a.len().checked_div(n).ok_or("no columns")?;
            let (mut u, mut v) = (a.to_vec(), vec![0.0; a.len()]);
            let mut step = 0;
            while step < 3 {
                for r in 1..rows - 1 {
                    let (above, below) = (&u[(r - 1) * n..r * n], &u[(r + 1) * n..][..n]);
                    let row = &mut v[r * n..][..n];
                    for (c, cell) in row.iter_mut().enumerate() {
                        *cell = above[c] + below[c];
                    }
                }
                (u, v) = (v, u);
                step += 1;
            }
            let (left, right) = u.split_at_mut(n);
            for (l, r) in left.iter_mut().zip(right.iter_mut()) {
                std::mem::swap(l, r);
            }
            Ok(u)
        }
    }
    let a = floats(35, 7);
    assert_eq!((offloaded(&a, 5), offloaded(&a, 0)), (serial(&a, 5), serial(&a, 0)));
}

#[test]
fn indices_of_other_types() {
    twins! {
        #[target(collapse(2))]
        fn(image: &[u32], out: &mut [u32], width: u32, height: u32) {
            for y in 0..height {
                for x in 0..width {
                    let left = (x as i32 - 1).clamp(0, width as i32 - 1) as u32;
                    out[(y * width + x) as usize] = image[(y * width + left) as usize];
                }
            }
        }
    }
    compare!(out = [0; 12], (&integers(12, 99, 8), &mut out, 4, 3));
}

#[test]
fn indices_through_conversions_and_differences() {
    twins! {
        #[target]
        fn(a: &mut [u32], b: &mut [u32], n: u16) {
            for i in 0..n {
                a[usize::from(i)] = u32::from(i);
            }
            for i in 0..b.len() {
                b[b.len() - 1 - i] = a[i];
            }
            for i in 0..b.len() / 2 {
                b.swap(2 * i, 2 * i + 1);
            }
        }
    }
    compare!(s = ([0; 10], [0; 10]), (&mut s.0, &mut s.1, 10));
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Particle {
    position: Vec3,
    seed: u32,
}

impl Particle {
    fn draw(&mut self) -> f32 {
        self.seed = self.seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.seed >> 28) as f32
    }
}

#[test]
fn methods_that_write_and_give_a_value() {
    twins! {
        #[target(map(tofrom: rows))]
        fn(each: &mut Vec<Particle>, rows: &mut [Particle], out: &mut [f32]) {
            each.truncate(2);
            for i in 0..out.len() {
                out[i] = each[i].draw();
                for e in 0..3 {
                    out[i] += rows[i * 3 + e].draw();
                }
            }
        }
    }
    let particles = Vec::from_iter((0..6).map(|seed| Particle { position: Vec3::ONE, seed }));
    compare!(s = (particles.clone(), particles.clone(), [0.0; 2]), (&mut s.0, &mut s.1, &mut s.2));

    #[target(reduction(+: sum))]
    fn in_turn(mut shared: Particle) -> (f32, Particle) {
        let mut sum = 0.0;
        for _ in 0..100 {
            #[critical]
            {
                sum += shared.draw();
            }
        }
        (sum, shared)
    }
    let mut want = particles[1];
    assert_eq!(in_turn(want), ((0..100).map(|_| want.draw()).sum(), want));
}

#[test]
fn a_solver_with_methods() {
    #[derive(Clone, Copy)]
    struct Grid {
        nx: usize,
        dt: f32,
    }
    impl Grid {
        fn at(&self, x: usize, y: usize) -> usize {
            y * self.nx + x
        }
    }
    struct Solver<'a> {
        grid: Grid,
        force: &'a [Vec3],
        particles: Vec<Particle>,
        speed: Box<[f32]>,
        fastest: f32,
    }
    impl Solver<'_> {
        const DRAG: f32 = 0.5;

        #[target]
        fn step(&mut self) -> &[f32] {
            let Self { grid, force, particles, .. } = self;
            for (i, Particle { position, .. }) in particles.iter_mut().enumerate() {
                *position += force[grid.at(i % grid.nx, i / grid.nx)] * grid.dt * Self::DRAG;
            }
            #[parallel(reduction(max: self.fastest))]
            for (speed, particle) in std::iter::zip(&mut self.speed, &self.particles) {
                *speed = particle.position.x / self.grid.dt;
                self.fastest = self.fastest.max(*speed);
            }
            &self.speed
        }
    }
    let mut solver = Solver {
        grid: Grid { nx: 2, dt: 2.0 },
        force: &[1.0, 3.0, 7.0, 5.0].map(Vec3::splat),
        particles: vec![Particle { position: Vec3::ONE, seed: 0 }; 4],
        speed: [0.0; 4].into(),
        fastest: 0.0,
    };
    assert_eq!(solver.step(), [1.0, 2.0, 4.0, 3.0]);
    assert_eq!(solver.fastest, 4.0);
}

#[test]
fn nowait_with_fallible() {
    #[target(nowait, fallible, reduction(+: sum))]
    fn sum(a: &[u32], n: usize) -> u32 {
        if n == 0 {
            return 0;
        }
        let mut sum = 0;
        for i in 0..n {
            sum += a[i];
        }
        sum
    }
    assert_eq!([0, 3].map(|n| sum(&[1, 2, 3], n).wait().unwrap()), [0, 6]);
    assert!(sum(&[1, 2, 3], 4).wait().unwrap_err().to_string().contains("out of bounds"));

    #[target(nowait, fallible)]
    fn fill(a: &mut [u32], text: &str) -> anyhow::Result<()> {
        let value: u32 = text.parse()?;
        for i in 0..3 {
            a[i] = value;
        }
        Ok(())
    }
    let mut got = [0; 3];
    fill(&mut got, "4").wait().unwrap().unwrap();
    assert!(fill(&mut got, "four").wait().unwrap().unwrap_err().is::<std::num::ParseIntError>());
    assert!(fill(&mut got[..2], "4").wait().unwrap_err().to_string().contains("out of bounds"));
    assert_eq!(got, [4; 3]);
}

#[test]
fn fallible_with_a_result_and_a_borrow() {
    #[target(fallible)]
    fn run<'a>(a: &'a mut [u32], text: &str) -> anyhow::Result<&'a u32> {
        let value: u32 = text.parse()?;
        for x in a.iter_mut() {
            *x += value;
        }
        Ok(&a[0])
    }
    assert_eq!(run(&mut [1], "2").unwrap(), &3);
    assert!(run(&mut [1], "two").is_err());
}

#[test]
fn optional_and_untyped_values() {
    twins! {
        #[target]
        fn(a: &mut [f32], shift: Option<f32>, bounds: &(f32, f32), f: &(impl Fn(f32) -> f32 + omp::Value)) {
            let (scale, n, skip) = (2.0, 4, 1);
            let range = skip..n;
            let half = move |x: f32| x / scale;
            for i in range {
                let (low, high) = *bounds;
                a[i] = f(half(a[i] * scale * scale) + shift.unwrap_or(0.0)).clamp(low, high);
                assert!(a[i] <= bounds.1, "element {i} is above {high}");
            }
        }
    }
    compare!(a = [1.0, 2.0, 3.0, 4.0, 5.0], (&mut a, Some(1.0), &(0.0, 60.0), &|x| x * x));
}

#[test]
fn flags_and_extremes() {
    twins! {
        #[target(reduction(||: any), reduction(&&: all), reduction(min: low), reduction(max: high))]
        fn(a: &[f64]) -> (bool, bool, f64, f64) {
            let (mut any, mut all, mut low, mut high) = (false, true, f64::MAX, 0.0_f64);
            for pair in a.windows(2) {
                if pair[0] > 60.0 {
                    any = true;
                }
                if pair[0] > pair[1] {
                    all = false;
                }
                low = low.min(pair[0]).min(pair[1]);
                high = f64::max(high, (pair[0] - pair[1]).abs());
            }
            (any, all, low, high)
        }
    }
    for a in [floats(500, 9), vec![1.0, 2.0]] {
        assert_eq!(offloaded(&a), serial(&a));
    }
}
