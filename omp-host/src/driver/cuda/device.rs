//! One GPU, in its primary context, which other CUDA libraries share.

use std::ffi::{CStr, CString, c_void};
use std::ptr::null_mut;

use cust_raw::{
    self as sys, CUdevice_attribute as Property, CUevent_flags, CUfunction_attribute as Attribute,
    CUjit_option, CUlimit,
};
use omp_device::abi::{Image, PROVED_MASK};

use super::api;
use super::call::{Bound, call, checked, get, receive};
use super::compiler::Compiler;
use super::graph::CudaGraph;
use crate::base::erased_kernel::{ErasedKernel, KernelVtable};
use crate::base::fork::Origin;
use crate::driver::images::{self, SECTION};
use crate::driver::interface::{
    Call, Driver, Event, EventKind, Failure, Flavour, Function, Geometry, GpuInfo, Graph, Outcome,
    Stream, Variants,
};

const NOT_READY: u32 = 600;
const NO_SUCH_CONTEXT: [u32; 2] = [201, Failure::NO_CONTEXT];

pub(super) struct Cuda {
    device: sys::CUdevice,
    context: usize,
    /// What tells the context from one that has taken its place, where the driver has that.
    context_id: Option<u64>,
    origin: Origin,
    shared_bytes: usize,
    /// Such as 90.
    arch: u32,
    compiler: Compiler,
}

fn property(device: sys::CUdevice, which: Property) -> Outcome<u32> {
    // SAFETY: the call has no conditions.
    unsafe { get!(cuDeviceGetAttribute(which, device)) }.map(|value| value as u32)
}

