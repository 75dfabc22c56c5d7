//! The driver's functions that `cust` calls, defined here so that nothing links `libcuda`: a
//! program must start where there is none.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::{LazyLock, OnceLock};

use libloading::Library;

/// Any pointer or handle.
type P = *mut c_void;

const NOT_FOUND: u32 = 500;
const UNKNOWN: u32 = 999;

/// The driver, or why it cannot be loaded.
pub(super) static LIBRARY: LazyLock<Result<Library, libloading::Error>> =
    // SAFETY: the driver's initialisers have no conditions.
    LazyLock::new(|| unsafe { Library::new("libcuda.so.1") });

thread_local! {
    /// The code of this thread's last failed call, as the driver gave it.
    pub(super) static LAST_FAILURE: Cell<u32> = const { Cell::new(0) };
}

/// `cust` reads a code as an enum of CUDA 11.4's, so a newer one would be undefined behaviour.
#[cold]
fn failed(code: u32) -> u32 {
    LAST_FAILURE.set(code);
    match code {
        0..=8 | 34 | 100..=102 | 200..=202 | 205..=224 | 300..=304 | 400 | 401 | 500 | 600 => code,
        700..=705 | 708..=720 | 800..=809 | 900..=911 => code,
        _ => UNKNOWN,
    }
}

macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*))*) => {$(
        #[unsafe(no_mangle)]
        pub(super) unsafe extern "C" fn $name($($argument: $type),*) -> u32 {
            type Function = unsafe extern "C" fn($($type),*) -> u32;
            static FUNCTION: OnceLock<Option<Function>> = OnceLock::new();
            // SAFETY: this is the function's signature, and the caller keeps its contract.
            let code = unsafe {
                let find = || LIBRARY.as_ref().ok()?.get(stringify!($name).as_bytes()).ok().map(|found| *found);
                FUNCTION.get_or_init(find).map_or(NOT_FOUND, |function| function($($argument),*))
            };
            if code == 0 { 0 } else { failed(code) }
        }
    )*};
}

