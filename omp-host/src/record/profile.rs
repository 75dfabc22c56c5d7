//! The figures that OMP_PROFILE collects. Without it, nothing here does anything.

use std::collections::BTreeMap;
use std::time::Duration;

use omp_device::abi::Site;
use parking_lot::Mutex;

use super::trace::{Activity, Subject};
use super::{hints, tables};
use crate::base::log::Label;
use crate::base::settings::settings;

/// The launches of one loop.
#[derive(Default)]
pub(super) struct KernelFigures {
    pub calls: u64,
    /// How many of them were on a GPU.
    pub offloaded: u64,
    /// After how many of those the host waited.
    pub awaited: u64,
    pub time: Duration,
    pub compile_time: Duration,
    pub has_results: bool,
    /// Whether it is a chain whose tasks have run on one thread each.
    pub has_lone_tasks: bool,
    /// The most elements in the row or chunk of such a task.
    pub width: usize,
    /// The most threads that a launch has had.
    pub threads: u64,
    /// How many the GPU holds at once.
    pub capacity: u64,
}

/// The transfers of one array, for one kernel or for the host after it.
#[derive(Default)]
pub(super) struct ArrayFigures {
    /// The number of uploads and of downloads.
    pub moves: [u64; 2],
    pub bytes: [u64; 2],
    pub time: Duration,
}

#[derive(Default)]
pub(super) struct Profile {
    pub kernels: BTreeMap<Label, KernelFigures>,
    pub arrays: BTreeMap<Label, ArrayFigures>,
}

static PROFILE: Mutex<Profile> =
    Mutex::new(Profile { kernels: BTreeMap::new(), arrays: BTreeMap::new() });

#[inline]
pub(crate) fn is_on() -> bool {
    settings().is_ok_and(|settings| settings.profile)
}

#[inline]
fn of_kernel(site: &Site, note: impl FnOnce(&mut KernelFigures)) {
    if is_on() {
        note(PROFILE.lock().kernels.entry(Label::at_site(site, "")).or_default());
    }
}

/// Notes that a launch has waited this long for its code.
pub(crate) fn compiled(site: &Site, took: Duration) {
    of_kernel(site, |kernel| kernel.compile_time += took);
}

/// Notes a call on the host.
pub(crate) fn ran_on_host(site: &Site) {
    of_kernel(site, |kernel| kernel.calls += 1);
}

/// Notes a call on a GPU.
#[inline]
pub(crate) fn offloaded(site: &Site, has_results: bool) {
    of_kernel(site, |kernel| {
        (kernel.calls, kernel.offloaded) = (kernel.calls + 1, kernel.offloaded + 1);
        kernel.has_results = has_results;
    });
}

/// Notes that a launch has so many `threads`, on a GPU with this `capacity`.
#[inline]
pub(crate) fn shaped(site: &Site, threads: u64, capacity: u64) {
    of_kernel(site, |it| (it.threads, it.capacity) = (it.threads.max(threads), capacity));
}

/// Notes that each task of a chain runs on one thread, with a row or a chunk of this `width`.
#[inline]
pub(crate) fn left_alone(site: &Site, width: usize) {
    of_kernel(site, |it| (it.has_lone_tasks, it.width) = (true, it.width.max(width)));
}

/// Notes that the host waits for a launch.
#[inline]
pub(crate) fn awaited(site: &Site) {
    of_kernel(site, |kernel| kernel.awaited += 1);
}

/// Notes that a kernel or a transfer has taken this long.
pub(crate) fn spent(Subject { activity, label, .. }: Subject, took: Duration) {
    if !is_on() {
        return;
    }
    let mut profile = PROFILE.lock();
    let (direction, bytes) = match activity {
        Activity::Kernel => return profile.kernels.entry(label).or_default().time += took,
        Activity::Upload(bytes) => (0, bytes),
        Activity::Download(bytes) => (1, bytes),
        Activity::Fill => return,
    };
    let array = profile.arrays.entry(label).or_default();
    array.bytes[direction] += bytes as u64;
    array.time += took;
}

/// Notes that an array is uploaded, or else downloaded, in however many pieces.
pub(crate) fn moved(label: Label, is_upload: bool) {
    if is_on() {
        PROFILE.lock().arrays.entry(label).or_default().moves[usize::from(!is_upload)] += 1;
    }
}

/// Prints the tables and the hints.
pub(crate) fn print() {
    if is_on() {
        let profile = PROFILE.lock();
        let hints = hints::all(&profile).into_iter().map(|hint| format!("\nhint: {hint}\n"));
        eprint!("omp: profile\n{}{}", tables::of(&profile), String::from_iter(hints));
    }
}
