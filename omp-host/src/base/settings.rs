//! The `OMP_*` variables, read once.

use std::sync::LazyLock;

use omp_device::abi::Schedule;
pub(crate) use omp_settings::{DefaultDevice, Policy, Settings};

use super::error::{Error, ErrorKind, Result};
use super::unwind::or_raise;

/// The settings, or the first variable that makes no sense.
pub(crate) fn settings() -> Result<&'static Settings> {
    static SETTINGS: LazyLock<Result<Settings>> =
        LazyLock::new(|| omp_settings::read().map_err(|it| Error::new(ErrorKind::Setting, it)));
    SETTINGS.as_ref().map_err(Error::clone)
}

/// The schedule that `schedule(runtime)` stands for.
#[track_caller]
pub fn runtime_schedule() -> Schedule {
    or_raise(settings()).schedule
}
