//! Other CUDA code, in order with regions.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::sync::Arc;

use omp_device::value::Value;

use super::buffer::Buffer;
use crate::arrays::coherence::{Need, Storage};
use crate::backend::work::Work;
use crate::base::error::{Error, ErrorKind};
use crate::base::unwind::{or_raise, raise};
use crate::gpu::Gpu;
use crate::gpu::devices::default_device;
use crate::gpu::streams::PooledStream;
use crate::gpu::submission::{Blocks, Waits};

/// A stream of the default GPU, and the buffers lent to the work on it. See [`interop`].
pub struct Interop<'a> {
    gpu: &'static Gpu,
    stream: Arc<PooledStream>,
    waits: Waits,
    blocks: Blocks,
    lent: Vec<(&'a Storage, bool)>,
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
    gpu.submissions.throttle();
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
        self.lend(&buffer.storage, &buffer.need_all(false, "interop")) as *const T
    }

    /// The same, for work that may write them. It must leave valid values of `T`.
    #[track_caller]
    pub fn device_ptr_mut<T: Value, Loan>(&mut self, buffer: &'a mut Buffer<T, Loan>) -> *mut T {
        let need = buffer.need_all(true, "interop");
        self.lend(&buffer.storage, &need) as *mut T
    }

    #[track_caller]
    fn lend(&mut self, storage: &'a Storage, need: &Need) -> usize {
        let (address, block) = or_raise(storage.on_gpu(self.gpu, need, Some(&mut self.waits)));
        or_raise(self.waits.impose(self.gpu.context, self.stream.stream));
        self.blocks.extend(block);
        self.lent.push((storage, need.written));
        address
    }
}

/// Records the work, even if the closure has panicked after starting some.
impl Drop for Interop<'_> {
    fn drop(&mut self) {
        let (waits, blocks) = (std::mem::take(&mut self.waits), std::mem::take(&mut self.blocks));
        let submission = self.gpu.submissions.submit(self.stream.clone(), None, waits, blocks);
        for &(storage, written) in &self.lent {
            match &submission {
                Ok(submission) => storage.attach(submission, written),
                Err(error) if written => storage.poison(error),
                Err(_) => {}
            }
        }
        super::dropped_tasks::adopt(match submission {
            Ok(submission) => Work { submissions: vec![submission], error: None },
            Err(error) => Work { submissions: Vec::new(), error: Some(error) },
        });
    }
}

impl std::fmt::Debug for Interop<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Interop").field("stream", &self.stream()).finish_non_exhaustive()
    }
}
