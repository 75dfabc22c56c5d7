//! One GPU as its driver has it, and what the driver's failures mean.

use std::sync::OnceLock;

use crate::base::error::{Error, ErrorKind, Result};
use crate::driver::interface::{Driver, Failure, GpuInfo, Outcome};

/// What every pool of a GPU needs. It lasts as long as the process.
pub(crate) struct Context {
    pub number: usize,
    /// How many GPUs there are.
    pub count: usize,
    pub info: GpuInfo,
    pub driver: Box<dyn Driver>,
    /// The error that ended its use, and the same as a reason to run on the host.
    pub lost: OnceLock<(Error, String)>,
}

impl Context {
    /// Turns a driver's failure into an error, and notes if the GPU is lost.
    #[inline]
    pub fn check<T>(&self, outcome: Outcome<T>) -> Result<T> {
        outcome.map_err(|failure| self.explain(failure))
    }

    #[cold]
    fn explain(&self, failure: Failure) -> Error {
        let (number, code) = (self.number, failure.code);
        let Some(hint) = failure.sticky_hint() else {
            return Error::new(
                ErrorKind::Driver { code },
                format!("GPU {number}: {}", failure.text),
            );
        };
        let (error, _) = self.lost.get_or_init(|| {
            let reason = format!("GPU {number} is lost to this process: {}", failure.text);
            (Error::new(ErrorKind::DeviceLost { code }, format!("{reason}; {hint}")), reason)
        });
        error.clone()
    }
}
