//! A launch from start to end: map its arrays, fill in the kernel, and start it.

use omp_device::abi::copy_plan::{CopyPlan, Root};
use omp_device::abi::{ARRAY_ALIGN, ImageHeader, MAX_PARAMETER_BYTES, Site};
use omp_device::machine::random;

use super::chunks::Chunks;
use super::geometry;
use super::launch::Launch;
use super::variant::{self, Choice};
use crate::arrays::erased_array::ErasedArray;
use crate::arrays::order::Role;
use crate::arrays::usage::Use;
use crate::base::erased_kernel::ErasedKernel;
use crate::base::error::{Error, Result};
use crate::base::log::{self, Label};
use crate::base::settings::settings;
use crate::driver::interface::{Geometry, Stream};
use crate::gpu::functions::KernelCode;
use crate::gpu::memory::Block;
use crate::gpu::scratch::Scratch;
use crate::gpu::stack::MOST_BYTES;
use crate::gpu::streams::PooledStream;
use crate::gpu::submission::{Blocks, Ticket};
use crate::gpu::timeline;
use crate::gpu::waits::Waits;
use crate::gpu::{Gpu, heap};
use crate::queue::kernels::{Entry, Queue};
use crate::reach::lent::{self, Lent};
use crate::record::profile;
use crate::record::trace::{Activity, Subject, Track};

/// A launch that has iterations, on the GPU that is to run it.
pub(crate) struct GpuLaunch<'a> {
    pub(super) gpu: &'static Gpu,
    pub(super) launch: &'a Launch<'a>,
    choice: Choice,
    /// What its data reaches, if that is more than plain bytes.
    pub(super) plan: Option<&'static CopyPlan>,
    code: &'static KernelCode,
}

/// Whose queue a launch joins.
#[derive(Clone, Copy)]
pub(crate) enum Caller<'a> {
    /// A call that waits before it returns. Its failure poisons nothing.
    Region,
    Batch,
    /// A task, which may have to follow a batch's last kernel.
    Task(Option<&'a Ticket>),
}

/// A launch's arrays on its GPU.
#[derive(Default)]
pub(super) struct Mapping {
    blocks: Blocks,
    /// Whether some of what it overwrites is garbage until it has.
    is_blank: bool,
    lent: Option<Box<Lent>>,
}

impl<'a> GpuLaunch<'a> {
    /// Loads the kernel's code.
    pub fn new(gpu: &'static Gpu, launch: &'a Launch<'a>) -> Result<Self> {
        let code = variant::code_of(gpu, launch)?;
        let choice = variant::choose(gpu, code, launch)?;
        profile::offloaded(launch.site(), launch.has_results());
        Ok(Self { gpu, launch, choice, plan: code.copy_plan, code })
    }

    /// Each array whose elements are plain bytes, with its slot and use.
    fn flat_arrays(&self) -> impl Iterator<Item = (usize, &'a Use<'a>, &'a ErasedArray<'a>)> {
        self.launch.arrays().filter(|(slot, ..)| self.plan.is_none_or(|plan| !plan.covers(*slot)))
    }

    /// Whether it is sure that `launch` will neither panic nor print on `gpu`.
    pub fn cannot_fail(gpu: &'static Gpu, launch: &Launch<'_>) -> Result<bool> {
        let is_quiet = |Choice { function, .. }| function.is_infallible && !function.prints;
        let code = variant::code_of(gpu, launch)?;
        Ok(variant::may_be_infallible(code, launch)
            && is_quiet(variant::choose(gpu, code, launch)?))
    }

    /// Whether the host needs what the kernel gives or prints before it goes on.
    pub fn is_awaited(&self) -> bool {
        self.launch.has_results() || self.choice.function.prints
    }

    /// Whether it needs a heap.
    pub(super) fn allocates(&self) -> bool {
        self.code.has(ImageHeader::ALLOCATES)
    }

    /// Whether the host has work to do when it ends.
    fn needs_host(&self) -> bool {
        let uses = self.launch.uses;
        self.allocates()
            || uses.iter().any(|usage| usage.is_counted)
            || self.plan.is_some_and(|plan| lent::comes_back(plan, uses))
    }

