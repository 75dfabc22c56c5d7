//! The GPU architecture that PTX is written for.

use std::ffi::OsString;
use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, anyhow};
use serde::{Deserialize, Serialize};

/// The variable that carries `--arch` to the compiler's wrapper.
pub const VARIABLE: &str = "CARGO_OMP_ARCH";

/// Each architecture, the PTX version used for it, and the first driver that reads that version.
const KNOWN: [Arch; 12] = [
    Arch::new(70, 78, 11080),
    Arch::new(75, 78, 11080),
    Arch::new(80, 78, 11080),
    Arch::new(86, 78, 11080),
    Arch::new(87, 78, 11080),
    Arch::new(89, 78, 11080),
    Arch::new(90, 78, 11080),
    Arch::new(100, 86, 12070),
    Arch::new(103, 88, 12090),
    Arch::new(110, 90, 13000),
    Arch::new(120, 87, 12080),
    Arch::new(121, 88, 12090),
];

/// An architecture such as `sm_75`. Its PTX also runs on every later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arch {
    number: u32,
    ptx_version: u32,
    driver: u32,
}

impl Arch {
    const fn new(number: u32, ptx_version: u32, driver: u32) -> Self {
        Self { number, ptx_version, driver }
    }

    /// The architecture that this `value` of [`VARIABLE`] names, or else `sm_70`.
    pub fn from_variable(value: Option<OsString>) -> Result<Self> {
        let name = value.unwrap_or_else(|| "sm_70".into());
        name.to_string_lossy().parse().with_context(|| format!("{VARIABLE} is not valid"))
    }

    /// This one and all that run its PTX, oldest first.
    pub fn and_later(self) -> impl Iterator<Item = Self> {
        KNOWN.into_iter().filter(move |other| other.number >= self.number)
    }

    /// 75 for `sm_75`.
    pub fn number(self) -> u32 {
        self.number
    }

    /// 78 for PTX 7.8.
    pub fn ptx_version(self) -> u32 {
        self.ptx_version
    }

    /// The oldest driver that will do: 11080 for CUDA 11.8.
    pub fn driver(self) -> u32 {
        self.driver
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "sm_{}", self.number)
    }
}

impl FromStr for Arch {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        KNOWN.into_iter().find(|arch| arch.to_string() == name).ok_or_else(|| {
            let known = KNOWN.map(|arch| arch.to_string()).join(", ");
            anyhow!("`{name}` is not a known architecture; use one of {known}")
        })
    }
}
