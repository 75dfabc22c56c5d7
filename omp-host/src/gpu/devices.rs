//! Which device runs a region, and why.

use std::cell::Cell;
use std::fmt;
use std::sync::{LazyLock, Once, OnceLock};

use super::Gpu;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::fork::Origin;
use crate::base::settings::{DefaultDevice, Policy, settings};
use crate::base::unwind::or_raise;
use crate::driver::interface::{Failure, Found};

/// The most GPUs that a process uses; an array has one bit for each.
pub(crate) const MAX_GPUS: usize = 62;

struct Platform {
    found: Found,
    origin: Origin,
    gpus: Vec<OnceLock<std::result::Result<Gpu, String>>>,
}

static PLATFORM: LazyLock<Platform> = LazyLock::new(|| {
    let found = find();
    let count = found.as_ref().map_or(0, |(count, _)| MAX_GPUS.min(*count));
    Platform { found, origin: Origin::here(), gpus: (0..count).map(|_| OnceLock::new()).collect() }
});

thread_local! {
    /// What [`set_default_device`] has set.
    static OWN_DEFAULT: Cell<Option<usize>> = const { Cell::new(None) };
}

fn find() -> Found {
    if settings().is_ok_and(|settings| settings.policy == Policy::Disabled) {
        return Err("OMP_TARGET_OFFLOAD is `disabled`".into());
    }
    #[cfg(feature = "simulator")]
    if let Some(found) = crate::driver::simulator::find() {
        return found;
    }
    #[cfg(omp_cuda)]
    return crate::driver::cuda::find();
    #[cfg(not(omp_cuda))]
    Err(crate::driver::interface::NO_PTX.into())
}

/// Where regions run: a GPU, or the host's threads. It displays which, and why if the host.
#[derive(Clone)]
pub struct Device {
    pub(crate) gpu: Option<&'static Gpu>,
    reason: &'static str,
}

impl Device {
    const fn host(reason: &'static str) -> Self {
        Self { gpu: None, reason }
    }

    /// Whether it is a GPU.
    pub fn is_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    /// Its number for `device(n)`. The host's is [`num_devices`].
    pub fn number(&self) -> usize {
        self.gpu.map_or(PLATFORM.gpus.len(), |gpu| gpu.context.number)
    }
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.gpu {
            Some(gpu) => {
                write!(formatter, "GPU {} ({})", gpu.context.number, gpu.context.info.name)
            }
            None => write!(formatter, "the host, because {}", self.reason),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// The device that runs a region without an `if` or `device` clause.
///
/// # Panics
/// If such a region would: an `OMP_*` variable makes no sense, or a GPU is mandatory and missing.
#[track_caller]
pub fn default_device() -> Device {
    or_raise(choose(true, None))
}

/// Makes device `number` the default one of the calling thread, in place of `OMP_DEFAULT_DEVICE`.
///
/// GPUs are numbered from 0, and the host is [`num_devices`]. A region reports a number that is too large.
pub fn set_default_device(number: usize) {
    OWN_DEFAULT.set(Some(number));
}

/// How many GPUs there are. They are numbered from 0, and the host has this number.
#[inline]
pub fn num_devices() -> usize {
    omp_device::by_side! {
        host { PLATFORM.gpus.len() }
        nohost { omp_device::machine::thread_id::devices_seen_from_gpu().unwrap_or(0) }
    }
}

/// Gives the memory that the runtime keeps for later use, and the stack that its kernels have
/// reserved, back to the GPUs' driver.
pub fn release_memory() {
    open_gpus().for_each(Gpu::release_memory);
}

/// The default GPU's free and total memory in bytes; `None` if regions run on the host.
///
/// What the runtime keeps for later use counts as taken, until [`release_memory`].
#[track_caller]
pub fn memory_info() -> Option<(usize, usize)> {
    default_device().gpu.map(|gpu| or_raise(gpu.context.check(gpu.context.driver.memory())))
}

/// The GPUs that have been used.
fn open_gpus() -> impl Iterator<Item = &'static Gpu> {
    PLATFORM.gpus.iter().filter_map(|slot| slot.get()?.as_ref().ok())
}

/// The device for a region with these clauses.
pub(crate) fn choose(condition: bool, clause: Option<usize>) -> Result<Device> {
    let settings = settings()?;
    super::timeline::start(settings)?;
    if !condition {
        return Ok(Device::host("the `if` clause is false"));
    }
    let Platform { found, origin, gpus } = &*PLATFORM;
    let number = match (clause.or(OWN_DEFAULT.get()), settings.default_device) {
        (Some(number), _) | (None, DefaultDevice::Number(number)) => number,
        (None, DefaultDevice::Host) => return Ok(Device::host("OMP_DEFAULT_DEVICE names it")),
        (None, DefaultDevice::Invalid) => {
            let message = "OMP_DEFAULT_DEVICE is `invalid`, so a region needs a `device` clause";
            return Err(Error::new(ErrorKind::NoDevice, message));
        }
    };
    let open = match found {
        Ok((_, open)) => open,
        // Without a GPU, 0 is the host's number too. But then it is far more likely a mistake.
        Err(_) if clause == Some(0) && settings.policy != Policy::Mandatory => {
            return Ok(Device::host("its number was asked for"));
        }
        Err(reason) => return fall_back(settings.policy, reason, is_gpu_present),
    };
    if number == gpus.len() {
        return Ok(Device::host("its number was asked for"));
    }
    let Some(slot) = gpus.get(number) else {
        let source = match (clause, OWN_DEFAULT.get()) {
            (Some(_), _) => "the `device` clause",
            (_, Some(_)) => "`set_default_device`",
            _ => "OMP_DEFAULT_DEVICE",
        };
        let host = gpus.len();
        let message = format!(
            "{source} asks for device {number}, but the last GPU is {} and the host is {host}",
            host - 1
        );
        return Err(Error::new(ErrorKind::NoDevice, message));
    };
    let open = || match origin.is_inherited() {
        true => Err(Failure::forked().text),
        false => {
            Gpu::open(number, gpus.len(), open(number)?).map_err(|failure| failure.unusable(number))
        }
    };
    let gpu = match slot.get_or_init(open) {
        Ok(gpu) => gpu,
        Err(reason) => return fall_back(settings.policy, reason, || true),
    };
    let usable = gpu.context.check(gpu.context.driver.require_context());
    match gpu.context.lost.get() {
        None => usable.map(|()| Device { gpu: Some(gpu), reason: "" }),
        Some((error, _)) if settings.policy == Policy::Mandatory => Err(error.clone()),
        Some((_, reason)) => fall_back(settings.policy, reason, || true),
    }
}

fn fall_back(policy: Policy, reason: &'static str, present: fn() -> bool) -> Result<Device> {
    static WARNING: Once = Once::new();
    match policy {
        Policy::Mandatory => {
            let message = format!("OMP_TARGET_OFFLOAD is `mandatory`, but {reason}");
            return Err(Error::new(ErrorKind::NoDevice, message));
        }
        Policy::Default => WARNING.call_once(|| {
            if present() {
                eprintln!("omp: a GPU is present, but regions run on the host, because {reason}");
            }
        }),
        Policy::Disabled => {}
    }
    Ok(Device::host(reason))
}

/// Whether the system has an NVIDIA GPU, which a program without the driver can also tell.
fn is_gpu_present() -> bool {
    std::path::Path::new("/dev/nvidiactl").exists()
}