    /// Runs the launch, and waits for it.
    pub fn run(&self) -> Result {
        let Self { gpu, launch, .. } = *self;
        profile::awaited(launch.site());
        // Chunks are faster, unless a later kernel wants the arrays to stay.
        if let Some(chunks) = Chunks::of(self)
            && (launch.site().has(Site::ONLY_KERNEL) || chunks.are_needed())
        {
            return chunks.run();
        }
        let mut waits = Waits::default();
        let mut mapping = self.map(&mut waits, |_| true)?;
        let stream = gpu.streams.lease()?;
        // SAFETY: the arrays are mapped, and all is kept until the launch has ended. Its results then
        // have the layout of the state.
        unsafe {
            let (scratch, _parameter) =
                self.begin(self.shape(launch.kernel)?, &mut waits, &stream)?;
            gpu.context.check(gpu.context.driver.finish(stream.stream))?;
            let results = scratch.conclude(launch.site(), launch.is_on_demand());
            let results = results.map_err(|error| waits.blame(error))?.cast_mut();
            if mapping.is_blank {
                self.claim_overwritten(|_| true);
            }
            for (.., array) in launch.arrays().filter(|(_, usage, _)| usage.is_counted) {
                array.storage().discard(array.bytes_of(*results.cast()..array.len));
            }
            mapping.lent.as_mut().map_or(Ok(()), |lent| lent.copy_back(launch.uses, results))?;
            self.store_results(results);
        }
        Ok(())
    }

    /// # Safety
    /// `results` have the layout of the kernel's state.
    unsafe fn store_results(&self, results: *const u8) {
        let Launch { state, kernel, .. } = self.launch;
        // SAFETY: the launch borrows a state.
        unsafe { state.copy_from_nonoverlapping(results, kernel.vtable.state.size()) };
    }

    /// Adds the launch to `queue`, and waits only if it [is awaited](Self::is_awaited).
    pub fn join(&self, queue: &mut Queue, caller: Caller<'_>) -> Result {
        if let Some(ticket) = self.start(queue, caller)?.filter(|_| self.is_awaited()) {
            queue.finish()?;
            // SAFETY: the kernel was its submission's last.
            unsafe { self.store_results(ticket.submission.wait()?.start()) };
        }
        Ok(())
    }

    /// Adds the launch to `queue`. It gets no ticket if it had to run at once.
    pub fn start(&self, queue: &mut Queue, caller: Caller<'_>) -> Result<Option<Ticket>> {
        let Self { launch, choice: Choice { ref function, .. }, .. } = *self;
        let (mut waits, chunks) = (queue.waits(), Chunks::of(self).filter(Chunks::are_needed));
        let is_at_once = chunks.is_some() || self.needs_host();
        if let Caller::Task(Some(earlier)) = caller
            && (is_at_once || !waits.add(earlier, true))
        {
            earlier.wait().map_err(|error| error.as_poison())?;
        }
        if is_at_once {
            queue.finish().map_err(|error| error.as_poison())?;
            return chunks.map_or_else(|| self.run(), |chunks| chunks.run()).map(|()| None);
        }
        let Mapping { blocks, is_blank, lent } = self.map(&mut waits, |_| true)?;
        let (kernel, is_counted) = (launch.kernel, launch.is_on_demand());
        let has_followers =
            matches!(caller, Caller::Batch) || !launch.site().has(Site::ONLY_KERNEL);
        // SAFETY: the launch borrows its kernel, and the queue keeps the blocks and the waits.
        let ticket = unsafe {
            let geometry = self.shape(kernel)?;
            let entry =
                Entry { function, geometry, kernel, is_counted, has_followers, waits, blocks };
            queue.push(entry, |waits, stream| self.begin(geometry, waits, stream))?
        };
        let writer = if matches!(caller, Caller::Region) { Role::Writer } else { Role::Producer };
        for (_, usage, array) in self.flat_arrays() {
            let role = if usage.written { writer } else { Role::Reader };
            array.storage().attach(&ticket, array.extent(), role);
        }
        if let Some(lent) = lent {
            lent.attach(&ticket);
            // A long loop of such launches would hold as many copies of its data.
            if lent.has_arena() && !matches!(caller, Caller::Task(_)) {
                queue.finish()?;
            }
        }
        if is_blank {
            // No poison would hide the garbage.
            if writer == Role::Writer {
                queue.finish()?;
            }
            self.claim_overwritten(|_| true);
        }
        Ok(Some(ticket))
    }

