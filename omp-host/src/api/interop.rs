//! Other CUDA code, in order with regions.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use omp_device::value::Value;

use super::buffer::Buffer;
use super::data::{Data, DataMut};
use super::stored::need_of;
use super::view::View;
use crate::arrays::coherence::{Need, Storage};
use crate::arrays::order::Role;
use crate::backend::work::Work;
use crate::base::error::{Error, ErrorKind};
use crate::base::unwind::{or_raise, raise};
use crate::gpu::Gpu;
use crate::gpu::devices::default_device;
use crate::gpu::streams::PooledStream;
use crate::gpu::submission::{Blocks, Submission, Ticket};
use crate::gpu::waits::Waits;

/// A stream of the default GPU, and the buffers lent to the work on it. See [`interop`].
pub struct Interop<'a> {
    gpu: &'static Gpu,
    stream: Arc<PooledStream>,
    waits: Waits,
    blocks: Blocks,
    lent: Vec<(&'a Storage, Range<usize>, Role)>,
    /// Keeps `'a` from shrinking, so that a buffer stays borrowed until the work is recorded.
    invariant: PhantomData<fn(&'a ()) -> &'a ()>,
}

/// Runs `enqueue`, which puts other CUDA code's work on [`Interop::stream`], with the default GPU's
/// primary context current.
///
/// The work starts after the tasks that it depends on. Later regions and host reads of the lent
/// buffers wait for it; this call does not. Addresses stay valid for that work only.
///
/// # Panics
/// If the default device is the host, or a buffer is poisoned or does not fit.
#[track_caller]
pub fn interop<'a, R>(enqueue: impl FnOnce(&mut Interop<'a>) -> R) -> R {
    let device = default_device();
    let Some(gpu) = device.gpu else {
        raise(Error::new(
            ErrorKind::NoDevice,
            format!("`omp::interop` needs a GPU, but regions run on {device}"),
        ))
    };
    gpu.in_flight.throttle();
    let stream = or_raise(gpu.streams.lease()).into();
    let (waits, blocks, lent) = Default::default();
    let mut interop = Interop { gpu, stream, waits, blocks, lent, invariant: PhantomData };
    let (mut enqueue, mut result) = (Some(enqueue), None);
    gpu.context
        .driver
        .with_context(&mut || result = enqueue.take().map(|enqueue| enqueue(&mut interop)));
    result.expect("the driver calls the closure")
}

impl<'a> Interop<'a> {
    /// The `CUstream` or `cudaStream_t` to use.
    pub fn stream(&self) -> *mut c_void {
        self.stream.stream.0 as *mut c_void
    }

    /// The address of the buffer's elements on the GPU, for work that only reads them.
    #[track_caller]
    pub fn device_ptr<T: Value, Loan>(&mut self, buffer: &'a Buffer<T, Loan>) -> *const T {
        self.lend(&buffer.storage, need_of(&buffer.__omp_hold(), "interop"))
    }

    /// The same, for work that may write them. It must leave valid values of `T`.
    #[track_caller]
    pub fn device_ptr_mut<T: Value, Loan>(&mut self, buffer: &'a mut Buffer<T, Loan>) -> *mut T {
        let need = need_of(&buffer.__omp_hold_mut(), "interop");
        self.lend(&buffer.storage, need)
    }

    /// The same as [`device_ptr`](Self::device_ptr), for a part of a buffer.
    #[track_caller]
    pub fn view_ptr<T: Value>(&mut self, view: &'a View<T>) -> *const T {
        self.lend(view.storage(), need_of(&view.__omp_hold(), "interop"))
    }

    /// The same as [`device_ptr_mut`](Self::device_ptr_mut), for a part of a buffer.
    #[track_caller]
    pub fn view_ptr_mut<T: Value>(&mut self, view: &'a mut View<T>) -> *mut T {
        let need = need_of(&view.__omp_hold_mut(), "interop");
        self.lend(view.storage(), need)
    }

    #[track_caller]
    fn lend<T>(&mut self, storage: &'a Storage, need: Need) -> *mut T {
        let role = if need.written { Role::Producer } else { Role::Reader };
        let placed = or_raise(storage.on_gpu(self.gpu, &need, &mut self.waits));
        or_raise(self.waits.impose(self.gpu.context, self.stream.stream));
        self.blocks.extend(placed.block);
        self.lent.push((storage, need.extent, role));
        placed.address as *mut T
    }
}

/// Records the work, even if the closure has panicked after starting some.
impl Drop for Interop<'_> {
    fn drop(&mut self) {
        let (waits, blocks) = (std::mem::take(&mut self.waits), std::mem::take(&mut self.blocks));
        let submission = Submission::new(self.gpu, self.stream.clone(), None, waits, blocks);
        submission.close();
        let (ticket, mut work) = (Ticket { submission, kernels: 0..1 }, Work::default());
        for (storage, extent, role) in self.lent.drain(..) {
            storage.attach(&ticket, extent, role);
        }
        work.add(&ticket);
        super::dropped_tasks::adopt(work);
    }
}

impl std::fmt::Debug for Interop<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Interop").field("stream", &self.stream()).finish_non_exhaustive()
    }
}
