//! The driver's functions that the runtime calls, each looked up when first used.
//!
//! Nothing links `libcuda`, since a program must start where there is none, and nothing here has a
//! C name, so other code's calls of the driver never come this way. The types are `cust_raw`'s, but a
//! result is the driver's own number: `cust_raw`'s enum has only the codes of CUDA 11.4.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::sync::{LazyLock, OnceLock};

use cust_raw::*;
use libloading::Library;

use crate::driver::interface::Failure;

/// The result of a call that worked.
pub(super) const SUCCESS: u32 = 0;

/// The driver, or why it cannot be loaded.
pub(super) static LIBRARY: LazyLock<Result<Library, libloading::Error>> =
    // SAFETY: the driver's initialisers have no conditions.
    LazyLock::new(|| unsafe { Library::new("libcuda.so.1") });

/// A function of the driver, of whatever signature.
type Address = unsafe extern "C" fn();

/// The driver's function `name`, if it has one. All share this, since a copy for each takes long to compile.
fn find(name: &str, found: &OnceLock<Option<Address>>) -> Option<Address> {
    // SAFETY: the caller gives the function its signature before it calls it.
    *found.get_or_init(|| unsafe { LIBRARY.as_ref().ok()?.get(name.as_bytes()).ok().map(|it| *it) })
}

/// Each line is checked against `cust_raw`'s declaration, unless it ends in `unchecked`: that is
/// for a function that takes a result, or is newer than `cust_raw`.
macro_rules! table {
    (@check $name:ident $types:tt unchecked) => {};
    (@check $name:ident($($type:ty),*)) => {
        const _: unsafe extern "C" fn($($type),*) -> CUresult = cust_raw::$name;
    };
    ($($name:ident($($argument:ident: $type:ty),* $(,)?) $($unchecked:ident)?;)*) => {$(
        /// # Safety
        /// That of the driver's function.
        #[allow(non_snake_case, clippy::too_many_arguments)]
        #[inline]
        pub(super) unsafe fn $name($($argument: $type),*) -> u32 {
            table!(@check $name($($type),*) $($unchecked)?);
            type Function = unsafe extern "C" fn($($type),*) -> u32;
            static FOUND: OnceLock<Option<Address>> = OnceLock::new();
            let Some(address) = find(stringify!($name), &FOUND) else { return Failure::NOT_FOUND };
            // SAFETY: this is the function's signature, and the caller keeps its contract.
            unsafe { std::mem::transmute::<Address, Function>(address)($($argument),*) }
        }
    )*};
}

table! {
    cuInit(flags: c_uint);
    cuDriverGetVersion(version: *mut c_int);
    cuGetErrorString(error: u32, words: *mut *const c_char) unchecked;

    cuDeviceGetCount(count: *mut c_int);
    cuDeviceGet(device: *mut CUdevice, number: c_int);
    cuDeviceGetName(name: *mut c_char, len: c_int, device: CUdevice);
    cuDeviceGetAttribute(value: *mut c_int, attribute: CUdevice_attribute, device: CUdevice);
    cuDeviceTotalMem_v2(bytes: *mut usize, device: CUdevice);
    cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice);
    cuDevicePrimaryCtxGetState(device: CUdevice, flags: *mut c_uint, active: *mut c_int);

    cuCtxGetId(context: CUcontext, id: *mut u64) unchecked;
    cuCtxGetCurrent(context: *mut CUcontext);
    cuCtxSetCurrent(context: CUcontext);
    cuCtxPushCurrent_v2(context: CUcontext);
    cuCtxPopCurrent_v2(context: *mut CUcontext);
    cuCtxGetLimit(value: *mut usize, limit: CUlimit);
    cuCtxSetLimit(limit: CUlimit, value: usize);

    cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
    cuMemAlloc_v2(address: *mut CUdeviceptr, bytes: usize);
    cuMemFree_v2(address: CUdeviceptr);
    cuMemHostAlloc(address: *mut *mut c_void, bytes: usize, flags: c_uint);
    cuMemFreeHost(address: *mut c_void);
    cuMemcpyAsync(to: CUdeviceptr, from: CUdeviceptr, bytes: usize, stream: CUstream);
    cuMemsetD8Async(to: CUdeviceptr, value: u8, bytes: usize, stream: CUstream);

    cuStreamCreate(stream: *mut CUstream, flags: c_uint);
    cuStreamSynchronize(stream: CUstream);
    cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint);

    cuEventCreate(event: *mut CUevent, flags: c_uint);
    cuEventRecord(event: CUevent, stream: CUstream);
    cuEventQuery(event: CUevent);
    cuEventSynchronize(event: CUevent);
    cuEventElapsedTime(milliseconds: *mut f32, from: CUevent, to: CUevent);

    cuModuleLoadDataEx(
        module: *mut CUmodule,
        image: *const c_void,
        count: c_uint,
        options: *mut CUjit_option,
        values: *mut *mut c_void,
    );
    cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
    cuFuncGetAttribute(value: *mut c_int, attribute: CUfunction_attribute, function: CUfunction);
    cuFuncSetAttribute(function: CUfunction, attribute: CUfunction_attribute, value: c_int);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: *mut c_int,
        function: CUfunction,
        threads: c_int,
        shared_bytes: usize,
    );
    cuLaunchKernel(
        function: CUfunction,
        blocks_x: c_uint,
        blocks_y: c_uint,
        blocks_z: c_uint,
        threads_x: c_uint,
        threads_y: c_uint,
        threads_z: c_uint,
        shared_bytes: c_uint,
        stream: CUstream,
        parameters: *mut *mut c_void,
        extra: *mut *mut c_void,
    );

    cuLibraryLoadData(
        library: *mut *mut c_void,
        code: *const c_void,
        jit_options: *mut CUjit_option,
        jit_values: *mut *mut c_void,
        jit_count: c_uint,
        options: *mut c_uint,
        values: *mut *mut c_void,
        count: c_uint,
    ) unchecked;
    cuLibraryGetKernel(kernel: *mut *mut c_void, library: *mut c_void, name: *const c_char) unchecked;
    cuLibraryGetModule(module: *mut CUmodule, library: *mut c_void) unchecked;
    cuKernelGetAttribute(
        value: *mut c_int,
        attribute: CUfunction_attribute,
        kernel: *mut c_void,
        device: CUdevice,
    ) unchecked;

    cuGraphCreate(graph: *mut CUgraph, flags: c_uint);
    cuGraphDestroy(graph: CUgraph);
    cuGraphAddKernelNode(
        node: *mut CUgraphNode,
        graph: CUgraph,
        earlier: *const CUgraphNode,
        count: usize,
        call: *const CUDA_KERNEL_NODE_PARAMS,
    );
    cuGraphInstantiateWithFlags(executable: *mut CUgraphExec, graph: CUgraph, flags: u64);
    cuGraphExecKernelNodeSetParams(
        executable: CUgraphExec,
        node: CUgraphNode,
        call: *const CUDA_KERNEL_NODE_PARAMS,
    );
    cuGraphLaunch(executable: CUgraphExec, stream: CUstream);
    cuGraphExecDestroy(executable: CUgraphExec);
}
