//! One GPU's resources, in pools. Nothing here knows of arrays or launches.
//!
//! Transfers are complete when they return, so only kernels are ever left running, as a
//! `Submission`, and borrowed memory is never touched behind its owner's back.

pub(crate) mod context;
pub mod devices;
pub(crate) mod functions;
mod graphs;
pub(crate) mod heap;
pub(crate) mod in_flight;
pub(crate) mod memory;
pub(crate) mod scratch;
pub(crate) mod stack;
pub(crate) mod streams;
pub(crate) mod submission;
pub(crate) mod timeline;
pub(crate) mod transfer;
pub(crate) mod waits;

use std::any::Any;
use std::sync::OnceLock;
use std::time::Instant;

use parking_lot::Mutex;

use self::context::Context;
use self::functions::{FunctionTable, KernelCode};
use self::graphs::Graphs;
use self::in_flight::InFlight;
use self::memory::{Block, MemoryPool};
use self::scratch::{Scratch, ScratchPool};
use self::stack::Reservation;
use self::streams::StreamPool;
use self::transfer::Transfers;
use crate::base::erased_kernel::KernelVtable;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::log::Label;
use crate::driver::interface::{Driver, Failure, Flavour, Function, Outcome, Stream};
use crate::record::profile;

/// A GPU's pools. Its own methods are those that need memory, which other pools may have to free.
pub(crate) struct Gpu {
    pub context: &'static Context,
    pub streams: &'static StreamPool,
    pub memory: MemoryPool,
    pub transfers: Transfers,
    pub in_flight: InFlight,
    pub stack: Reservation,
    /// The host's buffers in which the last launch has packed what it reaches.
    pub packing: Mutex<Option<Box<dyn Any + Send>>>,
    functions: FunctionTable,
    graphs: Graphs,
    scratch: ScratchPool,
}

impl Gpu {
    /// GPU `number`, of `count`. It is never closed.
    pub fn open(number: usize, count: usize, driver: Box<dyn Driver>) -> Outcome<Self> {
        let context =
            Context { number, count, info: driver.info()?, driver, lost: OnceLock::new() };
        let context = &*Box::leak(Box::new(context));
        let streams = &*Box::leak(Box::new(StreamPool::new(context)?));
        Ok(Self {
            context,
            streams,
            memory: MemoryPool::new(context),
            transfers: Transfers::new(streams),
            in_flight: InFlight::default(),
            stack: Reservation::new(&*context.driver)?,
            packing: Mutex::default(),
            functions: FunctionTable::default(),
            graphs: Graphs::new(context),
            scratch: ScratchPool::new(context),
        })
    }

    /// A block of at least `bytes`, for what `label` names.
    pub fn allocate(&'static self, bytes: usize, label: Label) -> Result<Block> {
        self.with_room(bytes, || self.memory.allocate(bytes))
            .map_err(|error| Error::new(error.kind().clone(), format!("{label}: {error}")))
    }

    /// What is known of a kernel's code.
    pub fn code(&self, vtable: &KernelVtable) -> Result<&'static KernelCode> {
        let variants = || self.context.check(self.context.driver.variants(vtable));
        self.functions.get(vtable.identity.key(), variants)
    }

    /// A flavour of that `code`, which is compiled at its first use.
    pub fn function(
        &self,
        vtable: &KernelVtable,
        code: &KernelCode,
        flavour: Flavour,
    ) -> Result<Function> {
        code.get_or_load(flavour, |flavour| {
            let began = Instant::now();
            let function = self.with_room(0, || self.context.driver.load(vtable, flavour))?;
            profile::compiled(vtable.site, began.elapsed());
            self.stack.note(&function);
            Ok(Function { has_warp_teams: flavour.has_warp_teams, ..function })
        })
    }

    /// Scratch that is ready for the next launch on `stream`.
    pub fn scratch(&'static self, stream: Stream, prints: bool) -> Result<Scratch> {
        let allocate = |bytes| self.with_room(bytes, || self.context.driver.allocate(bytes, false));
        self.scratch.take(stream, prints, allocate)
    }

    /// Makes a call that needs `requested` bytes of device memory, or an unknown amount if 0. If
    /// there is too little, the idle blocks and then the running tasks give theirs back first.
    pub fn with_room<T>(&self, requested: usize, call: impl Fn() -> Outcome<T>) -> Result<T> {
        let Context { number, info, driver, .. } = self.context;
        let mut remedies = [InFlight::reap_all, InFlight::wait_for_all].into_iter();
        loop {
            match call() {
                Err(Failure { code: Failure::OUT_OF_MEMORY, .. }) => {}
                outcome => return self.context.check(outcome),
            }
            let Some(remedy) = remedies.next().filter(|_| requested <= info.memory_bytes) else {
                break;
            };
            remedy(&self.in_flight);
            self.memory.trim();
        }
        let (free, total) = self.context.check(driver.memory())?;
        let need = match requested {
            0 => "a kernel's code and stack do not fit".into(),
            _ => format!("{requested} bytes are needed"),
        };
        let message =
            format!("GPU {number} is out of memory: {need}, and {free} of {total} are free");
        Err(Error::new(ErrorKind::OutOfMemory { requested, free, total }, message))
    }

    /// Frees what the pools hold and nothing uses.
    pub fn release_memory(&self) {
        self.in_flight.reap_all();
        self.graphs.clear();
        self.packing.lock().take();
        self.memory.trim();
        self.transfers.release();
        self.scratch.release_logs();
        self.stack.release();
    }
}
