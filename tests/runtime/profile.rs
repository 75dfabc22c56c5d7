//! OMP_PROFILE.

use omp::prelude::*;

use crate::child::{has_gpu, passes, with_device};

#[target]
fn scale(a: &mut [f64]) {
    for x in a {
        *x *= 0.5;
    }
}

#[target]
fn few_long_sums(sums: &mut [f64], terms: u32) {
    for (k, sum) in sums.iter_mut().enumerate() {
        *sum = (0..terms).fold(0.0, |sum, term| sum + f64::from(term).sqrt() * k as f64);
    }
}

fn profile(body: impl FnOnce()) -> String {
    passes(&[&with_device()[..], &[("OMP_PROFILE", " True")]].concat(), body)
}

/// The cells of the row that starts with `name`, after the name.
fn row<'a>(profile: &'a str, name: &str) -> Vec<&'a str> {
    let row = profile.lines().find_map(|line| line.strip_prefix(name));
    row.unwrap_or_else(|| panic!("no `{name}` in {profile}")).split_whitespace().collect()
}

fn hints(profile: &str) -> Vec<&str> {
    profile.lines().filter_map(|line| line.strip_prefix("hint: ")).collect()
}

#[test]
fn it_counts_calls_and_bytes_and_names_an_array_that_always_moves() {
    let profile = profile(|| (0..5).for_each(|_| scale(&mut [1.0; 1000])));
    let (kernel, array) = (row(&profile, "scale "), row(&profile, "a in scale "));
    assert_eq!(kernel[..3], ["tests/runtime/profile.rs:9", "5", "5"]);
    assert!(kernel[3].parse::<f64>().unwrap() > 0.0, "{profile}");
    assert_eq!(array[1..4], ["10", "40000", "40000"]);
    let hint = hints(&profile)[0];
    assert!(hint.starts_with("`a` in `scale` at tests/runtime/profile.rs:9 moves"), "{profile}");
    assert!(hint.contains("`omp::Buffer`"));
}

#[test]
fn it_names_a_kernel_with_few_iterations() {
    let profile = profile(|| few_long_sums(&mut Buffer::zeroed(8), 100_000));
    let hints = hints(&profile);
    assert!(hints.len() == 1 && hints[0].contains(":16 has too few iterations"), "{profile}");
    assert!(hints[0].contains("`#[teams]`"));
}

#[test]
#[ignore = "needs a GPU"]
fn it_names_a_time_loop_that_waits_but_not_one_in_a_batch() {
    assert!(has_gpu(), "the simulator's kernels are not short");
    for (batched, count) in [("0", 1), ("1", 0)] {
        let profile = passes(&[("OMP_PROFILE", "1"), ("BATCHED", batched)], || {
            let mut a = Buffer::zeroed(1000);
            let mut steps = || (0..200).for_each(|_| scale(&mut a));
            if std::env::var("BATCHED").unwrap() == "1" { omp::batch(steps) } else { steps() }
        });
        let hints = hints(&profile);
        assert_eq!(hints.len(), count, "{profile}");
        assert!(
            hints.iter().all(|hint| hint.contains(":9 is short") && hint.contains("`omp::batch`"))
        );
    }
}

#[test]
fn it_works_on_the_host() {
    let variables = [("OMP_TARGET_OFFLOAD", "disabled"), ("OMP_PROFILE", "1")];
    let profile = passes(&variables, || (0..5).for_each(|_| scale(&mut [1.0; 1000])));
    assert_eq!(row(&profile, "scale ")[1..3], ["5", "0"]);
    assert_eq!(hints(&profile), [""; 0]);
}
