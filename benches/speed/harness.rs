//! Inputs and timing, as `cuda_baseline.cu` has them.

use std::time::Instant;

pub const SLOW_RUNS: usize = 5;
pub const RUNS: usize = 51;
pub const TINY_RUNS: usize = 1001;
pub const WARMUPS: usize = 3;

/// Whether to use small inputs, which only shows that the benchmark works.
#[derive(Clone, Copy)]
pub struct Size(pub bool);

impl Size {
    pub fn pow2(self, full: u32, small: u32) -> usize {
        1 << if self.0 { small } else { full }
    }
}

/// The median microseconds of `body`; `reset` runs before each call, off the clock.
pub fn median_after<S>(
    runs: usize,
    state: &mut S,
    reset: impl Fn(&mut S),
    mut body: impl FnMut(&mut S),
) -> f64 {
    let time = |_| {
        reset(state);
        let began = Instant::now();
        body(state);
        began.elapsed().as_secs_f64() * 1e6
    };
    let mut times = (0..WARMUPS + runs).map(time).collect::<Vec<_>>().split_off(WARMUPS);
    times.sort_by(f64::total_cmp);
    times[runs / 2]
}

pub fn median(runs: usize, mut body: impl FnMut()) -> f64 {
    median_after(runs, &mut (), |()| (), |()| body())
}

/// Uniform in `lo..hi`, from the top 23 bits of a linear congruential generator.
pub fn random(mut seed: u64, lo: f64, hi: f64) -> impl Iterator<Item = f64> {
    std::iter::repeat_with(move || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        lo + (hi - lo) * (((seed >> 41) as f64 + 0.5) / f64::from(1 << 23))
    })
}

pub fn doubles(len: usize, seed: u64, lo: f64, hi: f64) -> Vec<f64> {
    random(seed, lo, hi).take(len).collect()
}

pub fn singles(len: usize, seed: u64, lo: f64, hi: f64) -> Vec<f32> {
    random(seed, lo, hi).take(len).map(|x| x as f32).collect()
}

#[track_caller]
pub fn assert_near(got: f64, want: f64, tolerance: f64) {
    assert!((got - want).abs() <= tolerance, "got {got}, want {want}");
}
