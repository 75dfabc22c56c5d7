//! Has the driver compile PTX, on all cores and ahead of need.
//!
//! Loading PTX as a module holds a lock that stops all other loads and launches. Loading it as a
//! *library* does not, but needs a driver for CUDA 12.

use std::collections::HashMap;
use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Once, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use cust_raw::{CUdevice, CUfunction_attribute};
use omp_device::abi::{Image, Key, Variant};
use parking_lot::Mutex;

use super::call::{call, get};
use crate::base::fork::Origin;
use crate::driver::images;
use crate::driver::interface::Outcome;

/// A load that takes longer has missed the driver's cache, and so will those of the other kernels.
const COMPILATION: Duration = Duration::from_millis(10);

/// The most images that one such miss has compiled ahead.
const MOST_AHEAD: usize = 256;
const MOST_THREADS: usize = 16;

/// The process cannot exit during a compilation, so none that may be needless must take long.
const MOST_BYTES: usize = 256 << 10;

static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// The threads that compile ahead, until they are joined.
static THREADS: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

/// The handle of an image's library, unless the driver has refused it.
type Library = Arc<OnceLock<Option<usize>>>;

/// One GPU's libraries.
pub(super) struct Compiler {
    device: CUdevice,
    /// Those that have been asked for, or are in line.
    libraries: Mutex<HashMap<(Key, Variant), Library>>,
}

impl Compiler {
    pub fn new(device: CUdevice) -> Self {
        Self { device, libraries: Mutex::default() }
    }

    /// The library of `ptx`, which is that of `image` or made from it.
    pub fn library(&self, image: &Image<'_>, ptx: &CStr) -> Option<usize> {
        let began = Instant::now();
        let compile = || compile(ptx, image.name, self.device).ok();
        let library = match ptx == image.ptx {
            true => {
                let key = (image.header.key, image.header.variant);
                let library = self.libraries.lock().entry(key).or_default().clone();
                *library.get_or_init(compile)
            }
            false => compile(),
        };
        library.inspect(|_| _ = (began.elapsed() > COMPILATION).then(|| self.go_ahead_of(image)))
    }

    /// Starts threads on the images that are likely to be needed after `image`.
    fn go_ahead_of(&self, image: &Image<'_>) {
        let mut line = Vec::new();
        let mut libraries = self.libraries.lock();
        let is_short = |it: &&Image<'_>| it.ptx.count_bytes() <= MOST_BYTES && it.cubins.is_empty();
        for next in images::neighbours(image).into_iter().filter(is_short).take(MOST_AHEAD) {
            libraries.entry((next.header.key, next.header.variant)).or_insert_with(|| {
                line.push((next, Library::default()));
                line[line.len() - 1].1.clone()
            });
        }
        drop(libraries);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = cores.min(MOST_THREADS).min(line.len());
        let (line, device) = (Arc::new(Mutex::new(line.into_iter())), self.device);
        stop_at_exit();
        let mut handles = THREADS.lock();
        handles.extract_if(.., |it| it.is_finished()).for_each(|it| _ = it.join());
        for _ in 0..threads {
            let line = line.clone();
            let work = move || {
                while let Some((image, library)) = { line.lock().next() } {
                    if !IS_EXITING.load(SeqCst) {
                        library.get_or_init(|| compile(image.ptx, image.name, device).ok());
                    }
                }
            };
            // Without the thread, each is compiled when it is needed.
            handles.extend(std::thread::Builder::new().name("omp-compiler".into()).spawn(work));
        }
    }
}

fn compile(ptx: &CStr, entry: &CStr, device: CUdevice) -> Outcome<usize> {
    let (ptx, registers) = (ptx.as_ptr().cast(), CUfunction_attribute::CU_FUNC_ATTRIBUTE_NUM_REGS);
    // SAFETY: both strings end with a zero, and the driver copies them. No call needs a context.
    unsafe {
        let library =
            get!(cuLibraryLoadData(ptx, null_mut(), null_mut(), 0, null_mut(), null_mut(), 0))?;
        // The driver compiles only once it is asked about the code.
        get!(cuKernelGetAttribute(
            registers,
            get!(cuLibraryGetKernel(library, entry.as_ptr()))?,
            device
        ))?;
        Ok(library as usize)
    }
}

/// Has the process wait for the compilations that have begun before the driver shuts down. It waits for their
/// threads to end too, since the driver runs code of its own there.
fn stop_at_exit() {
    static ORIGIN: OnceLock<Origin> = OnceLock::new();
    extern "C" fn stop() {
        if ORIGIN.get().is_some_and(|origin| !origin.is_inherited()) {
            IS_EXITING.store(true, SeqCst);
            THREADS.lock().drain(..).for_each(|it| _ = it.join());
        }
    }
    static ONCE: Once = Once::new();
    ORIGIN.get_or_init(Origin::here);
    // SAFETY: the handler is a plain function. It comes after the driver's, so it runs before.
    ONCE.call_once(|| _ = unsafe { libc::atexit(stop) });
}
