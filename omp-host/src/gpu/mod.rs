//! The GPU back end.
//!
//! A launch is readied in [`run`], shaped in [`geometry`], and either waited for or left as a
//! [`flight`]. Transfers are complete when they return, so only kernels are ever in flight, and
//! borrowed memory is never touched behind its owner's back.

mod chunks;
pub mod driver;
pub mod flight;
mod geometry;
pub mod memory;
mod run;
mod scratch;
pub mod streams;
mod transfer;

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, OnceLock};

use omp_device::abi::Key;
use parking_lot::{Mutex, RwLock};

use self::driver::{Driver, Facts, Failure, Function, Outcome};
use crate::error::{Error, ErrorKind, Result};
use crate::launch::Kind;
use crate::settings::settings;

/// One GPU and its pools. It lasts as long as the process.
pub(crate) struct Gpu {
    pub number: usize,
    /// How many GPUs there are.
    count: usize,
    pub facts: Facts,
    pub driver: Box<dyn Driver>,
    /// The error that ended its use, and the same as a reason to run on the host.
    pub lost: OnceLock<(Error, String)>,
    functions: RwLock<HashMap<Key, Function>>,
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
            driver,
            lost: OnceLock::new(),
            functions: RwLock::default(),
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
        if !failure.is_sticky() {
            return Error::new(
                ErrorKind::Driver { code },
                format!("GPU {number}: {}", failure.text),
            );
        }
        let (error, _) = self.lost.get_or_init(|| {
            let reason = format!("GPU {number} is lost to this process: {}", failure.text);
            let hint = "a wrong index in `unsafe` code or other CUDA code can cause this";
            (Error::new(ErrorKind::DeviceLost { code }, format!("{reason}; {hint}")), reason)
        });
        error.clone()
    }

    /// The kernel's code, which is loaded at its first launch.
    fn function(&self, kind: &Kind) -> Result<Function> {
        let key = kind.identity.key();
        if let Some(function) = self.functions.read().get(&key) {
            return Ok(*function);
        }
        let functions = self.functions.upgradable_read();
        if let Some(function) = functions.get(&key) {
            return Ok(*function);
        }
        let function = self.with_room(0, || self.driver.load(kind))?;
        if function.frame_bytes > 0 {
            let bytes = function.frame_bytes + settings()?.stack_bytes as usize;
            self.with_room(0, || self.driver.reserve_stack(bytes))?;
        }
        parking_lot::RwLockUpgradableReadGuard::upgrade(functions).insert(key, function);
        Ok(function)
    }

    /// Frees what the pools hold and nothing uses.
    pub fn release_memory(&self) {
        self.reap_all();
        self.trim();
        self.lanes.release(self);
        self.scratch.release_logs(self);
    }
}
