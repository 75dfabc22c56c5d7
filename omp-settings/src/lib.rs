//! The `OMP_*` variables. The runtime obeys them, and `cargo omp doctor` checks them without it.
//!
//! This crate is a part of `omp-offload`, and its items may change in any release.

use std::ffi::OsString;
use std::num::IntErrorKind;
use std::path::PathBuf;

use omp_device::abi::Schedule;

/// The error says which variable makes no sense, and what it accepts.
type Result<T> = std::result::Result<T, String>;

/// Whether regions run on a GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Policy {
    /// If there is one.
    Default,
    /// Always; without one, they fail.
    Mandatory,
    /// Never.
    Disabled,
}

/// The device of a region without a `device` clause.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DefaultDevice {
    /// The GPU of this number.
    Number(usize),
    /// The host's threads.
    Host,
    /// Such a region is an error.
    Invalid,
}

/// What the variables say.
pub struct Settings {
    /// `OMP_TARGET_OFFLOAD`.
    pub policy: Policy,
    /// `OMP_DEFAULT_DEVICE`.
    pub default_device: DefaultDevice,
    /// `OMP_NUM_THREADS`.
    pub host_threads: Option<u64>,
    /// `OMP_NUM_TEAMS`.
    pub teams: Option<u64>,
    /// `OMP_TEAMS_THREAD_LIMIT`.
    pub thread_limit: Option<u64>,
    /// `OMP_SCHEDULE`.
    pub schedule: Schedule,
    /// `OMP_STACKSIZE`.
    pub stack_bytes: Option<u64>,
    /// `OMP_HEAPSIZE`.
    pub heap_bytes: Option<u64>,
    /// `OMP_INFO`.
    pub info: bool,
    /// `OMP_PROFILE`.
    pub profile: bool,
    /// This process's file for `OMP_TRACE`.
    pub trace: Option<PathBuf>,
}

const MAX_HOST_THREADS: u64 = 4096;

/// The variables in which launchers of MPI jobs give a process its rank and the number of ranks.
const RANK_VARIABLES: [[&str; 2]; 3] = [
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"],
    ["PMI_RANK", "PMI_SIZE"],
    ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS"],
];

/// The settings, or the first variable that makes no sense.
pub fn read() -> Result<Settings> {
    let (count, on_or_off) = ("a whole number above zero", "`1`, `0`, `true` or `false`");
    Ok(Settings {
        policy: variable("OMP_TARGET_OFFLOAD", "`default`, `mandatory` or `disabled`", policy)?
            .unwrap_or(Policy::Default),
        default_device: variable(
            "OMP_DEFAULT_DEVICE",
            "a whole number from 0, `initial` or `invalid`",
            default_device,
        )?
        .unwrap_or(DefaultDevice::Number(0)),
        host_threads: variable(
            "OMP_NUM_THREADS",
            "a whole number from 1 to 4096, or a comma-separated list of them",
            first_of_list,
        )?
        .flatten()
        .map(|threads| threads.min(MAX_HOST_THREADS)),
        teams: variable("OMP_NUM_TEAMS", count, first_of_list)?.flatten(),
        thread_limit: variable("OMP_TEAMS_THREAD_LIMIT", count, first_of_list)?.flatten(),
        schedule: variable(
            "OMP_SCHEDULE",
            "`static`, `dynamic`, `guided` or `auto`, then optionally a comma and a chunk size",
            schedule,
        )?
        .unwrap_or(Schedule::Auto),
        stack_bytes: variable("OMP_STACKSIZE", "a size such as `512B`, `8K` or `1M`", size)?,
        heap_bytes: variable("OMP_HEAPSIZE", "a size such as `512K`, `64M` or `4G`", size)?,
        info: variable("OMP_INFO", on_or_off, switch)?.unwrap_or(false),
        profile: variable("OMP_PROFILE", on_or_off, switch)?.unwrap_or(false),
        trace: std::env::var_os("OMP_TRACE").filter(|path| !path.is_empty()).map(own_file),
    })
}

/// `path`; or if this process is one of several ranks, `path` with the rank before its extension.
fn own_file(path: OsString) -> PathBuf {
    let number = |name| std::env::var(name).ok()?.trim().parse::<u32>().ok();
    let job = RANK_VARIABLES.iter().find_map(|[rank, ranks]| number(rank).zip(number(ranks)));
    let path = PathBuf::from(path);
    match job {
        Some((rank, 2..)) => path
            .with_extension(format!("rank{rank}"))
            .with_added_extension(path.extension().unwrap_or_default()),
        _ => path,
    }
}

