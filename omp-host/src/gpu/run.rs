//! A launch from start to end: map its arrays, fill in the kernel, and start it.

use std::sync::Arc;

use omp_device::abi::{ARRAY_ALIGN, MAX_PARAMETER_BYTES, Site};

use super::Gpu;
use super::chunks::Division;
use super::driver::{Function, Stream};
use super::flight::{Blocks, Flight, Launched, Waits};
use super::memory::Block;
use super::scratch::Scratch;
use super::streams::Lease;
use crate::error::{Error, Result};
use crate::launch::{Kernel, Launch};
use crate::trace::{self, Label, Track};

impl Gpu {
    /// Runs a launch that has iterations, and waits for it.
    pub fn run(&'static self, launch: &Launch<'_>) -> Result {
        let function = self.function(&launch.kernel.kind)?;
        // Chunks are faster, unless a later kernel wants the arrays to stay.
        if let Some(division) = Division::of(launch)
            && (launch.site().has(Site::ONLY_KERNEL) || division.is_needed(self))
        {
            return self.run_in_chunks(launch, &function, division);
        }
        let mut waits = Waits::default();
        let _blocks = self.map(launch, &mut waits, |_| true)?;
        let lease = self.lease()?;
        let track = Track::Stream(lease.number);
        let (scratch, _parameter) =
            self.begin(launch, &function, &mut waits, (lease.stream, track))?;
        self.check(self.driver.finish(lease.stream))?;
        // SAFETY: the launch has ended, and its results have the layout of the state.
        unsafe {
            let results = scratch.conclude(launch.site(), launch.is_on_demand());
            let results = results.map_err(|error| waits.blame(error))?;
            launch.state.copy_from_nonoverlapping(results, launch.kernel.kind.state.size());
        }
        self.claim_overwritten(launch, |_| true);
        Ok(())
    }

    /// Starts a launch that has iterations on the region's stream, after its `previous` one.
    pub fn start(
        &'static self,
        launch: &Launch<'_>,
        stream: &mut Option<Arc<Lease>>,
        previous: Option<&Arc<Flight>>,
    ) -> Result<Option<Arc<Flight>>> {
        self.make_way();
        let function = self.function(&launch.kernel.kind)?;
        let mut waits = Waits::default();
        if let Some(previous) = previous.filter(|previous| !waits.add(previous, true)) {
            previous.wait()?;
        }
        if let Some(division) = Division::of(launch).filter(|division| division.is_needed(self)) {
            previous.map(|previous| previous.wait()).transpose()?;
            return self.run_in_chunks(launch, &function, division).map(|()| None);
        }
        let mut blocks = self.map(launch, &mut waits, |_| true)?;
        let lease = match stream {
            Some(lease) => lease.clone(),
            None => stream.insert(self.lease()?.into()).clone(),
        };
        let track = Track::Stream(lease.number);
        let (scratch, parameter) =
            self.begin(launch, &function, &mut waits, (lease.stream, track))?;
        blocks.extend(parameter.map(Arc::new));
        let (site, state) = (launch.site(), launch.kernel.kind.state);
        let kernel =
            Launched { scratch: scratch.into(), site, state, counted: launch.is_on_demand() };
        let flight = self.take_off(lease, Some(kernel), waits, blocks)?;
        self.claim_overwritten(launch, |_| true);
        for (_, usage, array) in launch.arrays() {
            array.storage().attach(&flight, usage.written);
        }
        Ok(Some(flight))
    }

    /// Brings the arrays whose slots `wanted` accepts to the GPU, and puts their addresses in the kernel.
    pub(super) fn map(
        &'static self,
        launch: &Launch<'_>,
        waits: &mut Waits,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<Blocks> {
        let mut blocks = Blocks::new();
        for (slot, usage, array) in launch.arrays() {
            if array.element.align() > ARRAY_ALIGN {
                let name = usage.name;
                let problem = format_args!(
                    "uses `{name}`, whose elements are aligned to more than {ARRAY_ALIGN} bytes"
                );
                return Err(Error::limit(launch.site(), problem));
            }
            if wanted(slot) {
                let need = usage.need(array, launch.site(), None);
                let (base, block) = array.storage().on_gpu(self, &need, Some(waits))?;
                // SAFETY: the kernel has this slot, and has not started.
                unsafe { (*launch.kernel.slot(slot)).base = base as *mut u8 };
                blocks.extend(block);
            }
        }
        Ok(blocks)
    }

    pub(super) fn claim_overwritten(&self, launch: &Launch<'_>, wanted: impl Fn(usize) -> bool) {
        for (_, usage, array) in
            launch.arrays().filter(|(slot, usage, _)| usage.overwritten && wanted(*slot))
        {
            let need = usage.need(array, launch.site(), None);
            if need.overwritten {
                array.storage().overwritten_on(self, need.used);
            }
        }
    }

    /// Starts all of a launch whose arrays are mapped, after `waits`.
    fn begin(
        &'static self,
        launch: &Launch<'_>,
        function: &Function,
        waits: &mut Waits,
        (stream, track): (Stream, Track),
    ) -> Result<(Scratch, Option<Block>)> {
        waits.impose(self, stream)?;
        // SAFETY: the launch borrows its kernel, and the caller keeps `waits` until it has ended.
        unsafe {
            let header = &mut *launch.kernel.header();
            header.producer_count = waits.watched.len() as u8;
            for (producer, scratch) in header.producers.iter_mut().zip(&waits.watched) {
                *producer = scratch.control();
            }
            self.enqueue(launch, function, launch.kernel, (stream, track))
        }
    }

    /// Starts the iterations that the header of `kernel` names, and returns what they hold.
    ///
    /// # Safety
    /// `kernel` is the launch's own or a copy, and its slots are filled. The caller keeps the
    /// arrays and the result until the stream is past it.
    pub(super) unsafe fn enqueue(
        &'static self,
        launch: &Launch<'_>,
        function: &Function,
        kernel: Kernel,
        (stream, track): (Stream, Track),
    ) -> Result<(Scratch, Option<Block>)> {
        let label = Label::at_site(launch.site(), "");
        // SAFETY: the caller's promise.
        unsafe {
            let trips = (*kernel.header()).end - (*kernel.header()).first;
            let geometry = self.shape(launch, function, kernel, trips)?;
            let scratch = self.scratch(stream, function.prints)?;
            (*kernel.header()).control = scratch.control();
            let size = kernel.kind.layout.size();
            let parameter =
                (size > MAX_PARAMETER_BYTES).then(|| self.allocate(size, label)).transpose()?;
            if let Some(block) = &parameter {
                self.upload(block.address, kernel.start, size, label)?;
            }
            trace::info(format_args!(
                "{label}: launch {trips} iterations on GPU {} as {} blocks of {} threads",
                self.number,
                geometry.blocks,
                geometry.threads * geometry.rows,
            ));
            let _span = trace::on_gpu(self, stream, track, "kernel", label);
            let on_device = parameter.as_ref().map(|block| block.address);
            let stack_bytes = function.frame_bytes + (*kernel.header()).stack_bytes as usize;
            self.with_room(0, || {
                let recurses = function.frame_bytes > 0;
                let _stack =
                    recurses.then(|| self.stack.hold(&*self.driver, stack_bytes)).transpose()?;
                self.driver.launch(function, (kernel, on_device), geometry, stream)
            })?;
            Ok((scratch, parameter))
        }
    }
}
