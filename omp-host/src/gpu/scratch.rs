//! A launch's scratch: a control block on the device, and a report in pinned memory.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use omp_device::abi::{Control, FaultRecord, PARTIAL_BYTES, Report, Site, render};
use omp_device::library::print::{CAPACITY, Line};
use parking_lot::Mutex;

use super::context::Context;
use crate::base::error::{Error, ErrorKind, Result};
use crate::driver::interface::Stream;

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

pub(super) struct ScratchPool {
    context: &'static Context,
    /// The addresses of both halves, and whether the control block needs a reset. They are kept
    /// sorted, so that launches which repeat get the same ones, and their graph stays as it is.
    idle: Mutex<Vec<(usize, usize, bool)>>,
    logs: Mutex<Vec<usize>>,
}

/// Goes back to the pool when dropped, by when its launch must have ended.
pub(crate) struct Scratch {
    pool: &'static ScratchPool,
    control: usize,
    pinned: usize,
    dirty: AtomicBool,
}

impl ScratchPool {
    pub fn new(context: &'static Context) -> Self {
        Self { context, idle: Mutex::default(), logs: Mutex::default() }
    }

    pub fn release_logs(&self) {
        for log in std::mem::take(&mut *self.logs.lock()) {
            // SAFETY: nothing uses an idle log.
            unsafe { self.context.driver.free(log, true) };
        }
    }

    /// Scratch that is ready for the next launch on `stream`. If none is idle, `allocate` gives
    /// the device memory for more.
    pub fn take(
        &'static self,
        stream: Stream,
        prints: bool,
        allocate: impl FnOnce(usize) -> Result<usize>,
    ) -> Result<Scratch> {
        let idle = self.idle.lock().pop();
        let (control, pinned, dirty) = match idle {
            Some(entry) => entry,
            None => self.add_batch(allocate(BATCH * DEVICE_BYTES)?)?,
        };
        let scratch = Scratch { pool: self, control, pinned, dirty: true.into() };
        if dirty {
            let pristine = pinned + std::mem::offset_of!(Pinned, pristine);
            // SAFETY: both halves are this scratch's alone.
            self.context.check(unsafe {
                self.context.driver.copy(control, pristine, size_of::<Control>(), stream)
            })?;
        }
        if prints {
            let idle = self.logs.lock().pop();
            let log = idle.map_or_else(|| self.zeroed_pinned(LOG_BYTES), Ok)?;
            // SAFETY: no launch uses the report yet.
            unsafe { (*scratch.report()).log = log };
        }
        Ok(scratch)
    }

    fn put(&self, entry: (usize, usize, bool)) {
        let mut idle = self.idle.lock();
        let at = idle.iter().rposition(|other| *other < entry).map_or(0, |before| before + 1);
        idle.insert(at, entry);
    }

    fn zeroed_pinned(&self, bytes: usize) -> Result<usize> {
        let start = self.context.check(self.context.driver.allocate(bytes, true))?;
        // SAFETY: the memory is new.
        unsafe { (start as *mut u8).write_bytes(0, bytes) };
        Ok(start)
    }

    /// Cuts the memory at `device` into scratch, and returns the first.
    fn add_batch(&self, device: usize) -> Result<(usize, usize, bool)> {
        let host = self.zeroed_pinned(BATCH * size_of::<Pinned>())?;
        let entry = |index: usize| {
            let pinned = host + index * size_of::<Pinned>();
            let pristine =
                Control { report: pinned, devices: self.context.count, ..Control::default() };
            // SAFETY: the memory is new, aligned and zeroed, which suits a `Pinned`.
            unsafe { (*(pinned as *mut Pinned)).pristine = pristine };
            (device + index * DEVICE_BYTES, pinned, true)
        };
        (1..BATCH).map(entry).for_each(|entry| self.put(entry));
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

    /// How many launches had not ended well when the last one with this scratch was skipped.
    ///
    /// # Safety
    /// Its launches have ended.
    pub unsafe fn take_unfinished(&self) -> u32 {
        // SAFETY: nothing else uses the report.
        unsafe { std::mem::take(&mut (*self.report()).unfinished) }
    }

    /// Prints what the launch printed, and returns the address of its results or its failure.
    /// With `counted`, it took its iterations from the control block's counter.
    ///
    /// # Safety
    /// The launch has ended, and this is called once.
    pub unsafe fn conclude(&self, site: &Site, counted: bool) -> Result<*const u8> {
        // SAFETY: the launch has ended, so nothing else uses the report.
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
            FaultRecord::HEAP_FULL => {
                return Err(super::heap::exhausted(site, values[0] as usize, values[1] as usize));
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
        let log = unsafe {
            self.take_unfinished();
            std::mem::take(&mut (*self.report()).log)
        };
        if log != 0 {
            self.pool.logs.lock().push(log);
        }
        self.pool.put((self.control, self.pinned, *self.dirty.get_mut()));
    }
}
