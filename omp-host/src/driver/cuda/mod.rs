//! NVIDIA's driver. This file finds it; [`device`] uses it.

mod api;
mod call;
mod compiler;
mod device;
mod graph;

use self::call::{call, get};
use super::images::SECTION;
use super::interface::Found;

const NO_DEVICE: u32 = 100;

/// The driver's GPUs.
pub(crate) fn find() -> Found {
    let section = SECTION.as_ref().map_err(String::clone)?;
    api::LIBRARY
        .as_ref()
        .map_err(|error| format!("the NVIDIA driver cannot be loaded ({error})"))?;
    // SAFETY: these calls have no conditions.
    let found = unsafe {
        call!(cuInit(0)).and_then(|()| Ok((get!(cuDriverGetVersion())?, get!(cuDeviceGetCount())?)))
    };
    let cuda = |version: u32| format!("{}.{}", version / 1000, version % 1000 / 10);
    match found {
        Ok((version, _)) if (version as u32) < section.header.driver => Err(format!(
            "the NVIDIA driver is too old: it supports CUDA {}, and the program needs {}",
            cuda(version as u32),
            cuda(section.header.driver),
        )),
        Ok((_, count @ 1..)) => Ok((count as usize, device::open)),
        Err(failure) if failure.code != NO_DEVICE => {
            Err(format!("the NVIDIA driver does not start: {}", failure.text))
        }
        _ => Err(match std::env::var_os("CUDA_VISIBLE_DEVICES") {
            Some(value) => {
                format!("the NVIDIA driver sees no GPU, with CUDA_VISIBLE_DEVICES={value:?}")
            }
            None => "the NVIDIA driver sees no GPU".into(),
        }),
    }
}
