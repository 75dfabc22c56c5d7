//! The `OMP_*` variables, read once.

use std::path::PathBuf;
use std::sync::LazyLock;

use omp_device::schedule::Schedule;

use crate::error::{Error, ErrorKind, Result};
use crate::raise::or_raise;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Policy {
    Default,
    Mandatory,
    Disabled,
}

pub(crate) struct Settings {
    pub policy: Policy,
    pub default_device: Option<usize>,
    pub host_threads: Option<u64>,
    pub teams: Option<u64>,
    pub thread_limit: Option<u64>,
    pub schedule: Schedule,
    pub stack_bytes: u64,
    pub info: bool,
    pub trace: Option<PathBuf>,
}

const DEFAULT_STACK_BYTES: u64 = 4 << 10;
const MAX_STACK_BYTES: u64 = 256 << 10;
const MAX_HOST_THREADS: u64 = 4096;

/// The settings, or the first variable that makes no sense.
pub(crate) fn settings() -> Result<&'static Settings> {
    static SETTINGS: LazyLock<Result<Settings>> = LazyLock::new(read);
    SETTINGS.as_ref().map_err(Error::clone)
}

/// The schedule that `schedule(runtime)` stands for.
#[track_caller]
pub fn runtime_schedule() -> Schedule {
    or_raise(settings()).schedule
}

fn read() -> Result<Settings> {
    let count = "a whole number above zero";
    Ok(Settings {
        policy: variable("OMP_TARGET_OFFLOAD", "`default`, `mandatory` or `disabled`", policy)?
            .unwrap_or(Policy::Default),
        default_device: variable("OMP_DEFAULT_DEVICE", "a whole number from 0", |text| {
            text.parse().ok()
        })?,
        host_threads: variable(
            "OMP_NUM_THREADS",
            "a whole number from 1 to 4096, or a comma-separated list of them",
            first_of_list,
        )?,
        teams: variable("OMP_NUM_TEAMS", count, positive)?,
        thread_limit: variable("OMP_TEAMS_THREAD_LIMIT", count, positive)?,
        schedule: variable(
            "OMP_SCHEDULE",
            "`static`, `dynamic`, `guided` or `auto`, then optionally a comma and a chunk size",
            schedule,
        )?
        .unwrap_or(Schedule::Auto),
        stack_bytes: variable("OMP_STACKSIZE", "a size up to 256K, such as `8K` or `512B`", size)?
            .unwrap_or(DEFAULT_STACK_BYTES),
        info: variable("OMP_INFO", "`1`, `0`, `true` or `false`", switch)?.unwrap_or(false),
        trace: std::env::var_os("OMP_TRACE").filter(|path| !path.is_empty()).map(PathBuf::from),
    })
}

/// The value of `name`, unless it is unset or blank.
fn variable<T>(name: &str, accepts: &str, parse: fn(&str) -> Option<T>) -> Result<Option<T>> {
    let raw = std::env::var_os(name).unwrap_or_default();
    let text = raw.to_string_lossy().trim().to_lowercase();
    if text.is_empty() {
        return Ok(None);
    }
    let message = || format!("{name} is {raw:?}, but it accepts {accepts}");
    parse(&text).map(Some).ok_or_else(|| Error::new(ErrorKind::Setting, message()))
}

fn policy(text: &str) -> Option<Policy> {
    match text {
        "default" => Some(Policy::Default),
        "mandatory" => Some(Policy::Mandatory),
        "disabled" => Some(Policy::Disabled),
        _ => None,
    }
}

fn positive(text: &str) -> Option<u64> {
    text.trim().parse::<u32>().ok().filter(|&count| count > 0).map(u64::from)
}

fn first_of_list(text: &str) -> Option<u64> {
    let counts: Option<Vec<u64>> = text.split(',').map(positive).collect();
    counts?.first().copied().filter(|&count| count <= MAX_HOST_THREADS)
}

fn switch(text: &str) -> Option<bool> {
    match text {
        "1" | "true" => Some(true),
        "0" | "false" => Some(false),
        _ => None,
    }
}

fn schedule(text: &str) -> Option<Schedule> {
    let (kind, chunk) = match text.split_once(',') {
        Some((kind, chunk)) => (kind.trim(), Some(positive(chunk)?)),
        None => (text, None),
    };
    match (kind, chunk) {
        ("auto", None) => Some(Schedule::Auto),
        ("static", _) => Some(chunk.map_or(Schedule::Static, Schedule::Cyclic)),
        ("dynamic", _) => Some(Schedule::Dynamic(chunk.unwrap_or(1))),
        ("guided", _) => Some(Schedule::Guided(chunk.unwrap_or(1))),
        _ => None,
    }
}

/// As in OpenMP, a bare number counts KiB.
fn size(text: &str) -> Option<u64> {
    let bytes = match text.strip_suffix('b') {
        Some(bytes) => positive(bytes)?,
        None => positive(text.strip_suffix('k').unwrap_or(text))? << 10,
    };
    (bytes <= MAX_STACK_BYTES).then_some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_follow_openmp() {
        assert_eq!(first_of_list("4, 2"), Some(4));
        assert_eq!(first_of_list("4,"), None);
        assert_eq!(schedule("static , 3"), Some(Schedule::Cyclic(3)));
        assert_eq!(schedule("guided,0"), None);
        assert_eq!([size("8"), size("8 k"), size("512b")], [Some(8192), Some(8192), Some(512)]);
        assert_eq!(size("1m"), None);
    }
}