/// The value of `name`, unless it is unset or blank.
fn variable<T>(name: &str, accepts: &str, parse: fn(&str) -> Option<T>) -> Result<Option<T>> {
    let raw = std::env::var_os(name).unwrap_or_default();
    let text = raw.to_string_lossy().trim().to_lowercase();
    if text.is_empty() {
        return Ok(None);
    }
    parse(&text).map(Some).ok_or_else(|| format!("{name} is {raw:?}, but it accepts {accepts}"))
}

fn policy(text: &str) -> Option<Policy> {
    match text {
        "default" => Some(Policy::Default),
        "mandatory" => Some(Policy::Mandatory),
        "disabled" => Some(Policy::Disabled),
        _ => None,
    }
}

/// A whole number above zero. One beyond 32 bits counts as the largest that fits.
fn positive(text: &str) -> Option<u64> {
    match text.trim().parse::<u32>() {
        Ok(count) => (count > 0).then_some(count.into()),
        Err(error) => (*error.kind() == IntErrorKind::PosOverflow).then_some(u32::MAX.into()),
    }
}

/// The first of a list of counts; `Some(None)` if that is a name such as `n_cores`, which leaves
/// the choice to the runtime.
fn first_of_list(text: &str) -> Option<Option<u64>> {
    let count = |item: &str| match item.trim().starts_with("n_") {
        true => Some(None),
        false => positive(item).map(Some),
    };
    text.split(',').map(count).collect::<Option<Vec<_>>>()?.first().copied()
}

/// Of a list, the first counts. A device may also be described by its traits, as in `kind(gpu)[1]`.
fn default_device(text: &str) -> Option<DefaultDevice> {
    let text = text.replace(char::is_whitespace, "");
    let first = text.split(',').next()?;
    let number = match first.split_once('[') {
        _ if first == "invalid" => return Some(DefaultDevice::Invalid),
        _ if ["initial", "kind(host)", "kind(cpu)"].contains(&first) => {
            return Some(DefaultDevice::Host);
        }
        Some((_, subscript)) => subscript.strip_suffix(']')?,
        None if first.contains('(') && first.ends_with(')') => "0",
        None => first,
    };
    number.parse().ok().map(DefaultDevice::Number)
}

fn switch(text: &str) -> Option<bool> {
    match text {
        "1" | "true" => Some(true),
        "0" | "false" => Some(false),
        _ => None,
    }
}

/// Every schedule here is monotonic, which satisfies either modifier.
fn schedule(text: &str) -> Option<Schedule> {
    let text = match text.split_once(':') {
        Some((modifier, rest)) if ["monotonic", "nonmonotonic"].contains(&modifier.trim()) => rest,
        _ => text,
    };
    let (kind, chunk) = match text.split_once(',') {
        Some((kind, chunk)) => (kind.trim(), Some(positive(chunk)?)),
        None => (text.trim(), None),
    };
    match (kind, chunk) {
        ("auto", _) => Some(Schedule::Auto),
        ("static", _) => Some(chunk.map_or(Schedule::Static, Schedule::Cyclic)),
        ("dynamic", _) => Some(Schedule::Dynamic(chunk.unwrap_or(1))),
        ("guided", _) => Some(Schedule::Guided(chunk.unwrap_or(1))),
        _ => None,
    }
}

/// As in OpenMP, a bare number counts KiB.
fn size(text: &str) -> Option<u64> {
    let units = [("b", 0), ("k", 10), ("m", 20), ("g", 30), ("", 10)];
    units.iter().find_map(|(unit, shift)| Some(positive(text.strip_suffix(unit)?)? << shift))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_follow_openmp() {
        assert_eq!(first_of_list("4, 2"), Some(Some(4)));
        assert_eq!(first_of_list("n_cores"), Some(None));
        assert_eq!(first_of_list("4,"), None);
        assert_eq!(positive("99999999999"), Some(u32::MAX.into()));
        assert_eq!(schedule("static , 3"), Some(Schedule::Cyclic(3)));
        assert_eq!(schedule("nonmonotonic : dynamic,4"), Some(Schedule::Dynamic(4)));
        assert_eq!(schedule("auto,1"), Some(Schedule::Auto));
        assert_eq!([schedule("guided,0"), schedule("fast:guided")], [None; 2]);
        assert_eq!([size("8"), size("8 k"), size("512b")], [Some(8192), Some(8192), Some(512)]);
        assert_eq!([size("512 m"), size("1g"), size("1t")], [Some(1 << 29), Some(1 << 30), None]);
    }

    #[test]
    fn a_device_is_a_number_a_name_or_its_traits() {
        use DefaultDevice::{Host, Invalid, Number};
        let texts = ["2", "1, 0", "initial", "invalid", "kind(gpu)", "kind(gpu) [3]"];
        let want = [Number(2), Number(1), Host, Invalid, Number(0), Number(3)];
        assert_eq!(texts.map(default_device), want.map(Some));
        assert_eq!(["-1", "gpu"].map(default_device), [None; 2]);
    }
}
