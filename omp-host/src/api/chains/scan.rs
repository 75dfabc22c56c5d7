//! Scans with any associative operator.
//!
//! One chain joins each run of elements. Those totals are scanned in the same way, and a second chain scans
//! each run from the total of those before it.

use omp_device::abi::Site;
use omp_device::chains::captured::{Captured, CapturedArray};
use omp_device::run::kernel::LoopSite;
use omp_device::value::Value;

use super::holds::Source;
use super::kernel::Kernel;
use super::sources::over_stored;
use crate::api::buffer::Buffer;
use crate::api::data::{Data, DataMut};
use crate::api::region::{Region, Target};
use crate::arrays::mapped::Mapped;
use omp_device::views::shape::Whole;

/// The elements in a run on a GPU, and on the host.
const RUNS: [usize; 2] = [16, 4096];

struct Scan;

// SAFETY: the kernels are chains.
unsafe impl LoopSite for Scan {
    const SITE: &'static Site = &Site::new("scan", (file!(), line!(), 1), Site::CHAIN, 0);
}

/// Sets `output[i]` to `input[..=i]` joined by `join`, on the default device.
///
/// `join` must be associative, but need not commute.
///
/// # Panics
/// If the lengths differ.
#[track_caller]
pub fn inclusive_by<T: Value>(
    input: &(impl Data<T> + ?Sized),
    output: &mut (impl DataMut<T> + ?Sized),
    join: impl Fn(T, T) -> T + Sync,
) {
    scan(Region::new(true, None).target, input.__omp_hold(), output.__omp_hold_mut(), None, &join);
}

/// Sets `output[i]` to `first` and `input[..i]` joined by `join`, and is otherwise like [`inclusive_by`].
#[track_caller]
pub fn exclusive_by<T: Value>(
    input: &(impl Data<T> + ?Sized),
    output: &mut (impl DataMut<T> + ?Sized),
    first: T,
    join: impl Fn(T, T) -> T + Sync,
) {
    scan(
        Region::new(true, None).target,
        input.__omp_hold(),
        output.__omp_hold_mut(),
        Some(first),
        &join,
    );
}

/// The scan is exclusive if it has a `first` value.
#[track_caller]
fn scan<T: Value, F: Fn(T, T) -> T + Sync>(
    target: Target,
    input: Mapped<'_, T, Whole, false>,
    output: Mapped<'_, T, Whole, true>,
    first: Option<T>,
    operator: &F,
) {
    let (len, room) = (input.len(), output.len());
    assert!(len == room, "a scan's input has {len} elements, but its output has {room}");
    let size = RUNS[usize::from(!target.for_chains().is_gpu())];
    let runs = || {
        over_stored(Mapped::reborrow(&input), Source::<2>::new(target, "input")).par_chunks(size)
    };
    // SAFETY: only these chains read the captures, and each array has a slot of its own.
    unsafe {
        let join = Captured::<F, false, 8>::new(operator);
        let mut before = Buffer::<T>::default();
        if len > size {
            let total = move |run: &[T]| run[1..].iter().copied().fold(run[0], join.get());
            let totals: Buffer<T> =
                runs().map(total).collect(Kernel::<Scan, 3, false>::new(target, &()));
            before = Buffer::unset(totals.len());
            scan(target, totals.__omp_hold(), before.__omp_hold_mut(), None, operator);
        }
        let before = over_stored(before.__omp_hold(), Source::<4>::new(target, "totals"));
        let (totals, on) =
            (CapturedArray(before.chain), Kernel::<Scan, 5, false>::new(target, &before.holds));
        let outputs = over_stored(output, Source::<3>::new(target, "output")).par_chunks(size);
        let each = move |(number, (to, run)): (usize, (&mut [T], &[T]))| {
            let add = |all: Option<T>, value| all.map_or(value, |all| join.get()(all, value));
            let mut all =
                number.checked_sub(1).map(|earlier| add(first, totals.get()[earlier])).or(first);
            for (to, &value) in to.iter_mut().zip(run) {
                let next = add(all, value);
                *to = first.and(all.replace(next)).unwrap_or(next);
            }
        };
        outputs.zip(runs()).enumerate().for_each(each, on);
    }
}
