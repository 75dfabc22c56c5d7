//! What the tests share.

use std::fmt::Debug;

use omp::Value;
use omp::prelude::*;
use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Whether kernels run the GPU's code. Without emulation, the simulated device runs the host's.
pub fn on_gpu() -> bool {
    let is_simulated = std::env::var_os("OMP_SIMULATOR").is_some();
    omp::default_device().is_gpu() && (!is_simulated || omp_host::simulator::runs_device_code())
}

#[test]
fn emulation_happens_where_it_is_asked_for() {
    let is_asked_for =
        option_env!("CARGO_OMP_EMULATE").is_some_and(|it| it == "1" || it.contains("any_rust"));
    assert_eq!(omp_host::simulator::runs_device_code(), is_asked_for);
}

/// `len` random words, the same for each `seed`.
pub fn words(len: usize, seed: u64) -> Vec<u64> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..len).map(|_| rng.next_u64()).collect()
}

/// A number in `-1.0..1.0`, from the high bits of `word`.
pub fn unit(word: u64) -> f64 {
    (word as i64 >> 11) as f64 / (1u64 << 52) as f64
}

#[target]
fn apply<T: Value, U: Value>(inputs: &[T], outputs: &mut [U], function: impl Fn(T) -> U + Value) {
    for (output, input) in outputs.iter_mut().zip(inputs) {
        *output = function(*input);
    }
}

/// `function` of each input, from a kernel.
pub fn in_kernel<T: Value, U: Value>(inputs: &[T], function: impl Fn(T) -> U + Value) -> Vec<U> {
    let mut outputs = vec![function(inputs[0]); inputs.len()];
    apply(inputs, &mut outputs, function);
    outputs
}

/// Checks that `function` gives results in a kernel that are `alike` those of a serial loop.
#[track_caller]
pub fn agree_by<T: Value + Debug, U: Value + Debug>(
    inputs: &[T],
    function: impl Fn(T) -> U + Value,
    alike: impl Fn(&U, &U) -> bool,
) {
    let wrong: Vec<_> = (inputs.iter().zip(in_kernel(inputs, function)))
        .map(|(&input, got)| (input, got, function(input)))
        .filter(|(_, got, want)| !alike(got, want))
        .collect();
    let describe = |(input, got, want): &(T, U, U)| {
        format!("\n  input  {input:?}\n  kernel {got:?}\n  serial {want:?}\n")
    };
    let examples: String = wrong.iter().take(3).map(describe).collect();
    assert!(wrong.is_empty(), "{} of {} results differ:{examples}", wrong.len(), inputs.len());
}

/// Checks that `function` gives the same results in a kernel as in a serial loop.
#[track_caller]
pub fn agree<T: Value + Debug, U: Value + Debug + PartialEq>(
    inputs: &[T],
    function: impl Fn(T) -> U + Value,
) {
    agree_by(inputs, function, U::eq);
}

/// The same, on random words.
#[track_caller]
pub fn agree_on_words<U: Value + Debug + PartialEq>(function: impl Fn(u64) -> U + Value) {
    agree(&words(1000, 1), function);
}
