//! Prefix sums.

use omp_device::library::scan::{Scan, serial, status_words};
use omp_device::value::Number;
use rayon::prelude::*;

use super::buffer::Buffer;
use super::data::{Data, DataMut};
use super::region::Region;
use crate::backend::launch::Clauses;
use crate::backend::thread_pool;
use crate::base::unwind::or_raise;
use crate::queue::batch;

/// The host sums parts of this many elements at once.
const PART: usize = 1 << 16;

/// Sets `output[i]` to the sum of `input[..=i]`, on the default device, and returns the total.
///
/// Integers wrap. Floats are added in an order that may differ from call to call on a GPU.
///
/// # Panics
/// If the lengths differ.
#[track_caller]
pub fn inclusive<T: Number>(
    input: &(impl Data<T> + ?Sized),
    output: &mut (impl DataMut<T> + ?Sized),
) -> T {
    scan::<T, true>(input, output)
}

/// Sets `output[i]` to the sum of `input[..i]`, and is otherwise like [`inclusive`].
#[track_caller]
pub fn exclusive<T: Number>(
    input: &(impl Data<T> + ?Sized),
    output: &mut (impl DataMut<T> + ?Sized),
) -> T {
    scan::<T, false>(input, output)
}

#[track_caller]
fn scan<T: Number, const INCLUSIVE: bool>(
    input: &(impl Data<T> + ?Sized),
    output: &mut (impl DataMut<T> + ?Sized),
) -> T {
    let (input, mut output) = (input.__omp_hold(), output.__omp_hold_mut());
    let len = input.len();
    assert!(
        len == output.len(),
        "a scan's input has {len} elements, but its output has {}",
        output.len()
    );
    let mut region = Region::new(true, None);
    if !region.target.is_gpu() {
        or_raise(batch::settle());
        return on_host::<T, INCLUSIVE>(&input, &mut output);
    }
    let mut status = Buffer::<u64>::zeroed(status_words::<T>(len));
    let status = status.__omp_hold_mut();
    let uses = [input.usage("input"), output.usage("output").overwriting(), status.usage("status")];
    // SAFETY: these are the scan's slots.
    unsafe { region.launch(Scan::<T, INCLUSIVE>::new(len), Clauses::NONE, &uses) }
}

fn on_host<T: Number, const INCLUSIVE: bool>(input: &[T], output: &mut [T]) -> T {
    if input.len() <= 2 * PART {
        return serial::<T, INCLUSIVE>(input, output, T::default());
    }
    thread_pool::install(|| {
        let sum = |part: &[T]| part.iter().fold(T::default(), |total, &value| total.sum(value));
        let sums: Vec<T> = input.par_chunks(PART).map(sum).collect();
        let mut starts = sums.clone();
        serial::<T, false>(&sums, &mut starts, T::default());
        let parts = input.par_chunks(PART).zip(output.par_chunks_mut(PART)).zip(starts);
        let totals: Vec<T> = parts
            .map(|((input, output), start)| serial::<T, INCLUSIVE>(input, output, start))
            .collect();
        totals[totals.len() - 1]
    })
}
