//! Generated programs give the same bits on the device as in a serial run.
//!
//! After a change to the generator or to the seeds, write `generated.rs` again:
//! `REGENERATE=1 cargo test --test any_rust the_programs_are_those_of_the_generator`.

use std::ops::Range;

const FUNCTION_SEEDS: Range<u64> = 0..20;
const BATCH_SEEDS: Range<u64> = 0..10;

#[allow(warnings, arithmetic_overflow, unconditional_panic, clippy::all)]
mod generated {
    use omp::prelude::*;

    use crate::elements::*;
    use crate::twins::*;

    include!("generated.rs");
}

#[test]
fn functions_agree_with_their_serial_twins() {
    let differences = generated::FUNCTIONS.iter().filter_map(|twins| twins.difference(8, 10_000));
    assert_eq!(Vec::from_iter(differences), [""; 0]);
}

#[test]
fn expressions_agree() {
    let differences = generated::BATCHES.iter().flat_map(|batch| batch.differences(2000));
    assert_eq!(Vec::from_iter(differences), [""; 0]);
}

#[test]
fn the_programs_are_those_of_the_generator() {
    let programs = crate::generator::source(FUNCTION_SEEDS, BATCH_SEEDS);
    let text = format!("// Written by the generator; differential.rs says how.\n{programs}");
    if std::env::var_os("REGENERATE").is_some() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/any_rust/generated.rs");
        return std::fs::write(path, text).unwrap();
    }
    assert!(text.lines().eq(include_str!("generated.rs").lines()), "generated.rs is out of date");
}
