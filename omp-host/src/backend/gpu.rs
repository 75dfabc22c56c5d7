//! A launch from start to end: map its arrays, fill in the kernel, and start it.

use std::sync::Arc;

use omp_device::abi::{ARRAY_ALIGN, MAX_PARAMETER_BYTES, Site};

use super::chunks::Chunks;
use super::geometry;
use super::launch::Launch;
use super::variant::{self, Choice};
use crate::base::erased_kernel::ErasedKernel;
use crate::base::error::{Error, Result};
use crate::base::log::{self, Label};
use crate::driver::interface::Stream;
use crate::gpu::Gpu;
use crate::gpu::memory::Block;
use crate::gpu::scratch::Scratch;
use crate::gpu::streams::PooledStream;
use crate::gpu::submission::{Blocks, Launched, Submission, Waits};
use crate::gpu::timeline::{self, Track};

/// A launch that has iterations, on the GPU that is to run it.
pub(crate) struct GpuLaunch<'a> {
    pub(super) gpu: &'static Gpu,
    pub(super) launch: &'a Launch<'a>,
    pub(super) choice: Choice,
}

impl<'a> GpuLaunch<'a> {
    /// Loads the kernel's code.
    pub fn new(gpu: &'static Gpu, launch: &'a Launch<'a>) -> Result<Self> {
        Ok(Self { gpu, launch, choice: variant::choose(gpu, launch)? })
    }

    /// Runs the launch, and waits for it.
    pub fn run(&self) -> Result {
        let Self { gpu, launch, .. } = *self;
        // Chunks are faster, unless a later kernel wants the arrays to stay.
        if let Some(chunks) = Chunks::of(self)
            && (launch.site().has(Site::ONLY_KERNEL) || chunks.are_needed())
        {
            return chunks.run();
        }
        let mut waits = Waits::default();
        let _blocks = self.map(&mut waits, |_| true)?;
        let stream = gpu.streams.lease()?;
        let (scratch, _parameter) = self.begin(&mut waits, &stream)?;
        gpu.context.check(gpu.context.driver.finish(stream.stream))?;
        // SAFETY: the launch has ended, and its results have the layout of the state.
        unsafe {
            let results = scratch.conclude(launch.site(), launch.is_on_demand());
            let results = results.map_err(|error| waits.blame(error))?;
            launch.state.copy_from_nonoverlapping(results, launch.kernel.vtable.state.size());
        }
        self.claim_overwritten(|_| true);
        Ok(())
    }

    /// Starts the launch on the region's `stream`, after the region's `previous` one.
    pub fn start(
        &self,
        stream: &mut Option<Arc<PooledStream>>,
        previous: Option<&Arc<Submission>>,
    ) -> Result<Option<Arc<Submission>>> {
        let Self { gpu, launch, .. } = *self;
        gpu.submissions.throttle();
        let mut waits = Waits::default();
        if let Some(previous) = previous.filter(|previous| !waits.add(previous, true)) {
            previous.wait()?;
        }
        if let Some(chunks) = Chunks::of(self).filter(Chunks::are_needed) {
            previous.map(|previous| previous.wait()).transpose()?;
            return chunks.run().map(|()| None);
        }
        let mut blocks = self.map(&mut waits, |_| true)?;
        let stream = match stream {
            Some(stream) => stream.clone(),
            None => stream.insert(gpu.streams.lease()?.into()).clone(),
        };
        let (scratch, parameter) = self.begin(&mut waits, &stream)?;
        blocks.extend(parameter.map(Arc::new));
        let (site, state) = (launch.site(), launch.kernel.vtable.state);
        let kernel =
            Launched { scratch: scratch.into(), site, state, counted: launch.is_on_demand() };
        let submission = gpu.submissions.submit(stream, Some(kernel), waits, blocks)?;
        self.claim_overwritten(|_| true);
        for (_, usage, array) in launch.arrays() {
            array.storage().attach(&submission, usage.written);
        }
        Ok(Some(submission))
    }

