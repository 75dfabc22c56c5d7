//! Each launch's own scratch: a control block on the device, and a report in pinned memory.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use omp_device::abi::{Control, FaultRecord, PARTIAL_BYTES, Report, Site};
use omp_device::fault::render;
use omp_device::print::{CAPACITY, Line};
use parking_lot::Mutex;

use super::Gpu;
use super::driver::Stream;
use crate::error::{Error, ErrorKind, Result};

const BATCH: usize = 16;
const DEVICE_BYTES: usize = size_of::<Control>() + PARTIAL_BYTES;
const LOG_BYTES: usize = CAPACITY * size_of::<Line>();

/// The pinned half.
#[repr(C)]
struct Pinned {
    report: Report,
    /// What the control block is reset to.
    pristine: Control,
}

#[derive(Default)]
pub(super) struct Pool {
    /// The addresses of both halves, and whether the control block needs a reset.
    idle: Mutex<Vec<(usize, usize, bool)>>,
    logs: Mutex<Vec<usize>>,
}

impl Pool {
    pub fn release_logs(&self, gpu: &Gpu) {
        for log in std::mem::take(&mut *self.logs.lock()) {
            // SAFETY: nothing uses an idle log.
            unsafe { gpu.driver.free(log, true) };
        }
    }
}

/// Goes back to the pool when dropped, by when its launch must have ended.
pub(super) struct Scratch {
    gpu: &'static Gpu,
    control: usize,
    pinned: usize,
    dirty: AtomicBool,
}

impl Gpu {
    /// Scratch that is ready for the next launch on `stream`.
    pub(super) fn scratch(&'static self, stream: Stream, prints: bool) -> Result<Scratch> {
        let idle = self.scratch.idle.lock().pop();
        let (control, pinned, dirty) = idle.map_or_else(|| self.more_scratch(), Ok)?;
        let scratch = Scratch { gpu: self, control, pinned, dirty: true.into() };
        if dirty {
            let pristine = pinned + std::mem::offset_of!(Pinned, pristine);
            // SAFETY: both halves are this scratch's alone.
            self.check(unsafe {
                self.driver.copy(control, pristine, size_of::<Control>(), stream)
            })?;
        }
        if prints {
            let idle = self.scratch.logs.lock().pop();
            let log = idle.map_or_else(|| self.zeroed_pinned(LOG_BYTES), Ok)?;
            // SAFETY: no launch uses the report yet.
            unsafe { (*scratch.report()).log = log };
        }
        Ok(scratch)
    }

    fn zeroed_pinned(&self, bytes: usize) -> Result<usize> {
        let start = self.check(self.driver.allocate(bytes, true))?;
        // SAFETY: the memory is new.
        unsafe { (start as *mut u8).write_bytes(0, bytes) };
        Ok(start)
    }

    fn more_scratch(&self) -> Result<(usize, usize, bool)> {
        let bytes = BATCH * DEVICE_BYTES;
        let device = self.with_room(bytes, || self.driver.allocate(bytes, false))?;
        let host = self.zeroed_pinned(BATCH * size_of::<Pinned>())?;
        let entry = |index: usize| {
            let pinned = host + index * size_of::<Pinned>();
            let pristine = Control { report: pinned, devices: self.count, ..Control::default() };
            // SAFETY: the memory is new, aligned and zeroed, which suits a `Pinned`.
            unsafe { (*(pinned as *mut Pinned)).pristine = pristine };
            (device + index * DEVICE_BYTES, pinned, true)
        };
        self.scratch.idle.lock().extend((1..BATCH).map(entry));
        Ok(entry(0))
    }
}

impl Scratch {
    pub fn control(&self) -> *mut Control {
        self.control as *mut Control
    }

    fn report(&self) -> *mut Report {
        self.pinned as *mut Report
    }

    /// Prints what the launch printed, and returns the address of its results or its failure.
    /// With `counted`, it took its iterations from the control block's counter.
    ///
    /// # Safety
    /// The launch has ended, and this is called once.
    pub unsafe fn conclude(&self, site: &Site, counted: bool) -> Result<*const u8> {
        // SAFETY: the caller's promise.
        let report = unsafe { &mut *self.report() };
        let kind = std::mem::take(&mut report.fault.kind);
        self.dirty.store(counted || kind != 0 || report.log != 0, Relaxed);
        if report.log != 0 {
            // SAFETY: the log has this many lines, and those with an id are written.
            let lines =
                unsafe { std::slice::from_raw_parts_mut(report.log as *mut Line, CAPACITY) };
            for line in lines.iter_mut().take_while(|line| line.id != 0) {
                line.print();
                line.id = 0;
            }
            if std::mem::take(&mut report.log_overflowed) != 0 {
                eprintln!(
                    "omp: a kernel of `{}` printed more than {CAPACITY} lines; the rest are left out",
                    site.function
                );
            }
        }
        let FaultRecord { line, column, values, file, text, detail, .. } = &report.fault;
        let message = match kind {
            0 => return Ok(report.result.as_ptr()),
            FaultRecord::PRODUCER_FAILED => {
                return Err(Error::new(ErrorKind::Poisoned, "a task that wrote the data failed"));
            }
            FaultRecord::PATTERN => render(&text.as_str(), &detail.as_str(), *values),
            _ => format!("{}{}", text.as_str(), detail.as_str()),
        };
        Err(match line {
            0 => Error::panic(site, (site.file, site.line, site.column), &message),
            _ => Error::panic(site, (&file.as_str(), *line, *column), &message),
        })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // SAFETY: no launch uses the report any more.
        let log = unsafe { std::mem::take(&mut (*self.report()).log) };
        if log != 0 {
            self.gpu.scratch.logs.lock().push(log);
        }
        self.gpu.scratch.idle.lock().push((self.control, self.pinned, *self.dirty.get_mut()));
    }
}