pub(super) fn open(number: usize) -> Result<Box<dyn Driver>, String> {
    let unusable = |failure: Failure| failure.unusable(number);
    // SAFETY: the call has no conditions.
    let device = unsafe { get!(cuDeviceGet(number as i32)) }.map_err(unusable)?;
    let property = |which| property(device, which).map_err(unusable);
    let arch = 10 * property(Property::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
        + property(Property::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    let needed = SECTION.as_ref().map_err(String::clone)?.header.arch;
    if arch < needed {
        return Err(format!(
            "GPU {number} is an sm_{arch}, and the program was built for sm_{needed} or later; see `cargo omp build --help`"
        ));
    }
    let shared_bytes =
        property(Property::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? as usize;
    // SAFETY: the device exists. Its context is never released.
    let context = unsafe { get!(cuDevicePrimaryCtxRetain(device)) }.map_err(unusable)? as usize;
    // SAFETY: the context has just been retained.
    let context_id = unsafe { context_id(context) }.ok();
    let (origin, compiler) = (Origin::here(), Compiler::new(device));
    Ok(Box::new(Cuda { device, context, context_id, origin, shared_bytes, arch, compiler }))
}

/// # Safety
/// `context` is a primary context. Its handle outlasts a reset, which gives it another id.
unsafe fn context_id(context: usize) -> Outcome<u64> {
    // SAFETY: the handle is valid, and the call writes the id if it succeeds.
    unsafe { receive(|id| call!(cuCtxGetId(context as _, id))) }
}

/// Runs the driver's calls in `$body` with the context of `$cuda` current.
macro_rules! bound {
    ($cuda:expr, $body:expr) => {
        // SAFETY: the context has not been reset, so every handle that it has given out is alive,
        // and the callers of the unsafe methods answer for addresses.
        $cuda.bind().and_then(|_bound| unsafe { $body })
    };
}

pub(super) use bound;

impl Cuda {
    /// Makes the context current, unless it is gone.
    #[inline]
    pub(super) fn bind(&self) -> Outcome<Bound> {
        self.require_context()?;
        // SAFETY: it is alive.
        unsafe { Bound::new(self.context as sys::CUcontext) }
    }

    /// The module of `image` in this `flavour`.
    fn module(&self, image: &Image<'_>, flavour: Flavour) -> Outcome<sys::CUmodule> {
        // A driver that is older than the assembler refuses its cubin, but may still read the PTX.
        if let Some(cubin) = image.cubin(self.arch).filter(|_| flavour.proved == 0)
            && let Ok(module) = self.load_code(&bytemuck::pod_collect_to_vec::<_, u64>(cubin))
        {
            return Ok(module);
        }
        let mut ptx = image.ptx.to_string_lossy();
        if flavour.proved != 0 {
            ptx = ptx.replace(PROVED_MASK, &format!("{:#x};", flavour.proved)).into();
        }
        if flavour.has_warp_teams {
            ptx = ptx.replace("%ntid.x;", "32;").into();
        }
        let ptx = CString::new(&*ptx).expect("it came from a C string");
        self.require_context()?;
        match self.compiler.library(image, &ptx) {
            Some(library) => bound!(self, get!(cuLibraryGetModule(library as _))),
            // This also gives the assembler's reason, if that has refused it.
            None => self.load_code(ptx.as_bytes_with_nul()),
        }
    }

    /// Loads `code`, which is a cubin, or PTX that ends with a zero.
    fn load_code<T>(&self, code: &[T]) -> Outcome<sys::CUmodule> {
        let mut log = [0u8; 4096];
        let mut options = [
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
        ];
        let mut values = [log.as_mut_ptr().cast(), (log.len() - 1) as *mut c_void];
        let code = code.as_ptr().cast();
        bound!(self, get!(cuModuleLoadDataEx(code, 2, options.as_mut_ptr(), values.as_mut_ptr())))
            .map_err(|failure| {
                let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
                Failure { text: format!("{} {log}", failure.text).trim().into(), ..failure }
            })
    }
}

impl Driver for Cuda {
    fn info(&self) -> Outcome<GpuInfo> {
        let mut name = [0u8; 256];
        // SAFETY: the name's length is within its buffer.
        let memory_bytes = unsafe {
            call!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32 - 1, self.device))?;
            get!(cuDeviceTotalMem_v2(self.device))?
        };
        let count = property(self.device, Property::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        Ok(GpuInfo {
            name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into(),
            multiprocessors: count.into(),
            shared_bytes: self.shared_bytes,
            memory_bytes,
        })
    }

    #[inline]
    fn require_context(&self) -> Outcome {
        if self.origin.is_inherited() {
            return Err(Failure::forked());
        }
        // SAFETY: the device exists, and the context is its primary one.
        let is_same = unsafe {
            match self.context_id {
                Some(id) => context_id(self.context).map(|now| now == id),
                None => {
                    receive(|active| call!(cuDevicePrimaryCtxGetState(self.device, &mut 0, active)))
                        .map(|active| active != 0)
                }
            }
        };
        match is_same {
            Ok(true) => Ok(()),
            Err(failure) if !NO_SUCH_CONTEXT.contains(&failure.code) => Err(failure),
            _ => Err(Failure::reset()),
        }
    }

    fn memory(&self) -> Outcome<(usize, usize)> {
        let mut total = 0;
        bound!(self, get!(cuMemGetInfo_v2(&raw mut total))).map(|free| (free, total))
    }

    fn allocate(&self, bytes: usize, pinned: bool) -> Outcome<usize> {
        match pinned {
            true => bound!(self, get!(cuMemHostAlloc(bytes, sys::CU_MEMHOSTALLOC_DEVICEMAP)))
                .map(|at| at as usize),
            false => bound!(self, get!(cuMemAlloc_v2(bytes))).map(|at| at as usize),
        }
    }

    unsafe fn free(&self, address: usize, pinned: bool) {
        // This fails only if the GPU is lost, which its users learn from their own calls.
        let _ = match pinned {
            true => bound!(self, call!(cuMemFreeHost(address as _))),
            false => bound!(self, call!(cuMemFree_v2(address as _))),
        };
    }

    unsafe fn copy(&self, to: usize, from: usize, bytes: usize, stream: Stream) -> Outcome {
        bound!(self, call!(cuMemcpyAsync(to as _, from as _, bytes, stream.0 as _)))
    }

    unsafe fn zero(&self, to: usize, bytes: usize, stream: Stream) -> Outcome {
        bound!(self, call!(cuMemsetD8Async(to as _, 0, bytes, stream.0 as _)))
    }

    fn new_stream(&self) -> Outcome<Stream> {
        // Without the flag, any work on the null stream would serialise all others.
        let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        bound!(self, get!(cuStreamCreate(flags))).map(|stream| Stream(stream as usize))
    }

    fn finish(&self, stream: Stream) -> Outcome {
        bound!(self, call!(cuStreamSynchronize(stream.0 as _)))
    }

    fn new_event(&self, kind: EventKind) -> Outcome<Event> {
        let untimed = CUevent_flags::CU_EVENT_DISABLE_TIMING as u32;
        let flags = match kind {
            EventKind::Slept => untimed | CUevent_flags::CU_EVENT_BLOCKING_SYNC as u32,
            EventKind::Spun => untimed,
            EventKind::Timed => 0,
        };
        bound!(self, get!(cuEventCreate(flags))).map(|event| Event(event as usize))
    }

    fn record(&self, event: Event, stream: Stream) -> Outcome {
        bound!(self, call!(cuEventRecord(event.0 as _, stream.0 as _)))
    }

    fn follow(&self, stream: Stream, event: Event) -> Outcome {
        bound!(self, call!(cuStreamWaitEvent(stream.0 as _, event.0 as _, 0)))
    }

    fn has_happened(&self, event: Event) -> Outcome<bool> {
        bound!(
            self,
            match api::cuEventQuery(event.0 as _) {
                NOT_READY => Ok(false),
                code => checked("cuEventQuery", code).map(|()| true),
            }
        )
    }

    fn wait_until(&self, event: Event) -> Outcome {
        bound!(self, call!(cuEventSynchronize(event.0 as _)))
    }

    fn milliseconds(&self, from: Event, to: Event) -> Outcome<f32> {
        bound!(self, get!(cuEventElapsedTime(from.0 as _, to.0 as _)))
    }

    fn variants(&self, vtable: &KernelVtable) -> Outcome<Variants> {
        images::variants(vtable)
    }

    fn load(&self, vtable: &KernelVtable, flavour: Flavour) -> Outcome<Function> {
        let image = images::find(vtable, flavour.variant)?;
        let module = self.module(image, flavour)?;
        bound!(self, {
            let function = get!(cuModuleGetFunction(module, image.name.as_ptr()))?;
            let attribute = |attribute| {
                get!(cuFuncGetAttribute(attribute, function)).map(|value| value as usize)
            };
            let fixed_bytes = attribute(Attribute::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?;
            let dynamic = Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            call!(cuFuncSetAttribute(function, dynamic, (self.shared_bytes - fixed_bytes) as i32))?;
            let max_threads = attribute(Attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?;
            let local_bytes = attribute(Attribute::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)?;
            Ok(Function {
                handle: function as usize,
                max_threads: (max_threads as u64).min(image.header.max_threads.into()),
                fixed_bytes,
                local_bytes,
                ..Function::described_by(&image.header)
            })
        })
    }

    fn resident_blocks(&self, function: &Function, threads: u32, shared: u32) -> Outcome<u64> {
        let (function, threads) = (function.handle as _, threads as i32);
        bound!(
            self,
            get!(cuOccupancyMaxActiveBlocksPerMultiprocessor(function, threads, shared as usize))
        )
        .map(|blocks| blocks as u64)
    }

    fn stack_bytes(&self) -> Outcome<usize> {
        bound!(self, get!(cuCtxGetLimit(CUlimit::CU_LIMIT_STACK_SIZE)))
    }

    fn set_stack_bytes(&self, bytes: usize) -> Outcome {
        bound!(self, call!(cuCtxSetLimit(CUlimit::CU_LIMIT_STACK_SIZE, bytes)))
    }

    unsafe fn launch(
        &self,
        function: &Function,
        (kernel, mut on_device): (ErasedKernel, Option<usize>),
        Geometry { blocks, threads, rows, shared_bytes }: Geometry,
        stream: Stream,
    ) -> Outcome {
        let mut parameter: *mut c_void =
            on_device.as_mut().map_or(kernel.start.cast(), |at| std::ptr::from_mut(at).cast());
        let (function, stream, parameters) =
            (function.handle as _, stream.0 as _, &raw mut parameter);
        bound!(
            self,
            call!(cuLaunchKernel(
                function,
                blocks,
                1,
                1,
                threads,
                rows,
                1,
                shared_bytes,
                stream,
                parameters,
                null_mut()
            ))
        )
    }

    fn graph(&'static self, calls: &[Call]) -> Outcome<Box<dyn Graph>> {
        Ok(Box::new(CudaGraph::new(self, calls)?))
    }

    fn with_context(&self, foreign: &mut dyn FnMut()) {
        // SAFETY: a primary context's handle is valid for ever, also after a reset.
        let _bound = unsafe { Bound::new(self.context as sys::CUcontext) };
        foreign();
    }
}
