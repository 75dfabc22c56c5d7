//! What the tests share.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Lengths around the sizes of warps, blocks and tiles.
pub const LENGTHS: [usize; 9] = [0, 1, 31, 32, 33, 257, 1023, 4099, 150_001];

pub fn rng(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// Multiples of 1/16 below 64, whose sums are exact in any order.
pub fn floats(len: usize, seed: u64) -> Vec<f64> {
    integers(len, 1024, seed).into_iter().map(|n| f64::from(n) / 16.0).collect()
}

pub fn integers(len: usize, below: u32, seed: u64) -> Vec<u32> {
    let mut rng = rng(seed);
    (0..len).map(|_| rng.random_range(0..below)).collect()
}

pub fn on_gpu() -> bool {
    omp::default_device().is_gpu()
}

/// The message with which `work` panics.
#[track_caller]
pub fn panic_of<R>(work: impl FnOnce() -> R) -> String {
    let payload =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).err().expect("no panic");
    payload
        .downcast_ref::<String>()
        .cloned()
        .or(payload.downcast_ref::<&str>().map(|text| text.to_string()))
        .unwrap()
}

#[track_caller]
pub fn assert_panics<R>(expected: &str, work: impl FnOnce() -> R) {
    let message = panic_of(work);
    assert!(message.contains(expected), "`{expected}` is not in: {message}");
}