forward! {
    cuArray3DCreate_v2(a: P, b: P)
    cuArray3DGetDescriptor_v2(a: P, b: P)
    cuArrayDestroy(a: P)
    cuCtxCreate_v2(a: P, b: u32, c: i32)
    cuCtxDestroy_v2(a: P)
    cuCtxGetApiVersion(a: P, b: P)
    cuCtxGetCacheConfig(a: P)
    cuCtxGetCurrent(a: P)
    cuCtxGetDevice(a: P)
    cuCtxGetFlags(a: P)
    cuCtxGetLimit(a: P, b: u32)
    cuCtxGetSharedMemConfig(a: P)
    cuCtxGetStreamPriorityRange(a: P, b: P)
    cuCtxPopCurrent_v2(a: P)
    cuCtxPushCurrent_v2(a: P)
    cuCtxSetCacheConfig(a: u32)
    cuCtxSetCurrent(a: P)
    cuCtxSetLimit(a: u32, b: usize)
    cuCtxSetSharedMemConfig(a: u32)
    cuCtxSynchronize()
    cuDestroyExternalMemory(a: P)
    cuDeviceGet(a: P, b: i32)
    cuDeviceGetAttribute(a: P, b: u32, c: i32)
    cuDeviceGetCount(a: P)
    cuDeviceGetName(a: P, b: i32, c: i32)
    cuDevicePrimaryCtxRelease_v2(a: i32)
    cuDevicePrimaryCtxReset_v2(a: i32)
    cuDevicePrimaryCtxRetain(a: P, b: i32)
    cuDevicePrimaryCtxSetFlags_v2(a: i32, b: u32)
    cuDeviceTotalMem_v2(a: P, b: i32)
    cuDriverGetVersion(a: P)
    cuEventCreate(a: P, b: u32)
    cuEventDestroy_v2(a: P)
    cuEventElapsedTime(a: P, b: P, c: P)
    cuEventQuery(a: P)
    cuEventRecord(a: P, b: P)
    cuEventSynchronize(a: P)
    cuExternalMemoryGetMappedBuffer(a: P, b: P, c: P)
    cuFuncGetAttribute(a: P, b: u32, c: P)
    cuFuncSetAttribute(a: P, b: u32, c: i32)
    cuFuncSetCacheConfig(a: P, b: u32)
    cuFuncSetSharedMemConfig(a: P, b: u32)
    cuGetErrorName(a: u32, b: P)
    cuGetErrorString(a: u32, b: P)
    cuGraphAddKernelNode(a: P, b: P, c: P, d: usize, e: P)
    cuGraphCreate(a: P, b: u32)
    cuGraphDebugDotPrint(a: P, b: P, c: u32)
    cuGraphDestroy(a: P)
    cuGraphGetEdges(a: P, b: P, c: P, d: P)
    cuGraphGetNodes(a: P, b: P, c: P)
    cuGraphKernelNodeGetParams(a: P, b: P)
    cuGraphNodeGetType(a: P, b: P)
    cuImportExternalMemory(a: P, b: P)
    cuInit(a: u32)
    cuLaunchHostFunc(a: P, b: P, c: P)
    cuLaunchKernel(a: P, b: u32, c: u32, d: u32, e: u32, f: u32, g: u32, h: u32, i: P, j: P, k: P)
    cuLinkAddData_v2(a: P, b: u32, c: P, d: usize, e: P, f: u32, g: P, h: P)
    cuLinkComplete(a: P, b: P, c: P)
    cuLinkCreate_v2(a: u32, b: P, c: P, d: P)
    cuLinkDestroy(a: P)
    cuMemAdvise(a: u64, b: usize, c: u32, d: i32)
    cuMemAllocAsync(a: P, b: usize, c: P)
    cuMemAllocHost_v2(a: P, b: usize)
    cuMemAllocManaged(a: P, b: usize, c: u32)
    cuMemAlloc_v2(a: P, b: usize)
    cuMemFreeAsync(a: u64, b: P)
    cuMemFreeHost(a: P)
    cuMemFree_v2(a: u64)
    cuMemGetInfo_v2(a: P, b: P)
    cuMemHostAlloc(a: P, b: usize, c: u32)
    cuMemPrefetchAsync(a: u64, b: usize, c: i32, d: P)
    cuMemcpy2D_v2(a: P)
    cuMemcpyAsync(a: u64, b: u64, c: usize, d: P)
    cuMemcpyAtoH_v2(a: P, b: P, c: usize, d: usize)
    cuMemcpyDtoDAsync_v2(a: u64, b: u64, c: usize, d: P)
    cuMemcpyDtoD_v2(a: u64, b: u64, c: usize)
    cuMemcpyDtoHAsync_v2(a: P, b: u64, c: usize, d: P)
    cuMemcpyDtoH_v2(a: P, b: u64, c: usize)
    cuMemcpyHtoA_v2(a: P, b: usize, c: P, d: usize)
    cuMemcpyHtoDAsync_v2(a: u64, b: P, c: usize, d: P)
    cuMemcpyHtoD_v2(a: u64, b: P, c: usize)
    cuMemsetD16Async(a: u64, b: u16, c: usize, d: P)
    cuMemsetD16_v2(a: u64, b: u16, c: usize)
    cuMemsetD32Async(a: u64, b: u32, c: usize, d: P)
    cuMemsetD32_v2(a: u64, b: u32, c: usize)
    cuMemsetD8Async(a: u64, b: u8, c: usize, d: P)
    cuMemsetD8_v2(a: u64, b: u8, c: usize)
    cuModuleGetFunction(a: P, b: P, c: P)
    cuModuleGetGlobal_v2(a: P, b: P, c: P, d: P)
    cuModuleLoad(a: P, b: P)
    cuModuleLoadData(a: P, b: P)
    cuModuleLoadDataEx(a: P, b: P, c: u32, d: P, e: P)
    cuModuleUnload(a: P)
    cuOccupancyAvailableDynamicSMemPerBlock(a: P, b: P, c: i32, d: i32)
    cuOccupancyMaxActiveBlocksPerMultiprocessor(a: P, b: P, c: i32, d: usize)
    cuOccupancyMaxPotentialBlockSize(a: P, b: P, c: P, d: P, e: usize, f: i32)
    cuStreamAddCallback(a: P, b: P, c: P, d: u32)
    cuStreamCreate(a: P, b: u32)
    cuStreamCreateWithPriority(a: P, b: u32, c: i32)
    cuStreamDestroy_v2(a: P)
    cuStreamGetFlags(a: P, b: P)
    cuStreamGetPriority(a: P, b: P)
    cuStreamQuery(a: P)
    cuStreamSynchronize(a: P)
    cuStreamWaitEvent(a: P, b: P, c: u32)
    cuSurfObjectCreate(a: P, b: P)
    cuSurfObjectDestroy(a: u64)
    cuSurfObjectGetResourceDesc(a: P, b: u64)
    cuTexObjectCreate(a: P, b: P, c: P, d: P)
    cuTexObjectDestroy(a: u64)
    cuTexObjectGetResourceDesc(a: P, b: u64)
    cuTexObjectGetResourceViewDesc(a: P, b: u64)
}
