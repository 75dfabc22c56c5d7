//! The GPU back end.
//!
//! A launch is readied in [`run`], shaped in [`geometry`], and either waited for or left as a
//! [`flight`]. Transfers are complete when they return, so only kernels are ever in flight, and
//! borrowed memory is never touched behind its owner's back.

mod chunks;
pub mod driver;
pub mod flight;
mod functions;
mod geometry;
pub mod memory;
mod run;
mod scratch;
mod stack;
pub mod streams;
mod transfer;

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use self::driver::{Driver, Facts, Failure, Outcome};
use crate::error::{Error, ErrorKind, Result};

/// One GPU and its pools. It lasts as long as the process.
pub(crate) struct Gpu {
    pub number: usize,
    /// How many GPUs there are.
    count: usize,
    pub facts: Facts,
    pub driver: Box<dyn Driver>,
    /// The error that ended its use, and the same as a reason to run on the host.
    pub lost: OnceLock<(Error, String)>,
    functions: functions::Table,
    stack: stack::Reservation,
    memory: Mutex<memory::Cache>,
    streams: streams::Pool,
    scratch: scratch::Pool,
    lanes: transfer::Pool,
    /// The flights that may still be running, oldest first.
    flights: Mutex<VecDeque<Arc<flight::Flight>>>,
}

impl Gpu {
    pub fn open(
        number: usize,
        count: usize,
        driver: Box<dyn Driver>,
    ) -> std::result::Result<Self, String> {
        let reason = |failure: Failure| format!("GPU {number} is unusable: {}", failure.text);
        Ok(Self {
            number,
            count,
            facts: driver.facts().map_err(reason)?,
            streams: streams::Pool::new(&*driver).map_err(reason)?,
            stack: stack::Reservation::new(&*driver).map_err(reason)?,
            driver,
            lost: OnceLock::new(),
            functions: functions::Table::default(),
            memory: Mutex::default(),
            scratch: scratch::Pool::default(),
            lanes: transfer::Pool::default(),
            flights: Mutex::default(),
        })
    }

    /// Turns a driver's failure into an error, and notes if the GPU is lost.
    #[inline]
    pub fn check<T>(&self, outcome: Outcome<T>) -> Result<T> {
        outcome.map_err(|failure| self.explain(failure))
    }

    #[cold]
    fn explain(&self, failure: Failure) -> Error {
        let (number, code) = (self.number, failure.code);
        let Some(hint) = failure.sticky_hint() else {
            return Error::new(
                ErrorKind::Driver { code },
                format!("GPU {number}: {}", failure.text),
            );
        };
        let (error, _) = self.lost.get_or_init(|| {
            let reason = format!("GPU {number} is lost to this process: {}", failure.text);
            (Error::new(ErrorKind::DeviceLost { code }, format!("{reason}; {hint}")), reason)
        });
        error.clone()
    }

    /// Frees what the pools hold and nothing uses.
    pub fn release_memory(&self) {
        self.reap_all();
        self.trim();
        self.lanes.release(self);
        self.scratch.release_logs(self);
        self.stack.release(&*self.driver);
    }
}