    /// Brings the arrays whose slots `wanted` accepts to the GPU, and puts their addresses in the kernel.
    pub(super) fn map(&self, waits: &mut Waits, wanted: impl Fn(usize) -> bool) -> Result<Mapping> {
        let (launch, mut mapping) = (self.launch, Mapping::default());
        // This comes first, since it may bring an array to the host.
        if let Some(plan) = self.plan {
            let kernel = (launch.kernel, launch.uses);
            // SAFETY: the launch borrows its kernel and what that reaches, and the copies are filled.
            let lent = unsafe { Lent::new(self.gpu, plan, kernel, waits, &mut mapping.blocks)? };
            mapping.lent = Some(lent.into());
        }
        for (slot, usage, array) in self.flat_arrays() {
            if array.element.align() > ARRAY_ALIGN {
                let name = usage.name;
                let problem = format_args!(
                    "uses `{name}`, whose elements are aligned to more than {ARRAY_ALIGN} bytes"
                );
                return Err(Error::limit(launch.site(), problem));
            }
            if wanted(slot) {
                let need = usage.need(array, launch.site(), None);
                let placed = array.storage().on_gpu(self.gpu, &need, waits)?;
                // SAFETY: the kernel has this slot, and has not started.
                unsafe { (*launch.kernel.slot(slot)).base = placed.address as *mut u8 };
                // `SmallVec::extend` costs several times a `push`, and this runs in each launch.
                placed.block.into_iter().for_each(|block| mapping.blocks.push(block));
                mapping.is_blank |= placed.is_blank;
            }
        }
        // SAFETY: the kernel has these slots and words, and has not started.
        unsafe {
            for root in self.plan.iter().flat_map(|plan| &plan.roots) {
                if let Root::Address { at, slot } = *root {
                    launch
                        .kernel
                        .start
                        .add(at)
                        .cast::<*mut u8>()
                        .write((*launch.kernel.slot(slot)).base);
                }
            }
            if self.allocates() {
                let each = if launch.site().has(Site::OWN_RESULT) { geometry::THREADS } else { 1 };
                let (heap, block) = heap::provide(self.gpu, launch.site(), launch.trips * each)?;
                (*launch.kernel.header()).heap = heap;
                mapping.blocks.push(block.into());
            }
        }
        Ok(mapping)
    }

    /// Notes that only the GPU holds what the launch overwrites, in the slots that `wanted` accepts.
    pub(super) fn claim_overwritten(&self, wanted: impl Fn(usize) -> bool) {
        for (_, usage, array) in
            self.flat_arrays().filter(|(slot, usage, _)| usage.overwritten && wanted(*slot))
        {
            let need = usage.need(array, self.launch.site(), None);
            if need.overwritten {
                array.storage().overwritten_on(self.gpu, need.used);
            }
        }
    }

    /// The stack that the parts of each thread's recursion get.
    fn stack_bytes(&self) -> Result<[u32; 2]> {
        let Self { gpu, launch, choice: Choice { ref function, .. }, .. } = *self;
        if let Some(asked) = launch.stack_bytes.filter(|&asked| asked > MOST_BYTES) {
            let excess = format_args!(
                "asks for `stack({asked})`, but a GPU's thread can have {MOST_BYTES} bytes"
            );
            return Err(Error::limit(launch.site(), excess));
        }
        let asked = [launch.stack_bytes, settings()?.stack_bytes];
        gpu.context.check(gpu.stack.for_recursion(function, asked, &gpu.context.info))
    }

