//! What OMP_INFO logs.

use std::fmt;
use std::panic::Location;

use omp_device::abi::Site;

use super::settings::settings;

/// The variable and the place in the source that a transfer or launch is for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Label {
    pub function: &'static str,
    pub variable: &'static str,
    pub file: &'static str,
    pub line: u32,
}

impl Label {
    pub const UNNAMED: Self = Self { function: "Buffer", variable: "", file: "", line: 0 };

    pub fn at_site(site: &Site, variable: &'static str) -> Self {
        Self { function: site.function, variable, file: site.file, line: site.line }
    }

    #[track_caller]
    pub fn at_caller(function: &'static str) -> Self {
        let caller = Location::caller();
        Self { function, variable: "", file: caller.file(), line: caller.line() }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.variable.is_empty() {
            write!(formatter, "`{}` in ", self.variable)?;
        }
        write!(formatter, "`{}` at {}:{}", self.function, self.file, self.line)
    }
}

/// Logs a line if OMP_INFO is on.
#[inline]
pub(crate) fn info(line: fmt::Arguments<'_>) {
    if settings().is_ok_and(|settings| settings.info) {
        eprintln!("omp: {line}");
    }
}