    /// Brings the arrays whose slots `wanted` accepts to the GPU, and puts their addresses in the kernel.
    pub(super) fn map(&self, waits: &mut Waits, wanted: impl Fn(usize) -> bool) -> Result<Blocks> {
        let (launch, mut blocks) = (self.launch, Blocks::new());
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
                let (base, block) = array.storage().on_gpu(self.gpu, &need, Some(waits))?;
                // SAFETY: the kernel has this slot, and has not started.
                unsafe { (*launch.kernel.slot(slot)).base = base as *mut u8 };
                blocks.extend(block);
            }
        }
        Ok(blocks)
    }

    /// Notes that only the GPU holds what the launch overwrites, in the slots that `wanted` accepts.
    pub(super) fn claim_overwritten(&self, wanted: impl Fn(usize) -> bool) {
        for (_, usage, array) in
            self.launch.arrays().filter(|(slot, usage, _)| usage.overwritten && wanted(*slot))
        {
            let need = usage.need(array, self.launch.site(), None);
            if need.overwritten {
                array.storage().overwritten_on(self.gpu, need.used);
            }
        }
    }

    /// Starts all of a launch whose arrays are mapped, after `waits`.
    fn begin(&self, waits: &mut Waits, stream: &PooledStream) -> Result<(Scratch, Option<Block>)> {
        waits.impose(self.gpu.context, stream.stream)?;
        // SAFETY: the launch borrows its kernel, and the caller keeps `waits` until it has ended.
        unsafe {
            let header = &mut *self.launch.kernel.header();
            header.producer_count = waits.watched.len() as u8;
            for (producer, scratch) in header.producers.iter_mut().zip(&waits.watched) {
                *producer = scratch.control();
            }
            self.enqueue(self.launch.kernel, stream.stream, Track::Stream(stream.number))
        }
    }

    /// Starts the iterations that the header of `kernel` names, and returns what they hold.
    ///
    /// # Safety
    /// `kernel` is the launch's own or a copy, and its slots are filled. The caller keeps the
    /// arrays and the result until the stream is past it.
    pub(super) unsafe fn enqueue(
        &self,
        kernel: ErasedKernel,
        stream: Stream,
        track: Track,
    ) -> Result<(Scratch, Option<Block>)> {
        let Self { gpu, launch, choice: Choice { ref function, cut, remark } } = *self;
        let label = Label::at_site(launch.site(), "");
        // SAFETY: the kernel is this launch's alone, and the caller keeps what it names until the
        // stream is past it.
        unsafe {
            let trips = (*kernel.header()).end - (*kernel.header()).first;
            let geometry = geometry::shape(gpu.context, launch, function, cut, kernel)?;
            let scratch = gpu.scratch(stream, function.prints)?;
            (*kernel.header()).control = scratch.control();
            let size = kernel.vtable.layout.size();
            let parameter =
                (size > MAX_PARAMETER_BYTES).then(|| gpu.allocate(size, label)).transpose()?;
            if let Some(block) = &parameter {
                gpu.transfers.upload(block.address, kernel.start, size, label)?;
            }
            log::info(format_args!(
                "{label}: launch {trips} iterations on GPU {} as {} blocks of {} threads{remark}",
                gpu.context.number,
                geometry.blocks,
                geometry.threads * geometry.rows,
            ));
            let _span = timeline::on_gpu(gpu.streams, stream, track, "kernel", label);
            let on_device = parameter.as_ref().map(|block| block.address);
            let stack_bytes = function.frame_bytes + (*kernel.header()).stack_bytes as usize;
            gpu.with_room(0, || {
                let recurses = function.frame_bytes > 0;
                let _stack = recurses.then(|| gpu.stack.hold(stack_bytes)).transpose()?;
                gpu.context.driver.launch(function, (kernel, on_device), geometry, stream)
            })?;
            Ok((scratch, parameter))
        }
    }
}
