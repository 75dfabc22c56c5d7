//! Runs a kernel's code for the host as if a GPU did, in a program that has no emulations.

use std::sync::atomic::Ordering::Relaxed;

use omp_device::abi::{FaultRecord, Report, Site, Text};
use omp_device::machine::thread_id::Context;
use omp_device::run::producers::{note_skipped, unfinished_producers};
use omp_device::run::program::Share;

use crate::base::erased_kernel::ErasedKernel;
use crate::base::error::ErrorKind;
use crate::base::unwind::catch_in_kernel;
use crate::driver::interface::Geometry;

/// Runs all of a launch, and leaves its results or its failure in the scratch.
///
/// # Safety
/// The kernel is filled, and what it names is alive.
pub(super) unsafe fn execute(kernel: ErasedKernel, geometry: Geometry) {
    let site = kernel.vtable.site;
    let (teams, threads) =
        (geometry.blocks as usize * geometry.rows as usize, geometry.threads as usize);
    let workers = if site.has(Site::TEAMS) { teams } else { teams * threads };
    let context = Context { level: 1, threads, teams, initial: false, ..Context::HOST };
    let share = Share { range: 0..workers as u64, context, logical: true };
    let text = |text: &str| {
        let mut bytes = [0; 508];
        let len = text.len().min(bytes.len());
        bytes[..len].copy_from_slice(&text.as_bytes()[..len]);
        Text { len: len as u32, bytes }
    };
    // SAFETY: the kernel is filled, and its scratch and its producers' are alive.
    unsafe {
        let header = *kernel.header();
        let report = (*header.control).report as *mut Report;
        let producers = unfinished_producers(&header);
        if producers != 0 {
            note_skipped(&header, producers);
        } else if let Err(error) =
            catch_in_kernel(site, || (kernel.vtable.run_alone)(kernel.start, &share, report.cast()))
            && let ErrorKind::Panic { file, line, message } = error.kind()
        {
            let fault = &mut (*report).fault;
            (fault.kind, fault.line) = (FaultRecord::LITERAL, *line);
            (fault.file, fault.text, fault.detail) = (text(file), text(message), text(""));
            (*header.control).fault.store(1, Relaxed);
        }
    }
}