    /// The shape for the iterations that the header of `kernel` names.
    ///
    /// # Safety
    /// `kernel` is the launch's own or a copy, and nothing else uses it.
    pub(super) unsafe fn shape(&self, kernel: ErasedKernel) -> Result<Geometry> {
        let Self { gpu, launch, choice: Choice { ref function, cut, remark }, .. } = *self;
        // SAFETY: the kernel is this call's alone.
        let (geometry, trips) = unsafe {
            // A seed that changes would keep a graph from being used as it is.
            let seed = &mut (*kernel.header()).seed;
            *seed = match (self.code.has(ImageHeader::DRAWS), *seed) {
                (false, _) => 0,
                (true, 0) => random::unseeded(),
                (true, given) => given,
            };
            (*kernel.header()).stack_bytes = self.stack_bytes()?;
            let geometry = geometry::shape(gpu.context, launch, function, cut, kernel)?;
            (geometry, (*kernel.header()).end - (*kernel.header()).first)
        };
        let (label, threads) =
            (Label::at_site(launch.site(), ""), geometry.threads * geometry.rows);
        log::info(format_args!(
            "{label}: launch {trips} iterations on GPU {} as {} blocks of {threads} threads{remark}",
            gpu.context.number, geometry.blocks,
        ));
        for later in 1..=launch.site().flags / Site::FUSED {
            log::info(format_args!(
                "{label}: launch adjacent loop {later} too, in the same kernel"
            ));
        }
        let all = u64::from(geometry.blocks) * u64::from(threads);
        profile::shaped(launch.site(), all, gpu.context.info.resident_threads());
        Ok(geometry)
    }

    /// Starts all of the launch, after `waits`.
    ///
    /// # Safety
    /// As for [`Self::enqueue`]. The caller keeps `waits` for as long.
    unsafe fn begin(
        &self,
        geometry: Geometry,
        waits: &mut Waits,
        stream: &PooledStream,
    ) -> Result<(Scratch, Option<Block>)> {
        waits.impose(self.gpu.context, stream.stream)?;
        // SAFETY: the launch borrows its kernel, and the caller keeps what that names.
        unsafe {
            waits.inform(&mut *self.launch.kernel.header());
            self.enqueue(self.launch.kernel, geometry, stream.stream, Track::Stream(stream.number))
        }
    }

    /// Starts the iterations that the header of `kernel` names, and returns what they hold.
    ///
    /// # Safety
    /// `kernel` is the launch's own or a copy. It has been given this `geometry`, and its slots are
    /// filled. The caller keeps the arrays and the result until the stream is past it.
    pub(super) unsafe fn enqueue(
        &self,
        kernel: ErasedKernel,
        geometry: Geometry,
        stream: Stream,
        track: Track,
    ) -> Result<(Scratch, Option<Block>)> {
        let Self { gpu, launch, choice: Choice { ref function, .. }, .. } = *self;
        let (label, size) = (Label::at_site(launch.site(), ""), kernel.vtable.layout.size());
        let parameter =
            (size > MAX_PARAMETER_BYTES).then(|| gpu.allocate(size, label)).transpose()?;
        let scratch = gpu.scratch(stream, function.prints)?;
        // SAFETY: the kernel is this launch's alone, and the caller keeps what it names until the
        // stream is past it.
        let start = || unsafe {
            (*kernel.header()).control = scratch.control();
            if let Some(block) = &parameter {
                gpu.transfers.upload(block.address, kernel.start, size, label)?;
            }
            let subject = Subject { track, activity: Activity::Kernel, label };
            let _span = timeline::on_gpu(gpu.streams, stream, subject);
            let on_device = parameter.as_ref().map(|block| block.address);
            let stack_bytes = function.whole_stack((*kernel.header()).stack_bytes);
            gpu.with_room(0, || {
                let _stack = stack_bytes.map(|bytes| gpu.stack.hold(bytes)).transpose()?;
                gpu.context.driver.launch(function, (kernel, on_device), geometry, stream)
            })
        };
        // The stream may have yet to reset the scratch, which is about to go back.
        start().inspect_err(|_| _ = gpu.context.driver.finish(stream))?;
        Ok((scratch, parameter))
    }
}
