//! Just enough of the NVIDIA driver for `cargo omp doctor`.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{null, null_mut};

use anyhow::{Result, anyhow};
use libloading::Library;

type Handle = *mut c_void;

const CAPABILITY_MAJOR: i32 = 75;
const CAPABILITY_MINOR: i32 = 76;

/// The driver's library.
pub struct Driver(Library);

/// One GPU.
pub struct Gpu {
    handle: i32,
    /// Its product name.
    pub name: String,
    /// 90 for `sm_90`.
    pub arch: u32,
    /// Its memory in bytes.
    pub memory: usize,
}

/// Calls a function of the driver, and turns its status into a `Result`.
macro_rules! call {
    ($driver:expr, $name:ident($($argument:expr => $type:ty),*)) => {{
        // SAFETY: each use gives the signature in `cuda.h`, and pointers to live variables.
        let status = unsafe {
            let function = $driver.0.get::<unsafe extern "C" fn($($type),*) -> i32>(stringify!($name))?;
            function($($argument),*)
        };
        if status == 0 { Ok(()) } else { Err(anyhow!("{} gave {}", stringify!($name), $driver.describe(status))) }
    }};
}

impl Driver {
    /// Loads the library.
    pub fn load() -> Result<Self> {
        // SAFETY: loading the driver runs nothing that has preconditions.
        Ok(Self(unsafe { Library::new("libcuda.so.1") }?))
    }

    fn describe(&self, status: i32) -> String {
        let mut name = null();
        // SAFETY: this is the signature in `cuda.h`; the result is null or a static string.
        unsafe {
            type GetName = unsafe extern "C" fn(i32, *mut *const c_char) -> i32;
            if let Ok(get_name) = self.0.get::<GetName>("cuGetErrorName") {
                get_name(status, &mut name);
            }
            if name.is_null() {
                format!("error {status}")
            } else {
                CStr::from_ptr(name).to_string_lossy().into()
            }
        }
    }

    /// 11080 for CUDA 11.8.
    pub fn version(&self) -> Result<u32> {
        let mut version = 0;
        call!(self, cuDriverGetVersion(&mut version => *mut u32))?;
        Ok(version)
    }

    /// The GPUs that this process may use.
    pub fn gpus(&self) -> Result<Vec<Gpu>> {
        let mut count = 0;
        call!(self, cuInit(0 => u32))?;
        call!(self, cuDeviceGetCount(&mut count => *mut i32))?;
        (0..count).map(|ordinal| self.gpu(ordinal)).collect()
    }

    fn gpu(&self, ordinal: i32) -> Result<Gpu> {
        let (mut handle, mut name, mut memory) = (0, [0u8; 256], 0);
        call!(self, cuDeviceGet(&mut handle => *mut i32, ordinal => i32))?;
        call!(self, cuDeviceGetName(name.as_mut_ptr() => *mut u8, 255 => i32, handle => i32))?;
        call!(self, cuDeviceTotalMem_v2(&mut memory => *mut usize, handle => i32))?;
        let attribute = |which| {
            let mut value = 0;
            call!(self, cuDeviceGetAttribute(&mut value => *mut u32, which => i32, handle => i32))?;
            anyhow::Ok(value)
        };
        let arch = attribute(CAPABILITY_MAJOR)? * 10 + attribute(CAPABILITY_MINOR)?;
        let name = CStr::from_bytes_until_nul(&name)?.to_string_lossy().into();
        Ok(Gpu { handle, name, arch, memory })
    }

    /// Runs `entry` of `ptx` in one block of `N` threads, and returns the `N` words that its one
    /// parameter points to.
    pub fn run<const N: usize>(&self, gpu: &Gpu, ptx: &str, entry: &CStr) -> Result<[u32; N]> {
        let mut context = null_mut();
        call!(self, cuDevicePrimaryCtxRetain(&mut context => *mut Handle, gpu.handle => i32))?;
        let launch = || {
            let (ptx, mut module, mut function) = (CString::new(ptx)?, null_mut(), null_mut());
            let (mut address, mut words) = (0, [0; N]);
            call!(self, cuCtxSetCurrent(context => Handle))?;
            call!(self, cuModuleLoadData(&mut module => *mut Handle, ptx.as_ptr() => *const c_char))?;
            call!(self, cuModuleGetFunction(
                &mut function => *mut Handle, module => Handle, entry.as_ptr() => *const c_char
            ))?;
            call!(self, cuMemAlloc_v2(&mut address => *mut u64, 4 * N => usize))?;
            let mut parameters = [&raw mut address];
            call!(self, cuLaunchKernel(
                function => Handle, 1 => u32, 1 => u32, 1 => u32, N as u32 => u32, 1 => u32, 1 => u32,
                0 => u32, null_mut() => Handle, parameters.as_mut_ptr() => *mut *mut u64,
                null_mut() => Handle
            ))?;
            call!(self, cuMemcpyDtoH_v2(words.as_mut_ptr() => *mut u32, address => u64, 4 * N => usize))?;
            Ok(words)
        };
        let words = launch();
        // This also frees the module and the memory.
        call!(self, cuDevicePrimaryCtxRelease_v2(gpu.handle => i32))?;
        words
    }
}
